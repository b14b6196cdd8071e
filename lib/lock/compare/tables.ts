import { AbsentBlob } from "../../running/record/blobs.ts";
import { type ArrayNode, isScalar, type Node, type Table } from "../../running/record/node.ts";
import { compareArrays, type RowOrders } from "./arrays.ts";
import { elementsOf, isListed } from "./elements.ts";
import { pairEntries } from "./entries.ts";
import { marked } from "./masks.ts";
import type { Place } from "./place.ts";
import { isReordered, rowOrder } from "./row_order.ts";
import { show } from "./show.ts";
import { ANOTHER_ORDER, type ColumnPair, rowChanges } from "./table_change.ts";
import type { CompareNodes, Retelling, Tally } from "./tally.ts";

type Pair = [Node, Node, Place];

/** The rows of a longer table are not matched by key, which needs memory for each. */
const LONGEST_RETOLD = 5_000_000;
const ENOUGH_BY_POSITION = 10_000;

/** Rows are compared by position. If they differ, the differences are then told by the table's key. */
export function compareTables(
  tables: [Table, Table],
  place: Place,
  tally: Tally,
  compareNodes: CompareNodes,
): void {
  const [retell, { enough }] = [tally.bookmark(), tally];
  const isRetold = tally.willRetell && tables.every(({ rows }) => rows <= LONGEST_RETOLD);
  // What is counted by key afterwards need not be counted to the end by position.
  if (isRetold) tally.enough = tally.differenceCount + ENOUGH_BY_POSITION;
  try {
    compareInSomeOrder(tables, place, tally, compareNodes);
  } finally {
    tally.enough = enough;
  }
  if (isRetold) retell(() => byKey(tables, place, tally, compareNodes));
}

/** What differs in the columns, their dtypes and the details, and then in the rows. Undefined if no row does. */
function byKey(
  tables: [Table, Table],
  place: Place,
  tally: Tally,
  compareNodes: CompareNodes,
): Retelling | undefined {
  const isShuffled = !!tally.masks[marked(place.mask, "order")];
  const { columns, levels } = pairParts(tables, place, tally.scratch(), compareNodes, isShuffled);
  const pairs = [...columns, ...levels].filter((pair) => isCounted(pair, tally));
  const compared = new Set<Node>(pairs.flatMap(([mine, theirs]) => [mine, theirs]));
  const emptied = (parts: Table["columns"]): Table["columns"] =>
    parts.map(([label, values]) => [label, compared.has(values) ? withoutRows(values as ArrayNode) : values]);
  const [left, right] = tables.map((table) => ({
    ...table,
    rows: 0,
    columns: emptied(table.columns),
    index: emptied(table.index),
  }));
  const structure = tally.scratch();
  try {
    const countsOrder = !isShuffled && !tally.rules.ignoreRowOrder;
    const rows = rowChanges(tables, pairs, { place, tally, compareNodes, countsOrder });
    if (!rows.count) return undefined;
    compareRows([left, right], place, structure, compareNodes, isShuffled);
    const differences = [...structure.differences, ...rows.differences];
    return { table: rows.table, differences, count: structure.differenceCount + rows.count };
  } catch (error) {
    if (!(error instanceof AbsentBlob)) throw error;
  }
}

function withoutRows({ kind, type, dtype, labels, order }: ArrayNode): ArrayNode {
  return { kind, type, dtype, labels, order, shape: [0], storage: "json", data: { text: "[]" } };
}

function compareInSomeOrder(
  tables: [Table, Table],
  place: Place,
  tally: Tally,
  compareNodes: CompareNodes,
): void {
  const order = marked(place.mask, "order");
  if (tally.masks[order]) tally.leaveOut(place, { why: "unstable", part: "the order" });
  else if (!tally.rules.ignoreRowOrder && place.isDivisible && mayBeShuffled(tables, tally)) {
    const agree = (isShuffled: boolean) => {
      const scratch = tally.scratch();
      compareRows(tables, place, scratch, compareNodes, isShuffled);
      return scratch.agrees;
    };
    if (!agree(false) && agree(true)) {
      return tally.differ(
        order,
        () => ({ path: place.path, reference: show(tables[0]), candidate: ANOTHER_ORDER }),
      );
    }
  }
  compareRows(tables, place, tally, compareNodes, !!tally.masks[order]);
}

