import { UserError } from "../../support/errors.ts";
import type { Cell } from "./notebook.ts";
import type { CellKey, Revision } from "./revision.ts";

/** `now` without the edit that led from `before` to `after`. What has happened to other cells since stays. */
export function withoutEdit(now: Revision, before: Revision, after: Revision): Revision {
  if (now.file.text === after.file.text) return before;
  const [oldTexts, editedTexts, texts] = [before, after, now].map((revision) => revision.cellTexts());
  const touched = after.keys.filter((key) => editedTexts.get(key) !== oldTexts.get(key));
  const deleted = before.notebook.cells.filter(({ index }) => !editedTexts.has(before.keys[index]));
  const isBack = ({ id }: Cell) => idCount(now, id) > idCount(after, id);
  if (touched.some((key) => typed(now.cell(key)) !== typed(after.cell(key))) || deleted.some(isBack)) {
    throw refusal("A cell that the last edit touched has changed since");
  }
  let undone = withOldOrder(now, before, after);
  for (const { index } of deleted) {
    const above = before.keys.slice(0, index).findLast((key) => undone.keys.includes(key));
    const place = above ? undone.keys.indexOf(above) + 1 : 0;
    undone = undone.insert(place, { type: "code", source: "" }, before.keys[index]);
  }
  for (const key of touched) {
    const [old, index] = [before.cell(key), undone.keys.indexOf(key)];
    if (!old) undone = undone.remove(index);
    // The cell has run since, and keeps its new outputs.
    else if (texts.get(key) !== editedTexts.get(key)) {
      undone = undone.change([[index, { type: old.type, source: old.source, retag: () => old.tags }]]);
    }
  }
  const isAsEditLeftIt = (key: CellKey) => texts.get(key) === editedTexts.get(key);
  return undone.withCellTexts(
    [...undone.cellTexts()].map(([key, text]) => [key, isAsEditLeftIt(key) && oldTexts.get(key) || text]),
  );
}

/** Cells that were added since keep their places. */
function withOldOrder(now: Revision, before: Revision, after: Revision): Revision {
  const isInAll = (key: CellKey) => [now, before, after].every(({ keys }) => keys.includes(key));
  const [old, edited, present] = [before, after, now].map(({ keys }) => keys.filter(isInAll));
  if (old.every((key, at) => key === edited[at])) return now;
  if (present.some((key, at) => key !== edited[at])) throw refusal("Cells have moved since the last edit");
  return now.reorder(now.keys.map((key) => now.keys.indexOf(old[present.indexOf(key)] ?? key)));
}

/** What a person types of a cell, as against what a run gives it. */
function typed(cell?: Cell): string {
  return JSON.stringify([cell?.type, cell?.source, cell?.tags]);
}

function idCount({ notebook }: Revision, id?: string): number {
  return notebook.cells.filter((cell) => id !== undefined && cell.id === id).length;
}

function refusal(cause: string): UserError {
  return new UserError(`${cause}, so nothing was undone.`, "Read the cells, and change them with nb_edit.");
}
