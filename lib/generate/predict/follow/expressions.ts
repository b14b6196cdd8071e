import { literalOf } from "../../../source/program/literals.ts";
import { isBuiltin } from "../../../source/program/walk/provided_names.ts";
import type { SyntaxNode } from "../../../source/program/mod.ts";
import { call } from "./calls.ts";
import { bind, type Cursor, read } from "./cursor.ts";
import { functionValue, lambdaValue } from "./functions.ts";
import { choiceBy } from "./guards.ts";
import { all, marked, markOf, type Need, NOTHING, type Out, rewritten } from "./needs.ts";
import { type Operand, operandsOf, optional, rowByRow, useAll } from "./operands.ts";
import { attribute, subscript } from "./subscripts.ts";
import {
  combined,
  derived,
  flattened,
  hasRows,
  isRows,
  type Items,
  itemsOf,
  literalIn,
  other,
  reachOf,
  rowsIn,
  use,
  type Value,
} from "./values.ts";

export function evaluate(cursor: Cursor, node: SyntaxNode): Value {
  const literal = literalOf(node);
  if (literal) {
    const spelling = typeof literal.json === "string" ? literal.json : undefined;
    return other({ isLive: true, literal: literal.json, spelling });
  }
  switch (node.type) {
    case "identifier":
      return variable(cursor, node);
    case "parenthesized_expression":
      return evaluate(cursor, node.children[0]);
    case "attribute":
      return attribute(cursor, node);
    case "subscript":
      return subscript(cursor, node);
    case "call":
      return call(cursor, node);
    case "lambda":
      return lambdaValue(cursor, node);
    case "list":
    case "tuple":
    case "expression_list":
    case "dictionary":
      return container(cursor, node);
    case "list_comprehension":
    case "dictionary_comprehension":
    case "set_comprehension":
    case "generator_expression":
      return comprehension(cursor, node);
    case "binary_operator":
      return arithmetic(cursor, node);
    case "comparison_operator": {
      const result = rowByRow(node, operandsOf(cursor, node.children));
      return isRows(result) ? { ...result, isMask: true } : result;
    }
    case "conditional_expression": {
      const operands = operandsOf(cursor, node.children);
      const result = rowByRow(node, operands);
      return isRows(result) ? { ...result, need: all(result.need, choiceBy(operands[1])) } : result;
    }
    case "string_content":
      return other({ isLive: true, spelling: node.text });
    default:
      return rowByRow(node, operandsOf(cursor, node.children));
  }
}

function variable(cursor: Cursor, node: SyntaxNode): Value {
  const definition = cursor.definitionOf(node.name);
  const value = read(cursor, node.name);
  if (value) return value;
  if (definition?.isMovable) return functionValue(cursor, node, definition);
  const origin = cursor.walk.originOf(node.name) ??
    (!definition && isBuiltin(node.name) ? node.name : undefined);
  return other({ isLive: !!origin, origin, definition, spelling: origin ? undefined : node.name });
}

function arithmetic(cursor: Cursor, node: SyntaxNode): Value {
  const operands = operandsOf(cursor, node.children);
  const [left, right] = operands.map(({ value }) => value);
  const operator = node.part("operator").text;
  // `[0] * len(df)`
  if (operator === "*" && operands[0].node.type === "list" && right.kind === "other" && right.asSize) {
    return flattened(right.asSize.of, "array", all(use(operands[0].node, left), right.asSize.need));
  }
  const result = rowByRow(node, operands);
  const [first, second] = [left, right].map(literalIn);
  const isJoined = operator === "+" && Array.isArray(first) && Array.isArray(second);
  return isJoined && result.kind === "other" ? { ...result, literal: [...first, ...second] } : result;
}

function container(cursor: Cursor, node: SyntaxNode): Value {
  const isDict = node.type === "dictionary";
  if (node.children.some(({ type }) => type.endsWith("_splat"))) {
    return rowByRow(node, operandsOf(cursor, node.children));
  }
  const keys = isDict ? operandsOf(cursor, node.children.map((pair) => pair.children[0])) : [];
  const operands = operandsOf(cursor, node.children.map((item) => isDict ? item.last : item));
  const values = operands.map(({ value }) => value);
  if (!values.some(hasRows)) {
    const literals = values.map(literalIn);
    const [first] = values;
    // `(len(df), 3)`
    const size = first?.kind === "other" && !isDict ? first.asSize : undefined;
    return combined([...keys.map(({ value }) => value), ...values], node, {
      literal: isDict || literals.includes(undefined) ? undefined : literals,
      asSize: size && { ...size, need: all(size.need, useAll(operands.slice(1))) },
    });
  }
  const loopMark = `loop ${markOf(node)}`;
  const print = (out: Out) => {
    if (out.isFitting || operands.every((one) => out.has(one.node))) return out.inside(node);
    const kept = operands.flatMap((one, at) => {
      const key = isDict ? `${out.text(keys[at].node)}: ` : "";
      return out.has(one.node) ? key + out.text(one.node) : out.has(loopMark) ? [] : `${key}None`;
    });
    const brackets = isDict ? "{}" : node.type === "list" ? "[]" : "()";
    return `${brackets[0]}${kept.join(", ")}${kept.length === 1 && brackets === "()" ? "," : ""}${
      brackets[1]
    }`;
  };
  return {
    kind: "items",
    need: rewritten(node, print, useAll(keys)),
    items: operands.map((one) => optional(one)),
    keys: isDict ? keys.map(({ value }) => literalIn(value)) : undefined,
    parts: operands.map((one) => ({ node: one.node, mark: one.node })),
    loopMark,
  };
}

