import { runnableCells } from "../notebook/notebook.ts";
import type { Capture } from "./capture.ts";
import { type FailureJson, failureJson, hintFor } from "./failure.ts";
import type { NotebookPlan } from "./notebook_plan.ts";

/** How the top-to-bottom run went. */
export interface ExecutionJson {
  status: "ok" | "failed" | "timeout" | "kernel_died";
  cells_run: number;
  code_cells: number;
  failed_cell: FailureJson | null;
  hint: string | null;
}

export async function executionOf(
  { ran }: Capture,
  { notebook, interpreter, cwd, analysis }: NotebookPlan,
): Promise<ExecutionJson> {
  const counts = { cells_run: ran.cellsRun, code_cells: runnableCells(notebook).length };
  if (!ran.failure) return { status: "ok", ...counts, failed_cell: null, hint: null };
  const { findings } = await analysis();
  const hint = hintFor(ran, { python: interpreter.path, cwd, notebook: { path: notebook.path, findings } });
  const status = ran.failure.ename === "Timeout"
    ? "timeout"
    : ran.failure.ename === "PythonDied"
    ? "kernel_died"
    : "failed";
  return { status, ...counts, failed_cell: failureJson(ran), hint };
}
