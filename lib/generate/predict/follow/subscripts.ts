// `df.age`, `df[columns]`, `df[mask]`, `df.loc[rows, columns]`, `X[:200]`: which pick columns, and which pick rows.
import { calledName, rootName } from "../../../source/program/expressions.ts";
import type { SyntaxNode } from "../../../source/program/mod.ts";
import { words } from "../../../support/text.ts";
import { type Cursor, mutate } from "./cursor.ts";
import { calledOnWhole } from "./lessons.ts";
import { all, type Need, NOTHING, rewritten } from "./needs.ts";
import { type Operand, rowByRow, useAll } from "./operands.ts";
import { changedRows } from "./row_changes.ts";
import {
  blocked,
  columnTrail,
  combined,
  derived,
  flattened,
  isRows,
  itemsOf,
  joinedTrails,
  literalIn,
  namesIn,
  NO_TRAIL,
  reachOf,
  type Rows,
  rowsIn,
  settled,
  type Trail,
  use,
  type Value,
  wholeTrail,
} from "./values.ts";

const INDEXERS = words("loc iloc at iat ix");
const ABOUT_THE_TABLE = words("columns dtypes shape ndim empty categories");
/** On a frame, these are as likely to be columns. */
const ABOUT_A_COLUMN = words("dtype name size");

export function attribute(cursor: Cursor, node: SyntaxNode): Value {
  const [owner, name] = [node.children[0], node.last.text];
  const value = cursor.evaluate(cursor, owner);
  const rows = rowsIn(value);
  if (!rows) {
    const origin = value.kind === "other" && value.origin ? `${value.origin}.${name}` : undefined;
    return combined([value], node, { origin });
  }
  const { shape } = rows;
  const need = use(owner, value);
  if (shape === "element") return derived(rows, { need, trail: columnTrail(rows, name) });
  if (ABOUT_THE_TABLE.has(name) || shape !== "frame" && shape !== "groups" && ABOUT_A_COLUMN.has(name)) {
    return combined([rows], node, { asSize: name === "shape" ? { need, of: rows } : undefined });
  }
  if (name === "T") return flattened(rows, shape === "stack" ? "array" : "stack", need);
  if (name === "values") return { ...flattened(rows, "array", need), reaches: reachOf(value) };
  if (name === "index") return derived(rows, { shape: "column", trail: NO_TRAIL, columns: new Map() });
  if (shape === "column" && /^(?:str|dt|cat)$/.test(name)) return derived(rows, { shape: "accessor" });
  if (shape === "accessor") return derived(rows, { shape: "column" });
  return shape === "column" ? derived(rows, {}) : { ...column(rows, name), reaches: reachOf(value) };
}

function column(rows: Rows, name: string): Rows {
  const shape = rows.shape === "groups" ? "groups" : "column";
  return derived(rows, { shape, trail: columnTrail(rows, name), columns: new Map(), listed: undefined });
}

interface Indexing {
  table: Operand;
  /** `.loc` and its like, or nothing. */
  indexer: string;
  keys: Operand[];
}

function indexingOf(cursor: Cursor, node: SyntaxNode): Indexing {
  const owner = node.children[0];
  const hasIndexer = owner.type === "attribute" && INDEXERS.has(owner.last.text);
  const [table, ...keys] = [hasIndexer ? owner.children[0] : owner, ...node.childrenOf("subscript")]
    .map((part) => ({ node: part, value: cursor.evaluate(cursor, part) }));
  const { value } = table;
  // `df.loc[lambda d: d.age > 30]`
  const called = keys.map((key) =>
    isRows(value) && calledOnWhole(cursor, key, { ...value, need: NOTHING }) || key
  );
  return { table, indexer: hasIndexer ? `.${owner.last.text}` : "", keys: called };
}

/** Which key picks rows, and which picks columns. */
function axesOf({ shape }: Rows, { indexer, keys }: Indexing): { row?: Operand; column?: Operand } {
  const [first, second] = keys;
  const isEveryRow = /^(?::|\.\.\.)$/.test(first.node.text);
  if (indexer || second) return { row: isEveryRow ? undefined : first, column: second };
  const { node, value } = first;
  if (rowsIn(value)?.shape === "frame") return { column: first };
  const picksRows = node.type === "slice" || value.kind !== "other" || value.isPositions ||
    shape !== "frame" && shape !== "groups" && !namesIn(value);
  return picksRows ? { row: isEveryRow ? undefined : first } : { column: first };
}

