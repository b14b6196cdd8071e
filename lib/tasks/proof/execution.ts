import { looksLikeAge } from "../../running/environment/releases.ts";
import { partAt, partsOf } from "../../source/program/parts.ts";
import { cellLabel, runnableCells } from "../../source/notebook/notebook.ts";
import type { Project } from "../../lock/project/project.ts";
import { type FailureJson, failureJson, hintFor } from "../../lock/trial/failure.ts";
import { type Captures, failedOf } from "./capture.ts";

const STATUS = { error: "failed", timeout: "timeout", died: "kernel_died" } as const;

/** How the top-to-bottom run went. */
export interface ExecutionJson {
  status: "ok" | "failed" | "timeout" | "kernel_died";
  cells_run: number;
  code_cells: number;
  failed_cell: FailureJson | null;
  hint: string | null;
}

/** Of the capture that failed, or else of the main one. */
export async function executionOf(
  captures: Captures,
  { notebook, interpreter, cwd, analysis, options }: Project,
): Promise<ExecutionJson> {
  const { ran } = failedOf(captures) ?? captures[0];
  const { failure } = ran;
  const counts = { cells_run: ran.cellsRun, code_cells: runnableCells(notebook).length };
  if (!failure) return { status: "ok", ...counts, failed_cell: null, hint: null };
  const { findings, graph } = await analysis();
  const mend = hintFor(failure, {
    python: interpreter.path,
    cwd,
    notebook: { path: notebook.path, findings },
  });
  const hasStars = graph.cells.some(({ starImports }) => starImports.length);
  const hint = options.asOf !== "auto" && looksLikeAge(failure, hasStars)
    ? `${mend} If the notebook ran on older libraries, --as-of auto looks for them.`
    : mend;
  const failed_cell = failureJson(failure, ran);
  const part = partAt(partsOf(notebook), failed_cell.index);
  const label = part && failure.cell
    ? `${part.file}, ${cellLabel({ ...failure.cell, index: failure.cell.index - part.first })}`
    : failed_cell.label;
  return { status: STATUS[failure.kind], ...counts, failed_cell: { ...failed_cell, label }, hint };
}
