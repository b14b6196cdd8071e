import type { Cell } from "./notebook.ts";

export type CellChange = Partial<Pick<Cell, "type" | "source" | "outputs" | "executionCount">>;

export type NewCell = Pick<Cell, "type" | "source">;

/** The edits of one file format. Each gives the file's new text. */
export interface Editor {
  /** By cell index. */
  change(changes: Map<number, CellChange>): string;
  insert(index: number, cell: NewCell): string;
  remove(index: number): string;
}
