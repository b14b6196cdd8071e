import type { Finding } from "../mod.ts";
import type { Ran } from "../../../running/record/run.ts";
import type { Notebook } from "../../../source/notebook/notebook.ts";

/** A query on a finished run, whose outputs are marked where they are unstable. */
export type RunRule = (ran: Ran, notebook: Notebook) => Iterable<Finding>;

/** The cells that made the named outputs, each once. */
export function cellsOf({ recording }: Ran, names: string[]): number[] {
  const cells = new Map(recording.outputs.map(({ name, cell }) => [name, cell?.index]));
  return [...new Set(names.flatMap((name) => cells.get(name) ?? []))];
}
