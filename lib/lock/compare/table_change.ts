/** Tells how a table differs as a person would: by its key, the rows that were added, removed and changed. */
import type { Blobs } from "../../running/record/blobs.ts";
import { type ArrayNode, isScalar, type Node, type Table } from "../../running/record/node.ts";
import { scaleOf } from "./arrays.ts";
import { elementsOf } from "./elements.ts";
import { Tolerance } from "./floats.ts";
import type { ColumnChange, Difference, TableChange } from "./outcome.ts";
import type { Place } from "./place.ts";
import { type Matching, matchRows, type SharedColumn } from "./row_matching.ts";
import { numberOf } from "./scalars.ts";
import { show, showTexts } from "./show.ts";
import type { CompareNodes, Retelling, Tally } from "./tally.ts";
import { shorten } from "../../support/text.ts";

/** Of each of removed rows, added rows and changed fields. */
const EXAMPLES = 3;
const FIELDS_SHOWN = 6;

export const ANOTHER_ORDER = "the same rows in another order";

export type ColumnPair = [reference: ArrayNode, candidate: ArrayNode, place: Place];

interface Column extends SharedColumn {
  path: string;
}

interface Context {
  place: Place;
  tally: Tally;
  compareNodes: CompareNodes;
  countsOrder: boolean;
}

/** `pairs` are the columns and levels that count, so what is secret, ignored or under a digest is never shown. */
export function rowChanges(tables: [Table, Table], pairs: ColumnPair[], context: Context): Retelling {
  const { place, countsOrder } = context;
  const columns = pairs.filter((pair) => !onlyCounts(pair, tables[0], context.tally.blobs))
    .map((pair) => columnOf(pair, tables[0], context));
  const matching = matchRows(columns, [tables[0].rows, tables[1].rows]);
  const { key, partners } = matching;
  const { removed, added, isReordered } = unmatched(matching, tables[1].rows);
  const naming = key.length ? key : columns.filter(({ isIndex }) => isIndex);
  const others = columns.filter((column) => !naming.includes(column));
  const lone = (side: 0 | 1) => (row: number): Difference => {
    const fields = others.slice(0, FIELDS_SHOWN).map(({ name, sides }) =>
      `${name}=${show(sides[side].at(row), 30)}`
    );
    const content = shorten(fields.join(", "), 120) || "a row";
    const path = `${place.path}[${labelOf(naming, side, row)}]`;
    return { path, reference: side ? "(absent)" : content, candidate: side ? content : "(absent)" };
  };

  const isChanged = new Uint8Array(partners.length);
  const changes = columns.filter((column) => !key.includes(column))
    .map((column) => ({ column, ...changeOf(column, partners, isChanged) })).filter(({ change }) =>
      change.rows
    );
  // One example of each column comes before a second of any.
  const examples = changes.flatMap(({ column, firstRows }) =>
    firstRows.map((row, rank) => ({ column, row, rank }))
  )
    .sort((a, b) => a.rank - b.rank).slice(0, EXAMPLES).map(({ column, row }) => ({
      path: `${column.path}[${labelOf(naming.includes(column) ? [] : naming, 0, row)}]`,
      ...bothSides(column.sides[0].at(row), column.sides[1].at(partners[row])),
    }));
  const table: TableChange = {
    path: place.path,
    key: key.map(({ name }) => name),
    rows: tables[0].rows,
    removed: removed.length,
    added: added.length,
    changed: isChanged.reduce((sum, one) => sum + one, 0),
    reordered: countsOrder && isReordered,
    columns: changes.map(({ change }) => change),
  };
  const differences = [
    ...removed.slice(0, EXAMPLES).map(lone(0)),
    ...added.slice(0, EXAMPLES).map(lone(1)),
    ...examples,
  ];
  if (table.reordered && !differences.length) {
    differences.push({ path: place.path, reference: show(tables[0]), candidate: ANOTHER_ORDER });
  }
  const fields = table.columns.reduce((sum, { rows }) => sum + rows, 0);
  return { table, differences, count: table.removed + table.added + fields + Number(table.reordered) };
}