/** What a loop's variable holds, turn by turn. `need` is what the loop's header needs. */
export function turnsOf({ node, value }: Operand): { turns: Value[]; need: Need } {
  if (value.kind === "items" && !value.keys) return { turns: itemsOf(value), need: loopOver(value) };
  const rows = rowsIn(value);
  if (rows && rows.shape !== "frame") {
    const turn = derived(rows, {
      shape: rows.shape === "stack" ? "array" : "element",
      need: NOTHING,
      reaches: rows.shape === "array" ? reachOf(value) : undefined,
    });
    const object = rows.members?.length ? { value: turn, changed: NOTHING, oneOf: rows.members } : undefined;
    return { turns: [{ ...turn, object }], need: use(node, value) };
  }
  // A loop over a frame gives its columns' names.
  const whole = combined([value], node);
  return { turns: [{ ...whole, isLive: true, isScalar: true, need: NOTHING }], need: use(node, whole) };
}

function loopOver({ loopMark, need }: Items): Need {
  return loopMark ? marked(loopMark, need) : need;
}

export function namesBoundBy(target: SyntaxNode): string[] {
  return target.descendants().filter(({ type }) => type === "identifier").map(({ name }) => name);
}

/** `train, test = [clean(table) for table in (train, test)]` */
function forEachTable(cursor: Cursor, body: SyntaxNode, clause: SyntaxNode): Items | undefined {
  const [target, tables] = [clause.part("left"), evaluate(cursor, clause.part("right"))];
  if (tables.kind !== "items" || tables.keys || target.type !== "identifier") return undefined;
  const items = itemsOf(tables).map((table) => {
    bind(cursor, target.name, table, true);
    const value = evaluate(cursor, body);
    return hasRows(value) ? value : other();
  });
  const print = (out: Out) =>
    `[${out.isFitting ? "" : `None if ${target.text} is None else `}${out.text(body)} ${out.text(clause)}]`;
  return { kind: "items", items, need: rewritten(clause.outer, print) };
}

function comprehension(outer: Cursor, node: SyntaxNode): Value {
  const cursor = { ...outer, variables: new Map(outer.variables), here: NOTHING };
  const [body, ...clauses] = node.children;
  const each = clauses.length === 1 && node.outer.child("left")?.type === "pattern_list" &&
    forEachTable(cursor, body, clauses[0]);
  if (each) return each;
  const [inputs, needs, keys]: [Value[], Need[], string[]] = [[], [], []];
  const conditions: Operand[] = [];
  for (const clause of clauses) {
    if (clause.type === "if_clause") {
      conditions.push(...operandsOf(cursor, clause.children));
      continue;
    }
    const [over] = operandsOf(cursor, [clause.part("right")]);
    const stack = over.value.kind === "items" ? rowsIn(over.value) : undefined;
    const { turns: [turn], need } = turnsOf(
      stack ? { ...over, value: { ...stack, need: use(over.node, over.value) } } : over,
    );
    const names = namesBoundBy(clause.part("left"));
    for (const name of names) bind(cursor, name, turn, true).isFixed = true;
    if (!hasRows(turn)) keys.push(names[0]);
    inputs.push(hasRows(turn) ? turn : combined([over.value], node));
    needs.push(need);
  }
  const parts = [...operandsOf(cursor, [body]), ...conditions];
  const values = [...parts.map(({ value }) => value), ...inputs];
  const rows = values.map(rowsIn).find(Boolean);
  const hasItemsForRows = rowsIn(parts.at(-1 - conditions.length)?.value ?? other()) || inputs.some(hasRows);
  if (!rows || !hasItemsForRows || node.type === "set_comprehension") return combined(values, node);

  const result =
    rowsIn(rowByRow(node, [...parts, ...inputs.filter(hasRows).map((value) => ({ node, value }))])) ?? rows;
  const isOverRows = inputs.some((input) => rowsIn(input)?.shape === "element");
  // Within one row, a comprehension gives one value.
  const isInRow = isOverRows &&
    clauses.every((clause) =>
      clause.type === "if_clause" || rowsIn(evaluate(cursor, clause.part("right")))?.shape === "element"
    );
  const print = (out: Out) =>
    (keys.length && !isOverRows ? out.keyed(node, keys.join(", ")) : out).inside(node);
  return flattened(
    result,
    isInRow ? "element" : isOverRows ? "array" : "stack",
    rewritten(node, print, result.need, ...needs),
  );
}
