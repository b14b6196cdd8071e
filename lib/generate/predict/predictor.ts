// `--predict`: from the statements that train a model and score some rows, to code that scores any rows.
//
// - `follow/` finds the path from the input table to the predictions, and what on it must be frozen.
// - `expressions.ts`, `blocks.ts` and `steps.ts` print that path as code which training and `predict` share.
// - `../template/predict/` is the Python that this code calls.
import { globalUses } from "../../source/program/uses.ts";
import { unique } from "../../support/collections.ts";
import { type Import, importBlock } from "../code/imports.ts";
import { quote } from "../code/text.ts";
import { indented, type Lines } from "./blocks.ts";
import { type Failure, follow, type Followed } from "./follow/mod.ts";
import { claimed } from "./naming.ts";
import { PredictorPrinting } from "./printing.ts";
import type { Program } from "./program.ts";
import { stepsOf } from "./steps.ts";

export interface PredictorRequest {
  /** The variable that holds the predictions, and the notebook that it is in. */
  name: string;
  notebook: number;
  packageName: string;
  /** For each notebook, the variables that are its results. */
  results: string[][];
}

export interface PredictorCode {
  /** `predictor.py` */
  module: string;
  /** By its place, the code that replaces a statement of the notebooks. */
  replaced: Map<number, string>;
  input: Followed["input"];
  /** What that code may import. */
  imports: Import[];
  /** The variable that holds what is learned, its class, and the class that makes a predictor of it. */
  store: { name: string; type: string; predictor: string };
}

export function predictorCode(program: Program, request: PredictorRequest): PredictorCode | Failure {
  const { name, notebook, packageName, results } = request;
  const path = follow(program, name, notebook);
  if ("why" in path) return path;
  const printing = new PredictorPrinting(program, path, packageName);
  const { replaced, functions, applied } = stepsOf(printing, results);
  const className = claimed("Predictor", program.taken);
  const definitions = [
    ...printing.moved.map((one) => printing.printed(one).lines),
    ...functions.map(({ lines }) => lines),
    classLines(printing, path, className, name, applied),
    fitLines(className),
  ].map((lines) => lines.join("\n")).join("\n\n\n");

  const known = new Map([...program.imports, ...printing.imports]);
  const used = unique(globalUses(program.parse(definitions)).uses.map((use) => use.name));
  const imports = [
    { module: "__future__", member: "annotations" },
    ...used.flatMap((one) => known.get(one) ?? []),
  ];
  const about =
    `"""Scores new rows as the notebook scored \`${name}\`. Training runs the same steps, and they learn as it does."""`;
  const exported = [
    className,
    ...printing.moved.map(({ movedName }) => movedName),
    ...functions.map((one) => one.name),
  ];
  return {
    module: `${about}\n\n${importBlock(imports, packageName)}\n\n\n${definitions}\n`,
    replaced,
    input: path.input,
    imports: [
      ...printing.imports.values(),
      ...exported.map((member) => ({ module: `${packageName}.predictor`, member })),
    ],
    store: { name: printing.keyword, type: printing.imported("Learned"), predictor: className },
  };
}

function classLines(
  printing: PredictorPrinting,
  path: Followed,
  className: string,
  name: string,
  applied: Lines,
): Lines {
  const [pandas, learned, any, base] = (["pandas", "Learned", "Any", "BasePredictor"] as const).map((one) =>
    printing.imported(one)
  );
  const last = applied.at(-1) ?? "";
  const body = last.startsWith(`${name} = `)
    ? [...applied.slice(0, -1), `return ${last.slice(name.length + 3)}`]
    : [...applied, `return ${name}`];
  return [
    `class ${className}(${base}):`,
    ...indented([
      '"""`predict(rows)` takes raw rows. It reads no file, and fits nothing."""',
      "",
      `name = ${quote(name)}`,
      ...path.targets.length ? [`targets = (${path.targets.join(", ")},)`] : [],
      ...path.drops.length ? [`drops = (${path.drops.map(quote).join(", ")},)`] : [],
      ...path.onlyUses?.length ? [`only_uses = (${path.onlyUses.map(quote).join(", ")},)`] : [],
      ...path.isTrainedOnInput ? ["trained_on_input = True"] : [],
      "",
      `def apply(self, rows: ${pandas}.DataFrame, ${printing.keyword}: ${learned}) -> ${any}:`,
      ...indented(body),
    ]),
  ];
}

function fitLines(className: string): Lines {
  return [
    `def fit(**parameters: object) -> ${className}:`,
    ...indented([
      '"""Learns from the training data. It takes the parameters of `run()`."""',
      "# The pipeline imports this module.",
      "from .pipeline import run",
      "",
      "return run(**parameters).predictor",
    ]),
  ];
}
