import { isAtOrBelow } from "../compare/masks.ts";
import type { Blobs } from "../../running/record/blobs.ts";
import { isScalar, type Node } from "../../running/record/node.ts";
import { holdsTree, type Output, type PrintedLine } from "../../running/record/recording.ts";
import { type Exception, Exceptions } from "../compare/exceptions.ts";
import { itemPlaces } from "../compare/items.ts";
import { digestOf } from "../compare/nodes.ts";
import { Place } from "../compare/place.ts";
import { digestedLines } from "../compare/printed.ts";

/** The outputs, with a hash and a schema in place of whatever `digest = true` covers. */
export function withDigests(outputs: Output[], blobs: Blobs, all: readonly Exception[]): Output[] {
  if (!all.some(({ digest }) => digest)) return outputs;
  const exceptions = new Exceptions(all);
  return outputs.map((output) => {
    const place = Place.of(output.name, exceptions);
    if (output.role === "printed" && place.leeway.digest) {
      const lines = digestedLines(blobs.json<PrintedLine[]>(output.data!));
      const data = blobs.put(new TextEncoder().encode(JSON.stringify(lines)));
      return { ...output, data, blobs: [data] };
    }
    const bare = { ...output, content: undefined, plotted: undefined, blobs: [] };
    if (!holdsTree(output)) return place.leeway.digest ? bare : output;
    const tree = blobs.json(output.data!);
    const kept = digested(tree, place, Object.keys(output.unstable ?? {}));
    if (JSON.stringify(kept) === JSON.stringify(tree)) return output;
    const data = blobs.putJson(kept);
    return { ...output, data, blobs: blobs.usedBy(data) };
  });
}

function digested(node: Node, place: Place, masks: string[]): Node {
  const whole = () => place.leeway.digest ? digestOf(node) : node;
  if (isScalar(node)) return whole();
  if (node.kind === "digest" || node.kind === "opaque") return node;
  const inner = (part: Node, at: Place) => digested(part, at, masks);
  if (node.kind === "table") {
    const index = place.field("index").asOnePart();
    return {
      ...node,
      columns: node.columns.map(([label, column]) => [label, inner(column, place.column(node, label))]),
      index: node.index.map(([name, level]) => [name, inner(level, index)]),
    };
  }
  // A mapping's keys may be data too, so it is opened only to reach a part that needs its own treatment.
  const hasUnstablePart = masks.some((mask) => mask !== place.mask && isAtOrBelow(mask, place.mask));
  if (place.leeway.digest && !hasUnstablePart) return whole();
  if (node.kind === "mapping") {
    return {
      ...node,
      entries: node.entries.map(([key, part]) => [key, inner(part, place.entry(node, key))]),
    };
  }
  if (node.kind === "object") {
    const fields = Object.entries(node.fields).map(([name, part]) => [name, inner(part, place.field(name))]);
    return { ...node, fields: Object.fromEntries(fields) };
  }
  return node.items
    ? { ...node, items: node.items.map((item, at) => inner(item, itemPlaces(node, place)(at))) }
    : whole();
}
