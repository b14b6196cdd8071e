import type { Cell } from "./notebook.ts";

export interface CellChange extends Partial<Pick<Cell, "type" | "source" | "outputs" | "executionCount">> {
  /** From the tags that the file stores to those that it should. */
  retag?(stored: string[]): string[];
}

export type NewCell = Pick<Cell, "type" | "source">;

/** The edits of one file format. Each gives the file's new text. */
export interface Editor {
  /** Each cell's own part of the file. */
  cellTexts(): string[];
  /** Puts such a part in the place of each cell. */
  withCellTexts(texts: string[]): string;
  /** By cell index. Where a cell can be read by itself, it also gives the `cells`, so that the rest is not read again. */
  change(changes: Map<number, CellChange>): { text: string; cells?: Cell[] };
  insert(index: number, cell: NewCell): string;
  remove(index: number): string;
}
