// How text names cells. Among several notebooks, a cell goes by its notebook and by its place in that one.
import { basename, extname } from "node:path";
import { groupBy, unique } from "../../support/collections.ts";
import { joinProse, type Prose, prose } from "../../support/prose.ts";
import type { Cell, Notebook, NotebookStart } from "./notebook.ts";

/** `cell 5, In [9]`, or `04_report, cell 5, In [9]`. */
export function cellLabel({ index, executionCount, home }: Cell): Prose {
  return prose(cellsIn(home, [index]), executionCount === null ? "" : `, In [${executionCount}]`);
}

/** `cell 3`, `cells 3 and 5`, or `01_load, cell 3; 04_report, cells 1 and 2`. */
export function cellNumbers(indices: readonly number[], notebooks: readonly NotebookStart[] = []): Prose {
  return joinProse(byHome(indices, notebooks).map(([home, own]) => cellsIn(home, own)), "; ");
}

/** For a table that people read: `1-3, 7`, or `04_report: 1-3, 7`. */
export function cellRanges(indices: readonly number[], notebooks: readonly NotebookStart[]): string {
  return byHome(unique(indices), notebooks).map(([home, own]) => {
    const numbers = own.map((index) => index - (home?.first_cell ?? 0) + 1);
    const [starts, ends] = [-1, 1].map((step) => numbers.filter((one) => !numbers.includes(one + step)));
    const ranges = starts.map((start, at) => start === ends[at] ? start : `${start}-${ends[at]}`).join(", ");
    return home ? `${notebookLabel(home.path)}: ${ranges}` : ranges;
  }).join("; ");
}

/** The notebooks that were joined into this one, if any. */
export function homesOf({ cells }: Notebook): NotebookStart[] {
  return unique(cells.flatMap(({ home }) => home ?? []));
}

export function notebookLabel(path: string): string {
  return basename(path, extname(path));
}

function byHome(
  indices: readonly number[],
  notebooks: readonly NotebookStart[],
): [NotebookStart | undefined, number[]][] {
  const homeOf = (index: number) =>
    notebooks.length > 1 ? notebooks.findLast(({ first_cell }) => first_cell <= index) : undefined;
  return [...groupBy(indices.toSorted((a, b) => a - b), homeOf)];
}

function cellsIn(home: NotebookStart | undefined, indices: number[]): Prose {
  if (!home) return prose({ cells: indices });
  return prose(`${notebookLabel(home.path)}, `, { cells: indices.map((index) => index - home.first_cell) });
}
