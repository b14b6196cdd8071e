import { join } from "node:path";
import { entriesOf, textIfThere } from "../../support/file_system.ts";
import { fieldsOf } from "../../support/json_values.ts";
import { exists } from "../../support/paths.ts";
import { STANDARD_LIBRARY } from "../../support/standard_library.ts";
import { privateArchiveOf } from "./channels.ts";
import { withoutPasswords } from "./indexes.ts";

/** Versions by distribution: those that the code imported, and what those depend on. */
export interface Packages {
  direct: Record<string, string>;
  indirect: Record<string, string>;
  /** For those that came from no index, the URL of the repository, archive or folder (PEP 610), or of a private conda package. */
  origins?: Record<string, string>;
}

interface Distribution {
  version: string;
  folder: string;
}

/** Only the shell that runs the cells needs these. */
const OF_THE_SHELL = ["ipython", "ipykernel", "setuptools", "pip"];

/**
 * Reads installed distributions' metadata, which is quicker than asking Python. `loaded` are the top-level modules
 * that the run loaded from `searchPath`, and `imported` those that its own code names. The `locked`
 * distributions count too, loaded or not.
 */
export function describePackages(
  searchPath: string[],
  loaded: string[],
  imported: Set<string>,
  locked: string[] = [],
): Packages {
  const installed = installedIn(searchPath);
  // An editable install's modules lie outside site-packages, so the run does not list them.
  const unlisted = [...imported].filter((module) =>
    !loaded.includes(module) && !STANDARD_LIBRARY.has(module)
  );
  const elsewhere = ownersOf(
    unlisted,
    new Map(unlisted.length ? [...installed].filter(([, one]) => directUrlOf(one)) : []),
  );
  const owners = new Map([...ownersOf(loaded, installed), ...elsewhere]);
  const needs = new Map<string, string[]>();
  const needsOf = (name: string) => {
    const found = needs.get(name) ??
      requirementsOf(installed.get(name)).filter((need) => installed.has(need));
    needs.set(name, found);
    return found;
  };
  const withDependencies = (names: string[]) => {
    const found = new Set(names.filter((name) => installed.has(name)));
    for (const name of found) needsOf(name).forEach((need) => found.add(need));
    return found;
  };
  const named = [...locked, ...[...owners].flatMap(([module, names]) => imported.has(module) ? names : [])];
  // What is left was loaded as an optional dependency, as openpyxl is by pandas, so nothing else would install it.
  // Old releases of pandas and scikit-learn import pytest if it is there, but only for their own tests.
  const testers = loaded.filter((module) => module === "pytest");
  const explained = withDependencies([...named, ...OF_THE_SHELL, ...testers]);
  const optional = [...owners.values()].flat().filter((name) => !explained.has(name));
  const neededByOthers = withDependencies(optional.flatMap(needsOf));
  const direct = [...named, ...optional.filter((name) => !neededByOthers.has(name))].filter((name) =>
    name !== "ipython"
  );
  const indirect = [...withDependencies([...direct, ...optional])].filter((name) => !direct.includes(name));
  const table = (names: string[], valueOf: (distribution: Distribution) => string | undefined) =>
    Object.fromEntries(
      [...installed].filter(([name]) => names.includes(name)).sort(([a], [b]) => a < b ? -1 : 1).flatMap(
        ([name, one]) => {
          const value = valueOf(one);
          return value ? [[name, value]] : [];
        },
      ),
    );
  const origins = table([...direct, ...indirect], originOf);
  return {
    direct: table(direct, ({ version }) => version),
    indirect: table(indirect, ({ version }) => version),
    ...Object.keys(origins).length > 0 && { origins },
  };
}

/** By distribution, its version on `searchPath`. */
export function versionsIn(searchPath: string[]): Record<string, string> {
  return Object.fromEntries([...installedIn(searchPath)].map(([name, { version }]) => [name, version]));
}

/** By module, the one distribution from an index that provides it on `searchPath`. A namespace has none. */
export function distributionsOf(modules: string[], searchPath: string[]): Map<string, string> {
  const fromIndex = new Map([...installedIn(searchPath)].filter(([, one]) => !originOf(one)));
  const isNamespace = (module: string) =>
    searchPath.some((folder) =>
      entriesOf(join(folder, module)).length && !exists(join(folder, module, "__init__.py"))
    );
  const owned = [...ownersOf(modules, fromIndex)].filter(([module, names]) =>
    names.length === 1 && !isNamespace(module)
  );
  return new Map(owned.map(([module, [name]]) => [module, name]));
}

/** Those of `modules` that came to `searchPath` from a repository, an archive, a folder or a private channel. */
export function notFromIndex(modules: string[], searchPath: string[]): string[] {
  return [
    ...ownersOf(modules, new Map([...installedIn(searchPath)].filter(([, one]) => originOf(one)))).keys(),
  ];
}

function installedIn(searchPath: string[]): Map<string, Distribution> {
  const installed = new Map<string, Distribution>();
  for (const folder of searchPath) {
    for (const { name } of entriesOf(folder)) {
      const [, project, version] = /^([\w.]+)-([^-]+)(?:-py.*)?\.(?:dist|egg)-info$/.exec(name) ?? [];
      if (project && !installed.has(canonicalName(project))) {
        installed.set(canonicalName(project), { version, folder: join(folder, name) });
      }
    }
  }
  return installed;
}

function originOf(one: Distribution): string | undefined {
  const origin = directUrlOf(one) ?? privateArchiveOf(one.folder, one.version);
  return origin && withoutPasswords(origin);
}

function directUrlOf({ folder }: Distribution): string | undefined {
  const text = textIfThere(join(folder, "direct_url.json"));
  // conda's packages name the folder that they were built in.
  if (!text || textIfThere(join(folder, "INSTALLER"))?.startsWith("conda")) return undefined;
  try {
    const { url, vcs_info, subdirectory } = JSON.parse(text);
    const { vcs, commit_id } = fieldsOf(vcs_info);
    const place = vcs ? `${vcs}+${url}@${commit_id}` : url;
    return subdirectory ? `${place}#subdirectory=${subdirectory}` : place;
  } catch {
    return undefined;
  }
}

export function canonicalName(name: string): string {
  return name.toLowerCase().replace(/[-_.]+/g, "-");
}

/** Most modules have their distribution's name. The lists of files are read only for the others. */
function ownersOf(modules: string[], installed: Map<string, Distribution>): Map<string, string[]> {
  const owners = new Map(
    modules.filter((module) => installed.has(canonicalName(module))).map((
      module,
    ) => [module, [canonicalName(module)]]),
  );
  const unknown = modules.filter((module) => !owners.has(module) && !module.startsWith("_"));
  const taken = new Set([...owners.values()].flat());
  for (const [name, { folder }] of unknown.length ? installed : []) {
    if (taken.has(name)) continue;
    const listing = `\n${
      textIfThere(join(folder, "top_level.txt")) ?? textIfThere(join(folder, "RECORD")) ?? ""
    }\n`;
    for (const module of unknown) {
      if (["\n", "\r", "/", "."].some((end) => listing.includes(`\n${module}${end}`))) {
        owners.set(module, [...owners.get(module) ?? [], name]);
      }
    }
  }
  return owners;
}

function requirementsOf(one?: Distribution): string[] {
  const lines = (one && textIfThere(join(one.folder, "METADATA")) || "").matchAll(
    /^Requires-Dist: *([\w.-]+)(.*)/gm,
  );
  return [...lines].filter(([, , rest]) => !/\bextra *==/.test(rest)).map(([, name]) => canonicalName(name));
}
