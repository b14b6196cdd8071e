// Fills an environment: what is declared first, and a guess only for an import that is still missing.
import { join } from "node:path";
import { unique } from "../../support/collections.ts";
import { UserError } from "../../support/errors.ts";
import { listed } from "../../support/text.ts";
import { which } from "../../support/which.ts";
import { distributionOf, knownDistribution } from "./distributions.ts";
import { guessesFor } from "./guesses.ts";
import { type Indexes, urlOf, withoutPasswords, withVariables } from "./indexes.ts";
import { Installer } from "./installer.ts";
import { pythonOfEnvironment } from "./interpreter.ts";
import { canonicalName } from "./packages.ts";
import { type Declared, declaresVersions, isFromIndex, nameOf } from "./requirements.ts";
import { type Absence, absenceIn, type Building, CannotBuild, runTool } from "./tools.ts";

/** What an environment must hold. */
export interface Needs extends Declared {
  /** The top-level modules that the code imports. Without them, each requirement must be met as it stands. */
  modules?: string[];
  /** Leave out the requirements that no import can stem from. */
  onlyImported?: boolean;
}

/** Where an environment's packages came from, with notes on what was guessed or left out. */
export interface Filled extends Indexes {
  notes: string[];
  /** By distribution, those that were asked for and could not be installed. */
  leftOut: Record<string, Absence>;
}

/** Jupyter itself runs no cell here. */
const FRONT_END = /^(jupyter(lab|hub)?|notebook|nbclassic|voila)$/;
const LOOK = "import importlib.util as u, json, sys; " +
  "print(json.dumps([sys.path, [m for m in sys.argv[1:] if not u.find_spec(m)], sys.version.split()[:1]]))";

/** Gives the Python of the new environment `folder`. */
export async function makeEnvironment(folder: string, base: string, building: Building): Promise<string> {
  const maker = which("uv")
    ? ["uv", "venv", "--no-project", "--relocatable", "--python", base]
    : [base, "-m", "venv"];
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

/** `users` is the user's own Python. */
export async function fill(python: string, given: Needs, users: string, building: Building): Promise<Filled> {
  const needs = { ...given, sources: await sourcesWithDependencies(python, given, building) };
  const declaring = new Installer(needs, building);
  const { installed, leftOut } = await installDeclared(python, needs, declaring);
  const { missing } = await look(python, needs.modules ?? [], building);
  const trusted = missing.flatMap((module) => knownDistribution(module) ?? []);
  const usersPath = trusted.length === missing.length ? [] : (await look(users, [], building)).searchPath;
  const unmetImports = { modules: missing, failed: [...leftOut.keys()], usersPath };
  const { names: guessed, notes: unguessed } = await guessesFor(unmetImports, needs, python, building);
  const isDeclared = (name: string) => needs.constraints.some((line) => nameOf(line) === name);
  const guessing = new Installer(
    { ...needs, wheelsOnly: guessed.filter((name) => !trusted.includes(name)) },
    building,
  );
  const wanted = unique([...guessed, "ipython", "pytest", ...needs.asOf ? ["setuptools"] : []]);
  const failed = await guessing.installEach(python, wanted, installed.filter(isFromIndex));
  if (failed.size === wanted.length && !installed.length) {
    throw cannot(
      "Nothing could be installed",
      failed.get("ipython") ?? "",
      "Check that pip or uv can reach its index.",
    );
  }
  const heldBack = [...failed].find(([name]) =>
    guessed.includes(name) && isDeclared(name) && declaresVersions(needs)
  );
  if (heldBack) throw unmet(heldBack[1]);
  const undeclared = guessed.filter((name) => !failed.has(name) && !isDeclared(name));
  const undated = unique([...declaring.undated, ...guessing.undated]);
  const problems = [...leftOut, ...failed];
  const notes = [
    ...unguessed,
    ...undeclared.length
      ? [`Nothing declares ${undeclared.join(", ")}, so nbproof guessed that from the imports.`]
      : [],
    ...undated.length
      ? [`The index of ${listed(undated)} gives no upload times, so the date does not hold there.`]
      : [],
    ...problems.map(([line, problem]) => `${withoutPasswords(line)} was left out: ${problem}`),
  ];
  const absences = problems.map((
    [line, problem],
  ) => [nameOf(line) ?? withoutPasswords(line), absenceIn(problem)]);
  return { notes, leftOut: Object.fromEntries(absences), indexes: needs.indexes, sources: needs.sources };
}

function cannot(what: string, problem: string, nextStep: string): CannotBuild {
  const error = new CannotBuild(`${what}: ${problem}`, nextStep);
  error.absence = absenceIn(problem);
  return error;
}

function unmet(problem: string): CannotBuild {
  return cannot(
    "The requirements cannot be installed",
    problem,
    "Ask for other versions, or pass --python. Old versions may need an old Python, which --as-of auto finds.",
  );
}

/** `pip install a --index-url X` takes the dependencies of `a` from X too. Those that X has are tied to it. */
async function sourcesWithDependencies(
  python: string,
  needs: Needs,
  building: Building,
): Promise<Record<string, string>> {
  const sources = { ...needs.sources };
  for (const name of which("uv") ? needs.withDependencies ?? [] : []) {
    const place = sources[name];
    if (!place) continue;
    const limits = {
      constraints: needs.constraints,
      indexes: [`--extra-index-url ${urlOf(place)}`, ...needs.indexes],
    };
    const bare = (url: string) => withoutPasswords(withVariables(url)).replace(/\/$/, "");
    for (const one of await new Installer(limits, building).resolve(python, [name]) ?? []) {
      if (bare(one.index ?? "") === bare(urlOf(place))) sources[one.name] ??= place;
    }
  }
  return sources;
}

/** Throws if a requirement that the code imports cannot be met. Gives the problem of each other one that cannot. */
async function installDeclared(
  python: string,
  { requirements, modules, onlyImported }: Needs,
  installer: Installer,
): Promise<{ installed: string[]; leftOut: Map<string, string> }> {
  const distributionName = (module: string) => canonicalName(distributionOf(module));
  const isImported = (line: string) => modules?.map(distributionName).includes(nameOf(line) ?? "") ?? true;
  const isExplained = (module: string) =>
    knownDistribution(module) || requirements.map(nameOf).includes(distributionName(module));
  const imported = requirements.filter(isImported);
  const rest = onlyImported && modules?.every(isExplained)
    ? []
    : requirements.filter((line) => !isImported(line) && !FRONT_END.test(nameOf(line) ?? ""));
  const whole = await installer.install(python, [...imported, ...rest]);
  const problem = whole && (rest.length ? await installer.install(python, imported) : whole);
  if (problem) throw unmet(problem);
  const leftOut = whole ? await installer.installEach(python, rest, imported) : new Map<string, string>();
  return { installed: [...imported, ...rest].filter((line) => !leftOut.has(line)), leftOut };
}

/** Where `python` looks for modules, which of `modules` it lacks, and its version. */
export async function look(
  python: string,
  modules: string[],
  building: Building,
): Promise<{ searchPath: string[]; missing: string[]; version: string }> {
  const { output } = await runTool([python, "-I", "-c", LOOK, ...modules], building);
  const [searchPath, missing, [version]]: string[][] = JSON.parse(
    /^\[\[.*/m.exec(output)?.[0] ?? '[[], [], [""]]',
  );
  return { searchPath, missing, version };
}
