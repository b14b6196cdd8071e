/** Finds which row of one table is which row of another. It only explains a difference, and decides no verdict. */
import { isScalar, type Node, typeOf } from "../../running/record/node.ts";
import type { Elements } from "./elements.ts";
import { numberOf } from "./scalars.ts";

/** A column or a level of the index that both tables have. */
export interface SharedColumn {
  name: string;
  sides: [reference: Elements, candidate: Elements];
  isIndex: boolean;
  /** The values of a Series, which are no key, or an index whose numbers may be only what a filter or a sort left. */
  isUnnamed: boolean;
  /** Equal stored numbers mean equal elements. */
  hasOneDtype: boolean;
  differs(row: number, partner: number): boolean;
}

export interface Matching {
  /** The columns that name a row. Empty if the rows were matched by position or by their content. */
  key: SharedColumn[];
  /** For each row of the reference, its row in the candidate, or -1. */
  partners: Int32Array;
}

/** For each row of each side, a number that equal values share. */
interface Codes {
  sides: Int32Array[];
  count: number;
}

const ROWS_SAMPLED = 2000;
const MOST_SINGLE_KEYS = 3;
const WIDEST_KEY = 4;
const MOST_TRIED_TOGETHER = 12;
/** In a longer table, the first key that matches most rows is taken, since each try costs a pass over all of them. */
const LONGEST_SEARCHED = 100_000;
/** To match rows by their content, no more fields than this are read. */
const MOST_FIELDS = 4_000_000;

/** Of the ways to match the rows, the one that leaves the least to tell. An earlier way wins a tie. */
export function matchRows(columns: SharedColumn[], rows: [number, number]): Matching {
  let best: { matching: Matching; cost: number } | undefined;
  for (const matching of waysToMatch(columns, rows)) {
    const matched = matching.partners.reduce((sum, partner) => sum + Number(partner >= 0), 0);
    const cost = rows[0] + rows[1] - 2 * matched + changedShare(matching, columns) * rows[0];
    if (!best || cost < best.cost) best = { matching, cost };
    const isLeast = cost === Math.abs(rows[0] - rows[1]);
    const willDo = rows[0] > LONGEST_SEARCHED &&
      (matching.key.length ? matched > rows[0] * 0.9 : cost < rows[0] / 100);
    if (isLeast || willDo) break;
  }
  return best!.matching;
}

function* waysToMatch(columns: SharedColumn[], rows: [number, number]): Iterable<Matching> {
  const known = new Map<SharedColumn, Codes>();
  const codesOf = (column: SharedColumn) =>
    known.get(column) ?? known.set(column, coded(column)).get(column)!;
  const isLong = rows[0] > LONGEST_SEARCHED;
  const byKey = (parts: SharedColumn[]) => {
    let found = untilUnique(parts, rows, codesOf);
    if (!found.isUnique) return [];
    // A later column may make an earlier one needless, as an order's id does its date.
    for (const column of isLong ? [] : found.used.slice(0, -1)) {
      const without = untilUnique(found.used.filter((other) => other !== column), rows, codesOf);
      if (without.isUnique) found = without;
    }
    const fits = found.used.length <= Math.max(WIDEST_KEY, index.length);
    return fits ? [{ key: found.used, partners: partnersBy(found.codes) }] : [];
  };
  const index = columns.filter(({ isIndex }) => isIndex);
  const isLeftOver = index.length === 1 && index[0].isUnnamed && sortOf(index[0]) === "whole";
  const values = columns.filter(({ isIndex }) => !isIndex);
  // A whole number is a count as often as an id, so text and dates are tried first.
  const named = values.filter(({ isUnnamed }) => !isUnnamed);
  const labels = ["label", "whole"].flatMap((sort) => named.filter((column) => sortOf(column) === sort));

  if (!isLeftOver) yield* byKey(index);
  const singles = labels.filter(startsUnique).slice(0, MOST_SINGLE_KEYS);
  for (const column of singles) yield* byKey([column]);
  const repeating = labels.filter((column) => !singles.includes(column));
  yield* byKey(
    [...isLeftOver ? [] : index, ...repeating].slice(0, isLong ? WIDEST_KEY : MOST_TRIED_TOGETHER),
  );
  if (isLeftOver) yield* byKey(index);
  yield { key: [], partners: Int32Array.from({ length: rows[0] }, (_, row) => row < rows[1] ? row : -1) };
  const content = values.slice(0, Math.ceil(MOST_FIELDS / (rows[0] + rows[1])));
  yield { key: [], partners: partnersBy(untilUnique(content, rows, codesOf).codes) };
}

