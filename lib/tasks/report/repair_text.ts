import type { Repair } from "../../lock/findings/repair/repair_order.ts";
import { typedPath } from "../../support/paths.ts";
import { count, quoted } from "../../support/text.ts";

export function repairText({ out, moved, missing, findings }: Repair & { out: string | null }): string {
  if (!out) {
    const cause = missing.length ? `supplies ${quoted(missing)}` : "runs";
    const reasons = findings.map(({ kind, message }) => `  ${kind}: ${message}`);
    return [`No order of the cells ${cause}, so nothing was written.`, ...reasons].join("\n");
  }
  if (!moved.length) {
    return `Every name is already defined before it is read: ${typedPath(out)} is an exact copy.`;
  }
  return [
    `Wrote ${typedPath(out)}, with ${count(moved.length, "cell")} moved:`,
    ...moved.map(({ from, to }) => `  cell ${from + 1} is now cell ${to + 1}`),
  ].join("\n");
}
