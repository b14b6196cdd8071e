// Which modules a notebook needs from outside its project.
import { basename, dirname, join, resolve } from "node:path";
import type { Graph } from "../../source/program/mod.ts";
import { stringLiterals } from "../../source/program/string_literals.ts";
import { readText } from "../../support/encoding.ts";
import { entriesOf, isToolFolder } from "../../support/file_system.ts";
import { exists, statOf } from "../../support/paths.ts";
import { STANDARD_LIBRARY } from "../../support/standard_library.ts";
import { words } from "../../support/text.ts";
import { knownDistribution } from "./distributions.ts";

const DEEPEST_FOLDER = 4;

/** Python 2's own modules, IPython's own extensions, and what only a hosted notebook has. */
const ON_NO_INDEX = words(
  "urllib2 urlparse cPickle StringIO cStringIO ConfigParser Tkinter Queue autoreload storemagic google dbutils",
);

/** What a library imports only when the code asks it for these. */
const ON_DEMAND: [library: string, use: RegExp, module: string][] = [
  ["pandas", /\.(read|to)_excel\(/, "openpyxl"],
  ["pandas", /\.(read|to)_(parquet|feather)\(/, "pyarrow"],
  ["pandas", /\.style\b(?!\.(use|context))/, "jinja2"],
  ["pandas", /\.(plot|hist|boxplot)\b/, "matplotlib"],
  ["IPython", /\bIPython\.html\b/, "ipywidgets"],
];

/** The top-level modules that the cells import or load, and that the project's own modules among them import in turn. */
export function modulesToInstall(
  graph: Graph,
  cwd: string,
  root: string,
): { foreign: string[]; own: string[] } {
  const code = graph.cells.map(({ cell }) => cell.source).join("\n");
  const magics = graph.cells.flatMap(({ syntax }) => [...syntax.escapes, ...syntax.cellMagics]);
  const argumentsOf = (name: RegExp) =>
    magics.filter((magic) => name.test(magic.name)).map(({ argument }) => argument);
  const modules = new Set([
    ...graph.cells.flatMap(({ imports }) => [...imports]),
    ...argumentsOf(/^(re)?load_ext$/).map((extension) => extension.split(/[.\s]/)[0]),
    ...argumentsOf(/^(matplotlib|pylab)$/).map(() => "matplotlib"),
  ]);
  const written = argumentsOf(/^(write)?file$/).flatMap((path) => path.match(/\w+(?=\.py\b|\/)/g) ?? []);
  const files = pythonFilesIn([cwd, root, ...foldersOnThePath(graph, cwd)]);
  const own: string[] = [];
  for (const module of modules) {
    const sources = STANDARD_LIBRARY.has(module) ? [] : files.filter((path) => isPartOf(module, path));
    if (sources.length || written.includes(module)) own.push(module);
    for (const path of sources) importsIn(readText(path)).forEach((name) => modules.add(name));
  }
  const implied = ON_DEMAND.filter(([library, use]) => modules.has(library) && use.test(code)).map((
    [, , name],
  ) => name);
  const foreign = [...new Set([...modules, ...implied])].filter((module) =>
    /^[a-z]\w*$/i.test(module) && !STANDARD_LIBRARY.has(module) && !ON_NO_INDEX.has(module) &&
    !own.includes(module)
  );
  return { foreign: foreign.sort(), own };
}

function importsIn(source: string): string[] {
  const statements =
    /^[ \t]*(?:from ([\w.]+) import |import ([\w.]+(?: as \w+)?(?: *, *[\w.]+(?: as \w+)?)*)\s*(?:$|[#;]))/gm;
  return [...source.matchAll(statements)].flatMap(([, from, list]) => (from ?? list).split(","))
    .map((name) => name.trim().split(/[. ]/)[0]).filter(Boolean);
}

/** A folder of scripts that is named after a well-known library, as a course has them, is not that library. */
function isPartOf(module: string, path: string): boolean {
  if (basename(path) === `${module}.py`) return true;
  const folder = dirname(path);
  return basename(folder) === module && (!knownDistribution(module) || exists(join(folder, "__init__.py")));
}

/** A cell can build such a path in any way, so this takes each folder that it names, and those a step or two above. */
function foldersOnThePath({ cells }: Graph, cwd: string): string[] {
  const sources = cells.map(({ cell }) => cell.source);
  if (!sources.some((source) => /\bsys\.path\b|addsitedir|chdir|%cd /.test(source))) return [];
  const named = sources.flatMap(stringLiterals).filter((text) =>
    text.length < 300 && text !== "/" && !text.includes("\0")
  );
  return [cwd, dirname(cwd), dirname(dirname(cwd))].flatMap((start) =>
    named.map((text) => resolve(start, text))
  )
    .filter((path) => statOf(path)?.isDirectory).concat(dirname(cwd));
}

function pythonFilesIn(folders: string[]): string[] {
  const depths = new Map(folders.map((folder) => [folder, 0]));
  const files: string[] = [];
  for (const [folder, depth] of depths) {
    for (const { name, isDirectory } of entriesOf(folder)) {
      const path = join(folder, name);
      if (name.endsWith(".py") && statOf(path)?.isFile) files.push(path);
      else if (isDirectory && depth < DEEPEST_FOLDER && !depths.has(path) && !isToolFolder(path, name)) {
        depths.set(path, depth + 1);
      }
    }
  }
  return files;
}