/** The share of the fields that differ, in a sample of the rows. */
function changedShare({ partners }: Matching, columns: SharedColumn[]): number {
  const step = Math.ceil(partners.length / ROWS_SAMPLED);
  let changed = 0;
  for (let row = 0; row < partners.length; row += step) {
    if (partners[row] >= 0) changed += columns.filter((column) => column.differs(row, partners[row])).length;
  }
  return changed && changed * step / partners.length / columns.length;
}

function sortOf({ sides: [{ length, at }] }: SharedColumn): "label" | "whole" | "other" {
  const first = Array.from({ length: Math.min(length, 20) }, (_, row) => at(row));
  const isMeasure = (node: Node) =>
    !isScalar(node) || (typeOf(node).startsWith("float") && !Number.isNaN(numberOf(node)));
  return first.some(isMeasure) ? "other" : first.some((node) => typeOf(node) === "int") ? "whole" : "label";
}

/** A quick test, before a pass over all rows. */
function startsUnique({ sides: [{ length, at }] }: SharedColumn): boolean {
  const first = Array.from({ length: Math.min(length, ROWS_SAMPLED) }, (_, row) => primitiveOf(at(row)));
  return new Set(first).size === first.length;
}

/** Takes one column after another, until they tell all rows of each side apart. One that adds nothing is passed over. */
function untilUnique(columns: SharedColumn[], rows: number[], codesOf: (column: SharedColumn) => Codes) {
  const used: SharedColumn[] = [];
  let codes: Codes = { sides: rows.map((length) => new Int32Array(length)), count: 1 };
  for (const column of columns) {
    const [sofar, next] = [codes, codesOf(column)];
    const both = used.length
      ? numbered(rows, (side, row) => sofar.sides[side][row] * next.count + next.sides[side][row])
      : next;
    if (used.length && both.count === codes.count) continue;
    used.push(column);
    codes = both;
    if (areUnique(codes)) return { used, codes, isUnique: true };
  }
  return { used, codes, isUnique: false };
}

function coded({ sides, hasOneDtype }: SharedColumn): Codes {
  const stored = hasOneDtype && sides.every(({ numbers }) => numbers);
  return numbered(
    sides.map(({ length }) => length),
    (side, row) => stored ? exactNumber(sides[side].numbers![row]) : primitiveOf(sides[side].at(row)),
  );
}

function numbered(rows: number[], valueAt: (side: number, row: number) => unknown): Codes {
  const numbers = new Map<unknown, number>();
  const sides = rows.map((length, side) => {
    const codes = new Int32Array(length);
    for (let row = 0; row < length; row++) {
      const value = valueAt(side, row);
      let code = numbers.get(value);
      if (code === undefined) numbers.set(value, code = numbers.size);
      codes[row] = code;
    }
    return codes;
  });
  return { sides, count: numbers.size };
}

function primitiveOf(node: Node): unknown {
  if (typeof node !== "object" || node === null) return node;
  const number = isScalar(node) ? numberOf(node) : undefined;
  return number === undefined ? JSON.stringify(node) : exactNumber(number);
}

/** A Map finds a number much faster than a bigint. */
function exactNumber(value: number | bigint): number | bigint {
  return Number.isSafeInteger(Number(value)) ? Number(value) : value;
}

function areUnique({ sides, count }: Codes): boolean {
  return sides.every((codes) => {
    const seen = new Uint8Array(count);
    return codes.every((code) => !seen[code]++);
  });
}

/** Rows with one code pair in their order. */
function partnersBy({ sides: [mine, theirs], count }: Codes): Int32Array {
  const [first, next] = [new Int32Array(count).fill(-1), new Int32Array(theirs.length)];
  for (let row = theirs.length - 1; row >= 0; row--) {
    next[row] = first[theirs[row]];
    first[theirs[row]] = row;
  }
  return mine.map((code) => {
    const partner = first[code];
    if (partner >= 0) first[code] = next[partner];
    return partner;
  });
}
