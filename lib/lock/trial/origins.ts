import { cellNumbers, notebookLabel } from "../../source/notebook/cell_names.ts";
import { partAt, startsOf } from "../../source/program/parts.ts";
import type { Outcome } from "../compare/outcome.ts";
import type { Lock } from "../reference/reference.ts";

/** The outcome, with where its output was made. Notebooks run in the order in which data flows through them. */
export function withOrigin(outcome: Outcome, { notebook: { parts = [] }, lean }: Lock): Outcome {
  const writer = outcome.role === "file"
    ? parts.findLast(({ writes }) => writes.includes(outcome.name))
    : undefined;
  const cell = outcome.cell ?? lean?.results.find(({ name }) => name === outcome.name)?.cell ?? undefined;
  if (writer && partAt(parts, cell) !== writer) {
    return { ...outcome, label: notebookLabel(writer.file), position: writer.end - 1 };
  }
  if (cell === undefined) return outcome;
  return { ...outcome, label: cellNumbers([cell], startsOf(parts)), position: cell };
}
