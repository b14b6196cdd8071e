import { isAtOrBelow } from "../compare/masks.ts";
import type { Blobs } from "../../running/record/blobs.ts";
import { isScalar, type Node } from "../../running/record/node.ts";
import { holdsTree, type Output, type PrintedLine } from "../../running/record/recording.ts";
import { type Exception, Exceptions } from "../compare/exceptions.ts";
import { hasParts, withEachPart } from "../compare/parts.ts";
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
  if (!isScalar(node) && (node.kind === "digest" || node.kind === "opaque")) return node;
  // A mapping's keys may be data too, so it is opened only to reach a part that needs its own treatment.
  const hasUnstablePart = masks.some((mask) => mask !== place.mask && isAtOrBelow(mask, place.mask));
  const isTable = !isScalar(node) && node.kind === "table";
  const isOpened = isTable || (hasParts(node) && hasUnstablePart);
  if (place.leeway.digest && !isOpened) return digestOf(node);
  return withEachPart(node, place, (part, at) => digested(part, at, masks));
}
