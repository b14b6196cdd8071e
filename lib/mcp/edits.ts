// The single edits that the tools are made of. Each takes a revision and gives the next, and writes nothing.
import { shownSource, typedSource } from "../source/notebook/base64.ts";
import type { Edit } from "../source/notebook/document.ts";
import type { NewCell } from "../source/notebook/editor.ts";
import type { Cell } from "../source/notebook/notebook.ts";
import type { Revision } from "../source/notebook/revision.ts";
import { UserError } from "../support/errors.ts";
import { count, shorten } from "../support/text.ts";

const [LINES_SHOWN, LONGEST_LINE] = [4, 100];

export function writeCell(
  revision: Revision,
  cell: Cell,
  { source, type = cell.type, expected }: { source: string; type?: Cell["type"]; expected?: string },
): Edit {
  if (expected !== undefined && typedSource(expected, cell.source).trimEnd() !== cell.source.trimEnd()) {
    throw new UserError(
      `Cell ${cell.index} does not hold expected_source, so nothing was written.`,
      "It has changed or moved. Read it again with nb_read_cell, then repeat the edit.",
    );
  }
  const written = typedSource(source, cell.source);
  const summary = `Wrote ${named({ ...cell, type })}.`;
  return {
    revision: revision.change([[cell.index, { source: written, type }]]),
    summary,
    detailed: summary + lostLines(cell.source, written),
  };
}

export function insertCell(revision: Revision, index: number, { type, source }: NewCell): Edit {
  const next = revision.insert(index, { type, source: typedSource(source) });
  return { revision: next, summary: `Inserted ${named(next.notebook.cells[index])}.` };
}

export function deleteCell(revision: Revision, cell: Cell): Edit {
  const summary = `Deleted ${named(cell)}.`;
  return { revision: revision.remove(cell.index), summary, detailed: summary + lostLines(cell.source) };
}

export function named({ index, type, id }: Cell): string {
  return `cell ${index} (${type}${id === undefined ? "" : `, id ${shorten(id, 64)}`})`;
}

/** The first lines of `old` that `source` lacks, so that an edit to the wrong cell shows in its reply. */
export function lostLines(old: string, source = ""): string {
  const kept = new Set(shownSource(source).split("\n"));
  const lost = shownSource(old).split("\n").filter((line) => line.trim() && !kept.has(line));
  const shown = lost.slice(0, LINES_SHOWN).map((line) => shorten(line, LONGEST_LINE));
  if (lost.length > LINES_SHOWN) shown.push(`[… ${count(lost.length - LINES_SHOWN, "more line")} …]`);
  return shown.map((line) => `\n- ${line}`).join("");
}
