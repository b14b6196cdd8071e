import { groupBy } from "../../../support/collections.ts";
import type { Finding } from "../finding.ts";
import type { Binding, Graph } from "../../../source/program/graph.ts";
import { isPlotHandle } from "../../../source/program/names.ts";
import { named, placeOf } from "./rule.ts";
import { cellLabel } from "../../../source/notebook/cell_names.ts";
import { prose } from "../../../support/prose.ts";

/** Several cells define one name from scratch and other cells read it, so what they get depends on what ran last. */
export function* redefinedAcrossCells(graph: Graph): Iterable<Finding> {
  const factsOf = new Map(graph.cells.map((facts) => [facts.cell, facts]));
  const handedOn = groupBy(
    graph.reads.filter(({ cell, sources, guessed }) =>
      !guessed && sources.some((source) => source.cell !== cell)
    ),
    (read) => read.name,
  );
  const isFresh = (binding: Binding) =>
    /^(?:assignment|function|class)$/.test(binding.kind) && binding.certain && !binding.loop &&
    !binding.via &&
    !factsOf.get(binding.cell)?.reads.has(binding.name) && !isPlotHandle(binding) &&
    !binding.cell.tags.includes("injected-parameters");
  for (const [name, reads] of handedOn) {
    const cells = groupBy(graph.bindings.get(name)?.filter(isFresh) ?? [], (binding) => binding.cell);
    const fresh = [...cells.values()].map(([first]) => first);
    if (fresh.length < 2 || name.startsWith("_")) continue;
    // Only a reader above the new definition can be handed the wrong one by a run down the page.
    const reader = reads.find((read) => read.order > fresh[0].order);
    if (!reader) continue;
    for (const binding of fresh.slice(1)) {
      yield {
        kind: "redefined_across_cells",
        severity: reader.order < binding.order ? "warning" : "info",
        ...placeOf(binding, fresh[0].cell, reader.cell),
        names: [name],
        message: prose(
          cellLabel(binding.cell),
          " defines ",
          named(name),
          " afresh after ",
          cellLabel(fresh[0].cell),
          ", so what ",
          cellLabel(reader.cell),
          " gets depends on which ran last. Give each value a name of its own.",
        ),
      };
    }
  }
}
