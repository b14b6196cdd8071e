// The environment that `--install` and `--as-of` give a project.
import { dirname, join } from "node:path";
import { pathToFileURL } from "node:url";
import { declaredFor } from "../../running/environment/declared.ts";
import { modulesToInstall } from "../../running/environment/imports.ts";
import { fill, makeEnvironment, type Needs } from "../../running/environment/install.ts";
import { type Interpreter, pythonOfEnvironment } from "../../running/environment/interpreter.ts";
import { environmentAsOf, type Recipe, today } from "../../running/environment/shared.ts";
import type { Notebook } from "../../source/notebook/notebook.ts";
import type { Context } from "../options/context.ts";
import type { Graph } from "../../source/program/mod.ts";
import { projectRoot } from "../../running/record/project_root.ts";
import { defaultReferenceFolder } from "../reference/find_reference.ts";
import { UserError } from "../../support/errors.ts";
import { textIfThere } from "../../support/file_system.ts";
import { exists } from "../../support/paths.ts";

/** The first day on which the data stack had wheels for Python 3.7. */
export const EARLIEST = "2018-08-31";

/** The part of a project that says where its code runs. */
export interface Placed {
  readonly interpreter: Interpreter;
  /** The folder of the environment that `--install` made. */
  readonly environment?: string;
  /** The environment that `--as-of` built. */
  readonly recipe?: Recipe;
  /** What was guessed, left out or tried on the way to that environment. */
  readonly notes?: readonly string[];
}

interface Code extends Placed {
  readonly notebook: Notebook;
  readonly cwd: string;
  analysis(): Promise<{ graph: Graph }>;
}

export async function needsOf(
  { notebook, cwd, analysis }: Code,
): Promise<Needs & { modules: string[]; own: string[] }> {
  const root = projectRoot(dirname(notebook.path));
  const declared = declaredFor(notebook, cwd, root);
  const { foreign, own } = modulesToInstall((await analysis()).graph, cwd, root);
  const isPackage = exists(join(root, "setup.py")) ||
    textIfThere(join(root, "pyproject.toml"))?.includes("[build-system]");
  const findsItself = notebook.cells.some(({ source }) => source.includes("sys.path"));
  const needsItself = isPackage && !findsItself &&
    own.some((name) =>
      !exists(join(cwd, name)) && [name, `src/${name}`].some((path) => exists(join(root, path)))
    );
  const itself = needsItself ? [`-e ${pathToFileURL(root)}`] : [];
  return {
    ...declared,
    requirements: [...new Set([...declared.requirements, ...itself])],
    modules: foreign,
    own,
  };
}

export async function installed(code: Code, context: Context): Promise<Placed> {
  const environment = join(dirname(defaultReferenceFolder(code.notebook.path)), "env");
  const [needs, base] = [await needsOf(code), code.interpreter];
  const path = pythonOfEnvironment(environment) ?? await makeEnvironment(environment, base.path, context);
  const notes = await fill(path, needs, base.path, context);
  return { environment, interpreter: { ...base, path, why: "made by --install" }, notes };
}

export async function installedAsOf(typed: string, code: Code, context: Context): Promise<Placed> {
  const asOf = /^\d{4}(-\d\d){0,2}$/.test(typed) && Date.parse(typed)
    ? new Date(typed).toISOString().slice(0, 10)
    : "";
  if (!asOf.startsWith(typed) || !asOf) {
    throw new UserError(`--as-of ${typed} is not a date.`, "Write it as 2021-03-01, or pass --as-of auto.");
  }
  if (asOf < EARLIEST || asOf > today()) {
    throw new UserError(
      `--as-of ${typed} is ${
        asOf < EARLIEST
          ? "before the libraries ran on Python 3.7, the oldest that nbproof runs"
          : "in the future"
      }.`,
      `Give a date from ${EARLIEST} to today.`,
    );
  }
  return await environmentAsOf({ ...await needsOf(code), asOf }, code.interpreter, context);
}
