// Fills an environment: what is declared first, and a guess only for an import that is still missing.
import { join } from "node:path";
import { unique } from "../../support/collections.ts";
import { UserError } from "../../support/errors.ts";
import { textIfThere } from "../../support/file_system.ts";
import { which } from "../../support/which.ts";
import { distributionOf, knownDistribution } from "./distributions.ts";
import { Installer, type Limits } from "./installer.ts";
import { pythonOfEnvironment } from "./interpreter.ts";
import { canonicalName, distributionsOf } from "./packages.ts";
import { isFromIndex, nameOf, withoutVersion } from "./requirements.ts";
import { type Building, cachePath, CannotBuild, installCommand, runTool, withoutPasswords } from "./tools.ts";

/** What an environment must hold. */
export interface Needs extends Limits {
  requirements: string[];
  /** The top-level modules that the code imports. Without them, each requirement must be met as it stands. */
  modules?: string[];
}

/** Jupyter itself runs no cell here. */
const FRONT_END = /^(jupyter(lab|hub)?|notebook|nbclassic|voila)$/;
const FIND_MISSING = "import importlib.util as u, json, sys; " +
  "print(json.dumps([sys.path, [m for m in sys.argv[1:] if not u.find_spec(m)]]))";

/** Gives the Python of the new environment `folder`. */
export async function makeEnvironment(folder: string, base: string, building: Building): Promise<string> {
  const maker = which("uv") ? ["uv", "venv", "--no-project", "--python", base] : [base, "-m", "venv"];
  const { problem } = await runTool([...maker, folder], building);
  const python = pythonOfEnvironment(folder);
  if (problem || !python) {
    await Deno.remove(folder, { recursive: true }).catch(() => {});
    throw new UserError(
      `The environment could not be made: ${problem}`,
      "Install uv, or a Python with the venv module.",
    );
  }
  Deno.writeTextFileSync(join(folder, ".gitignore"), "*\n");
  return python;
}

/** `users` is the user's own Python. Gives notes on what was guessed or left out. */
export async function fill(
  python: string,
  given: Needs,
  users: string,
  building: Building,
): Promise<string[]> {
  const { needs, notes, leftOut } = await installDeclared(python, given, building);
  const { missing } = await look(python, needs.modules ?? [], building);
  const sources = await sourcesOf(missing, python, users, building);
  // A module that a failed requirement would have brought may have a stranger's namesake on the index.
  const guessed = unique(
    missing.flatMap((module) => sources.get(module) ?? (leftOut.size ? [] : canonicalName(module))),
  );
  const wanted = unique([...guessed, "ipython", "pytest", ...needs.asOf ? ["setuptools"] : []]);
  const kept = needs.requirements.filter((line) => isFromIndex(line) && !leftOut.has(line));
  const failed = await new Installer({ ...needs, wheelsOnly: guessed }, building).installEach(
    python,
    wanted,
    kept,
  );
  if (failed.size === wanted.length && !needs.requirements.length) {
    throw new CannotBuild(
      `Nothing could be installed: ${failed.get("ipython")}`,
      "Check that pip or uv can reach its index.",
    );
  }
  const undeclared = guessed.filter((name) =>
    !failed.has(name) && !needs.constraints.map(nameOf).includes(name)
  );
  return [
    ...notes,
    ...undeclared.length
      ? [`Nothing declares ${undeclared.join(", ")}, so nbproof guessed that from the imports.`]
      : [],
    ...[...leftOut, ...failed].map(([line, problem]) => `${withoutPasswords(line)} was left out: ${problem}`),
  ];
}

/** Gives the needs as they could be met. Throws if a requirement that the code imports cannot be. */
async function installDeclared(
  python: string,
  given: Needs,
  building: Building,
): Promise<{ needs: Needs; notes: string[]; leftOut: Map<string, string> }> {
  const { modules, asOf } = given;
  const distributionName = (module: string) => canonicalName(distributionOf(module));
  const isImported = (line: string) => modules?.map(distributionName).includes(nameOf(line) ?? "") ?? true;
  // A folder or repository is built to be installed, which a search over dates should do only for an import.
  const needsSources = !asOf ||
    modules?.some((module) =>
      !knownDistribution(module) && !given.requirements.map(nameOf).includes(distributionName(module))
    );
  const requirements = given.requirements.filter((line) =>
    isImported(line) || (isFromIndex(line) ? !FRONT_END.test(nameOf(line) ?? "") : needsSources)
  );
  const [needs, installer] = [{ ...given, requirements }, new Installer(given, building)];
  const imported = requirements.filter(isImported);
  if (!await installer.install(python, requirements)) return { needs, notes: [], leftOut: new Map() };
  const problem = await installer.install(python, imported);
  const rest = requirements.filter((line) => !isImported(line));
  if (!problem) return { needs, notes: [], leftOut: await installer.installEach(python, rest, imported) };
  const loose = { ...needs, requirements: requirements.map(withoutVersion), constraints: [] };
  if (asOf && modules && (needs.constraints.length || loose.requirements.join() !== requirements.join())) {
    const note = `The declared versions cannot be had as of ${asOf}, so that day's were taken: ${problem}`;
    return { ...await installDeclared(python, loose, building), notes: [note] };
  }
  throw new CannotBuild(
    `The requirements cannot be installed: ${problem}`,
    "Ask for other versions, or pass --python. Old versions may need an old Python, which --as-of auto finds.",
  );
}

async function look(python: string, modules: string[], building: Building) {
  const { output } = await runTool([python, "-I", "-c", FIND_MISSING, ...modules], building);
  const [searchPath, missing]: string[][] = JSON.parse(/^\[\[.*/m.exec(output)?.[0] ?? "[[], []]");
  return { searchPath, missing };
}

/** By module, its distribution: by our short list, else as the user has it installed, else by pipreqs' long list. */
async function sourcesOf(modules: string[], python: string, users: string, building: Building) {
  const unknown = modules.filter((module) => !knownDistribution(module));
  const own = distributionsOf(unknown, unknown.length ? (await look(users, [], building)).searchPath : []);
  const listed = unknown.length > own.size ? await pipreqsTable(python, building) : undefined;
  return new Map(
    modules.map((module) => [module, knownDistribution(module) ?? own.get(module) ?? listed?.get(module)]),
  );
}

/** The pipreqs project keeps a table of over a thousand modules. Only that file of its wheel is read. */
async function pipreqsTable(python: string, building: Building): Promise<Map<string, string>> {
  const folder = cachePath("pipreqs");
  const read = () => textIfThere(join(folder, "pipreqs", "mapping")) ?? "";
  const options = ["--target", folder, "--no-deps", "--only-binary", ":all:", "--python-version", "3.12"];
  if (!read()) await runTool(installCommand(python, [...options, "pipreqs==0.5.0"]), building);
  return new Map(
    [...read().matchAll(/^(\w+):(\S+)/gm)].map(([, module, name]) => [module, canonicalName(name)]),
  );
}
