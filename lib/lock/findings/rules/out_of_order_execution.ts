import type { Cell } from "../../../source/notebook/notebook.ts";
import { unique } from "../../../support/collections.ts";
import type { Finding } from "../finding.ts";
import type { Graph } from "../../../source/program/graph.ts";
import { count } from "../../../support/text.ts";
import { cellLabel } from "../../../source/notebook/cell_names.ts";
import { prose } from "../../../support/prose.ts";

/** The saved execution counts do not rise from top to bottom. */
export function* outOfOrderExecution(graph: Graph): Iterable<Finding> {
  const executed = graph.cells.map(({ cell }) => cell).filter((cell) => cell.executionCount !== null);
  const steps = executed.slice(1).map((cell, at): [Cell, Cell] => [cell, executed[at]])
    .filter(([cell, above]) => cell.executionCount! <= above.executionCount!);
  if (!steps.length) return;
  const [cell, above] = steps[0];
  const more = steps.length > 1 ? ` (the order breaks in ${count(steps.length, "place")})` : "";
  yield {
    kind: "out_of_order_execution",
    severity: "warning",
    cells: unique(steps.flat().map(({ index }) => index)),
    names: [],
    message: prose(
      cellLabel(cell),
      " did not run after ",
      cellLabel(above),
      `${more}, so the saved outputs are not those of a top-to-bottom run. `,
      "Restart the kernel and run all cells.",
    ),
  };
}
