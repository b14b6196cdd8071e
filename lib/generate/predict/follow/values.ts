// What is known of a value without running the code.
import type { SyntaxNode } from "../../../source/program/mod.ts";
import { unique } from "../../../support/collections.ts";
import type { Definition } from "../definitions.ts";
import { all, frozen, marked, type Need, NOTHING, type Refusal } from "./needs.ts";

export type Value = Rows | Items | Other;

interface Known {
  need: Need;
  /** The object that a variable holds, which other names may hold too. */
  object?: Held;
}

export interface Held {
  value: Value;
  /** The changes that were made to it in place. */
  changed: Need;
  /** The objects that it may be one of, where nothing tells which. */
  oneOf?: Held[];
}

export type Shape =
  | "frame"
  | "column"
  | "array"
  /** What a loop over the rows sees of one row. */
  | "element"
  /** `.str`, `.dt` or `.cat` */
  | "accessor"
  | "groups"
  /** Several tables or columns of the same rows, such as the predictions of several models. */
  | "stack";

/** A value that has an entry for each row of an input table. */
export interface Rows extends Known {
  kind: "rows";
  shape: Shape;
  /** The reads that its rows come from. After `pd.concat` there are several. */
  inputs: string[];
  /** What has dropped or reordered rows on the way. */
  changes: RowChange[];
  trail: Trail;
  /** Of a frame, the columns that the code has set. */
  columns: ReadonlyMap<string, Trail>;
  /** Of a frame, all its columns, where the code has listed them. */
  listed?: string[];
  /** It comes from such a list, whatever was done since. */
  wasListed?: boolean;
  dropped: string[];
  /** The target that goes with it, as in XGBoost's `DMatrix`. */
  label?: Rows;
  members?: Held[];
  /** The objects that a change to it may change too: it is a view of them, or holds them. */
  reaches?: Held[];
  /** Unknown code made it from a table, so it may be an object with methods of its own. */
  isHolder?: boolean;
  /** It is the result of a comparison. */
  isMask?: boolean;
}

export interface RowChange {
  node: SyntaxNode;
  /** A mask may clean the rows, or split them. A selection is about these rows only, and never applies to new ones. */
  kind: "filter" | "mask" | "selection" | "split";
  /** The columns that decide. */
  sources: Column[];
  /** Of a split, which side this is. */
  side?: number;
}

/** As Python: `"price"`, or `(0, "id")` for the first column but for `id`. */
export type Column = string;

/** Where a column's values come from. */
export interface Trail {
  sources: Column[];
  blocked?: Refusal;
  /** The models that computed it. */
  fits: Fit[];
  /** Encodings on the way that refuse a new category, unless later code says what becomes of one. */
  encodings: Encoding[];
}

export interface Encoding {
  kind: "dummies" | "lookup";
  allowsOthers: boolean;
}

export interface Fit {
  features?: Rows;
  targets?: { inputs: string[]; sources: Column[] };
}

/** A tuple, list or dict that has rows among its items. */
export interface Items extends Known {
  kind: "items";
  items: Value[];
  keys?: unknown[];
  /** For each item, the code that gives it on new rows, and the mark that it has if it is needed. */
  parts?: { node: SyntaxNode; mark: unknown }[];
  /** Marked when a loop goes over it, so that items may be left out. */
  loopMark?: unknown;
}

/** Any other value. */
export interface Other extends Known {
  kind: "other";
  /** Its code can run on new rows as it stands. Otherwise its value is frozen. */
  isLive: boolean;
  literal?: unknown;
  /** Its dotted name, where imports tell. */
  origin?: string;
  definition?: Definition;
  fits: Fit[];
  /** The first code that made it from rows. */
  learnedAt?: SyntaxNode;
  /** It picks rows by their place, as a random mask does. */
  isPositions?: boolean;
  /** One item of a loop: likely a column's name, and no list of them. */
  isScalar?: boolean;
  /** One unusual row can change it: a maximum, or how many rows meet a condition. */
  hangsOnOneRow?: boolean;
  /** It is a number of rows. This is what it needs to be that of the new rows. */
  asSize?: { need: Need; of: Rows };
  /** The texts and the keywords of `run()` that it is made of, joined by slashes. For a path, this tells the file. */
  spelling?: string;
  refusal?: Refusal;
}

const LONGEST_PATH = 300;

export const NO_TRAIL: Trail = { sources: [], fits: [], encodings: [] };

export function other(known: Partial<Other> = {}): Other {
  return { kind: "other", isLive: false, need: NOTHING, fits: [], ...known };
}

export function isRows(value: Value | undefined): value is Rows {
  return value?.kind === "rows";
}

export function hasRows(value: Value): boolean {
  return value.kind !== "other";
}

export function literalIn(value: Value | undefined): unknown {
  return value?.kind === "other" ? value.literal : undefined;
}

/** The names that a value is known to be: one text, or a list of texts. */
export function namesIn(value: Value | undefined): string[] | undefined {
  const names = [literalIn(value)].flat();
  return names.every((name): name is string => typeof name === "string") ? names : undefined;
}

