/** What `--by-value` takes away before two values are compared: the container, and a library's private state. */
import type { Blobs } from "../../running/record/blobs.ts";
import {
  type ArrayNode,
  isScalar,
  type Mapping,
  type Node,
  type ObjectNode,
  type Scalar,
  type Table,
} from "../../running/record/node.ts";
import { elementsOf, isListed, NANOSECONDS } from "./elements.ts";
import { withoutWriterNotes } from "./writer_notes.ts";

type Pair = [reference: Node, candidate: Node];
type Keyed = Mapping | ObjectNode;

/** Stands on both sides for what is passed over. It is equal to itself, and counts as nothing compared. */
const PASSED_OVER: Scalar = ["handle", "private"];

/** The parts of a printed line that tell of a container and not of its data. */
export const NO_WORDS: RegExp[] = [
  /\bnp\.(\w+(?=\()|(?=True_|False_))|(?<=np\.True|np\.False)_|\b(array|tensor|\w*Index|dict_keys)(?=\()/g,
  // What numpy and pandas print around the values.
  /\bdtype(: |=|\()([^\s,)[]|\[[^\]]*\])+|\b(Name|Freq): .{0,200}?(?=(Length: \d+, )?dtype: )/g,
  /(?<=, )freq=(None|'[^']*')(?=\))|^<\w+Array>$|^Length: \d+(?=, dtype: )|(?<=^Categories \(\d+, )\w+/g,
  /(?<=:\d\d)\.0+(?!\d)|(?<=:\d\d\.\d*[1-9])0+(?!\d)/g,
  // `DataFrame.info()`, and the column of types in it or in `dtypes`.
  /^(<class 'pandas\..*|memory usage: .*|dtypes: .*|\w*Index(?=: \d+ entries))/g,
  /(?<= {2})(object|str|string|category|bool|u?int\d+|float\d+|(datetime|timedelta)64\[[^\]]*\])$/gi,
  // Punctuation, but for the signs that change what a number means.
  /[()[\]{},;'"|]|(?<![<>!])=|\.(?!\d)|-(?![\di])|(?<!\d):|:(?!\d)|<(?=NA>)|(?<=<NA)>/g,
];

/** Two values as alike as their data allows. Their parts are left for the comparison to bring here in turn. */
export function withoutContainers(pair: Pair, blobs: Blobs): Pair {
  const [reference, candidate] = pair.map((node, side) => unwrapped(node, pair[1 - side], blobs));
  if (isScalar(reference) || isScalar(candidate)) return [plain(reference), plain(candidate)];
  if (reference.kind === "table" && candidate.kind === "table") {
    const [left, right] = [withoutWriterNotes(reference), withoutWriterNotes(candidate)];
    return [plainTable(left, right, blobs), plainTable(right, left, blobs)];
  }
  if (isKeyed(reference) && isKeyed(candidate)) return publicParts(reference, candidate);
  const [mine, theirs] = [reference, candidate].map((node) => node.kind === "array" ? node.shape.length : 1);
  return mine === theirs ? [reference, candidate] : [nested(reference, blobs), nested(candidate, blobs)];
}

/** The array in a tensor or a Series, or the number in an array without dimensions, if the other side is no such thing. */
function unwrapped(node: Node, other: Node, blobs: Blobs): Node {
  if (isScalar(node) || (!isScalar(other) && other.kind === node.kind)) return node;
  if (node.kind === "object" && node.type === "Tensor") return unwrapped(node.fields.values, other, blobs);
  if (node.kind === "array" && !node.shape.length) return elementsOf(node, blobs).at(0);
  return node.kind === "table" && isSeries(node) && isListed(other) && !labelsOf(node, blobs).length
    ? node.columns[0][1]
    : node;
}

/** A scalar in one spelling for all the types that can hold it. */
function plain(node: Node): Node {
  if (!Array.isArray(node)) return node;
  const [type, text] = node;
  if (type === "dtype") {
    const sized = /^u?(int|float|datetime|timedelta)\d*(\[\w+\])?/;
    return [type, text.toLowerCase().replace(/^(object|str|string.*|<u\d+)$/, "str").replace(sized, "$1")];
  }
  if (text === "NaT" && !type.endsWith("str")) return null;
  if (/^(Timestamp|date(time)?|datetime64.*)$/.test(type)) {
    return ["datetime", text.replace(/\.0+(?!\d)|(?<=\.\d*[1-9])0+(?!\d)/, "").replace(/T00:00(:00)?$/, "")];
  }
  const unit = NANOSECONDS[/^timedelta64\[(\w+)\]$/.exec(type)?.[1] ?? ""];
  if (unit) return ["timedelta", `${BigInt(text.split(" ")[0]) * unit} ns`];
  const span = /^timedelta$/i.test(type) && /^(?:(-?\d+) days?,? \+?)?(\d+):(\d+):(\d+)\.?(\d*)$/.exec(text);
  if (span) {
    const [days, hours, minutes, seconds] = span.slice(1, 5).map((part) => BigInt(part ?? 0));
    const whole = (((days * 24n + hours) * 60n + minutes) * 60n + seconds) * NANOSECONDS.s;
    return ["timedelta", `${whole + BigInt(span[5].padEnd(9, "0"))} ns`];
  }
  // pandas 2.2 renamed the frequencies.
  const renamed = (name: string) => name.toUpperCase().replace(/\bA-/, "Y-").replace(/(?<=[[ ])T\b/, "MIN");
  return /^period/i.test(type) ? [renamed(type), renamed(text)] : node;
}

function isSeries({ series, type, columns }: Table): boolean {
  return columns.length === 1 && (!!series || type.endsWith("Series"));
}

/** Its index, unless that only counts the rows. */
function labelsOf({ index, rows }: Table, blobs: Blobs): Table["index"] {
  if (index.length !== 1 || index[0][0] !== null || !isListed(index[0][1])) return index;
  const labels = elementsOf(index[0][1], blobs);
  for (let at = 0; at < rows; at++) if (String(labels.at(at)) !== `int,${at}`) return index;
  return [];
}

/** Beside a table that has no index, an index is the first columns. The name of a Series is no data. */
function plainTable(table: Table, other: Table, blobs: Blobs): Table {
  const { name = null, "columns.names": _, ...details } = table.details;
  const isAlone = isSeries(table) && isSeries(other);
  const columns = table.columns.map((
    [label, column],
  ): [Node, Node] => [isAlone ? null : table.series ? name : label, column]);
  const index = table.index.map((
    [label, level],
    at,
  ): [Node, Node] => [other.index[at]?.[0] === null ? null : label, level]);
  const bare = { ...table, type: "table", details };
  return other.index.length
    ? { ...bare, columns, index }
    : { ...bare, columns: [...labelsOf(table, blobs), ...columns], index: [] };
}

/** An array of several dimensions as a list of lists. */
function nested(node: Node, blobs: Blobs): Node {
  if (isScalar(node) || node.kind !== "array" || node.shape.length < 2) return node;
  const elements = elementsOf(node, blobs);
  let position = 0;
  const listOf = ([length, ...rest]: ArrayNode["shape"]): Node => ({
    kind: "sequence",
    type: "list",
    items: Array.from({ length }, () => rest.length ? listOf(rest) : elements.at(position++)),
  });
  return listOf(node.shape);
}

function isKeyed(node: Node): node is Keyed {
  return !isScalar(node) && (node.kind === "mapping" || node.kind === "object");
}

function entriesOf(node: Keyed): [Node, Node][] {
  return node.kind === "mapping" ? node.entries : Object.entries(node.fields);
}

/** Both with each pair of parts replaced by what `change` gives for it. A part that is undefined is left out. */
function changed(
  reference: Keyed,
  candidate: Keyed,
  change: (key: Node, mine?: Node, theirs?: Node) => (Node | undefined)[],
): Pair {
  const sides = [reference, candidate];
  const [mine, theirs] = sides.map((node) =>
    new Map(entriesOf(node).map((entry) => [JSON.stringify(entry[0]), entry]))
  );
  const parts = new Map(
    [...new Map([...mine, ...theirs])].map((
      [id, [key]],
    ) => [id, change(key, mine.get(id)?.[1], theirs.get(id)?.[1])]),
  );
  const [left, right] = sides.map((node, side): Node => {
    const entries = entriesOf(node).flatMap(([key]): [Node, Node][] => {
      const part = parts.get(JSON.stringify(key))?.[side];
      return part === undefined ? [] : [[key, part]];
    });
    return node.kind === "mapping" ? { ...node, entries } : { ...node, fields: Object.fromEntries(entries) };
  });
  return [left, right];
}

function publicParts(reference: Keyed, candidate: Keyed): Pair {
  if (reference.kind === "mapping" && reference.model) {
    return changed(
      reference,
      candidate,
      (_, mine, theirs) =>
        mine && theirs && isKeyed(mine) && isKeyed(theirs) ? sharedParts(mine, theirs) : [mine, theirs],
    );
  }
  const hidden = new Set<Node>([...reference.private ?? [], ...candidate.private ?? []]);
  // An object with nothing public has only its private state to be known by.
  if (!hidden.size || entriesOf(reference).every(([key]) => hidden.has(key))) return [reference, candidate];
  return changed(
    reference,
    candidate,
    (key, mine, theirs) => hidden.has(key) ? arraysOnly(mine, theirs) : [mine, theirs],
  );
}

/** A new version of a model has other parameters and attributes, and marks those on their way out. */
function sharedParts(reference: Keyed, candidate: Keyed): Pair {
  const isGone = (part?: Node) => part === undefined || part === "deprecated" || part === "warn";
  const shared = changed(
    reference,
    candidate,
    (_, mine, theirs) => isGone(mine) || isGone(theirs) ? [] : [mine, theirs],
  );
  // With nothing public in common, one of the two was never fitted.
  const hasPublic = (node: Node) =>
    isKeyed(node) && entriesOf(node).some(([key]) => !String(key).startsWith("_"));
  return hasPublic(shared[0]) || ![reference, candidate].some(hasPublic) ? shared : [reference, candidate];
}

/** Private state may be laid out in any way, but an array that both have holds data, such as a tree's nodes. */
function arraysOnly(reference?: Node, candidate?: Node): (Node | undefined)[] {
  if (reference === undefined || candidate === undefined) return [];
  if (isScalar(reference) || isScalar(candidate) || reference.kind !== candidate.kind) {
    return [PASSED_OVER, PASSED_OVER];
  }
  if (isKeyed(reference) && isKeyed(candidate)) {
    if (reference.kind === "mapping" && reference.model) return [reference, candidate];
    return changed(
      reference,
      { ...candidate, type: reference.type },
      (_, mine, theirs) => arraysOnly(mine, theirs),
    );
  }
  if (reference.kind !== "sequence" || candidate.kind !== "sequence") return [reference, candidate];
  if (reference.items.length !== candidate.items.length) return [PASSED_OVER, PASSED_OVER];
  const pairs = reference.items.map((item, at) => arraysOnly(item, candidate.items[at]));
  return [reference, candidate].map((node, side) => ({
    ...node,
    items: pairs.map((pair) => pair[side] ?? null),
  }));
}
