import type { ArrayNode, Mapping, Node } from "../../../running/record/node.ts";
import { showFloat } from "../show.ts";

export function bytesNode(bytes: Uint8Array): ArrayNode {
  return {
    kind: "array",
    type: "bytes",
    dtype: "uint8",
    shape: [bytes.length],
    storage: "u1",
    data: { bytes },
  };
}

export function membersNode(type: string, entries: [string, Node][]): Mapping {
  return { kind: "mapping", type, entries };
}

/** A whole number stays exact, however long. Text that is no plain number, such as `007`, stays text. */
export function numberOrText(text: string): Node {
  if (/^(0|-?[1-9]\d*)$/.test(text)) return ["int", text];
  const isFloat = /^-?(0|[1-9]\d*)(?=[.e])(\.\d+)?(e[-+]?\d+)?$/i.test(text);
  return isFloat && Number.isFinite(Number(text)) ? Number(text) : text;
}

export function floatNode(value: number): Node {
  return Number.isFinite(value) ? value : ["float", showFloat(value)];
}

/** Big-endian numbers of a numpy code such as `f8`, in the order that nodes hold. */
export function littleEndian(bytes: Uint8Array, storage: string): Uint8Array {
  const width = Number(storage.slice(1)) / (storage[0] === "c" ? 2 : 1);
  return Uint8Array.from(bytes, (_, at) => bytes[at ^ (width - 1)]);
}
