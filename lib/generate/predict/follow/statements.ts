// Statements: assignments, branches and loops. Every branch is taken, and a loop's body is walked twice.
import { calledName, rootName } from "../../../source/program/expressions.ts";
import type { SyntaxNode } from "../../../source/program/mod.ts";
import { bind, type Cursor, mutate, read, type Variable } from "./cursor.ts";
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

export function runBlock(cursor: Cursor, block: SyntaxNode): void {
  for (const statement of block.children) runStatement(cursor, statement);
}

export function runStatement(outer: Cursor, statement: SyntaxNode): void {
  if (outer.walk.budget-- < 0) throw new TooComplex();
  // What decides how a compound statement goes is added to this.
  const here: Need = { needs: [outer.here], statement };
  const cursor = { ...outer, here };
  switch (statement.type) {
    case "expression_statement":
      return statement.children.forEach((part) => runExpression(cursor, part));
    case "if_statement":
      return branches(cursor, statement);
    case "for_statement":
      return loop(cursor, statement);
    case "return_statement":
      return returned(cursor, statement);
    case "break_statement":
    case "continue_statement":
      return void cursor.loop?.needs.push(here);
    case "delete_statement":
      return deleted(cursor, statement);
    case "import_statement":
    case "import_from_statement":
      // A function's own imports run on new rows too.
      return void cursor.returns?.call.needs.push(here);
    case "function_definition":
    case "class_definition":
    case "decorated_definition":
      return defined(cursor, statement);
    default:
      return otherCompound(cursor, statement);
  }
}

function runExpression(cursor: Cursor, node: SyntaxNode): void {
  if (node.type === "augmented_assignment") return augmented(cursor, node);
  if (node.type !== "assignment") return void cursor.evaluate(cursor, node);
  const targets: SyntaxNode[] = [];
  let right: SyntaxNode | undefined = node;
  for (; right?.type === "assignment"; right = right.child("right")) targets.push(right.part("left"));
  if (!right) return;
  const [given] = operandsOf(cursor, [right]);
  for (const target of targets) assign(cursor, target, given);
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
  cursor.here.needs.push(rewritten(node, print));
}

function assign(cursor: Cursor, target: SyntaxNode, { node, value }: Operand): void {
  if (PATTERNS.test(target.type)) {
    const items = value.kind === "items" && value.items.length === target.children.length
      ? itemsOf(value)
      : undefined;
    const rows = rowsIn(value);
    const whole = rows
      ? derived(rows, { need: use(node, value) })
      : { ...settled(node, value), literal: undefined };
    return target.children.forEach((part, at) => assign(cursor, part, { node, value: items?.[at] ?? whole }));
  }
  if (target.type !== "identifier") return store(cursor, target, { node, value });
  const own = settled(node, value);
  // In a loop over rows, even a constant may depend on which branch the row took.
  if (cursor.row && !hasRows(own)) {
    return void bind(cursor, target.name, derived(cursor.row, { need: own.need }), true);
  }
  const staysLive = value.kind === "other" && value.isLive &&
    !node.descendants().some(({ type }) => type === "call");
  bind(cursor, target.name, own, staysLive);
}

function augmented(cursor: Cursor, node: SyntaxNode): void {
  const target = node.part("left");
  const [before, given] = operandsOf(cursor, [target, node.part("right")]);
  if (target.type !== "identifier") return store(cursor, target, given, true);
  const shape = rowsIn(before.value) ? undefined : rowsIn(given.value)?.shape;
  mutate(cursor, target, rowByRow(node, [before, given], shape), use(given.node, given.value));
}

function deleted(cursor: Cursor, statement: SyntaxNode): void {
  for (
    const target of statement.descendants().filter((one) =>
      one.type === "subscript" && /^(?:delete_statement|expression_list)$/.test(one.outer.type)
    )
  ) {
    const root = rootName(target);
    const held = root && read(cursor, root.name);
    const keys = operandsOf(cursor, target.childrenOf("subscript"));
    if (root && held) {
      mutate(cursor, root, isRows(held) ? withoutColumns(held, namesIn(keys[0].value)) : held, useAll(keys));
    }
  }
}

