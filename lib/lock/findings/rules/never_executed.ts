import type { Finding } from "../finding.ts";
import type { Graph } from "../../../source/program/graph.ts";
import { cellLabel } from "../../../source/notebook/cell_names.ts";
import { prose } from "../../../support/prose.ts";

/** A cell has no execution count while others have one. */
export function* neverExecuted(graph: Graph): Iterable<Finding> {
  if (graph.cells.every(({ cell }) => cell.executionCount === null)) return;
  for (const { cell } of graph.cells) {
    if (cell.executionCount !== null || !/^\s*[^\s#]/m.test(cell.source)) continue;
    yield {
      kind: "never_executed",
      severity: "info",
      cells: [cell.index],
      names: [],
      message: prose(
        cellLabel(cell),
        " did not run in the saved session, but a top-to-bottom run includes it. ",
        "Run it, delete it or tag it `skip-execution`.",
      ),
    };
  }
}
