import { isScalar, type Node } from "../../running/record/node.ts";
import { itemPlaces } from "./items.ts";
import type { Place } from "./place.ts";

export function hasParts(node: Node): boolean {
  if (isScalar(node) || node.kind === "digest" || node.kind === "opaque") return false;
  return node.kind !== "array" || !!node.items;
}

/** The node, with what `change` gives for each of its columns, entries, fields or items. */
export function withEachPart(node: Node, place: Place, change: (part: Node, at: Place) => Node): Node {
  if (isScalar(node) || node.kind === "digest" || node.kind === "opaque") return node;
  if (node.kind === "table") {
    const index = place.field("index").asOnePart();
    return {
      ...node,
      columns: node.columns.map(([label, column]) => [label, change(column, place.column(node, label))]),
      index: node.index.map(([name, level]) => [name, change(level, index)]),
    };
  }
  if (node.kind === "mapping") {
    return {
      ...node,
      entries: node.entries.map(([key, part]) => [key, change(part, place.entry(node, key))]),
    };
  }
  if (node.kind === "object") {
    const fields = Object.entries(node.fields).map(([name, part]) => [name, change(part, place.field(name))]);
    return { ...node, fields: Object.fromEntries(fields) };
  }
  if (!node.items) return node;
  const placeOf = itemPlaces(node, place);
  return { ...node, items: node.items.map((item, at) => change(item, placeOf(at))) };
}
