import type { Finding } from "../finding.ts";
import type { Binding, Graph, Mutation, Read } from "../../../source/program/graph.ts";
import { holdsData, isPlotHandle } from "../../../source/program/names.ts";
import { actor, named, placeOf } from "./rule.ts";
import { cellLabel } from "../../../source/notebook/cell_names.ts";
import { prose } from "../../../support/prose.ts";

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
      ? prose(cellLabel(witness), " sees another value when run again. Change a copy under a new name.")
      : prose(cellLabel(binding.cell), " no longer tells the value. Make the change there, or on a copy.");
    yield {
      kind: "cross_cell_mutation",
      severity: witness && !isMild(mutation) ? "warning" : "info",
      ...placeOf(mutation, binding.cell, witness),
      names: [name],
      message: prose(actor(mutation), " changes ", named(name), ` in place (${how}), so `, harm),
    };
  }
}

/** Setting a named column is how frames are used, and `alias` warns of a change through another name. */
function isMild({ node, means, accumulates, through }: Mutation): boolean {
  return !!through || (means === "item assignment" && !accumulates && node.children[1].type === "string");
}