export function subscript(cursor: Cursor, node: SyntaxNode): Value {
  const indexing = indexingOf(cursor, node);
  const { table, indexer, keys } = indexing;
  const { value } = table;
  const key = literalIn(keys[0].value);
  if (value.kind === "items") {
    const at = value.keys ? value.keys.indexOf(key) : key;
    const item = typeof at === "number" && (at >= 0 || !value.keys) && itemsOf(value).at(at);
    if (item) return item.kind === "other" ? { ...item, isLive: false } : item;
  }
  const rows = rowsIn(value);
  if (!rows) {
    const result = rowByRow(node, [table, ...keys]);
    if (result.kind !== "other" || value.kind !== "other") {
      return isRows(result) && result.shape === "stack" ? { ...result, shape: "array" } : result;
    }
    const literal = Array.isArray(value.literal) && typeof key === "number"
      ? value.literal.at(key)
      : undefined;
    return {
      ...result,
      literal,
      asSize: key === 0 ? value.asSize : undefined,
      isScalar: keys[0].node.type !== "slice",
    };
  }
  if (rows.shape === "element" && typeof key === "string") {
    return derived(rows, { trail: columnTrail(rows, key) });
  }
  if (rows.shape === "element" || rows.shape === "accessor") return rowByRow(node, [table, ...keys]);
  if (rows.shape === "stack") return rowByRow(node, [table, ...keys], "array");

  const { row, column } = axesOf(rows, indexing);
  const columnNeed = column ? use(column.node, column.value) : NOTHING;
  const narrowed = column ? withColumns(rows, column, indexer) : rows;
  const isView = narrowed.shape !== "frame";
  if (!row) {
    return derived(narrowed, {
      need: all(rows.need, columnNeed),
      reaches: isView ? reachOf(value) : undefined,
    });
  }
  const mask = rowsIn(row.value);
  if (mask?.shape === "element") {
    return derived(narrowed, { shape: "element", need: useAll([table, ...keys]) });
  }
  if (typeof literalIn(row.value) === "number") return combined([rows], node);

  const isSelection = !mask ||
    mask.changes.some((one) => one.kind !== "mask" && one.kind !== "filter" && !rows.changes.includes(one));
  const trail = joinedTrails([narrowed.trail, { ...NO_TRAIL, blocked: mask && wholeTrail(mask).blocked }]);
  const changed = changedRows(cursor, {
    change: { node, kind: isSelection ? "selection" : "mask", sources: mask?.trail.sources ?? [] },
    rows: narrowed,
    table: table.node,
    condition: useAll(keys),
    print: (before, text) => `${before}${indexer}[${keys.map((one) => text(one.node)).join(", ")}]`,
    without: column &&
      { need: columnNeed, print: (before, out) => `${before}${indexer}[:, ${out.text(column.node)}]` },
  });
  const isApplied = !isSelection && cursor.walk.route && !cursor.walk.route.splits.has(node);
  return isApplied ? { ...changed, trail } : changed;
}

function withColumns(rows: Rows, { node, value }: Operand, indexer: string): Rows {
  const [key, names] = [literalIn(value), namesIn(value)];
  if (typeof key === "string") return column(rows, key);
  if (names) return listing(rows, names);
  const position = typeof key === "number" ? key : onlyPosition(node, key);
  if (position !== undefined && (rows.shape === "array" || indexer.startsWith(".i") || !rows.listed)) {
    const name = rows.listed?.at(position);
    // A frame that was made from an array has its places as names.
    const isByPlace = rows.shape === "array" || indexer || rows.dropped.length > 0;
    const source = isByPlace
      ? `(${[position, ...rows.dropped.map((one) => JSON.stringify(one))].join(", ")},)`
      : `${position}`;
    const trail = name ? columnTrail(rows, name) : { ...wholeTrail(rows), sources: [source] };
    const shape = rows.shape === "array" ? "array" : typeof key === "number" ? "column" : "frame";
    return derived(rows, { shape, trail, columns: new Map() });
  }
  const isOne = value.kind === "other" && value.isScalar && rows.shape === "frame";
  return isOne ? flattened(rows, "column", rows.need) : derived(rows, { listed: undefined });
}

/** `-1` of `-1:`, `8` of `8:9` and of `[8]`. */
function onlyPosition(node: SyntaxNode, key: unknown): number | undefined {
  if (Array.isArray(key)) return key.length === 1 && typeof key[0] === "number" ? key[0] : undefined;
  const [, from, to] = /^(-?\d+):(-?\d*)$/.exec(node.text.replaceAll(" ", "")) ?? [];
  return from && Number(to) - Number(from) === 1 ? Number(from) : undefined;
}

function listing(rows: Rows, names: string[]): Rows {
  const columns = new Map([...rows.columns].filter(([name]) => names.includes(name)));
  const sources = names.length === 1 ? columnTrail(rows, names[0]).sources : [];
  return derived(rows, { columns, listed: names, wasListed: true, trail: { ...rows.trail, sources } });
}

