// Which modules a notebook needs from outside its project.
import { basename, dirname, join, resolve } from "node:path";
import { runnableCells } from "../../source/notebook/notebook.ts";
import { readNotebook } from "../../source/notebook/read.ts";
import type { Graph } from "../../source/program/mod.ts";
import { stringLiterals } from "../../source/program/string_literals.ts";
import { unique } from "../../support/collections.ts";
import { readText } from "../../support/encoding.ts";
import { entriesOf, isToolFolder } from "../../support/file_system.ts";
import { exists, isInside, statOf, upwards } from "../../support/paths.ts";
import { STANDARD_LIBRARY } from "../../support/standard_library.ts";
import { shellSplit, words } from "../../support/text.ts";
import { isNamespace, knownDistribution } from "./distributions.ts";

const DEEPEST_FOLDER = 4;

/** Python 2's own modules, IPython's own extensions, and what only a hosted notebook has. */
const ON_NO_INDEX = words(
  "urllib2 urlparse cPickle StringIO cStringIO ConfigParser Tkinter Queue autoreload storemagic dbutils kaggle_secrets kaggle_datasets learntools",
);

/** What a library imports only when the code asks it for these. */
const ON_DEMAND: [library: string, use: RegExp, module: string][] = [
  ["pandas", /\.(read|to)_excel\(|\bExcel(File|Writer)\(/, "openpyxl"],
  ["pandas", /\.read_excel\(|\bExcelFile\(/, "xlrd"],
  ["pandas", /\.(read_html|(read|to)_xml)\(/, "lxml"],
  ["pandas", /\.to_markdown\(/, "tabulate"],
  ["pandas", /\.(read|to)_hdf\(|\bHDFStore\(/, "tables"],
  ["xarray", /\.((open|load)_(mf)?data(set|array)|to_netcdf)\(/, "netCDF4"],
  ["bs4", /\bBeautifulSoup\(/, "lxml"],
  ["plotly", /\.show\(|\biplot\(/, "nbformat"],
  ["tqdm", /\btqdm[._]notebook\b/, "ipywidgets"],
  ["IPython", /%run .*\.ipynb/, "nbformat"],
  ["pandas", /\.(read|to)_(parquet|feather)\(/, "pyarrow"],
  ["pandas", /\.style\b(?!\.(use|context))/, "jinja2"],
  ["pandas", /\.(plot|hist|boxplot)\b/, "matplotlib"],
  ["IPython", /\bIPython\.html\b/, "ipywidgets"],
];

export interface Modules {
  /** Those to install, with the implied ones. */
  foreign: string[];
  /** Those that no code imports, and a library will. */
  implied: string[];
  own: string[];
}

/** The top-level modules that the cells import or load, and that the project's own code among them imports in turn. */
export function modulesToInstall(graph: Graph, cwd: string, root: string): Modules {
  let code = graph.cells.map(({ cell }) => cell.source).join("\n");
  const magics = graph.cells.flatMap(({ syntax }) => [...syntax.escapes, ...syntax.cellMagics]);
  const argumentsOf = (name: RegExp) =>
    magics.filter((magic) => name.test(magic.name)).map(({ argument }) => argument);
  const modules = new Set([
    ...graph.cells.flatMap(({ imports }) => [...imports]),
    ...argumentsOf(/^(re)?load_ext$/).map((extension) => extension.split(/[.\s]/)[0]),
    ...argumentsOf(/^(matplotlib|pylab)$/).map(() => "matplotlib"),
  ]);
  const written = argumentsOf(/^(write)?file$/).flatMap((path) => path.match(/\w+(?=\.py\b|\/)/g) ?? []);
  const onThePath = [cwd, ...foldersOnThePath(graph, cwd)];
  const files = pythonFilesIn([root, ...onThePath]);
  // A script elsewhere in the project that is named after a well-known library is not that library.
  const isNamesake = (module: string, path: string) =>
    !!knownDistribution(module) && basename(path) === `${module}.py` && !onThePath.includes(dirname(path));
  const read = (source: string) => {
    code += `\n${source}`;
    importsIn(source).forEach((name) => modules.add(name));
  };
  for (const argument of argumentsOf(/^run$/)) read(codeRunBy(argument, cwd));
  const own: string[] = [];
  for (const module of modules) {
    const sources = STANDARD_LIBRARY.has(module)
      ? []
      : files.filter((path) => isPartOf(module, path, root) && !isNamesake(module, path));
    if (sources.length || written.includes(module)) own.push(module);
    for (const path of sources) read(readText(path));
  }
  const asked = ON_DEMAND.filter(([library, use]) =>
    (library === "IPython" || modules.has(library)) && use.test(code)
  );
  const implied = unique(asked.map(([, , name]) => name)).filter((name) => !modules.has(name));
  const foreign = [...modules, ...implied].filter((module) => mayBeOnIndex(module) && !own.includes(module));
  return { foreign: foreign.sort(), implied, own };
}

export function mayBeOnIndex(module: string): boolean {
  return /^[a-z]\w*$/i.test(module) && !STANDARD_LIBRARY.has(module) && !ON_NO_INDEX.has(module) &&
    !isNamespace(module);
}

/** The folders from which `module` could be imported, unless it is a well-known library. */
export function foldersWith(module: string, root: string): string[] {
  const paths = knownDistribution(module)
    ? []
    : pythonFilesIn([root]).filter((path) => isPartOf(module, path, root));
  return unique(paths.map((path) => dirname(packageFolder(module, path, root) ?? path)));
}

function codeRunBy(argument: string, cwd: string): string {
  const name = shellSplit(argument)?.find((word) => /\.(py|ipynb)$/.test(word));
  try {
    return name ? runnableCells(readNotebook(resolve(cwd, name))).map(({ source }) => source).join("\n") : "";
  } catch {
    // The run will say what is wrong with it.
    return "";
  }
}

function importsIn(source: string): string[] {
  const statements =
    /^[ \t]*(?:from ([\w.]+) import |import ([\w.]+(?: as \w+)?(?: *, *[\w.]+(?: as \w+)?)*)\s*(?:$|[#;]))/gm;
  return [...source.matchAll(statements)].flatMap(([, from, list]) => (from ?? list).split(","))
    .map((name) => name.trim().split(/[. ]/)[0]).filter(Boolean);
}

function isPartOf(module: string, path: string, root: string): boolean {
  return basename(path) === `${module}.py` || !!packageFolder(module, path, root);
}

/** A folder of scripts that is named after a well-known library, as a course has them, is not that library. */
function packageFolder(module: string, path: string, root: string): string | undefined {
  const above = [...upwards(dirname(path))].filter((folder, at) =>
    !at || (folder !== root && isInside(root, folder))
  );
  return above.find((folder) =>
    basename(folder) === module && (!knownDistribution(module) || exists(join(folder, "__init__.py")))
  );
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
