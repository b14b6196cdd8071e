import { count } from "../../../support/text.ts";
import type { Finding } from "../finding.ts";
import type { Graph } from "../../../source/program/graph.ts";

/** The saved execution counts have gaps: code ran that the notebook no longer shows. */
export function* hiddenExecutions(graph: Graph): Iterable<Finding> {
  if (!graph.cells.length) return;
  const executed = graph.notebook.cells.filter((cell) => cell.executionCount);
  const counts = new Set(executed.map((cell) => cell.executionCount ?? 0));
  const last = [...counts].reduce((a, b) => Math.max(a, b), 0);
  if (last <= counts.size) return;
  const afterGaps = executed.filter(({ executionCount }) =>
    executionCount && executionCount > 1 && !counts.has(executionCount - 1)
  );
  yield {
    kind: "hidden_executions",
    severity: "warning",
    cells: afterGaps.map((cell) => cell.index),
    names: [],
    message:
      `The execution counts reach ${last} and leave out ${count(last - counts.size, "run")} of cells that ` +
      "were since deleted or run again, whose state may be in the saved outputs. Restart the kernel and run all cells.",
  };
}
