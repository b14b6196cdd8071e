// Writes `__main__.py`, which joins the fixed `command.py` to this package's `run()`, savers and subcommands.
import { importedRoots } from "../code/imports.ts";
import { INDENT, quote } from "../code/text.ts";
import type { PackageSpec } from "./spec.ts";

const CHARTS = ["plotly", "altair", "bokeh"];

/** The modules of `support/` that save a kind of result, each with the libraries that can give one. */
const SAVERS: Record<string, string[]> = {
  save_figures: ["matplotlib", "seaborn", "pylab"],
  save_charts: CHARTS,
  save_polars: ["polars"],
  save_models: ["sklearn", "lightgbm", "xgboost", "catboost", "joblib"],
};

/** The annotations of numbers, text, arrays, tables and figures. */
const NO_MODEL = /^(?:(?:int|float|bool|str|Figure)$|(?:np|numpy|pd|pandas)\.|(?:list|dict)\[)/;

const PLAIN_MAIN = `from .command import main
from .pipeline import run

if __name__ == "__main__":
    main(run, out="results")
`;

export function mainModule(project: PackageSpec, texts: string[]): string {
  const { lean, root, additions } = project;
  const showsFigures = texts.some((text) => /\bshow_inline\(/.test(text));
  const wrappers = [
    ...additions.flatMap(({ wrappers = [] }) => wrappers),
    ...showsFigures ? ["shown_figures"] : [],
  ];
  const savers = [...saversOf(project), ...lean ? [] : ["save_bulk"]];
  if (root && !wrappers.length && !savers.length && !additions.length) return PLAIN_MAIN;
  const wrapped = wrappers.reduce((inner, wrapper) => `${wrapper}(${inner})`, "pipeline.run");
  const keyword = folderKeyword(project);
  const run = root ? wrapped : `as_notebook(${wrapped}${keyword === "cwd" ? "" : `, ${quote(keyword)}`})`;
  const helpers = [...wrappers, ...root ? [] : ["as_notebook"], ...savers].sort();
  const commands = subcommandsOf(project);
  const about = `Runs the pipeline. Other commands, each with its own --help: ${commands.join(", ")}.`;
  const options = [
    ...lean ? ['out="results"'] : [],
    "savers=SAVERS",
    ...commands.length ? [`about=${quote(about)}`] : [],
  ];
  const call = `main(run, ${options.join(", ")})`;
  return [
    ...commands.length ? ["import importlib", "import sys", ""] : [],
    "from . import pipeline",
    "from .command import main",
    ...helpers.map((helper) => `from .support.${helper} import ${helper}`),
    "",
    `run = ${run}`,
    `SAVERS${savers.length ? "" : ": list"} = [${savers.join(", ")}]`,
    ...commands.length ? [`COMMANDS = [${commands.map(quote).join(", ")}]`] : [],
    "",
    'if __name__ == "__main__":',
    ...(commands.length ? dispatch(call) : [call]).map((line) => INDENT + line),
    "",
  ].join("\n");
}

/** A subcommand is imported only when it is called. */
function dispatch(otherwise: string): string[] {
  return [
    "if sys.argv[1:] and sys.argv[1] in COMMANDS:",
    `${INDENT}command = importlib.import_module(f"{__package__}.commands.{sys.argv[1]}")`,
    `${INDENT}sys.exit(command.main(sys.argv[2:]))`,
    otherwise,
  ];
}

export function subcommandsOf({ package: name, additions }: PackageSpec): string[] {
  const folder = `src/${name}/commands/`;
  return additions.flatMap(({ files }) => [...files?.keys() ?? []]).filter((path) => path.startsWith(folder))
    .map((path) => path.slice(folder.length, -".py".length)).filter((one) => /^[a-z]\w*$/.test(one));
}

/** The keyword, and so the option, that tells a run where its paths start. */
export function folderKeyword({ root, parameters }: PackageSpec): string {
  if (root) return parameters.some(({ name }) => name === "root") ? "root_" : "root";
  return parameters.some(({ name }) => name === "cwd") ? "working_folder" : "cwd";
}

function saversOf({ analysis, facts, additions, code, lean }: PackageSpec): string[] {
  const imported = [...code.files.values(), ...code.copies.values()].flatMap(importedRoots);
  const used = new Set([
    ...imported,
    ...lean ? [] : analysis.graph.cells.flatMap(({ imports }) => [...imports]),
    ...lean?.results.some(({ kind }) => kind === "chart") ? CHARTS : [],
    ...additions.flatMap(({ dependencies = [] }) => dependencies.map((line) => line.split(/\W/)[0])),
  ]);
  // Some libraries of models do without joblib, as did scikit-learn before 0.21.
  const hasJoblib = used.has("joblib") || (facts ? "joblib" in facts.packages.indirect : used.has("sklearn"));
  const types = code.plans.flatMap(({ plan }) => plan.results.map(({ type }) => type));
  const mayGiveModel = !lean || additions.length > 0 || !types.every((type) => NO_MODEL.test(type));
  return Object.keys(SAVERS).filter((saver) =>
    SAVERS[saver].some((library) => used.has(library)) &&
    (saver !== "save_models" || hasJoblib && mayGiveModel)
  );
}
