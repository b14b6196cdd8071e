import type { StepChoices } from "../../lock/project/package_record.ts";
import type { Notebook } from "../../source/notebook/notebook.ts";
import { slug } from "../../source/program/naming.ts";

/** The name in each cell's tag `step:<name>`. */
export function stepTags({ cells }: Notebook): Map<number, string> {
  return new Map(cells.flatMap(({ index, tags }) => {
    const name = tags.find((tag) => tag.startsWith("step:"))?.slice("step:".length);
    return name ? [[index, slug(name).replace(/^(?=\d|$)/, "step_")] as const] : [];
  }));
}

/** The cells that a function must not join with others, since a step begins or ends there. */
export function cellsApart(notebook: Notebook, { slowCells }: StepChoices): Map<number, string> {
  return new Map([...slowCells.map((cell) => [cell, `cell ${cell}`] as const), ...stepTags(notebook)]);
}
