// `if (df.income > 1000).any():` asks whether some row needs mending. If no training row did, a new one still may, so
// the answer cannot simply be frozen.
import { calledName, positionalArguments } from "../../../source/program/expressions.ts";
import { factOf, type SyntaxNode } from "../../../source/program/mod.ts";
import { learnedCall } from "./call.ts";
import type { Cursor } from "./cursor.ts";
import { marked, type Need, NOTHING, refused, rewritten } from "./needs.ts";
import { type Operand, operandsOf, useAll } from "./operands.ts";
import { isRows, use } from "./values.ts";

/** What a condition needs that is no guard of a known form. */
export function choiceBy({ node, value }: Operand): Need {
  return value.kind === "other" && value.hangsOnOneRow
    ? refused(
      node.statement,
      "chooses by whether any row is unusual, and new rows may call for the other choice",
    )
    : use(node, value);
}

/** What the condition needs, if it is such a guard. Its node is marked where the block runs without it. */
export function guardOf(cursor: Cursor, condition: SyntaxNode): Need | undefined {
  const operands = operandsOf(cursor, askedAbout(condition) ?? []);
  if (!isRows(operands[0]?.value) || operands[0].value.shape === "element") return undefined;
  const statement = condition.outer;
  // In a loop over columns, the block may not suit a column that needs no mending.
  const isAlone = statement.type === "if_statement" && !statement.child("alternative") && !cursor.loop;
  if (isAlone && statement.part("consequence").children.every(onlyMends)) return marked(condition, NOTHING);
  return rewritten(
    condition,
    (out) => learnedCall(out, condition, "guard", `any ${operands[0].node.text}`, [out.inside(condition)]),
    useAll(operands),
  );
}

/** The rows of which one is enough to make the condition true, and the limit that they are compared with. */
function askedAbout(condition: SyntaxNode): SyntaxNode[] | undefined {
  if (condition.type === "parenthesized_expression") return askedAbout(condition.children[0]);
  if (condition.type === "not_operator") {
    return condition.last.type === "attribute" && condition.last.last.text === "empty"
      ? [condition.last.children[0]]
      : undefined;
  }
  const isComparison = condition.type === "comparison_operator" && condition.children.length === 3;
  const [left, operator, right] = isComparison ? condition.children : [condition];
  if (left.type !== "call") return undefined;
  const [name, comparison] = [calledName(left), `${operator?.text} ${right?.text}`];
  const isExtreme = name === "max" && operator?.text[0] === ">" ||
    name === "min" && operator?.text[0] === "<";
  const isAny = /^(?:any|sum|len)$/.test(name) &&
    (!isComparison || /^(?:> 0|!= 0|>= 1|== True)$/.test(comparison));
  if (!isExtreme && !isAny) return undefined;
  let rows: SyntaxNode | undefined = left;
  while (rows?.type === "call" && /^(?:any|sum|len|max|min)$/.test(calledName(rows))) {
    rows = positionalArguments(rows)[0] ?? rows.children[0].child("object");
  }
  return rows && (isExtreme ? [rows, right] : [rows]);
}

export function onlyMends(statement: SyntaxNode): boolean {
  const [part] = statement.children;
  if (statement.type !== "expression_statement") return false;
  const value = part.child("right") ?? part;
  const isMaskedStore = part.type === "assignment" && part.part("left").childrenOf("subscript").length === 2;
  return isMaskedStore || value.type === "call" && !!factOf(`?.${calledName(value)}`).mends;
}
