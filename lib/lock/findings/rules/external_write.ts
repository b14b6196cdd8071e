import { externalWrites } from "../../../source/program/external_writes.ts";
import type { Graph } from "../../../source/program/graph.ts";
import type { Finding } from "../finding.ts";
import { actor, placeOf, shownCall } from "./rule.ts";
import { prose } from "../../../support/prose.ts";

/** A cell writes where nothing can be put back. */
export function* externalWrite(graph: Graph): Iterable<Finding> {
  for (const { site, place } of externalWrites(graph)) {
    const means = "command" in site ? `\`${site.command.split(/\W/)[0]}\`` : shownCall(site);
    yield {
      kind: "external_write",
      severity: "warning",
      ...placeOf(site),
      names: [place.replace(/^an? /, "")],
      message: prose(
        actor(site),
        ` writes to ${place} through ${means}, which cannot be undone, and each run does it again. `,
        "Tag the cell `skip-execution`, or pass `--allow-side-effects` if that does no harm.",
      ),
    };
  }
}
