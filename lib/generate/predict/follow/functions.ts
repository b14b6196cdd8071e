// The notebook's own functions and lambdas. A call is followed into the function. What a library calls is not.
import type { SyntaxNode } from "../../../source/program/mod.ts";
import { defaultOf, parametersOf } from "../../../source/program/walk/scope.ts";
import { globalUses } from "../../../source/program/uses.ts";
import { type Definition, outerExpressions, passedFor } from "../definitions.ts";
import type { Call } from "./call.ts";
import { bind, type Cursor } from "./cursor.ts";
import { all, marked, type Need, NOTHING, type Out, rewritten } from "./needs.ts";
import { lookedUp, type Operand, useAll } from "./operands.ts";
import { combined, hasRows, type Other, other, settled, type Value } from "./values.ts";

const DEEPEST_CALL = 8;

/** A function as a value. What it reads of the notebook's variables is frozen, and bound to it. */
export function functionValue(cursor: Cursor, node: SyntaxNode, definition: Definition): Other {
  const given = liftedFor(cursor, node, definition).map(lookedUp);
  return other({ isLive: true, definition, need: marked(definition, useAll(given)) });
}

/** The notebook's variables that a function reads, as they are where `node` mentions it. */
function liftedFor(cursor: Cursor, node: SyntaxNode, { lifted }: Definition): Operand[] {
  return lifted.map((one) => {
    const given = cursor.walk.synthetic(node, passedFor(one, cursor.definition));
    return { node: given, value: cursor.evaluate(cursor, given) };
  });
}

/** A lambda runs for each value, so what it takes from outside is frozen before. */
export function lambdaValue(cursor: Cursor, node: SyntaxNode): Other {
  const free = globalUses(node).uses.map((use) => use.node);
  const parts = outerExpressions(node, free).map((part) =>
    lookedUp({ node: part, value: cursor.evaluate(cursor, part) })
  );
  const isLive = parts.every(({ value }) => value.kind === "other" && !value.refusal);
  return combined(parts.map(({ value }) => value), node, { isLive, need: useAll(parts) });
}

/** The value of a lambda's body, or of a function that only returns, with its first parameter set to `argument`. */
export function bodyWith(cursor: Cursor, code: SyntaxNode, argument: Value) {
  const [parameter] = parametersOf(code);
  if (code.type !== "lambda" || !parameter) return undefined;
  const body = code.part("body");
  const inner = { ...cursor, variables: new Map(cursor.variables), here: NOTHING };
  bind(inner, parameter.name, { ...argument, object: undefined }, true);
  return { parameter: parameter.name, node: body, value: cursor.evaluate(inner, body) };
}

export function canFollow({ calls }: Cursor, { node, hasSplat }: Call, definition: Definition): boolean {
  return definition.isFollowable && !hasSplat && calls.length < DEEPEST_CALL && !calls.includes(node);
}

/** `callee` is the function's name in the code, and `call` has its arguments. */
export function followCall(cursor: Cursor, call: Call, callee: SyntaxNode, definition: Definition): Value {
  const { node, positional, keywords } = call;
  const lifted = liftedFor(cursor, callee, definition);
  const print = (out: Out) => {
    const text = (one: Operand) => out.isFitting || out.has(one.node) ? out.text(one.node) : "None";
    return out.call(callee, definition, [
      ...positional.map(text),
      ...[...keywords].map(([name, one]) => `${name}=${text(one)}`),
      ...lifted.map((one, at) => `${definition.lifted[at].name}=${text(one)}`),
    ]);
  };
  // `returns` adds to this, so it gets a list of its own.
  const need: Need = {
    needs: [cursor.here, marked(definition, NOTHING), marked(callee, NOTHING), rewritten(node, print)],
  };
  const values: Value[] = [];
  const inner: Cursor = {
    ...cursor,
    variables: new Map(),
    definitionOf: (name) => definition.uses.get(name),
    definition,
    calls: [...cursor.calls, node],
    here: need,
    loop: undefined,
    returns: { values, call: need },
  };
  const pass = (name: string, given: Operand | undefined, fallback?: SyntaxNode) => {
    const value = given ? settled(given.node, given.value) : fallback && cursor.evaluate(inner, fallback);
    // Of a table that is handed in to learn from, only what is learned is frozen.
    const isLive = given?.value.kind !== "other" || given.value.isLive || given.value.literal !== undefined;
    if (value) bind(inner, name, given ? { ...value, need: marked(given.node, value.need) } : value, isLive);
  };
  parametersOf(definition.code).forEach((parameter, at) =>
    pass(parameter.name, keywords.get(parameter.name) ?? positional[at], defaultOf(parameter))
  );
  definition.lifted.forEach(({ name }, at) => pass(name, lifted[at]));
  cursor.run(inner, definition.code.part("body"));

  const withRows = values.filter(hasRows);
  const [first] = withRows;
  if (!first) {
    const given = [...positional, ...keywords.values()].map(({ value }) => value);
    return combined([...values, ...given], node, { isLive: false });
  }
  if (first.kind !== "items") return { ...first, need: all(...values.map((one) => one.need)) };
  const items = first.items.map((item, at) => ({
    ...item,
    need: all(...withRows.map((one) => one.kind === "items" ? one.items[at]?.need ?? NOTHING : one.need)),
  }));
  return {
    ...first,
    items,
    parts: undefined,
    loopMark: undefined,
    need: all(...values.map((one) => one.need)),
  };
}
