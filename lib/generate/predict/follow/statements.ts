// Statements: assignments, branches and loops. Every branch is taken, and a loop's body is walked twice.
import { calledName } from "../../../source/program/expressions.ts";
import type { SyntaxNode } from "../../../source/program/mod.ts";
import { bind, type Context, mutate, read, rootOf, type Variable } from "./context.ts";
import { namesBoundBy, turnsOf } from "./expressions.ts";
import { choiceBy, guardOf, onlyMends } from "./guards.ts";
import { all, marked, type Need, NOTHING, type Out, refused, rewritten } from "./needs.ts";
import { type Operand, operandsOf, optional, rowByRow, useAll } from "./operands.ts";
import { store, withoutColumns } from "./subscripts.ts";
import {
  derived,
  flattened,
  hasRows,
  isRows,
  itemsOf,
  namesIn,
  other,
  rowsIn,
  settled,
  use,
  type Value,
} from "./values.ts";

const PATTERNS = /^(?:pattern_list|tuple_pattern|list_pattern)$/;

export class TooComplex extends Error {}

export function runBlock(context: Context, block: SyntaxNode): void {
  for (const statement of block.children) runStatement(context, statement);
}

export function runStatement(outer: Context, statement: SyntaxNode): void {
  if (outer.walk.budget-- < 0) throw new TooComplex();
  // What decides how a compound statement goes is added to this.
  const here: Need = { needs: [outer.here], statement };
  const context = { ...outer, here };
  switch (statement.type) {
    case "expression_statement":
      return statement.children.forEach((part) => runExpression(context, part));
    case "if_statement":
      return branches(context, statement);
    case "for_statement":
      return loop(context, statement);
    case "return_statement":
      return returned(context, statement);
    case "break_statement":
    case "continue_statement":
      return void context.loop?.needs.push(here);
    case "delete_statement":
      return deleted(context, statement);
    case "import_statement":
    case "import_from_statement":
      // A function's own imports run on new rows too.
      return void context.returns?.call.needs.push(here);
    case "function_definition":
    case "class_definition":
    case "decorated_definition":
      return defined(context, statement);
    default:
      return otherCompound(context, statement);
  }
}

function runExpression(context: Context, node: SyntaxNode): void {
  if (node.type === "augmented_assignment") return augmented(context, node);
  if (node.type !== "assignment") return void context.evaluate(context, node);
  const targets: SyntaxNode[] = [];
  let right: SyntaxNode | undefined = node;
  for (; right?.type === "assignment"; right = right.child("right")) targets.push(right.part("left"));
  if (!right) return;
  const [given] = operandsOf(context, [right]);
  for (const target of targets) assign(context, target, given);
  const { value } = given;
  const parts = value.kind === "items" && !value.object && targets.length === 1 ? value.parts : undefined;
  if (!parts || !PATTERNS.test(targets[0].type) || targets[0].children.length !== parts.length) return;
  // `X_train, X_test = train_test_split(X)` is `X_test = X` on new rows.
  const print = (out: Out) => {
    const pairs = parts.flatMap(({ node, mark }, at) =>
      out.has(mark) ? [[targets[0].children[at], node]] : []
    );
    const isSame = pairs.length === parts.length && right.type !== "call";
    if (out.isFitting || isSame) return out.inside(node);
    const [left, given] = [0, 1].map((side) => pairs.map((pair) => out.text(pair[side])).join(", "));
    return left === given ? "" : `${left} = ${given}`;
  };
  context.here.needs.push(rewritten(node, print));
}

function assign(context: Context, target: SyntaxNode, { node, value }: Operand): void {
  if (PATTERNS.test(target.type)) {
    const items = value.kind === "items" && value.items.length === target.children.length
      ? itemsOf(value)
      : undefined;
    const rows = rowsIn(value);
    const whole = rows
      ? derived(rows, { need: use(node, value) })
      : { ...settled(node, value), literal: undefined };
    return target.children.forEach((part, at) =>
      assign(context, part, { node, value: items?.[at] ?? whole })
    );
  }
  if (target.type !== "identifier") return store(context, target, { node, value });
  const own = settled(node, value);
  // In a loop over rows, even a constant may depend on which branch the row took.
  if (context.row && !hasRows(own)) {
    return void bind(context, target.name, derived(context.row, { need: own.need }), true);
  }
  const isPlain = value.kind === "other" && value.isLive &&
    !node.descendants().some(({ type }) => type === "call");
  bind(context, target.name, own, isPlain);
}

