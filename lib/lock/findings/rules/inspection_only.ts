import { groupBy } from "../../../support/collections.ts";
import { factOf } from "../../../source/program/library/lookup.ts";
import type { Finding } from "../finding.ts";
import type { Graph } from "../../../source/program/graph.ts";
import { cellLabel } from "../../../source/notebook/cell_names.ts";
import { prose } from "../../../support/prose.ts";

/** A cell only looks at data: no other cell depends on it. A figure is a result, not a look. */
export function* inspectionOnly(graph: Graph): Iterable<Finding> {
  const calls = groupBy(graph.calls, (call) => call.cell);
  for (const { cell, syntax, statements, reads, defines, mutates } of graph.cells) {
    if (!reads.size || defines.size || mutates.size || syntax.escapes.length || syntax.cellMagics.length) {
      continue;
    }
    if (statements.some(({ node }) => node.type !== "expression_statement")) continue;
    if (calls.get(cell)?.some(({ name }) => !onlyShows(name))) continue;
    yield {
      kind: "inspection_only",
      severity: "info",
      cells: [cell.index],
      names: [],
      message: prose(
        cellLabel(cell),
        " only shows data, and no cell depends on it. ",
        "To keep it out of the lock and the package, tag it `skip-execution`.",
      ),
    };
  }
}

function onlyShows(callee: string): boolean {
  const { role, summarizes } = factOf(callee);
  return role === "looks" || role === "prints" || !!summarizes;
}