function returned(cursor: Cursor, statement: SyntaxNode): void {
  const { returns, here } = cursor;
  const [given] = operandsOf(cursor, statement.children);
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
function defined(cursor: Cursor, statement: SyntaxNode): void {
  const { name } = (statement.child("definition") ?? statement).part("name");
  if (statement === cursor.top) return void cursor.variables.delete(name);
  const closure = namesBoundBy(statement).map((free) => read(cursor, free)?.need ?? NOTHING);
  bind(cursor, name, other({ isLive: true, need: marked(statement, all(...closure)) }), true);
}

function branches(cursor: Cursor, statement: SyntaxNode): void {
  const clauses = [statement, ...statement.childrenOf("alternative")];
  const conditions = operandsOf(cursor, clauses.flatMap((clause) => clause.child("condition") ?? []));
  cursor.here.needs.push(...conditions.map((one) => guardOf(cursor, one.node) ?? choiceBy(one)));
  const blocks = clauses.map((clause) => clause.child("consequence") ?? clause.part("body"));
  either(cursor, blocks, conditions.length === clauses.length);
}

/** Runs each block from the same variables, and leaves what any of them may have left. */
function either(cursor: Cursor, blocks: SyntaxNode[], maySkip: boolean): void {
  const { variables } = cursor;
  const ends = blocks.map((block) => {
    const own = new Map(variables);
    runBlock({ ...cursor, variables: own }, block);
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

function loop(cursor: Cursor, statement: SyntaxNode): void {
  if (overColumns(cursor, statement)) return;
  const [over] = operandsOf(cursor, [statement.part("right")]);
  const { turns, need } = turnsOf(over);
  const { here } = cursor;
  const isOverValues = over.value.kind !== "items" && !hasRows(turns[0]);
  // `for value in df.income[df.income > 1000].unique()` may have other turns for new rows.
  const picked = over.node.type === "call" && calledName(over.node) === "unique" &&
    over.node.children[0].children[0];
  if (picked && picked.type === "subscript" && isRows(cursor.evaluate(cursor, picked.last))) {
    here.needs.push(
      refused(statement, "goes over the values of some training rows, and new rows may have others"),
    );
  }
  // Mending only the columns that had an unusual row in training would pass over such a row in another column.
  const hangsOnOneRow = over.value.kind === "other" && over.value.hangsOnOneRow;
  if (hangsOnOneRow && statement.part("body").children.every(onlyMends)) here.needs.push(choiceBy(over));
  here.needs.push(isOverValues ? marked(statement, need) : need);
  for (const turn of turns.length > 1 ? turns : [turns[0], turns[0]]) {
    const row = isRows(turn) && turn.shape === "element" ? turn : cursor.row;
    const target = statement.part("left");
    const inner = { ...cursor, loop: here, row };
    if (turn.kind === "items") assign(inner, target, { node: over.node, value: turn });
    else for (const name of namesBoundBy(target)) bind(inner, name, turn, true);
    runBlock(inner, statement.part("body"));
  }
  const otherwise = statement.child("alternative");
  if (otherwise) either(cursor, [otherwise.part("body")], true);
}

/** `for name, column in df.items()` */
function overColumns(cursor: Cursor, statement: SyntaxNode): boolean {
  const [target, over] = [statement.part("left"), statement.part("right")];
  const names = namesBoundBy(target);
  if (over.type !== "call" || !/^(?:iter)?items$/.test(calledName(over)) || names.length !== 2) return false;
  const frame = cursor.evaluate(cursor, over.children[0].children[0]);
  if (!isRows(frame) || frame.shape !== "frame") return false;
  cursor.here.needs.push(marked(target, frame.need));
  const inner = { ...cursor, loop: cursor.here };
  for (let turn = 0; turn < 2; turn++) {
    bind(inner, names[0], other({ isLive: true, isScalar: true }), true);
    bind(inner, names[1], flattened(frame, "column", NOTHING), true);
    runBlock(inner, statement.part("body"));
  }
  return true;
}

/** `with`, `try`, `while` and `match`. Any other statement matters only to training. */
function otherCompound(cursor: Cursor, statement: SyntaxNode): void {
  const blocks = statement.descendants(({ type }) => type !== "block").filter(({ type }) => type === "block");
  if (statement.type === "try_statement") {
    runBlock(cursor, blocks[0]);
    return either(cursor, blocks.slice(1), true);
  }
  if (!blocks.length) return;
  const items = statement.children.filter(({ type }) => type === "with_clause").flatMap(({ children }) =>
    children.map(({ last }) => last)
  );
  const values = items.map((item) =>
    cursor.evaluate(cursor, item.type === "as_pattern" ? item.children[0] : item)
  );
  items.forEach((item, at) => {
    for (const name of item.type === "as_pattern" ? namesBoundBy(item.last) : []) {
      bind(cursor, name, settled(item, values[at]), false);
    }
  });
  const staysLive = statement.type === "with_statement" &&
    values.every((value) => value.kind === "other" && value.isLive);
  if (!staysLive) {
    cursor.here.needs.push(refused(statement, "is a kind of block that rows cannot be followed through"));
  }
  for (const block of blocks) {
    runBlock({ ...cursor, loop: statement.type === "while_statement" ? cursor.here : cursor.loop }, block);
  }
}
