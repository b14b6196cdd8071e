// What one generation of a package learned about its steps is kept for the next, so that the steps keep their shape.
import { cellHash, type PackageRecord, type StepChoices } from "../../lock/project/package_record.ts";
import { type Notebook, runnableCells } from "../../source/notebook/notebook.ts";
import { unique } from "../../support/collections.ts";

/** Times vary from run to run, so a cell that has not changed stays as slow or as quick as it was. */
export function withEarlierSteps(
  { slowCells, unpassable = [], unparted }: StepChoices,
  notebook: Notebook,
  { steps: earlier, cells }: PackageRecord,
): StepChoices {
  if (!earlier) return { slowCells, unpassable, unparted };
  const wasSlow = new Map(cells.map(({ index, sha256 }) => [sha256, earlier.slowCells.includes(index)]));
  const slow = runnableCells(notebook).filter(({ index, source }) =>
    wasSlow.get(cellHash(source)) ?? slowCells.includes(index)
  );
  return {
    slowCells: slow.map(({ index }) => index),
    unpassable: unique([...earlier.unpassable ?? [], ...unpassable]),
    unparted: unparted ?? earlier.unparted,
  };
}
