import type { Finding } from "../mod.ts";
import type { Ran } from "../../../running/record/run.ts";
import { quoted } from "../../../support/text.ts";
import { cellsOf } from "./rule.ts";

/** Two runs of the same code gave different results, so those cannot be locked. */
export function* unstableArtifact(ran: Ran): Iterable<Finding> {
  const names = ran.recording.outputs.filter(({ unstable }) => unstable).map(({ name }) => name);
  if (!names.length) return;
  yield {
    kind: "unstable_artifact",
    severity: "warning",
    cells: cellsOf(ran, names).sort((a, b) => a - b),
    names,
    message: `${
      quoted(names)
    } changed between runs, and what changed is not locked. If it is random, seed it or pass --seed.`,
  };
}
