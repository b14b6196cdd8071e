import type { Session } from "./kernel/session.ts";
import { shownSource } from "../source/notebook/base64.ts";
import type { Revision } from "../source/notebook/revision.ts";
import type { Cell } from "../source/notebook/notebook.ts";
import { outputSize, outputsText } from "../source/notebook/output_text.ts";
import { byteSize, count, shorten } from "../support/text.ts";
import { withoutMiddle } from "./paging.ts";
import { cellList } from "./pick_cells.ts";

export const UNSAVED_CHANGES =
  "The user's editor may hold unsaved changes, and its next save may overwrite yours. " +
  "Ask the user to save before you edit, and to reload the file afterwards.";

export interface Showing {
  include_outputs?: boolean;
  max_output_chars: number;
}

/** A heading and the source; then the outputs, if they are asked for and there are any. */
export function cellParts(cell: Cell, { include_outputs, max_output_chars }: Showing): string[] {
  const facts = [
    cell.type,
    cell.id !== undefined && `id ${shorten(cell.id, 64)}`,
    cell.executionCount !== null && `In [${cell.executionCount}]`,
    cell.tags.length > 0 && `tags: ${cell.tags.join(" ")}`,
    cell.outputs.length > 0 && `${count(cell.outputs.length, "output")} of ${byteSize(outputsSize(cell))}`,
  ];
  const source = `--- cell ${cell.index} (${facts.filter(Boolean).join(", ")})\n${shownSource(cell.source)}`;
  if (!include_outputs || !cell.outputs.length) return [source];
  const outputs = outputsText(cell.outputs);
  const howToGet = () => `max_output_chars=${outputs.length} gives all`;
  return [source, `--- output\n${withoutMiddle(outputs, max_output_chars, howToGet)}`];
}

export function outputsSize({ outputs }: Cell): number {
  return outputs.reduce((sum, output) => sum + outputSize(output), 0);
}

/** A line that names the cells that are out of date, if any are. */
export async function staleLine(session: Session, revision: Revision): Promise<string[]> {
  const indices = await session.staleness.staleCells(revision);
  return indices.length ? [`Now stale: ${cellList(indices)}.`] : [];
}
