import type { Finding } from "../finding.ts";
import type { Graph } from "../../../source/program/graph.ts";
import { lineAt } from "../../../source/program/syntax_node.ts";
import { cellLabel } from "../../../source/notebook/cell_names.ts";
import { prose } from "../../../support/prose.ts";
import { named } from "./rule.ts";

/** `from module import *` hides which names a cell defines, and may replace those of other cells. */
export function* starImport(graph: Graph): Iterable<Finding> {
  for (const { cell, syntax: { code, escapes }, starImports } of graph.cells) {
    const pylab = escapes.filter(({ name, argument }) =>
      name === "pylab" && !argument.includes("--no-import")
    );
    for (const module of [...starImports, ...pylab.map(({ name }) => name)]) {
      yield {
        kind: "star_import",
        severity: "info",
        cells: [cell.index],
        line: lineAt(code, code.search(/import\s*\*|pylab/)),
        names: [module],
        message: prose(
          cellLabel(cell),
          " imports everything from ",
          named(module),
          ", which hides where names come from. Import the ones that you use.",
        ),
      };
    }
  }
}
