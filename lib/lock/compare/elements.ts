import type { Blobs } from "../../running/record/blobs.ts";
import { type ArrayNode, isScalar, type Node, type Sequence } from "../../running/record/node.ts";
import { showFloat } from "./show.ts";

const VIEWS = {
  b1: Uint8Array,
  i1: Int8Array,
  i2: Int16Array,
  i4: Int32Array,
  i8: BigInt64Array,
  u1: Uint8Array,
  u2: Uint16Array,
  u4: Uint32Array,
  u8: BigUint64Array,
  f4: Float32Array,
  f8: Float64Array,
  c8: Float32Array,
  c16: Float64Array,
};
export const NANOSECONDS: Record<string, bigint> = {
  ns: 1n,
  us: 1_000n,
  ms: 1_000_000n,
  s: 1_000_000_000n,
  m: 60_000_000_000n,
  h: 3_600_000_000_000n,
  D: 86_400_000_000_000n,
};
const LARGEST_DECODED_AT_ONCE = 100 << 20;
const NOT_A_TIME = -(2n ** 63n);

export type Numbers = InstanceType<(typeof VIEWS)[keyof typeof VIEWS]>;

/** The elements of an array or a sequence, flat, whatever the storage. */
export interface Elements {
  length: number;
  at(position: number): Node;
  /** The stored numbers, when equal numbers mean equal elements. */
  numbers?: Numbers;
}

export type Listed = ArrayNode | Sequence;

/** An array, or a sequence whose order counts. */
export function isListed(node: Node): node is Listed {
  return !isScalar(node) && (node.kind === "array" || (node.kind === "sequence" && !node.set));
}

export function isNumericStorage(storage: string): storage is keyof typeof VIEWS {
  return Object.hasOwn(VIEWS, storage);
}

export function elementsOf(node: Listed, blobs: Blobs): Elements {
  const { items } = node;
  if (items) return { length: items.length, at: (position) => items[position] };
  const array = node as ArrayNode;
  if (array.columns) return recordsOf(array, array.columns, blobs);
  const stored = storedElements(array, blobs);
  const labels = array.labels && elementsOf(array.labels, blobs);
  const missing = array.missing && blobs.read(array.missing);
  if (!labels && !missing) return stored;
  const present = labels ? (position: number) => labels.at(Number(stored.numbers![position])) : stored.at;
  return {
    length: stored.length,
    at: (position) => missing?.[position] ? ["NA", "<NA>"] : present(position),
  };
}

function recordsOf(
  { shape, record = "dict" }: ArrayNode,
  columns: [Node, ArrayNode][],
  blobs: Blobs,
): Elements {
  const values = columns.map(([, column]) => elementsOf(column, blobs));
  const absent = columns.map(([, column]) => column.absent && blobs.read(column.absent));
  const entriesAt = (position: number) =>
    columns.flatMap(([key], at): [Node, Node][] =>
      absent[at]?.[position] ? [] : [[key, values[at].at(position)]]
    );
  return {
    length: shape[0],
    at: (position) =>
      record === "dict"
        ? { kind: "mapping", type: record, entries: entriesAt(position) }
        : { kind: "sequence", type: record, items: values.map((column) => column.at(position)) },
  };
}

function storedElements(array: ArrayNode, blobs: Blobs): Elements {
  const { storage, dtype } = array;
  const length = array.shape.reduce((product, size) => product * size, 1);
  if (array.range) {
    const [start, step] = array.range.map(BigInt);
    return { length, at: (position) => ["int", String(start + step * BigInt(position))] };
  }
  if (storage === "json") {
    const items = blobs.json<Node[]>(array.data!);
    return { length, at: (position) => items[position] };
  }
  const bytes = blobs.read(array.data!);
  if (!isNumericStorage(storage)) {
    return { length, at: textReader(bytes, viewOf("i8", blobs.read(array.offsets!))) };
  }
  const numbers = viewOf(storage, bytes);
  const float = (value: number): Node =>
    /^(f4|c8)$/.test(storage)
      ? ["float32", showFloat(value)]
      : Number.isFinite(value)
      ? value
      : ["float", showFloat(value)];
  if (storage[0] === "c") {
    const parts = (at: number) => ({
      real: float(numbers[2 * at] as number),
      imag: float(numbers[2 * at + 1] as number),
    });
    return { length, at: (at) => ({ kind: "object", type: "complex", fields: parts(at) }) };
  }
  if (storage[0] === "f") return { length, numbers, at: (at) => float(numbers[at] as number) };
  if (storage[0] === "b") return { length, numbers, at: (at) => numbers[at] !== 0 };
  const time = timeReader(dtype);
  return { length, numbers, at: (at) => time?.(BigInt(numbers[at])) ?? ["int", String(numbers[at])] };
}

/** ASCII has a letter for each byte, so it is decoded once and then cut, which is several times faster. */
function textReader(bytes: Uint8Array, ends: Numbers): (position: number) => string {
  const decoder = new TextDecoder("utf-8", { ignoreBOM: true });
  const whole = bytes.length <= LARGEST_DECODED_AT_ONCE ? decoder.decode(bytes) : "";
  return (position) => {
    const [start, end] = [Number(ends[position]), Number(ends[position + 1])];
    return whole.length === bytes.length
      ? whole.slice(start, end)
      : decoder.decode(bytes.subarray(start, end));
  };
}

function viewOf(storage: keyof typeof VIEWS, bytes: Uint8Array): Numbers {
  const View = VIEWS[storage];
  const aligned = bytes.byteOffset % View.BYTES_PER_ELEMENT ? new Uint8Array(bytes) : bytes;
  return new View(aligned.buffer as ArrayBuffer, aligned.byteOffset, aligned.length / View.BYTES_PER_ELEMENT);
}

/** Reads counts of a unit of time as text that does not depend on the unit. */
function timeReader(dtype: string): ((count: bigint) => Node) | undefined {
  const kind = /^(?:(date|timestamp)|timedelta|duration|period|time)/i.exec(dtype);
  if (!kind) return undefined;
  const unit = /^(Date$|date32)/.test(dtype) ? "D" : /[['](ns|us|ms|s|m|h|D)\b/.exec(dtype)?.[1];
  const zone = /(?:, (?:tz=)?|time_zone=')([^\]']+)[\]']\)?$/.exec(dtype)?.[1];
  return (count) => {
    if (count === NOT_A_TIME) return ["NaT", "NaT"];
    if (!unit || dtype.startsWith("period")) return [dtype, String(count)];
    const nanoseconds = count * NANOSECONDS[unit];
    const fraction = (nanoseconds % NANOSECONDS.s + NANOSECONDS.s) % NANOSECONDS.s;
    const date = new Date(Number((nanoseconds - fraction) / NANOSECONDS.ms));
    if (!kind[1] || Number.isNaN(date.getTime())) {
      return [kind[1] ? "datetime" : "timedelta", `${nanoseconds} ns`];
    }
    const digits = `.${String(fraction).padStart(9, "0")}`.replace(/\.?0*$/, "");
    return ["datetime", `${date.toISOString().slice(0, -5)}${digits}${zone ? ` UTC, shown in ${zone}` : ""}`];
  };
}
