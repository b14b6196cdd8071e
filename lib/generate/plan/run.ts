// The keywords of a notebook's `run()`, and what it does before its first stage.
import type { Parameter } from "../../source/program/parameters.ts";
import { portableRelative } from "../../support/paths.ts";
import type { Context } from "../code/context.ts";
import { rootOf } from "../code/imports.ts";
import { quote } from "../code/text.ts";
import type { Lowered } from "../lower/notebook.ts";
import { parameterType } from "../lower/parameters.ts";
import { isLocal } from "./scope/imports.ts";
import type { Keyword, Plan } from "./types.ts";

/** The libraries whose `show()` would open a window or a browser, each with the imports that tell of it. */
const DRAWN_WITH = {
  matplotlib: /^(matplotlib|pylab|seaborn)$/,
  plotly: /^plotly$/,
  altair: /^altair$/,
  bokeh: /^bokeh$/,
};

/** Functions return their pyplot figures, and scripts show them. */
export function startOfRun(
  lowered: Lowered,
  context: Context,
  { asScripts = false } = {},
): Pick<Plan, "root" | "keywords" | "decorators" | "opening" | "imports"> {
  const { names, modules, parameters } = context;
  const { paths } = lowered;
  const own = parameters.map((parameter) => keywordOf(parameter, lowered, context));
  const libraries = drawingLibraries(context);
  const shown = libraries.filter((library) => asScripts || library !== "matplotlib");
  const ofPaths = paths?.keywords ?? [];
  return {
    root: paths?.keywords[0].name,
    keywords: [
      ...ofPaths.filter(({ name }) => !own.some((one) => one.name === name)),
      ...own.map((one) => ({ ...one, ...ofPaths.find(({ name }) => name === one.name) })),
    ],
    decorators: [
      ...paths?.decorators ?? [],
      ...!paths && needsItsFolder(lowered, context) ? [`${names.helper("working_folder")}()`] : [],
      ...!asScripts && libraries.includes("matplotlib") ? [`${names.helper("without_windows")}()`] : [],
    ],
    opening: [
      ...paths?.opening ?? [],
      ...lowered.opening,
      ...modules.folders.map((folder) => onPath(folder, lowered, context)),
      ...modules.needDisplay ? [`${names.helper("lend_display")}()`] : [],
      ...shown.length ? [`${names.helper("show_inline")}(${shown.map(quote).join(", ")})`] : [],
      ...printing(context),
      ...seeding(context),
    ],
    imports: paths?.imports ?? [],
  };
}

function keywordOf(parameter: Parameter, { pieces }: Lowered, context: Context): Keyword {
  const { name, type, cell, start, end } = parameter;
  const value = context.graph.notebook.cells[cell].source.slice(start, end);
  const lacksBrackets = type === "tuple" && context.parse(value).children[0].children[0].type !== "tuple";
  return {
    name,
    type: parameterType(parameter, context),
    default: lacksBrackets ? `(${value})` : value,
    comments: pieces.findLast((piece) => piece.isParameter && piece.binds.has(name))?.comments,
  };
}

/** A module that git ignores is imported from where it lies in the project. */
function onPath(folder: string, { paths }: Lowered, { names, cwd }: Context): string {
  const where = paths
    ? `str(${names.helper("project_folder")}(${paths.keywords[0].name}) / ${
      quote(portableRelative(paths.root, folder))
    })`
    : quote(portableRelative(cwd, folder));
  return `${names.imported({ module: "sys" })}.path.insert(0, ${where})`;
}

function uses(library: string, { facts }: Context): boolean {
  return Boolean(facts && library in { ...facts.packages.direct, ...facts.packages.indirect });
}

function drawingLibraries({ facts, graph, names, lean }: Context): string[] {
  const own = [...names.imports.values()].map(rootOf);
  const imported = [...own, ...graph.cells.flatMap(({ imports }) => [...imports])];
  return Object.entries(DRAWN_WITH).filter(([library, sign]) =>
    imported.some((module) => sign.test(module)) ||
    Boolean(facts && !lean && library in facts.packages.direct)
  ).map(([library]) => library);
}

/** Under Jupyter pandas prints 20 columns, and in a terminal as many as fit. */
function printing(context: Context): string[] {
  const { lean, names, graph } = context;
  const locksText = !lean || lean.level !== "tight" || lean.results.some(({ kind }) => kind === "printed");
  const mayMakeText = graph.cells.some(({ cell }) =>
    /\b(print|str|repr|format|write\w*)\(|\bf["']/.test(cell.source)
  );
  const hasFrames =
    [...context.facts?.types?.values() ?? []].some((types) =>
      Object.values(types).some((type) => type?.includes("pandas.DataFrame"))
    ) ||
    graph.cells.some(({ imports }) => imports.has("pandas"));
  if (!locksText || !mayMakeText || !hasFrames || !uses("pandas", context)) return [];
  return [
    `${
      names.imported({ module: "pandas", alias: "pd" })
    }.set_option("display.max_columns", 20)  # As in Jupyter.`,
  ];
}

function seeding(context: Context): string[] {
  const { facts, names } = context;
  if (facts?.seed === undefined) return [];
  const generators = [
    names.imported({ module: "random" }),
    ...uses("numpy", context) ? [`${names.imported({ module: "numpy", alias: "np" })}.random`] : [],
  ];
  return [
    "# The seed that the notebook was locked with.",
    ...generators.map((one) => `${one}.seed(${facts.seed})`),
  ];
}

export function needsItsFolder({ pieces }: Lowered, context: Context): boolean {
  const imported = new Set(context.graph.cells.flatMap(({ imports }) => [...imports]));
  return !context.modules.folders.length && [...imported].some((root) => isLocal(root, context)) ||
    context.modules.areLeftInPlace ||
    pieces.some((piece) =>
      /\b(chdir|change_folder|push_folder|run_file|import_module|__import__|get_ipython)\(/.test(piece.text)
    );
}