function augmented(context: Context, node: SyntaxNode): void {
  const target = node.part("left");
  const [before, given] = operandsOf(context, [target, node.part("right")]);
  if (target.type !== "identifier") return store(context, target, given, true);
  const shape = rowsIn(before.value) ? undefined : rowsIn(given.value)?.shape;
  mutate(context, target, rowByRow(node, [before, given], shape), use(given.node, given.value));
}

function deleted(context: Context, statement: SyntaxNode): void {
  for (
    const target of statement.descendants().filter((one) =>
      one.type === "subscript" && /^(?:delete_statement|expression_list)$/.test(one.outer.type)
    )
  ) {
    const root = rootOf(target);
    const held = root && read(context, root.name);
    const keys = operandsOf(context, target.childrenOf("subscript"));
    if (root && held) {
      mutate(context, root, isRows(held) ? withoutColumns(held, namesIn(keys[0].value)) : held, useAll(keys));
    }
  }
}

function returned(context: Context, statement: SyntaxNode): void {
  const { returns, here } = context;
  const [given] = operandsOf(context, statement.children);
  returns?.call.needs.push(here);
  if (!given) return;
  here.needs.push(
    rewritten(
      statement,
      (out) => out.isFitting || out.has(given.node) ? out.inside(statement) : "return None",
    ),
  );
  const value = optional(given);
  returns?.values.push({ ...value, need: all(here, value.need) });
}

/** The top level's functions are known beforehand. One inside a function is defined again on new rows. */
function defined(context: Context, statement: SyntaxNode): void {
  const { name } = (statement.child("definition") ?? statement).part("name");
  if (statement === context.top) return void context.variables.delete(name);
  const closure = namesBoundBy(statement).map((free) => read(context, free)?.need ?? NOTHING);
  bind(context, name, other({ isLive: true, need: marked(statement, all(...closure)) }), true);
}

function branches(context: Context, statement: SyntaxNode): void {
  const clauses = [statement, ...statement.childrenOf("alternative")];
  const conditions = operandsOf(context, clauses.flatMap((clause) => clause.child("condition") ?? []));
  context.here.needs.push(...conditions.map((one) => guardOf(context, one.node) ?? choiceBy(one)));
  const blocks = clauses.map((clause) => clause.child("consequence") ?? clause.part("body"));
  either(context, blocks, conditions.length === clauses.length);
}

/** Runs each block from the same variables, and leaves what any of them may have left. */
function either(context: Context, blocks: SyntaxNode[], maySkip: boolean): void {
  const { variables } = context;
  const ends = blocks.map((block) => {
    const own = new Map(variables);
    runBlock({ ...context, variables: own }, block);
    return own;
  });
  if (maySkip) ends.push(new Map(variables));
  for (const name of new Set(ends.flatMap((end) => [...end.keys()]))) {
    variables.set(name, anyOf([...new Set(ends.flatMap((end) => end.get(name) ?? []))]));
  }
}

function anyOf(variables: Variable[]): Variable {
  const lead = variables.find(({ object }) => hasRows(object.value)) ?? variables[0];
  if (variables.length === 1) return lead;
  const need = all(...variables.flatMap((one) => [one.need, one.object.changed]));
  const liveIn = variables.every((one) => one.liveIn === lead.liveIn) ? lead.liveIn : undefined;
  if (variables.every(({ object }) => object === lead.object)) return { ...lead, need, liveIn };
  const values = variables.map(({ object }) => object.value);
  const { value } = lead.object;
  const merged: Value = isRows(value)
    ? derived(value, {
      changes: [...new Set(values.filter(isRows).flatMap(({ changes }) => changes))],
      trail: {
        ...value.trail,
        blocked: values.filter(isRows).find(({ trail }) => trail.blocked)?.trail.blocked,
      },
      columns: new Map(values.filter(isRows).reverse().flatMap(({ columns }) => [...columns])),
    })
    : value.kind === "other"
    ? { ...value, literal: undefined, fits: values.flatMap((one) => one.kind === "other" ? one.fits : []) }
    : value;
  return { object: { value: merged, changed: NOTHING }, need, liveIn };
}

