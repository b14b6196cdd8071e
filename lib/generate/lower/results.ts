import { effectsOfStatement, type Graph, mayChangeLater, type Statement } from "../../source/program/mod.ts";
import type { SyntaxNode } from "../../source/program/syntax_node.ts";
import { displayedName } from "../../running/record/output_names.ts";
import type { Context } from "../code/context.ts";
import { insertBefore, replace } from "../code/insert.ts";
import type { Piece } from "../code/piece.ts";
import { ownerNode } from "../../source/program/uses.ts";

/** Helpers that return a value where their magic did not. */
const GIVES_NOTHING = /^(shell|shell_script|timed)_*\(/;
const SHOWS_EVERY = /ast_node_interactivity\s*=\s*["']all/;

/** Keeps what Jupyter showed of a cell's pieces. `number` is its key in `Out`, if the notebook reads that. */
export function withResultsKept(pieces: Piece[], context: Context, number: number | undefined): Piece[] {
  const last = pieces.findLast((piece) => piece.node);
  if (!last || last.quiet) return pieces;
  const showsEvery = context.facts?.displayed.has(last.cell.index) &&
    context.graph.cells.some(({ cell }) => cell.index <= last.cell.index && SHOWS_EVERY.test(cell.source));
  const shown = showsEvery ? pieces.flatMap(shownIn) : [];
  if (shown.every((statement) => statement === last.node)) {
    return pieces.flatMap((piece) => piece === last ? withResultKept(piece, context, number) : [piece]);
  }
  const name = displayedName(last.cell.index);
  const first = pieces.find((piece) => piece.node);
  return pieces.flatMap((piece) =>
    piece.edited([
      ...piece === first && piece.node ? [insertBefore(piece.node, `${name} = None`)] : [],
      ...shownIn(piece).map((statement) =>
        replace(statement, `${name} = ${context.names.helper("last_shown")}(${valueOf(statement)}, ${name})`)
      ),
    ])
  );
}

function shownIn(piece: Piece): SyntaxNode[] {
  return piece.nodes("expression_statement").filter((statement) =>
    isExpression(statement) && !ownerNode(statement) &&
    !/^(print|display|shell|timed|plt\.show)\(/.test(statement.text)
  );
}

function isExpression(statement: SyntaxNode): boolean {
  return statement.type === "expression_statement" && !statement.children[0].type.endsWith("assignment");
}

function valueOf({ children, text }: SyntaxNode): string {
  return children.length > 1 || text.endsWith(",") ? `(${text})` : text;
}

/** Jupyter shows the value of a cell's last expression. */
function withResultKept(piece: Piece, { facts, names, graph }: Context, number: number | undefined): Piece[] {
  const statement = piece.node;
  if (
    !statement || !isExpression(statement) ||
    !piece.cell.source.includes(statement.text) && GIVES_NOTHING.test(statement.text)
  ) return [piece];
  const original = graph.cells.find(({ cell }) => cell.index === piece.cell.index)?.statements.at(-1);
  const kind = facts
    ? facts.displayed.get(piece.cell.index)
    : original && mayShowData(graph, original)
    ? "data"
    : undefined;
  let text = valueOf(statement);
  if (number) text = `Out.keep(${number}, ${text})`;
  if (kind === "figure") text = `${names.helper("display")}(${text})`;
  if (kind === "data") {
    const kept = original?.node.text === statement.text && statement.children.length === 1 &&
        staysAsShown(graph, original)
      ? text
      : `${names.helper("snapshot")}(${text})`;
    text = `${displayedName(piece.cell.index)} = ${kept}`;
  }
  return kind || number ? piece.edited([replace(statement, text)]) : [piece];
}

/** A guess, for a notebook that has not been run. */
function mayShowData(graph: Graph, statement: Statement): boolean {
  const { activities, mutates } = effectsOfStatement(graph, statement);
  return !mutates.size &&
    [...activities].every((one) =>
      one === "looks" || one === "computes" || one === "unknown" || one === "reads data"
    );
}

function staysAsShown(graph: Graph, shown: Statement): boolean {
  const all = graph.cells.flatMap(({ statements }) => statements);
  return !shown.escape && !mayChangeLater(graph, shown, new Set(all));
}
