import { cellLabel } from "../../notebook/notebook.ts";
import type { Finding } from "../finding.ts";
import type { Binding, Graph, Read } from "../graph.ts";
import { holdsData, isPlotHandle } from "../names.ts";
import { actor, placeOf } from "./rule.ts";

/** A cell changes in place an object that another cell made, so the cell that made it no longer tells its value. */
export function* crossCellMutation(graph: Graph): Iterable<Finding> {
  const firstReads = new Map<Binding, Read>();
  for (const read of graph.reads) {
    for (const source of read.sources) {
      if (source.cell !== read.cell && !firstReads.has(source)) firstReads.set(source, read);
    }
  }
  const changers = new Set(graph.mutations.map(({ cell, name }) => `${cell.index} ${name}`));
  for (const mutation of graph.mutations) {
    const { binding, cell, name, how, guessed } = mutation;
    if (binding.cell === cell || guessed || !holdsData(binding) || isPlotHandle(binding)) continue;
    const first = firstReads.get(binding)?.cell;
    const witness = first && first.index < cell.index && !changers.has(`${first.index} ${name}`)
      ? first
      : undefined;
    const harm = witness
      ? `so ${cellLabel(witness)} sees another value when run again. Change a copy under a new name.`
      : `away from its definition in ${cellLabel(binding.cell)}. Change it there, or change a copy.`;
    yield {
      kind: "cross_cell_mutation",
      // `alias` warns of a change through another name.
      severity: witness && !mutation.through ? "warning" : "info",
      ...placeOf(mutation, binding.cell, witness),
      names: [name],
      message: `${actor(mutation)} changes \`${name}\` in place (${how}), ${harm}`,
    };
  }
}
