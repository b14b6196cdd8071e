import { dirname, join } from "node:path";
import { type Indexes, sideIndexes } from "../../running/environment/indexes.ts";
import { UserError } from "../../support/errors.ts";
import { exists, gitRoot, isInside, upwards } from "../../support/paths.ts";
import { STANDARD_LIBRARY } from "../../support/standard_library.ts";
import { listed, words } from "../../support/text.ts";
import { which } from "../../support/which.ts";
import { isKeyword, slug } from "../../source/program/naming.ts";
import type { PackageRequest } from "../request.ts";

/** What the package's own tools import, or call a folder. */
const RESERVED = words("cloudpickle dask distributed nbproof pip pytest results setuptools src test tests");

/** The import name, which must hide no other module. */
export function packageNameOf({ package: given, analysis, facts, cwd }: PackageRequest): string {
  const others = new Set([
    ...analysis.graph.cells.flatMap(({ imports }) => [...imports]),
    ...Object.keys({ ...facts?.packages.direct, ...facts?.packages.indirect }).map(slug),
  ]);
  const hides = (name: string) =>
    isKeyword(name) || STANDARD_LIBRARY.has(name) || RESERVED.has(name) || others.has(name);
  if (given === undefined) {
    // Python would find a module in the working directory first.
    const isFree = (name: string) =>
      !hides(name) && !exists(join(cwd, `${name}.py`)) && !exists(join(cwd, name, "__init__.py"));
    let name = slug(analysis.notebook.name).slice(0, 60).replace(/_$/, "") || "notebook_pipeline";
    while (!isFree(name)) name += "_pipeline";
    return name;
  }
  if (!/^[a-z]\w*$/i.test(given)) {
    throw new UserError(
      `\`${given}\` cannot be the name of a Python package.`,
      `Give --package letters, digits and underscores, such as ${slug(given) || "my_pipeline"}.`,
    );
  }
  if (hides(given)) {
    throw new UserError(
      `Python already has a use for the name \`${given}\`.`,
      `Try --package ${given}_pipeline.`,
    );
  }
  return given;
}

/** `chosen` is the user's choice, or that of an earlier package. It is refused where it is not safe. */
export function installerOf(
  request: PackageRequest,
  chosen: PackageRequest["env"],
  indexes?: Indexes,
): "uv" | "pip" {
  const sides = indexes ? sideIndexes(indexes) : [];
  if (!sides.length) return chosen ?? usualInstaller(request);
  if (chosen !== "pip") return "uv";
  throw new UserError(
    `Some packages must come from ${
      listed(sides)
    }, and pip could take their public namesakes from a requirements.txt.`,
    "Run `pipeline` with --env uv, which keeps each package to its index.",
  );
}

/** uv where the project already uses it, or for a new folder when it is installed. */
function usualInstaller({ out, cwd }: PackageRequest): "uv" | "pip" {
  if (exists(join(out, "requirements.txt"))) return "pip";
  const folders = [...upwards(out), ...upwards(cwd)];
  const settings = folders.map((folder) => join(folder, ".venv", "pyvenv.cfg")).find(exists);
  const usesUv = folders.some((folder) => exists(join(folder, "uv.lock"))) ||
    settings !== undefined && /^uv *=/m.test(Deno.readTextFileSync(settings));
  return usesUv || isNew(out) && which("uv") ? "uv" : "pip";
}

/** The reference may have been written there just before. */
function isNew(out: string): boolean {
  return !exists(out) || [...Deno.readDirSync(out)].every(({ name }) => /^(tests|evidence|\..*)$/.test(name));
}

/** The root of the repository, or without one the folder that holds the package and the notebook's inputs. */
export function repositoryOf({ out, cwd, facts }: PackageRequest): string {
  const needed = [
    cwd,
    ...facts?.inputs.filter((path) => path.startsWith("..")).map((path) => dirname(join(cwd, path))) ?? [],
  ];
  return gitRoot(out) ??
    [...upwards(out)].find((folder) => needed.every((path) => isInside(folder, path))) ?? out;
}
