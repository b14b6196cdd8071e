// Finds the last release of a library that had the name which an error misses. It reads wheels, and runs none of their code.
import { join } from "node:path";
import { distributionOf } from "../../running/environment/distributions.ts";
import { absentModule, librariesIn, type Raised } from "../../running/environment/errors.ts";
import type { Indexes } from "../../running/environment/indexes.ts";
import { Installer } from "../../running/environment/installer.ts";
import { canonicalName, versionsIn } from "../../running/environment/packages.ts";
import { minorAsOf } from "../../running/environment/pythons.ts";
import { daysAfter, daysBetween, EARLIEST } from "../../running/environment/releases.ts";
import type { Building } from "../../running/environment/tools.ts";
import { entriesOf, textIfThere, withScratch } from "../../support/file_system.ts";
import { exists } from "../../support/paths.ts";
import type { Clue } from "./clues.ts";

const DAYS_A_STEP = 365;
/** A closer look would find a patch release at most. */
const DAYS_ENOUGH = 100;
const PANDAS_TYPE = /^(DataFrame|Series|Timestamp|\w*Index|\w+GroupBy|\w+Properties|StringMethods|Styler)$/;

export interface MissingName {
  /** The dotted name of the module that lacks it, or of the library. */
  module: string;
  name: string;
  kind: "name" | "member" | "keyword";
}

/** `modules` are the libraries that the notebook imports. */
export function missingName(error: Raised, modules: string[]): MissingName | undefined {
  const library = librariesIn(error).at(-1);
  const [, parent, child] = /(.*)\.(\w+)$/.exec(absentModule(error) ?? "") ?? [];
  const [, imported, from] = /cannot import name '(\w+)' from '([\w.]+)'/.exec(error.evalue) ?? [];
  const [, module, attribute] = /module '([\w.]+)' has no attribute '(\w+)'/.exec(error.evalue) ?? [];
  const [, type = "", member] = /'(\w+)'(?: object)? has no attribute '(\w+)'/.exec(error.evalue) ?? [];
  const keyword = /unexpected keyword argument '(\w+)'/.exec(error.evalue)?.[1];
  const all: Partial<MissingName>[] = [
    { module: parent ?? from ?? module, name: child ?? imported ?? attribute, kind: "name" },
    { module: PANDAS_TYPE.test(type) ? "pandas" : library, name: member, kind: "member" },
    { module: library, name: keyword, kind: "keyword" },
  ];
  const found = all.find((one): one is MissingName => !!one.module && !!one.name);
  return found && [...modules, ...librariesIn(error)].includes(found.module.split(".")[0])
    ? found
    : undefined;
}

/** The latest day before `before` whose release has the name. `python` is any interpreter. */
export async function lastDayWith(
  missing: MissingName,
  before: string,
  places: Indexes,
  python: string,
  building: Building,
): Promise<Clue | undefined> {
  const name = canonicalName(distributionOf(missing.module.split(".")[0]));
  const sources = Object.fromEntries(Object.entries(places.sources ?? {}).filter(([one]) => one === name));
  /** Null if there was no release yet. */
  const versionWithName = (asOf: string) =>
    withScratch(async (folder) => {
      const options = [
        "--target",
        folder,
        "--no-deps",
        "--only-binary",
        ":all:",
        "--python-version",
        `3.${minorAsOf(asOf)}`,
      ];
      const installer = new Installer({ indexes: places.indexes, sources, constraints: [], asOf }, building);
      if (await installer.install(python, [name], options)) return null;
      return holds(folder, missing) ? versionsIn([folder])[name] : undefined;
    });
  let [late, early] = [before, before];
  let version: string | null | undefined;
  while (version === undefined && early > EARLIEST) {
    [late, early] = [early, [EARLIEST, daysAfter(early, -DAYS_A_STEP)].sort()[1]];
    version = await versionWithName(early);
  }
  while (version && daysBetween(early, late) > DAYS_ENOUGH) {
    const middle = daysAfter(early, Math.floor(daysBetween(early, late) / 2));
    const found = await versionWithName(middle);
    if (found) [early, version] = [middle, found];
    else late = middle;
  }
  return version
    ? { date: early, from: `${name} ${version}, which still has \`${missing.name}\`` }
    : undefined;
}

/** Whether the library in `folder` seems to have the name. The run that follows decides. */
function holds(folder: string, { module, name, kind }: MissingName): boolean {
  const path = join(folder, ...module.split("."));
  if (kind === "name" && entriesOf(path).some((entry) => entry.name.split(".")[0] === name)) return true;
  const defined = String.raw`^\s*(?:def|class) ${name}\b|^\s*${name} *=`;
  const pattern = new RegExp(
    {
      name: String.raw`${defined}|\bimport [\w, ]*\b${name}\b|^\s*["']?${name}["']?,`,
      member: defined,
      keyword: String.raw`\bdef \w+\([^)]*\b${name} *[=:,)]`,
    }[kind],
    "m",
  );
  const files = kind === "name" ? exporting(folder, path) : [`${path}.py`, ...sourcesIn(path)];
  return files.some((file) => pattern.test(textIfThere(file) ?? ""));
}

/** The file of the module at `path`, and those from which it imports everything. */
function exporting(folder: string, path: string): string[] {
  const fileOf = (module: string) => [`${module}.py`, join(module, "__init__.py")].filter(exists);
  const files = new Set(fileOf(path));
  for (const file of files) {
    for (const [, dots, name] of (textIfThere(file) ?? "").matchAll(/^\s*from (\.*)([\w.]*) import \*/gm)) {
      const start = dots ? join(file, "../".repeat(dots.length)) : folder;
      fileOf(join(start, ...name.split("."))).forEach((other) => files.add(other));
    }
  }
  return [...files];
}

function sourcesIn(folder: string): string[] {
  return entriesOf(folder).flatMap(({ name, isDirectory }) =>
    isDirectory && name !== "tests"
      ? sourcesIn(join(folder, name))
      : name.endsWith(".py")
      ? [join(folder, name)]
      : []
  );
}
