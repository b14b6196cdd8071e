import { calledName } from "../../analysis/expressions.ts";
import type { CellFacts } from "../../analysis/graph.ts";
import type { SyntaxNode } from "../../analysis/syntax_node.ts";
import { cellLabel } from "../../notebook/notebook.ts";
import { UserError } from "../../support/errors.ts";
import type { Draft } from "../code/draft.ts";
import { replace } from "../code/insert.ts";
import { block, splitSteps, Step } from "../code/step.ts";
import { applyEdits, comment, type Edit, INDENT } from "../code/text.ts";
import { aroundBody, withForeignBody } from "./cell_magics.ts";
import { lowerEscape } from "./line_magics.ts";

/** Calls whose result is new and small, so that nothing can change it later. */
const SUMMARIES =
  /^(len|type|str|repr|round|sum|mean|median|std|var|min|max|count|any|all|describe|value_counts|unique|nunique|corr|score|\w+_score|\w+_error|tolist|copy|format)$/;
const NOT_DATA =
  /^(print|display|help|shell\w*|timed|plt\.|pyplot\.|sns\.|ax\w*[.[]|fig\w*\.|os\.chdir)|\.(plot|hist|show|info|seed|append|to_csv|use|set_\w+|\w+warnings)\b/;
/** The package has its own future imports, and its own backend, with which `plt.show()` ends a figure. */
const NOT_FOR_A_PACKAGE = /^from\s+__future__\s|^((matplotlib|mpl)\.use|plt\.switch_backend)\([^()]*\)$/;
const DRAWS = /\b(plt|pyplot|sns)\.(?!rc|style|set)|\.(plot|hist|boxplot)\b/;

/** A cell as plain Python that does what Jupyter did with it. `history` is set if the notebook reads `Out`. */
export function lowerCell(
  facts: CellFacts,
  draft: Draft,
  history?: { number: number; edits: Edit[] },
): Step[] {
  const { cell, syntax: { code, escapes, cellMagics, error } } = facts;
  const split = (source: string) => splitSteps(draft.parse, cell, source);
  const mayFail = cell.tags.includes("raises-exception");
  const errorName = `error_cell_${cell.index + 1}`;
  if (error && mayFail && draft.facts?.raised.has(cell.index) !== false) {
    const type = /indent/i.test(error.reason) ? "IndentationError" : "SyntaxError";
    return split(`${comment(`The notebook expects this cell to fail:\n${code}`)}\n${errorName} = "${type}"`);
  }
  // If it ran, it is Python that is newer than the grammar here.
  if (error && draft.facts && !escapes.length) return [new Step(draft.parse, cell, code.trim())];
  if (error) {
    throw new UserError(
      `${cellLabel(cell)} is not valid Python: ${error.reason} (line ${error.line}).`,
      "Mend that cell, or tag it `skip-execution`.",
    );
  }
  const innermost = cellMagics.at(-1);
  const bodyStart = innermost?.bodyStart ?? 0;
  const body = innermost?.body === "foreign"
    ? withForeignBody(innermost, code.slice(bodyStart), draft)
    : applyEdits(code, [
      { start: 0, end: bodyStart, text: "" },
      ...escapes.map((escape) => ({ ...escape, text: lowerEscape(escape, draft) })),
      ...history?.edits.filter(({ start }) => start >= bodyStart) ?? [],
    ]);
  let steps = split(body).filter(({ node }) => !NOT_FOR_A_PACKAGE.test(node?.text ?? ""));
  const last = steps.findLast((step) => step.node);
  if (last && !cellMagics.some(({ name }) => name === "timeit" || name === "capture")) {
    steps = steps.flatMap((step) => step === last ? withResultKept(step, draft, history?.number) : [step]);
  }
  steps = steps.flatMap(withoutMainGuard);
  for (const magic of cellMagics.filter((magic) => magic.body !== "foreign").reverse()) {
    steps = split(aroundBody(magic, steps, draft));
  }
  if (mayFail) {
    const caught = /exit|Interrupt/i.test(code) ? "BaseException" : "Exception";
    const error = draft.names.fresh("error");
    const handler = `except ${caught} as ${error}:  # The notebook expects this cell to fail.`;
    steps = split(`${block("try:", steps)}\n${handler}\n${INDENT}${errorName} = ${error}.__class__.__name__`);
  }
  const leavesFigures = draft.facts?.cellsLeavingFigures.has(cell.index) ??
    (DRAWS.test(body) && !/\.show\(\)$/.test(body.trim()) && draft.graph.cells.some(usesPyplot));
  if (!leavesFigures) return steps;
  const plt = draft.names.imported({ module: "matplotlib.pyplot", alias: "plt" });
  return [...steps, new Step(draft.parse, cell, `${plt}.show()`)];
}

function usesPyplot({ imports }: CellFacts): boolean {
  return ["matplotlib", "seaborn", "pandas"].some((library) => imports.has(library));
}

/** Jupyter shows the value of a cell's last expression. */
function withResultKept(step: Step, { facts, names }: Draft, number: number | undefined): Step[] {
  const statement = step.node!;
  const [value] = statement.children;
  if (statement.type !== "expression_statement" || value.type.endsWith("assignment") || step.quiet) {
    return [step];
  }
  const kind = facts ? facts.displayed.get(step.cell.index) : NOT_DATA.test(value.text) ? undefined : "data";
  let text = statement.children.length > 1 || statement.text.endsWith(",")
    ? `(${statement.text})`
    : statement.text;
  if (number) text = `Out.keep(${number}, ${text})`;
  if (kind === "figure") text = `${names.helper("display")}(${text})`;
  if (kind === "data") {
    const kept = statement.children.every(isNew) ? text : `${names.helper("snapshot")}(${text})`;
    text = `displayed_cell_${step.cell.index + 1} = ${kept}`;
  }
  return kind || number ? step.edited([replace(statement, text)]) : [step];
}

function isNew(value: SyntaxNode): boolean {
  if (value.type === "call") return SUMMARIES.test(calledName(value));
  if (value.type === "attribute") return /\.(shape|ndim|size|dtypes?)$/.test(value.text);
  return /^(string|integer|float|true|false|(binary|unary|comparison|not)_operator)$/.test(value.type);
}

/** In a notebook, `__name__` is always `"__main__"`. */
function withoutMainGuard(step: Step): Step[] {
  const { node } = step;
  if (node?.type !== "if_statement" || node.child("alternative")) return [step];
  if (!/^__name__\s*==\s*(['"])__main__\1$/.test(node.child("condition")!.text)) return [step];
  const body = node.child("consequence")!;
  const indent = step.text.slice(0, body.start).match(/\n([ \t]+)$/)?.[1] ?? "";
  const strings = step.nodes("string");
  const from = step.text.indexOf(":", node.child("condition")!.end) + 1;
  const dedented = step.text.slice(from).replace(
    new RegExp(`^${indent}`, "gm"),
    (found, at: number) =>
      strings.some(({ start, end }) => start < at + from && at + from < end) ? found : "",
  );
  return step.replaced(step.commentsAbove + dedented.trimStart());
}
