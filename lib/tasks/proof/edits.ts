// Which parts of a notebook its edits can have changed since its package was written.
import { join } from "node:path";
import { tellsTheTime } from "../../lock/findings/rules/clock_read.ts";
import { cellHash, changedCells, hashesOf, type PackageRecord } from "../../lock/project/package_record.ts";
import type { Project } from "../../lock/project/project.ts";
import type { Lock } from "../../lock/reference/reference.ts";
import { traitsOf } from "../../running/record/format.ts";
import { type Notebook, runnableCells } from "../../source/notebook/notebook.ts";
import { textIfThere } from "../../support/file_system.ts";

/** A package as it is before a `sync`. */
interface Written {
  out: string;
  record: PackageRecord;
  lock: Lock;
}

/** With `isResolved`, the owner has carried edits over by hand, and only the notebook can show whether rightly. */
export async function editsToFollow(
  project: Project,
  written: Written,
  isResolved = false,
): Promise<Project["follows"]> {
  const mayHoldUnmarkedFixes = !traitsOf(written.lock.conditions.format).marksAccepted && !isResolved &&
    hasEditedCode(written) && !tellsTheTime((await project.analysis()).graph);
  return {
    reached: await cellsReached(written.record, project),
    fixesAbove: mayHoldUnmarkedFixes ? firstEditedCell(written.record, project.notebook) : undefined,
  };
}

/** The cells that are edited, and those that use what they make. Once a cell is gone or moved, that may be any. */
async function cellsReached(record: PackageRecord, { notebook, analysis }: Project): Promise<Set<number>> {
  const edited = changedCells(record, notebook);
  if (!edited && record.cells.length) return new Set();
  const { graph: { cells, edges } } = await analysis();
  if (!edited?.length || cells.length < record.cells.length) {
    return new Set(cells.map(({ cell }) => cell.index));
  }
  const reached = new Set(edited);
  for (const cell of reached) for (const { from, to } of edges) if (from === cell) reached.add(to);
  return reached;
}

/** The index at which the notebook's code first departs from the record's, or Infinity. */
function firstEditedCell({ cells: known }: PackageRecord, notebook: Notebook): number {
  const cells = runnableCells(notebook);
  const edited = cells.find(({ source }, at) => cellHash(source) !== known[at]?.sha256);
  return edited?.index ?? (cells.length === known.length ? Infinity : notebook.cells.length);
}

function hasEditedCode({ out, record: { files } }: Written): boolean {
  return Object.entries(files).some(([path, hashes]) =>
    path.startsWith("src/") && hashesOf(textIfThere(join(out, path)) ?? "") !== hashes
  );
}
