import type { Finding } from "../finding.ts";
import type { Graph } from "../../../source/program/graph.ts";
import { cellLabel } from "../../../source/notebook/cell_names.ts";
import { prose } from "../../../support/prose.ts";

/** Python refuses a cell, so a clean run stops with SyntaxError. */
export function* parseError(graph: Graph): Iterable<Finding> {
  for (const { cell, syntax } of graph.cells) {
    const { error } = syntax;
    if (!error || cell.tags.includes("raises-exception")) continue;
    yield {
      kind: "parse_error",
      severity: syntax.cellMagics.some(({ name }) => name === "capture") ? "warning" : "error",
      cells: [cell.index],
      line: error.line,
      names: [],
      message: prose(
        cellLabel(cell),
        ` is not valid Python at line ${error.line}: ${error.reason}. `,
        "Fix it, or tag the cell `skip-execution`.",
      ),
    };
  }
}
