import { basename, extname } from "node:path";
import { partAt } from "../../source/program/parts.ts";
import type { Outcome } from "../compare/outcome.ts";
import type { Lock } from "../reference/reference.ts";

/** `cell 8`, or `04_report, cell 8` where there are several notebooks. `index` counts through all of them. */
export function cellName(index: number, notebooks: { path: string; first_cell: number }[]): string {
  const notebook = notebooks.length > 1
    ? notebooks.findLast(({ first_cell }) => first_cell <= index)
    : undefined;
  return notebook ? `${stemOf(notebook.path)}, cell ${index - notebook.first_cell + 1}` : `cell ${index + 1}`;
}

/** The outcome, with where its output was made. Notebooks run in the order in which data flows through them. */
export function withOrigin(outcome: Outcome, { notebook: { parts = [] }, lean }: Lock): Outcome {
  const writer = outcome.role === "file"
    ? parts.findLast(({ writes }) => writes.includes(outcome.name))
    : undefined;
  const cell = outcome.cell ?? lean?.results.find(({ name }) => name === outcome.name)?.cell ?? undefined;
  if (writer && partAt(parts, cell) !== writer) {
    return { ...outcome, label: stemOf(writer.file), position: writer.end - 1 };
  }
  const notebooks = parts.map(({ file, first }) => ({ path: file, first_cell: first }));
  return cell === undefined ? outcome : { ...outcome, label: cellName(cell, notebooks), position: cell };
}

function stemOf(path: string): string {
  return basename(path, extname(path));
}
