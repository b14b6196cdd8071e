import { unique } from "../../../support/collections.ts";
import type { Finding } from "../finding.ts";
import type { Binding, Graph } from "../../../source/program/graph.ts";
import { holdsData, isPlotHandle } from "../../../source/program/names.ts";
import { actor, placeOf } from "./rule.ts";
import { cellLabel } from "../../../source/notebook/cell_names.ts";
import { prose } from "../../../support/prose.ts";

/** After `b = a`, a change through one name also changes what the other holds. */
export function* alias(graph: Graph): Iterable<Finding> {
  const lastReads = new Map<Binding, number>();
  for (const { sources, order } of graph.reads) sources.forEach((source) => lastReads.set(source, order));
  for (const mutation of graph.mutations) {
    const { binding, through, how, guessed, order } = mutation;
    // A loop over `[train, test]` changes them on purpose.
    if (!through || guessed || [binding, through].some(({ kind }) => kind === "for")) continue;
    if (through.name === binding.name || !holdsData(binding) || isPlotHandle(binding)) continue;
    const [first, second] = binding.order < through.order ? [binding, through] : [through, binding];
    // So does a name for a part, as in `row = table[0]`, and `shared_estimator` has the results of `fit`.
    const isPart = /^(?:call|attribute|subscript)$/.test(second.value?.type ?? "") &&
      second.value !== first.value;
    if (isPart && !second.origin?.startsWith("numpy.")) continue;
    yield {
      kind: "alias",
      severity: (lastReads.get(binding) ?? 0) > order ? "warning" : "info",
      ...placeOf(mutation, second.cell, first.cell),
      names: unique([first.aliasOf ?? first, first, second].map(({ name }) => name)),
      message: prose(
        actor(mutation),
        ` changes \`${through.name}\` in place (${how}) and \`${binding.name}\` with it, since `,
        cellLabel(second.cell),
        " made them share their data. Take a `.copy()` there.",
      ),
    };
  }
}
