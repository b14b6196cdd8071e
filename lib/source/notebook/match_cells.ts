import { groupBy } from "../../support/collections.ts";
import type { Cell as WholeCell } from "./notebook.ts";

type Cell = Pick<WholeCell, "index" | "id" | "type" | "source">;

/**
 * For each cell of a file that another program saved, the index that it had before, where that is certain:
 * by id, or by source for cells without an id of their own.
 */
export function matchCells(before: Cell[], after: Cell[]): (number | undefined)[] {
  const matches: (number | undefined)[] = after.map(() => undefined);
  const [oldIds, newIds] = [before, after].map((cells) => groupBy(cells, (cell) => cell.id));
  const hasOwnId = (cell: Cell, ids: typeof oldIds) =>
    cell.id !== undefined && ids.get(cell.id)?.length === 1;
  for (const cell of after) {
    const [old] = oldIds.get(cell.id) ?? [];
    if (old && hasOwnId(old, oldIds) && hasOwnId(cell, newIds)) matches[cell.index] = old.index;
  }
  const taken = new Set(matches);
  const content = (cell: Cell) => `${cell.type} ${cell.source}`;
  const oldTwins = groupBy(before.filter((cell) => !taken.has(cell.index)), content);
  for (const [key, twins] of groupBy(after.filter((cell) => matches[cell.index] === undefined), content)) {
    const olds = oldTwins.get(key);
    if (olds?.length !== twins.length) continue;
    twins.forEach((cell, at) => {
      if (!hasOwnId(olds[at], oldIds) || !hasOwnId(cell, newIds)) matches[cell.index] = olds[at].index;
    });
  }
  return matches;
}
