import type { SyntaxNode } from "../../../source/program/syntax_node.ts";
import { insertAfter, insertBefore, remove, replace } from "../../code/insert.ts";
import type { Piece } from "../../code/piece.ts";
import type { Edit } from "../../code/text.ts";
import type { Use } from "../../../source/program/uses.ts";
import { isInString } from "./string_reads.ts";

/** Whether the use can be spelled through an object, which a `:=`, an `except ... as` or a `case` cannot. */
export function canShare(use: Use): boolean {
  const { node } = use;
  if (isInString(use)) return !isInOwnFrame(node);
  const isOwnClause = /^(except|case)_clause$/.test(node.statement.type) ||
    node.outer.parent?.parent?.type === "except_clause";
  return use.action === "read" ||
    !(node.outer.type === "named_expression" || isOwnClause ||
      node.statement.type === "type_alias_statement");
}

/** Makes each of `names` an attribute of `holder`. */
export function throughHolder(
  piece: Piece,
  uses: Use[],
  names: ReadonlySet<string>,
  holder: string,
): Piece[] {
  const edits = new Map<SyntaxNode | Use, Edit[]>();
  for (const use of uses.filter(({ name }) => names.has(name))) {
    const { name, node } = use;
    const [statement, held] = [node.statement, `${holder}.${name}`];
    if (isInString(use)) edits.set(use, [insertBefore(statement, `${name} = ${held}`)]);
    else if (use.action === "bind" && (/^import/.test(statement.type) || node.field === "name")) {
      edits.set(node, [insertAfter(statement, `${held} = ${name}`)]);
    } else edits.set(node, [replace(node, held)]);
  }
  const labels = piece.nodes("interpolation").flatMap((field) => {
    const [value] = field.children;
    return value.descendants().some((node) => edits.has(node)) ? withLabelSpelledOut(field) : [];
  });
  return piece.edited([
    ...labels,
    ...[...edits.values()].flat(),
    ...piece.nodes("global_statement").map(remove),
  ]);
}

/** `f"{x=}"` prints its own code, which is about to change. */
function withLabelSpelledOut(field: SyntaxNode): Edit[] {
  const [value, ...rest] = field.children;
  const sign = field.code.slice(value.end, field.end).match(/^\s*=\s*/)?.[0];
  if (!sign) return [];
  const end = value.end + sign.length;
  return [
    { start: field.start, end: field.start, text: field.code.slice(field.start + 1, end) },
    { start: value.end, end, text: rest.length ? "" : "!r" },
  ];
}

function isInOwnFrame({ parent }: SyntaxNode): boolean {
  return parent !== undefined && parent.type !== "block" &&
    (parent.type === "lambda" || isInOwnFrame(parent));
}
