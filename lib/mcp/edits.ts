// What the tools that edit have in common. Each function reads and writes without a pause, so calls never mix.
import type { Session } from "../kernel/session.ts";
import { typedSource } from "../notebook/base64.ts";
import type { Snapshot } from "../notebook/document.ts";
import type { Cell } from "../notebook/notebook.ts";
import { UserError } from "../support/errors.ts";
import { shorten } from "../support/text.ts";
import { type CellAddress, pickCell, pickPlace } from "./pick_cells.ts";

export interface Edit {
  /** The notebook after it. */
  snapshot: Snapshot;
  /** What was done: `Deleted cell 3.` */
  summary: string;
}

export function writeCell(
  session: Session,
  address: CellAddress,
  { source, type, expected }: { source: string; type?: Cell["type"]; expected?: string },
): Edit {
  return session.edit(({ notebook }) => {
    const cell = pickCell(notebook, address);
    if (expected !== undefined && typedSource(expected, cell.source).trimEnd() !== cell.source.trimEnd()) {
      throw new UserError(
        `Cell ${cell.index} does not hold expected_source, so nothing was written.`,
        "It has changed or moved. Read it again with nb_read_cell, then repeat the edit.",
      );
    }
    const change = { source: typedSource(source, cell.source), type: type ?? cell.type };
    return {
      snapshot: session.document.change(new Map([[cell.index, change]])),
      summary: `Wrote ${named({ ...cell, ...change })}.`,
    };
  });
}

/** Makes the notebook if it is missing. */
export function insertCell(
  session: Session,
  address: CellAddress,
  type: Cell["type"],
  source: string,
): Edit & { index: number } {
  return session.edit(({ notebook }) => {
    const index = pickPlace(notebook, address);
    const snapshot = session.document.insert(index, { type, source: typedSource(source) });
    return { snapshot, index, summary: `Inserted ${named(snapshot.notebook.cells[index])}.` };
  }, { create: true });
}

export function deleteCell(session: Session, address: CellAddress): Edit {
  return session.edit(({ notebook }) => {
    const cell = pickCell(notebook, address);
    return { snapshot: session.document.remove(cell.index), summary: `Deleted ${named(cell)}.` };
  });
}

function named({ index, type, id }: Cell): string {
  return `cell ${index} (${type}${id === undefined ? "" : `, id ${shorten(id, 64)}`})`;
}
