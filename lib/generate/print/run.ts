import { basename } from "node:path";
import { dependenciesOf } from "../../source/program/dependencies.ts";
import type { Parameter } from "../../source/program/parameters.ts";
import type { Draft } from "../code/draft.ts";
import type { Import } from "../code/imports.ts";
import { bracketed, docstring, INDENT, quote, wrapped } from "../code/text.ts";
import type { Lowered } from "../lower/notebook.ts";
import { isLocal } from "../plan/imports.ts";
import { moduleText, ownImports } from "./module.ts";

/** For each library that shows figures, the imports that tell of it when no run has. */
const DRAWN_WITH = {
  matplotlib: /^(matplotlib|pylab|seaborn)$/,
  plotly: /^plotly$/,
  altair: /^altair$/,
  bokeh: /^bokeh$/,
};

/** `pipeline.py`, whose `run()` has `body`, already indented, after what every run starts with. */
export function pipelineModule(
  body: readonly string[],
  { imports, above, isAsync, lowered }: {
    imports: Import[];
    above: string[];
    isAsync: boolean;
    lowered: Lowered;
  },
  draft: Draft,
): string {
  const { names, parameters, graph, lean } = draft;
  const any = names.imported({ module: "typing", member: "Any" });
  const typed = parameters.map((parameter) => {
    const { name, type, cell, start, end } = parameter;
    const value = graph.notebook.cells[cell].source.slice(start, end);
    const piece = lowered.pieces.findLast((piece) => piece.isParameter && piece.binds.has(name));
    const isBare = type === "tuple" && draft.parse(value).children[0].children[0].type !== "tuple";
    const seen = lean && draft.facts?.types?.get(cell)?.[name];
    const item = `${name}: ${type === "none" ? any : seen || type} = ${isBare ? `(${value})` : value}`;
    return (piece?.comments.replaceAll("\n", `\n${INDENT}`) ?? "") + item;
  });
  const start = `${isAsync ? "async " : ""}def run(`;
  const lines = [
    ...needsItsFolder(lowered, draft) ? [`@${names.helper("working_folder")}()`] : [],
    ...isAsync ? [`@${names.helper("blocking")}`] : [],
    bracketed(
      start,
      typed.length ? ["*", ...typed] : [],
      `) -> ${lean ? names.fresh("Results") : `dict[str, ${any}]`}:`,
    ),
    docstring(
      `Run the ${
        lean ? "pipeline" : "stages and return the results by name"
      }. Paths start at the working directory.`,
      INDENT,
    ),
    ...setUp(draft).map((line) => INDENT + line),
    ...body,
  ];
  const about = `The pipeline of ${basename(graph.notebook.path)}.\n\n${wrapped(lowered.introduction)}`
    .trimEnd();
  const code = lines.join("\n");
  return moduleText(about, [...imports, ...ownImports(code, draft)], [...above, code], draft);
}

/** A parameter's value for one run, which must not change the default or the caller's object. */
export function ownValue({ name, type }: Parameter, { graph, names, lean }: Draft): string {
  const mayChange = (type === "list" || type === "dict") &&
    (lean
      ? dependenciesOf(graph).touches(...graph.cells.flatMap(({ statements }) => statements)).changes.has(
        name,
      )
      : graph.reads.some((read) => read.name === name && read.node.parent?.type !== "for_statement"));
  return mayChange ? `${names.imported({ module: "copy", member: "deepcopy" })}(${name})` : name;
}

function setUp({ facts, graph, names, lean }: Draft): string[] {
  const imported = graph.cells.flatMap(({ imports }) => [...imports]);
  const used = (library: string) =>
    Boolean(facts && library in { ...facts.packages.direct, ...facts.packages.indirect });
  const draws = [...names.imports.values()].some(({ module }) => module === "matplotlib.pyplot");
  const libraries = Object.entries(DRAWN_WITH)
    .filter(([library]) => !(lean?.isBare && library === "matplotlib"))
    .filter(([library, sign]) =>
      imported.some((module) => sign.test(module)) || library === "matplotlib" && draws ||
      Boolean(facts && !lean && library in facts.packages.direct)
    ).map(([library]) => quote(library));
  const lines = libraries.length ? [`${names.helper("show_inline")}(${libraries.join(", ")})`] : [];
  if (facts?.seed === undefined) return lines;
  const generators = [
    names.imported({ module: "random" }),
    ...used("numpy") ? [`${names.imported({ module: "numpy", alias: "np" })}.random`] : [],
  ];
  return [
    ...lines,
    "# The seed that the notebook was locked with.",
    ...generators.map((one) => `${one}.seed(${facts.seed})`),
  ];
}

function needsItsFolder({ pieces }: Lowered, draft: Draft): boolean {
  const imported = new Set(draft.graph.cells.flatMap(({ imports }) => [...imports]));
  return [...imported].some((root) => isLocal(root, draft)) ||
    Boolean(!draft.copied && draft.facts?.inputs.some((path) => path.endsWith(".py"))) ||
    pieces.some((piece) =>
      /\b(chdir|change_folder|push_folder|run_file|import_module|__import__|get_ipython)\(/.test(piece.text)
    );
}
