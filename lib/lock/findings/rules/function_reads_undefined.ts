import type { Finding } from "../finding.ts";
import type { Graph } from "../../../source/program/graph.ts";
import { explainer, fatalNames } from "../../../source/program/missing_names.ts";
import { cellLabel } from "../../../source/notebook/cell_names.ts";
import { prose } from "../../../support/prose.ts";
import { named } from "./rule.ts";

/** A function reads a global that no cell defines. Nothing is sure to call it, so the run may yet pass. */
export function* functionReadsUndefined(graph: Graph): Iterable<Finding> {
  if (graph.wildcards.length) return;
  const [isExplained, fatal] = [explainer(graph), fatalNames(graph)];
  const written = new Set(graph.deferred.flatMap(({ writes }) => writes.map((name) => name.text)));
  for (const { cell, node, reads } of graph.deferred) {
    if (/\bNameError\b|\bglobals\(\)/.test(node.text) || cell.tags.includes("raises-exception")) continue;
    const owner = node.child("name")?.text;
    for (const read of reads) {
      const { name } = read;
      if (graph.bindings.has(name) || written.has(name) || fatal.has(name) || isExplained(name)) continue;
      yield {
        kind: "function_reads_undefined",
        severity: "warning",
        cells: [cell.index],
        line: read.line,
        names: [name],
        message: prose(
          owner ? `\`${owner}()\` in ` : "Deferred code in ",
          cellLabel(cell),
          " reads ",
          named(name),
          ", which no cell defines, so running it raises NameError. Add a parameter or a definition.",
        ),
      };
    }
  }
}
