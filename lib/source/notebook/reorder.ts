import { encode } from "../../support/encoding.ts";
import { NotebookDocument } from "./document.ts";
import type { Notebook } from "./notebook.ts";

/** The bytes of a copy whose nth cell is the notebook's cell `order[n]`. Each cell keeps its own bytes. */
export function withCellOrder(notebook: Notebook, order: number[]): Uint8Array {
  if (order.toSorted((a, b) => a - b).join() !== notebook.cells.map((cell) => cell.index).join()) {
    throw new Error("a new order must name every cell once");
  }
  return encode(new NotebookDocument(notebook.path).read().reorder(order).file);
}