/** A quick look at the columns that differ. The rows of a `group_by` in polars or SQL come in any order. */
function mayBeShuffled([first, second]: [Table, Table], { blobs }: Tally): boolean {
  const [mine, theirs] = [first, second].map(({ columns, index }) =>
    [...columns, ...index].map(([, values]) => values)
  );
  return first.rows === second.rows && mine.some((column, at) => {
    const other = theirs[at] ?? null;
    return isListed(column) && isListed(other) && JSON.stringify(column) !== JSON.stringify(other) &&
      isReordered(elementsOf(column, blobs), elementsOf(other, blobs));
  });
}

function pairParts(
  [reference, candidate]: [Table, Table],
  place: Place,
  tally: Tally,
  compareNodes: CompareNodes,
  isShuffled: boolean,
): { columns: Pair[]; levels: Pair[] } {
  const { ignoreColumnOrder } = tally.rules;
  const onlyCounts = ({ index }: Table) => index.every(([, level]) => isArray(level) && level.range);
  const ignoreIndex = tally.rules.ignoreIndex ||
    (isShuffled && onlyCounts(reference) && onlyCounts(candidate));
  const columns = pairEntries([reference.columns, candidate.columns], place, tally, compareNodes, {
    placeOf: (label) => place.column(reference, label),
    orderOf: ignoreColumnOrder ? undefined : "columns",
  });
  const levels = ignoreIndex
    ? []
    : pairLevels(reference, candidate, place.field("index").asOnePart(), tally, compareNodes);
  return { columns, levels };
}

function isCounted(pair: Pair, { masks }: Tally): pair is ColumnPair {
  const [mine, theirs, at] = pair;
  return isArray(mine) && isArray(theirs) && !masks[at.mask] && !at.leeway.ignore;
}

function compareRows(
  [reference, candidate]: [Table, Table],
  place: Place,
  tally: Tally,
  compareNodes: CompareNodes,
  isShuffled: boolean,
): void {
  const { columns, levels } = pairParts([reference, candidate], place, tally, compareNodes, isShuffled);
  const pairs = [...columns, ...levels];
  const counted = pairs.filter((pair) => isCounted(pair, tally));

  if (reference.rows !== candidate.rows && (counted.length || !pairs.length)) {
    const [left, right] = [reference, candidate].map((table) => show(table));
    const describe = () => ({ path: place.path, reference: left, candidate: right });
    tally.differ(pairs[0]?.[2].mask ?? place.mask, describe);
    for (const [, , { mask }] of pairs) tally.moved[mask] ??= "type";
    return;
  }
  const sorted = (side: 0 | 1) =>
    rowOrder(
      counted.map((pair) => elementsOf(pair[side], tally.blobs)),
      reference.rows,
    );
  const orders: RowOrders | undefined = tally.rules.ignoreRowOrder || isShuffled
    ? [sorted(0), sorted(1)]
    : undefined;
  for (const pair of pairs) {
    const [mine, theirs, at] = pair;
    if (orders && isCounted(pair, tally)) {
      compareArrays([mine as ArrayNode, theirs as ArrayNode], at, tally, compareNodes, orders);
    } else if (levels.includes(pair)) withoutCounting(tally, () => compareNodes(mine, theirs, at, tally));
    else compareNodes(mine, theirs, at, tally);
  }
  for (const name of Object.keys({ ...reference.details, ...candidate.details })) {
    const [mine, theirs] = [reference.details[name], candidate.details[name]];
    // Tables of two libraries have other details.
    if (!tally.checksTypes && (mine === undefined || theirs === undefined)) continue;
    withoutCounting(tally, () => compareNodes(mine ?? null, theirs ?? null, place.field(name), tally));
  }
}

/** Labels are compared but not counted, so a table with all its columns left out does not pass. */
function withoutCounting(tally: Tally, compare: () => void): void {
  const before = tally.compared;
  compare();
  tally.compared = before;
}

function pairLevels(
  reference: Table,
  candidate: Table,
  index: Place,
  tally: Tally,
  compareNodes: CompareNodes,
): Pair[] {
  const names = ({ index }: Table): Node => ({
    kind: "sequence",
    type: "list",
    items: index.map(([name]) => name),
  });
  withoutCounting(tally, () => compareNodes(names(reference), names(candidate), index.field("names"), tally));
  return reference.index.slice(0, candidate.index.length).map(([, level], at) => [
    level,
    candidate.index[at][1],
    reference.index.length === 1 ? index : index.field(`levels[${at}]`),
  ]);
}

function isArray(node: Node): node is ArrayNode {
  return !isScalar(node) && node.kind === "array";
}
