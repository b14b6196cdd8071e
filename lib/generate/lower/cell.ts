import { effectsOf } from "../../source/program/mod.ts";
import type { CellFacts, Statement } from "../../source/program/graph.ts";
import { ownerNode } from "../../source/program/uses.ts";
import { errorName } from "../../running/record/output_names.ts";
import { UserError } from "../../support/errors.ts";
import { callsAnywhere, mayCall } from "../code/calls.ts";
import type { Context } from "../code/context.ts";
import { block, Piece, splitPieces } from "../code/piece.ts";
import { applyEdits, type Edit, INDENT, quoteLines } from "../code/text.ts";
import { aroundBody, withForeignBody } from "./cell_magics.ts";
import { lowerEscape } from "./line_magics.ts";
import { withResultsKept } from "./results.ts";
import { cellLabel } from "../../source/notebook/cell_names.ts";
import { prose } from "../../support/prose.ts";

/** The package has its own future imports, and its own backend, with which `plt.show()` ends a figure. */
const NOT_FOR_A_PACKAGE = /^from\s+__future__\s|^((matplotlib|mpl)\.use|plt\.switch_backend)\([^()]*\)$/;

/** A cell as plain Python that does what Jupyter did with it. `history` is set if the notebook reads `Out`. */
export function lowerCell(
  facts: CellFacts,
  context: Context,
  history?: { number: number; edits: Edit[] },
): Piece[] {
  const { cell, syntax: { code, escapes, cellMagics, error } } = facts;
  const split = (source: string) => splitPieces(context.parse, cell, source);
  const mayFail = cell.tags.includes("raises-exception");
  if (error && mayFail && context.facts?.raised.has(cell.index) !== false) {
    return split(
      allowedToFail(
        split(`compile(${quoteLines(`${facts.syntax.python}\n`)}, "<cell>", "exec")`),
        facts,
        context,
      ),
    );
  }
  // If it ran, it is Python that is newer than the grammar here.
  if (error && context.facts && !escapes.length) return [new Piece(context.parse, cell, code.trim())];
  if (error) {
    throw new UserError(
      prose(cellLabel(cell), ` is not valid Python: ${error.reason} (line ${error.line}).`),
      "Mend that cell, or tag it `skip-execution`.",
    );
  }
  const innermost = cellMagics.at(-1);
  const bodyStart = innermost?.bodyStart ?? 0;
  const body = innermost?.body === "foreign"
    ? withForeignBody(innermost, code.slice(bodyStart), context)
    : applyEdits(code, [
      { start: 0, end: bodyStart, text: "" },
      ...escapes.map((escape) => ({ ...escape, text: lowerEscape(escape, context) })),
      ...history?.edits.filter(({ start }) => start >= bodyStart) ?? [],
    ]);
  let pieces = split(body).filter(({ node }) => !NOT_FOR_A_PACKAGE.test(node?.text ?? ""));
  // A lean package has given names to the shown values that it keeps.
  const mayShow = context.facts || !context.lean;
  if (mayShow && !cellMagics.some(({ name }) => name === "timeit" || name === "capture")) {
    pieces = withResultsKept(pieces, context, history?.number);
  }
  pieces = pieces.flatMap(withoutMainGuard);
  for (const magic of cellMagics.filter((magic) => magic.body !== "foreign").reverse()) {
    pieces = split(aroundBody(magic, pieces, context));
  }
  if (mayFail) pieces = split(allowedToFail(pieces, facts, context));
  if (startsTask(pieces, context)) {
    const asyncio = context.names.imported({ module: "asyncio" });
    pieces.push(new Piece(context.parse, cell, `await ${asyncio}.sleep(0)  # Let the task start.`));
  }
  const draws = (statement: Statement) =>
    effectsOf(context.graph).byStatement.get(statement)?.activities.has("draws");
  const leavesFigures = context.facts?.cellsLeavingFigures.has(cell.index) ??
    (facts.statements.some(draws) && !/\.show\(\)$/.test(body.trim()) &&
      context.graph.cells.some(usesPyplot));
  if (!leavesFigures) return pieces;
  const plt = context.names.imported({ module: "matplotlib.pyplot", alias: "plt" });
  return [...pieces, new Piece(context.parse, cell, `${plt}.show()`)];
}

function allowedToFail(pieces: Piece[], { cell }: CellFacts, { names, facts }: Context): string {
  const mayLackAName = facts?.raised.get(cell.index) === "NameError";
  const caught = /exit|Interrupt|BaseException/i.test(cell.source) ? "BaseException" : "Exception";
  const error = names.fresh("error");
  return [
    block("try:", pieces),
    // In a function, a name that is not set raises a subclass.
    ...mayLackAName ? [`except NameError:`, `${INDENT}${errorName(cell.index)} = "NameError"`] : [],
    `except ${caught} as ${error}:  # The notebook expects this cell to fail.`,
    `${INDENT}${errorName(cell.index)} = ${error}.__class__.__name__`,
  ].join("\n");
}

/** Jupyter's event loop turns after each cell. A notebook that turns the loop itself needs no help. */
function startsTask(pieces: Piece[], { graph }: Context): boolean {
  const calls = pieces.flatMap((piece) => piece.nodes("call", "await")).filter((node) => !ownerNode(node));
  return calls.some((call) => mayCall(graph, call, ({ eventLoop }) => eventLoop === "starts task")) &&
    !calls.some(({ type }) => type === "await") &&
    !callsAnywhere(graph, ({ eventLoop }) => eventLoop === "turns");
}

function usesPyplot({ imports }: CellFacts): boolean {
  return ["matplotlib", "seaborn", "pandas"].some((library) => imports.has(library));
}

/** In a notebook, `__name__` is always `"__main__"`. */
function withoutMainGuard(piece: Piece): Piece[] {
  const { node } = piece;
  if (node?.type !== "if_statement" || node.child("alternative")) return [piece];
  if (!/^__name__\s*==\s*(['"])__main__\1$/.test(node.part("condition").text)) return [piece];
  const body = node.part("consequence");
  const indent = piece.text.slice(0, body.start).match(/\n([ \t]+)$/)?.[1] ?? "";
  const strings = piece.nodes("string");
  const from = piece.text.indexOf(":", node.part("condition").end) + 1;
  const dedented = piece.text.slice(from).replace(
    new RegExp(`^${indent}`, "gm"),
    (found, at: number) =>
      strings.some(({ start, end }) => start < at + from && at + from < end) ? found : "",
  );
  return piece.replaced(piece.commentsAbove + dedented.trimStart());
}
