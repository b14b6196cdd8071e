import type { Cell } from "../../../source/notebook/notebook.ts";
import { append, countWhile, groupBy } from "../../../support/collections.ts";
import type { Finding } from "../finding.ts";
import type { Graph } from "../../../source/program/graph.ts";
import { named, placeOf } from "./rule.ts";
import { cellLabel } from "../../../source/notebook/cell_names.ts";
import { prose } from "../../../support/prose.ts";

/** By the saved execution counts, a cell last saw another value of a name than a top-to-bottom run gives it. */
export function* staleOutput(graph: Graph): Iterable<Finding> {
  const writers = writersOf(graph);
  const reads = graph.reads.filter(({ cell, guessed, sources }) =>
    cell.executionCount !== null && !guessed && sources.some((source) => source.cell !== cell) &&
    !sources.every((source) => source.kind === "import")
  );
  for (const [name, own] of groupBy(reads, (read) => read.name)) {
    const inPlace = writers.get(name) ?? [];
    const inTime = inPlace.filter((cell) => cell.executionCount !== null)
      .sort((a, b) => a.executionCount! - b.executionCount!);
    for (const [cell, [read]] of groupBy(own, (read) => read.cell)) {
      const clean = inPlace[countWhile(inPlace, ({ index }) => index < cell.index) - 1];
      const saved = inTime[countWhile(inTime, (other) => other.executionCount! < cell.executionCount!) - 1];
      if (!clean || clean === saved) continue;
      const source = saved ? cellLabel(saved) : "a run that is no longer in the notebook";
      yield {
        kind: "stale_output",
        severity: "warning",
        ...placeOf(read, clean, saved),
        names: [name],
        message: prose(
          cellLabel(cell),
          " last ran with ",
          named(name),
          " from ",
          source,
          ", not from ",
          cellLabel(clean),
          " as in a top-to-bottom run. Run the cells again in order.",
        ),
      };
    }
  }
}

function writersOf(graph: Graph): Map<string, Cell[]> {
  const writers = new Map<string, Cell[]>();
  for (const { cell, defines, mutates } of graph.cells) {
    for (const name of new Set([...defines, ...mutates])) append(writers, name, cell);
  }
  return writers;
}