export function withoutColumns(rows: Rows, names: string[] | undefined): Rows {
  if (!names) return derived(rows, { listed: undefined });
  return derived(rows, {
    columns: new Map([...rows.columns].filter(([name]) => !names.includes(name))),
    listed: rows.listed?.filter((name) => !names.includes(name)),
    dropped: [...rows.dropped, ...names],
  });
}

/** The frame after its columns of these names, or of unknown names, got `value`. */
export function withValues(rows: Rows, names: string[] | undefined, value: Value, isPartial = false): Rows {
  const given = rowsIn(value);
  const trail = given ? wholeTrail(given) : NO_TRAIL;
  if (!names || rows.shape !== "frame") return derived(rows, { trail: joinedTrails([rows.trail, trail]) });
  const columns = new Map(rows.columns);
  for (const name of names) {
    const own = given?.shape === "frame" && names.length > 1
      ? joinedTrails([columnTrail(given, name)])
      : trail;
    columns.set(name, isPartial ? joinedTrails([columnTrail(rows, name), own]) : own);
  }
  return derived(rows, { columns, listed: rows.listed && [...new Set([...rows.listed, ...names])] });
}

/** `target = given`, where the target is an item or an attribute. */
export function store(cursor: Cursor, target: SyntaxNode, given: Operand, isPartial = false): void {
  const root = rootName(target);
  const held = root && cursor.evaluate(cursor, root);
  if (!root || !held?.object) return;
  const indexings: Indexing[] = [];
  for (let part = target; part !== root; part = part.children[0]) {
    if (part.type === "subscript") indexings.push(indexingOf(cursor, part));
  }
  const keys = indexings.flatMap((one) => one.keys);
  const need = all(use(given.node, settled(given.node, given.value)), useAll(keys));
  const axes = indexings.map((one) =>
    isRows(one.table.value) && one.table.value.shape !== "stack" ? axesOf(one.table.value, one) : {}
  );
  const rows = rowsIn(held);
  if (!rows) {
    const added = rowsIn(given.value);
    const isByPlace = keys.some(({ value }) => value.kind === "other" && value.isPositions);
    const isFrame = held.kind === "other" && !!held.origin?.includes("DataFrame");
    const shape = isFrame ? "frame" : added?.shape === "element" ? "array" : "stack";
    const value = added && !isByPlace
      ? flattened(added, shape, NOTHING)
      : combined([held, given.value], target);
    return mutate(cursor, root, value, need);
  }
  // `df.loc[61, "port"] = "S"` mends one row of this file. Another file has another row there.
  const byLabel = axes.map(({ row }) => row?.value).find((key) => key?.kind === "other");
  if (byLabel?.kind === "other" && rows.shape !== "element") {
    const why = "changes rows by labels that were worked out for the training rows";
    return byLabel.learnedAt
      ? mutate(cursor, root, blocked(rows, target.statement, why), NOTHING)
      : undefined;
  }
  if (target.type === "attribute" && target.last.text === "columns") {
    return mutate(cursor, root, renamedByPlace(rows, namesIn(given.value)), need);
  }
  const named = axes.find(({ column }) => column)?.column;
  const first = [target, ...target.descendants()].find((part) =>
    part.type === "attribute" && part.children[0] === root
  );
  const names = named
    ? namesIn(named.value)
    : first && !INDEXERS.has(first.last.text)
    ? [first.last.text]
    : undefined;
  const masks = axes.flatMap(({ row }) => row ?? []);
  const value = masks.length ? rowByRow(target, [given, ...masks], "column") : given.value;
  const hasCallback = given.node.descendants().some((one) =>
    one.type === "call" && /^(?:apply|map)$/.test(calledName(one))
  );
  const guard = hasCallback && rows.shape === "frame" && masks[0]?.node.type !== "lambda" &&
      masks.some((mask) => rowsIn(mask.value)?.shape === "column")
    ? ifAnyRow(target, root, masks[0].node)
    : NOTHING;
  mutate(cursor, root, withValues(rows, names, value, isPartial || masks.length > 0), all(need, guard));
}

/** Applied to no rows, a function gives values of the wrong type, and a small batch often has no such row. */
function ifAnyRow({ statement }: SyntaxNode, root: SyntaxNode, mask: SyntaxNode): Need {
  return rewritten(
    statement,
    (out) => `if len(${root.text}.loc[${out.text(mask)}]): ${out.inside(statement)}`,
  );
}

function renamedByPlace(rows: Rows, names: string[] | undefined): Rows {
  const dropped = rows.dropped.map((one) => JSON.stringify(one));
  const columns = names?.map((
    name,
    at,
  ): [string, Trail] => [name, { ...NO_TRAIL, sources: [`(${[at, ...dropped].join(", ")},)`] }]);
  return derived(rows, { trail: wholeTrail(rows), columns: new Map(columns ?? rows.columns), listed: names });
}
