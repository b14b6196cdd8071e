import * as z from "zod";
import type { Cell, Notebook } from "../source/notebook/notebook.ts";
import { UserError } from "../support/errors.ts";
import { count, shorten } from "../support/text.ts";

export const CELL_TYPE = z.enum(["code", "markdown", "raw"]);
export const BY_CELL_INDEX = { cell_index: z.int().min(0).optional(), cell_id: z.string().optional() };
export const BY_INDEX = { index: z.int().min(0).optional(), cell_id: z.string().optional() };
export const PLACE = z.int().min(-1).optional();

export interface CellAddress {
  index?: number;
  cell_index?: number;
  cell_id?: string;
}

export function pickCell(notebook: Notebook, { cell_id, cell_index, index = cell_index }: CellAddress): Cell {
  if (cell_id === undefined) {
    if (index === undefined) {
      throw new UserError("No cell is named.", "Give the cell's index, or its cell_id.");
    }
    return cellAt(notebook, index);
  }
  const found = notebook.cells.filter((cell) => cell.id === cell_id);
  const cell = index === undefined && found.length === 1
    ? found[0]
    : found.find((cell) => cell.index === index);
  if (cell) return cell;
  const id = JSON.stringify(shorten(cell_id, 80));
  throw new UserError(
    found.length
      ? `The id ${id} belongs to ${cellList(found.map((cell) => cell.index))}${
        index === undefined ? "" : `, not ${index}`
      }.`
      : `No cell has the id ${id}.`,
    "Find the cell with nb_overview, and give its index alone.",
  );
}

/** Where a cell is to be inserted: before the one that is named, or else at the end. */
export function pickPlace(notebook: Notebook, address: CellAddress): number {
  const isEnd = [-1, notebook.cells.length].includes(address.index ?? address.cell_index ?? -1);
  return isEnd && address.cell_id === undefined ? notebook.cells.length : pickCell(notebook, address).index;
}

/** The cells of `0,1,5-8`, in that order. A range includes its end. */
export function pickCells(notebook: Notebook, ranges: string): Cell[] {
  const picked = new Set<Cell>();
  for (const range of ranges.split(",")) {
    const [, first, last = first] = /^(\d+)(?:\s*-\s*(\d+))?$/.exec(range.trim())?.map((end) =>
      end && +end
    ) ?? [];
    if (typeof first !== "number" || typeof last !== "number" || last < first) {
      throw new UserError(
        `${JSON.stringify(shorten(range, 40))} is neither an index nor a rising range.`,
        'Write cell_indices like "0,1,5-8".',
      );
    }
    for (let index = first; index <= last; index++) picked.add(cellAt(notebook, index));
  }
  return [...picked];
}

export function cellAt({ cells }: Notebook, index: number): Cell {
  if (index < cells.length && index >= 0) return cells[index];
  throw new UserError(
    `There is no cell ${index}: the notebook has ${count(cells.length, "cell")}${
      cells.length > 1 ? `, 0 to ${cells.length - 1}` : ""
    }.`,
    "Indices start at 0; nb_overview lists them. To insert at the end, give -1.",
  );
}

/** `cell 2`, `cells 2, 3, 7`. */
export function cellList(indices: number[]): string {
  const more = indices.length > 60 ? ` and ${indices.length - 60} more` : "";
  return `${indices.length === 1 ? "cell" : "cells"} ${indices.slice(0, 60).join(", ")}${more}`;
}