function columnOf([mine, theirs, at]: ColumnPair, table: Table, { tally, compareNodes }: Context): Column {
  const level = table.index.find(([, values]) => values === mine);
  const [label] = level ?? table.columns.find(([, values]) => values === mine)!;
  const [left, right] = [elementsOf(mine, tally.blobs), elementsOf(theirs, tally.blobs)];
  const hasOneDtype = mine.dtype === theirs.dtype && mine.storage === theirs.storage;
  // Another dtype is told once, and not in every row.
  const scratch = tally.scratch(mine.dtype === theirs.dtype ? {} : { checkDtype: false });
  const scaled = at.scaled(scaleOf(mine, left));
  const tolerance = mine.storage[0] === "f" && new Tolerance(scaled, scratch, mine.storage === "f4");
  const hasUnstableRows = Object.keys(tally.masks).some((mask) => mask.startsWith(`${at.mask}[`));

  const numbersDiffer = (one: number | bigint, other: number | bigint) =>
    one !== other && !Object.is(one, other) &&
    !(tolerance && tolerance.admits(one as number, other as number));
  const nodesDiffer = (one: Node, other: Node) => {
    const before = scratch.differenceCount;
    if (one !== other) compareNodes(one, other, scaled, scratch);
    return scratch.differenceCount > before;
  };
  return {
    name: typeof label === "string" ? label : label !== null ? show(label) : level ? "index" : "values",
    path: at.path,
    sides: [left, right],
    isIndex: !!level,
    isUnnamed: label === null,
    hasOneDtype,
    differs: (row, partner) => {
      if (hasUnstableRows && tally.masks[`${at.mask}[${row}]`]) return false;
      return hasOneDtype && left.numbers && right.numbers
        ? numbersDiffer(left.numbers[row], right.numbers[partner])
        : nodesDiffer(left.at(row), right.at(partner));
    },
  };
}

/** An index of 0, 1, 2 on both sides says nothing of a row. */
function onlyCounts([mine, theirs]: ColumnPair, { index }: Table, blobs: Blobs): boolean {
  const counts = (level: ArrayNode) => {
    if (level.range) return `${level.range}` === "0,1";
    return elementsOf(level, blobs).numbers?.every((label: number | bigint, row: number) =>
      Number(label) === row
    );
  };
  return index.some(([name, level]) => name === null && level === mine) && [mine, theirs].every(counts);
}

function unmatched({ partners }: Matching, candidateRows: number) {
  const [removed, added]: number[][] = [[], []];
  const isTaken = new Uint8Array(candidateRows);
  let [last, isReordered] = [-1, false];
  partners.forEach((partner, row) => {
    if (partner < 0) return void removed.push(row);
    isTaken[partner] = 1;
    isReordered ||= partner < last;
    last = partner;
  });
  isTaken.forEach((taken, row) => taken || added.push(row));
  return { removed, added, isReordered };
}

/** Also marks the rows that differ in `isChanged`. */
function changeOf({ name, sides, differs }: Column, partners: Int32Array, isChanged: Uint8Array) {
  const change: ColumnChange = { name, rows: 0 };
  const firstRows: number[] = [];
  partners.forEach((partner, row) => {
    if (partner < 0 || !differs(row, partner)) return;
    isChanged[row] = 1;
    if (change.rows++ < EXAMPLES) firstRows.push(row);
    const was = numberIn(sides[0].at(row));
    const gap = Math.abs(numberIn(sides[1].at(partner)) - was);
    if (Number.isFinite(gap)) change.absolute = Math.max(change.absolute ?? 0, gap);
    if (Number.isFinite(gap / was)) change.relative = Math.max(change.relative ?? 0, gap / Math.abs(was));
  });
  return { change, firstRows };
}

function numberIn(node: Node): number {
  return isScalar(node) && typeof node !== "boolean" ? Number(numberOf(node)) : NaN;
}

/** `order='A7'` for a key in the columns, the bare label for an index, or else the position. */
function labelOf(naming: SharedColumn[], side: 0 | 1, row: number): string {
  const parts = naming.map(({ name, isIndex, sides }) =>
    `${isIndex ? "" : `${name}=`}${show(sides[side].at(row), 60)}`
  );
  return parts.join(", ") || `${row}`;
}

function bothSides(mine: Node, theirs: Node): Omit<Difference, "path"> {
  const [reference, candidate] = typeof mine === "string" && typeof theirs === "string"
    ? showTexts(mine, theirs)
    : [show(mine), show(theirs)];
  return { reference, candidate };
}
