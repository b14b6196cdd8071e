import type { Finding } from "../finding.ts";
import type { Graph } from "../../../source/program/graph.ts";

/** No cell has an execution count, so the rules that read them have nothing to go on. */
export function* noExecutionHistory(graph: Graph): Iterable<Finding> {
  if (!graph.cells.length || graph.cells.some(({ cell }) => cell.executionCount !== null)) return;
  yield {
    kind: "no_execution_history",
    severity: "info",
    cells: [],
    names: [],
    message: "No execution counts are saved, so the order in which the cells last ran was not checked. " +
      "To check it, analyze a copy that has its outputs.",
  };
}
