// The environment that `--install` and `--as-of` give a project.
import { dirname, join } from "node:path";
import { pathToFileURL } from "node:url";
import { remove } from "../../running/environment/cache.ts";
import { declaredFor, declaredIn, onThisMachine } from "../../running/environment/declared/mod.ts";
import { type Modules, modulesToInstall } from "../../running/environment/imports.ts";
import { type Indexes, recordOf } from "../../running/environment/indexes.ts";
import { fill, look, makeEnvironment, type Needs } from "../../running/environment/install.ts";
import { type Interpreter, pythonOfEnvironment } from "../../running/environment/interpreter.ts";
import { minorAsOf, nearestPython, pythonOfVersion } from "../../running/environment/pythons.ts";
import { EARLIEST, today } from "../../running/environment/releases.ts";
import {
  environmentAsOf,
  environmentFrom,
  type Recipe,
  type Shared,
} from "../../running/environment/shared.ts";
import { CannotBuild, checkUv } from "../../running/environment/tools.ts";
import type { Notebook } from "../../source/notebook/notebook.ts";
import type { Context } from "../options/context.ts";
import type { Graph } from "../../source/program/mod.ts";
import { projectRoot } from "../../running/record/project_root.ts";
import { defaultReferenceFolder } from "../reference/find_reference.ts";
import { UserError } from "../../support/errors.ts";
import { textIfThere } from "../../support/file_system.ts";
import { exists } from "../../support/paths.ts";
import type { Prose } from "../../support/prose.ts";

/** The part of a project that says where its code runs. */
export interface Placed {
  readonly interpreter: Interpreter;
  /** The folder of the environment that `--install` made. */
  readonly environment?: string;
  /** The environment that `--as-of` built. */
  readonly recipe?: Recipe;
  /** Where the packages come from, if that is not only the public index. */
  readonly indexes?: Indexes;
  /** What was guessed, left out or tried on the way to that environment. */
  readonly notes?: readonly Prose[];
}

interface Code extends Placed {
  readonly notebook: Notebook;
  readonly cwd: string;
  readonly options?: { python?: string; contract?: boolean };
  analysis(): Promise<{ graph: Graph }>;
}

export type NeedsOfCode = Needs & Omit<Modules, "foreign"> & { modules: string[] };

export async function needsOf({ notebook, cwd, analysis, interpreter, options }: Code): Promise<NeedsOfCode> {
  const folder = dirname(notebook.path);
  const root = projectRoot(folder);
  const declared = onThisMachine(declaredFor(notebook, cwd, root), folder, root, interpreter.path);
  const { foreign, implied, own } = modulesToInstall((await analysis()).graph, cwd, root);
  // The package imports it, though the notebook does not.
  const forContract = options?.contract ? ["pandera"] : [];
  return { ...declared, modules: [...foreign, ...forContract], implied, own };
}

/** A project that is a package is installed too, if the notebook imports it and does not look for it itself. */
export function withItself(needs: NeedsOfCode, { notebook, cwd }: Code): NeedsOfCode {
  const root = projectRoot(dirname(notebook.path));
  const isPackage = exists(join(root, "setup.py")) ||
    textIfThere(join(root, "pyproject.toml"))?.includes("[build-system]");
  const findsItself = notebook.cells.some(({ source }) => source.includes("sys.path"));
  const isImported = needs.own.some((name) =>
    !exists(join(cwd, name)) && [name, `src/${name}`].some((path) => exists(join(root, path)))
  );
  const itself = `-e ${pathToFileURL(root)}`;
  if (!isPackage || findsItself || !isImported) return needs;
  const isDeclared = needs.requirements.some((line) => line.replace(/\[.*\]$/, "") === itself);
  return {
    ...needs,
    requirements: isDeclared ? needs.requirements : [...needs.requirements, itself],
    onlyImported: false,
  };
}

export async function installed(code: Code, context: Context): Promise<Placed> {
  const environment = join(dirname(defaultReferenceFolder(code.notebook.path)), "env");
  const [needs, base] = [withItself(await needsOf(code), code), code.interpreter];
  if (needs.asOf) checkUv();
  // An installer keeps what is there, even if that came from another index.
  const [stamp, places] = [join(environment, "nbproof-indexes.json"), JSON.stringify(recordOf(needs) ?? {})];
  if ((textIfThere(stamp) ?? "{}") !== places) remove(environment);
  const made = await environmentFor(code.options?.python ? {} : needs, environment, base.path, context);
  Deno.writeTextFileSync(stamp, places);
  const { notes, ...indexes } = await fill(made.path, needs, base.path, context);
  return {
    environment,
    interpreter: { ...base, path: made.path, why: "made by --install" },
    indexes: recordOf(indexes),
    notes: [...made.notes, ...notes],
  };
}

/** The environment in `folder`, on the user's Python unless the project declares another version or an earlier date. */
async function environmentFor(
  { pythons, asOf }: Partial<Needs>,
  folder: string,
  users: string,
  context: Context,
) {
  const minorOf = async (python: string) => Number((await look(python, [], context)).version.split(".")[1]);
  const existing = pythonOfEnvironment(folder);
  const make = async (base: string, ...notes: string[]) => {
    remove(folder);
    return { path: await makeEnvironment(folder, base, context), notes };
  };
  if (!pythons && !asOf) return existing ? { path: existing, notes: [] } : await make(users);
  const own = await minorOf(users);
  const wanted = nearestPython(asOf ? Math.min(own, minorAsOf(asOf)) : own, pythons);
  if (existing && `3.${await minorOf(existing)}` === wanted) return { path: existing, notes: [] };
  if (wanted === `3.${own}`) return await make(users);
  try {
    return await make(
      await pythonOfVersion(wanted, context),
      `It runs on Python ${wanted}, to suit what is declared.`,
    );
  } catch (error) {
    if (!(error instanceof CannotBuild)) throw error;
    return await make(
      users,
      `What is declared asks for Python ${wanted}, but it runs on 3.${own}. ${error.message}`,
    );
  }
}

export function checkedDate(typed: string): string {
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
  return asOf;
}

export async function installedAsOf(typed: string, code: Code, context: Context): Promise<Placed> {
  const asOf = checkedDate(typed);
  return await environmentAsOf({ ...withItself(await needsOf(code), code), asOf }, code.interpreter, context);
}

/** The indexes that the project in `folder` and this machine name now, with their logins. */
export function indexesIn(folder: string, python?: string, notebook?: Notebook): Indexes {
  const root = projectRoot(folder);
  return onThisMachine(
    notebook ? declaredFor(notebook, folder, root) : declaredIn(folder, root),
    folder,
    root,
    python,
  );
}

/** The environment that the notebook in `folder` was locked in. */
export function lockedEnvironment(
  recipe: Recipe,
  folder: string,
  base: Pick<Interpreter, "env">,
  context: Context,
): Promise<Shared> {
  return environmentFrom(recipe, base, context, () => indexesIn(folder));
}
