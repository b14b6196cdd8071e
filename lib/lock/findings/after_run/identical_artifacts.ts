import { groupBy } from "../../../support/collections.ts";
import type { Finding } from "../mod.ts";
import { keyOf } from "../../../running/record/blobs.ts";
import { isScalar, type Node } from "../../../running/record/node.ts";
import type { Ran } from "../../../running/record/run.ts";
import { quoted } from "../../../support/text.ts";
import { cellsOf } from "./rule.ts";

/** Separate arrays, tables or models hold the very same values, which a step that did nothing would explain. */
export function* identicalArtifacts(ran: Ran): Iterable<Finding> {
  const objects = Object.entries(ran.variables).filter(([, { identity, unread }]) =>
    identity && !unread.length
  );
  for (const same of groupBy(objects, ([, { tree }]) => keyOf(tree)).values()) {
    const names = [...groupBy(same, ([, { identity }]) => identity).values()].map(([[name]]) => name);
    if (names.length < 2) continue;
    if (!isComputed(ran.blobs.json(same[0][1].tree))) continue;
    const message = `${quoted(names)} hold identical values. ` +
      "If they should differ, look for a step that is shared or does nothing.";
    const cells = cellsOf(ran, names).reverse();
    yield { kind: "identical_artifacts", severity: "info", cells, names, message };
  }
}

function isComputed(node: Node): boolean {
  if (isScalar(node)) return false;
  return node.kind === "array" ? node.shape[0] > 1 : node.kind === "table" ? node.rows > 0 : "model" in node;
}