function loop(context: Context, statement: SyntaxNode): void {
  if (overColumns(context, statement)) return;
  const [over] = operandsOf(context, [statement.part("right")]);
  const { turns, need } = turnsOf(over);
  const { here } = context;
  const isOverValues = over.value.kind !== "items" && !hasRows(turns[0]);
  // `for value in df.income[df.income > 1000].unique()` may have other turns for new rows.
  const picked = over.node.type === "call" && calledName(over.node) === "unique" &&
    over.node.children[0].children[0];
  if (picked && picked.type === "subscript" && isRows(context.evaluate(context, picked.last))) {
    here.needs.push(
      refused(statement, "goes over the values of some training rows, and new rows may have others"),
    );
  }
  // Mending only the columns that had an unusual row in training would pass over such a row in another column.
  const hangsOnOneRow = over.value.kind === "other" && over.value.hangsOnOneRow;
  if (hangsOnOneRow && statement.part("body").children.every(onlyMends)) here.needs.push(choiceBy(over));
  here.needs.push(isOverValues ? marked(statement, need) : need);
  for (const turn of turns.length > 1 ? turns : [turns[0], turns[0]]) {
    const row = isRows(turn) && turn.shape === "element" ? turn : context.row;
    const target = statement.part("left");
    const inner = { ...context, loop: here, row };
    if (turn.kind === "items") assign(inner, target, { node: over.node, value: turn });
    else for (const name of namesBoundBy(target)) bind(inner, name, turn, true);
    runBlock(inner, statement.part("body"));
  }
  const otherwise = statement.child("alternative");
  if (otherwise) either(context, [otherwise.part("body")], true);
}

/** `for name, column in df.items()` */
function overColumns(context: Context, statement: SyntaxNode): boolean {
  const [target, over] = [statement.part("left"), statement.part("right")];
  const names = namesBoundBy(target);
  if (over.type !== "call" || !/^(?:iter)?items$/.test(calledName(over)) || names.length !== 2) return false;
  const frame = context.evaluate(context, over.children[0].children[0]);
  if (!isRows(frame) || frame.shape !== "frame") return false;
  context.here.needs.push(marked(target, frame.need));
  const inner = { ...context, loop: context.here };
  for (let turn = 0; turn < 2; turn++) {
    bind(inner, names[0], other({ isLive: true, isScalar: true }), true);
    bind(inner, names[1], flattened(frame, "column", NOTHING), true);
    runBlock(inner, statement.part("body"));
  }
  return true;
}

/** `with`, `try`, `while` and `match`. Any other statement matters only to training. */
function otherCompound(context: Context, statement: SyntaxNode): void {
  const blocks = statement.descendants(({ type }) => type !== "block").filter(({ type }) => type === "block");
  if (statement.type === "try_statement") {
    runBlock(context, blocks[0]);
    return either(context, blocks.slice(1), true);
  }
  if (!blocks.length) return;
  const items = statement.children.filter(({ type }) => type === "with_clause").flatMap(({ children }) =>
    children.map(({ last }) => last)
  );
  const values = items.map((item) =>
    context.evaluate(context, item.type === "as_pattern" ? item.children[0] : item)
  );
  items.forEach((item, at) => {
    for (const name of item.type === "as_pattern" ? namesBoundBy(item.last) : []) {
      bind(context, name, settled(item, values[at]), false);
    }
  });
  const isPlain = statement.type === "with_statement" &&
    values.every((value) => value.kind === "other" && value.isLive);
  if (!isPlain) {
    context.here.needs.push(refused(statement, "is a kind of block that rows cannot be followed through"));
  }
  for (const block of blocks) {
    runBlock({ ...context, loop: statement.type === "while_statement" ? context.here : context.loop }, block);
  }
}