/** What it takes to have the value of `node` on new rows. */
export function use(node: SyntaxNode, value: Value): Need {
  if (value.kind === "items") return all(value.need, ...itemsOf(value).map((item) => use(node, item)));
  if (value.kind === "rows") return value.need;
  const need = value.isLive
    ? value.need
    : value.refusal
    ? { needs: [], refusal: value.refusal }
    : frozen(node);
  const names = node.type === "identifier" && namesIn(value);
  return names ? marked(new NamesUsed(node, names), need) : need;
}

/** Marks a variable that holds names of columns. */
class NamesUsed {
  constructor(readonly node: SyntaxNode, readonly names: string[]) {}
}

export function namesUsed(mark: unknown): NamesUsed[] {
  return mark instanceof NamesUsed ? [mark] : [];
}

/** The value, for a place where its node is no longer at hand. */
export function settled(node: SyntaxNode, value: Value): Value {
  return value.kind === "other" ? { ...value, isLive: true, need: use(node, value) } : value;
}

/** The items as they are now, each with what its container needs. */
export function itemsOf({ items, need }: Items): Value[] {
  return items.map((item) => {
    const { object } = item;
    const now = object && hasRows(object.value) ? { ...object.value, object } : item;
    return { ...now, need: all(need, item.need, object && hasRows(now) ? object.changed : NOTHING) };
  });
}

export function joinedTrails(trails: Trail[]): Trail {
  return {
    sources: unique(trails.flatMap(({ sources }) => sources)),
    blocked: trails.find(({ blocked }) => blocked)?.blocked,
    fits: unique(trails.flatMap(({ fits }) => fits)),
    encodings: unique(trails.flatMap(({ encodings }) => encodings)),
  };
}

export function wholeTrail({ trail, columns }: Rows): Trail {
  // What a frame's columns were made from says nothing about a filter on the whole frame.
  return joinedTrails([trail, ...[...columns.values()].map((one) => ({ ...one, sources: [] }))]);
}

export function columnTrail({ trail, columns }: Rows, name: string): Trail {
  return joinedTrails([
    { ...trail, sources: [] },
    columns.get(name) ?? { ...NO_TRAIL, sources: [JSON.stringify(name)] },
  ]);
}

/** A new value of the same rows. */
export function derived(rows: Rows, changes: Partial<Rows>): Rows {
  return {
    ...rows,
    object: undefined,
    members: undefined,
    reaches: undefined,
    isHolder: undefined,
    isMask: undefined,
    ...changes,
  };
}

/** The same, where its columns can no longer be told apart. */
export function flattened(rows: Rows, shape: Shape, need: Need): Rows {
  return derived(rows, { shape, need, trail: wholeTrail(rows), columns: new Map() });
}

/** The objects that a change through a part of this value may change. */
export function reachOf(value: Value): Held[] {
  const inside = value.kind === "items"
    ? value.items.flatMap(reachOf)
    : isRows(value)
    ? value.reaches ?? []
    : [];
  return hasRows(value) ? [...value.object ? [value.object] : [], ...inside] : [];
}

export function blocked(rows: Rows, node: SyntaxNode, why: string): Rows {
  return derived(rows, { trail: { ...rows.trail, blocked: rows.trail.blocked ?? { node, why } } });
}

/** The rows in a value. Items count as one stack. */
export function rowsIn(value: Value): Rows | undefined {
  if (value.kind !== "items") return isRows(value) ? value : undefined;
  const members = itemsOf(value).flatMap((item) => rowsIn(item) ?? []);
  const lead = leading(members);
  return lead && derived(lead, {
    shape: members.every(({ shape }) => shape === "element") ? "element" : "stack",
    trail: joinedTrails(members.map(wholeTrail)),
    columns: new Map(),
    listed: undefined,
    members: members.flatMap(({ object, members }) => object ?? members ?? []),
  });
}

/** Of the operands of one operation, the one whose rows the result has. */
export function leading(operands: Rows[]): Rows | undefined {
  const whole = operands.filter(({ shape }) => shape !== "element");
  return (whole.length ? whole : operands).reduce<Rows | undefined>(
    (best, one) => best && best.changes.length >= one.changes.length ? best : one,
    undefined,
  );
}

/** What is computed from these values without going row by row. */
export function combined(values: Value[], node: SyntaxNode, known: Partial<Other> = {}): Other {
  const others = values.filter((value) => value.kind === "other");
  const rows = values.flatMap((value) => rowsIn(value) ?? []);
  const isAboutOneRow = rows.some(({ shape }) => shape === "element");
  return other({
    isLive: !rows.length && others.every(({ isLive }) => isLive),
    need: all(...others.map(({ need }) => need)),
    fits: unique(others.flatMap(({ fits }) => fits)),
    learnedAt: others.find(({ learnedAt }) => learnedAt)?.learnedAt ?? (rows.length ? node : undefined),
    hangsOnOneRow: others.some(({ hangsOnOneRow }) => hangsOnOneRow),
    isPositions: others.some(({ isPositions }) => isPositions),
    spelling: others.flatMap(({ spelling }) => spelling ?? []).join("/").slice(-LONGEST_PATH) || undefined,
    refusal: isAboutOneRow
      ? { node, why: "looks at other rows for each row" }
      : others.find(({ refusal }) => refusal)?.refusal,
    ...known,
  });
}
