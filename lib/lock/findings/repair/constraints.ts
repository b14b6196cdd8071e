import { append } from "../../../support/collections.ts";
import { knownTouches } from "../../../source/program/statement_effects.ts";
import { type Action, type Subject, subjects } from "../../../source/program/effects/subjects.ts";
import type { Graph } from "../../../source/program/graph.ts";
import { missingNames } from "../../../source/program/missing_names.ts";

export interface Constraints {
  /** By cell index, the names without which it fails. */
  needs: Map<number, string[]>;
  /** By cell index, the cells that should run before it for each read to see the value that was meant. */
  after: Map<number, number[]>;
}

/** What an order of the cells must and should keep. */
export function constraintsOf(graph: Graph): Constraints {
  const needs = new Map<number, string[]>();
  for (const { to, kind, names } of graph.edges) {
    if (kind === "data") names.forEach((name) => append(needs, to, name));
  }
  const lines = timelines(graph);
  for (const { read, fails } of missingNames(graph)) {
    if (!fails || needs.get(read.cell.index)?.includes(read.name)) continue;
    append(needs, read.cell.index, read.name);
    const line = lines.get(subjects.name(read.name)) ?? [];
    const at = line.findIndex((use) => use.cell === read.cell.index);
    if (at === -1) continue;
    const [use] = line.splice(at, 1);
    const deleter = read.deletion && line.findIndex(({ cell }) => cell === read.deletion?.cell.index);
    const place = deleter ?? placeAfterDefinition(line, use);
    line.splice(place === -1 ? at : place, 0, { ...use, moved: true });
  }
  const after = new Map<number, number[]>();
  for (const line of lines.values()) {
    let [writer, readers]: [number | undefined, number[]] = [undefined, []];
    for (const { cell, action } of line) {
      if (writer !== undefined) append(after, cell, writer);
      if (action === "reads") readers.push(cell);
      else {
        readers.forEach((reader) => append(after, cell, reader));
        [writer, readers] = [cell, []];
      }
    }
  }
  return { needs, after };
}

/** What one cell does to a name, a file or a random stream. */
interface Use {
  cell: number;
  action: "defines" | "updates" | "changes" | "reads";
  count: number | null;
  moved?: boolean;
}

function timelines(graph: Graph): Map<Subject, Use[]> {
  const lines = new Map<Subject, Use[]>();
  for (const { cell, statements, reads, deletes } of graph.cells) {
    const known = (action: Action) => new Set(statements.flatMap((one) => knownTouches(graph, one, action)));
    const [sets, changes] = [known("sets"), known("changes")];
    const readFiles = [...known("reads")].filter(({ kind }) => kind === "file");
    for (const subject of new Set([...[...reads].map(subjects.name), ...readFiles, ...sets, ...changes])) {
      const isUpdate = subject.kind === "name" && (reads.has(subject.name) || deletes.has(subject.name));
      const asSet = isUpdate ? "updates" : "defines";
      const action = sets.has(subject) ? asSet : changes.has(subject) ? "changes" : "reads";
      append(lines, subject, { cell: cell.index, action, count: cell.executionCount });
    }
  }
  return lines;
}

/**
 * Where a use that came too early belongs: where the saved execution counts say that it ran, or else after the first
 * definition, the changes in place that complete it, and the uses that were moved there before.
 */
function placeAfterDefinition(line: Use[], use: Use): number {
  const first = line.findIndex(({ action }) => action === "defines");
  if (first === -1) return -1;
  const ranBefore = line.findLastIndex(({ action, count }) =>
    action !== "reads" && count !== null && use.count !== null && count < use.count
  );
  const completes = (next: Use) => ranBefore < first && use.action === "reads" && next.action === "changes";
  let place = Math.max(first, ranBefore) + 1;
  while (line[place] && (line[place].moved || completes(line[place]))) place++;
  return place;
}
