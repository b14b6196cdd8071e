// A lean package takes along the project's own modules, as top-level modules beside it under `src/`.
import { basename, dirname, resolve } from "node:path";
import { dottedName } from "../../source/program/expressions.ts";
import type { Graph, Statement } from "../../source/program/graph.ts";
import { globalUses } from "../../source/program/uses.ts";
import { leftOutByGit } from "../../support/git.ts";
import { exists, isInside, portableRelative } from "../../support/paths.ts";
import { escapeRegExp } from "../../support/text.ts";
import { importedRoots, withRootsRenamed } from "../code/imports.ts";
import type { Parse } from "../code/piece.ts";
import { applyEdits } from "../code/text.ts";
import type { PackageRequest } from "../request.ts";

/** The project's modules, as one notebook's code sees them. */
export interface OwnModules {
  /** For each top-level name that is copied, the name of the copy. It is another if two notebooks mean two modules by it. */
  names: Map<string, string>;
  /** The folders that must be on the path, for modules that git ignores. Those are never copied. */
  folders: string[];
  /** None is copied, so they are imported from where the notebook found them. */
  areLeftInPlace: boolean;
  /** One that is not copied calls Jupyter's `display`. */
  needDisplay: boolean;
}

interface Importer {
  /** Of all its code, and of the code that is kept. */
  whole: Graph;
  graph: Graph;
  cwd: string;
  module?: string;
}

/** A file, and its path below the folder from which it is imported. */
interface Found {
  file: string;
  place: string;
}

/** What each notebook sees, and the copies by their path below `src/`. */
export function ownModules(
  notebooks: readonly Importer[],
  { facts, cwd, out, lean }: PackageRequest,
  packageName: string,
  parse: Parse,
): { seen: OwnModules[]; copies: Map<string, string> } {
  const written = facts?.outputs.map((path) => resolve(cwd, path)) ?? [];
  const loaded = (facts?.inputs ?? []).map((path) => resolve(cwd, path))
    .filter((file) => file.endsWith(".py") && !written.includes(file) && exists(file));
  const callsDisplay = (file: string) => {
    const { uses } = globalUses(parse(textOf(file)));
    return uses.some(({ name }) => name === "display") &&
      uses.every(({ name, action }) => name !== "display" || action === "read");
  };
  const copies = new Map<string, string>();
  if (!lean || lean.level === "whole") {
    const inPlace = {
      folders: [],
      areLeftInPlace: loaded.length > 0,
      needDisplay: loaded.some(callsDisplay),
    };
    return { seen: notebooks.map(() => ({ ...inPlace, names: new Map() })), copies };
  }

  const ignored = leftOutByGit(loaded, cwd);
  const imported = notebooks.flatMap(({ whole, cwd }) => importedBy(whole, cwd, loaded)).map(({ file }) =>
    file
  );
  // Such as the module of a class that a pickle names.
  const unimported = (facts?.modules ?? []).map((path) => resolve(cwd, path)).filter((file) =>
    loaded.includes(file) && !imported.includes(file)
  );
  const owners = new Map<string, string>();
  const seen = notebooks.map(({ graph, cwd, module }) => {
    const found = [
      ...importedBy(graph, cwd, loaded),
      ...unimported.map((file) => ({ file, place: placeOf(file, cwd) })),
    ];
    const isIgnored = ({ place }: Found) =>
      found.some((one) => rootOf(one.place) === rootOf(place) && ignored.has(one.file));
    const names = new Map<string, string>();
    for (const one of found.filter((one) => !isIgnored(one))) {
      const root = rootOf(one.place);
      if (!owners.has(root)) owners.set(root, folderOf(one));
      names.set(root, owners.get(root) === folderOf(one) ? root : `${module}_${root}`);
    }
    for (const { file, place } of found.filter((one) => !isIgnored(one))) {
      const path = place.replace(rootOf(place), names.get(rootOf(place))!);
      const text = applyEdits(textOf(file), withRootsRenamed(parse(textOf(file)), names));
      // A module that is already in its place stays the user's.
      if (file !== resolve(out, "src", path)) {
        copies.set(path, callsDisplay(file) ? withDisplay(text, packageName, parse) : text);
      }
    }
    const left = found.filter(isIgnored);
    return {
      names,
      folders: [...new Set(left.map(folderOf))],
      areLeftInPlace: false,
      needDisplay: left.some(({ file }) => callsDisplay(file)),
    };
  });
  return { seen, copies };
}

/** Of the `loaded` files, those that a notebook imports, and those that they import. */
function importedBy({ cells }: Graph, cwd: string, loaded: readonly string[]): Found[] {
  const roots = new Set(cells.flatMap(({ imports }) => [...imports]));
  const found: Found[] = [];
  for (const root of roots) {
    const pattern = new RegExp(`(?<=/)${escapeRegExp(root)}(?:\\.py|/.*)$`);
    const all = loaded.flatMap((file) => {
      const place = pattern.exec(`/${portableRelative(cwd, file)}`)?.[0];
      return place ? [{ file, place }] : [];
    });
    // Python looks beside the notebook first. Any other folder is one that the notebook put on the path.
    const isNamed = (folder: string) => cells.some(({ cell }) => cell.source.includes(basename(folder)));
    const folders = all.map(folderOf);
    const folder = folders.find((one) => one === cwd) ?? folders.find(isNamed) ?? folders[0];
    for (const one of all.filter((one) => folderOf(one) === folder)) {
      found.push(one);
      importedRoots(textOf(one.file)).forEach((other) => roots.add(other));
    }
  }
  return found;
}

function placeOf(file: string, cwd: string): string {
  let folder = dirname(file);
  while (exists(resolve(folder, "__init__.py"))) folder = dirname(folder);
  return portableRelative(isInside(cwd, file) && folder === dirname(file) ? cwd : folder, file);
}

function rootOf(place: string): string {
  return place.split(/[./]/)[0];
}

function folderOf({ file, place }: Found): string {
  return resolve(file, ...place.split("/").map(() => ".."));
}

function textOf(file: string): string {
  return Deno.readTextFileSync(file).replaceAll("\r\n", "\n");
}

/** The import comes after the docstring and the future imports, which must be first. */
function withDisplay(text: string, packageName: string, parse: Parse): string {
  const first = parse(text).children.find(({ type, children }) =>
    type !== "future_import_statement" && children[0]?.type !== "string"
  );
  const at = first?.start ?? text.length;
  return `${text.slice(0, at)}from ${packageName}.support.display import display\n${text.slice(at)}`;
}

/** The statements that only extend `sys.path`. */
export function pathStatements({ mutations, bindings, resolved }: Graph): Set<Statement> {
  const binding = new Set([...bindings.values()].flat().map(({ statement }) => statement));
  return new Set(
    mutations.filter(({ node, via }) => !via && /^sys\.path\b/.test(dottedName(resolved, node)))
      .map(({ statement }) => statement).filter((statement) => !binding.has(statement)),
  );
}
