import { isPython2, looksLikeAge } from "../../running/environment/errors.ts";
import { missingPath } from "../../running/environment/missing_path.ts";
import type { Failure } from "../../running/record/execute.ts";
import { runnableCells } from "../../source/notebook/notebook.ts";
import { isRevived, type Project } from "../../lock/project/project.ts";
import { type FailureJson, failureJson, hintFor } from "../../lock/trial/failure.ts";
import { type Captures, failedOf } from "./capture.ts";
import { joinProse, type Prose } from "../../support/prose.ts";

const STATUS = { error: "failed", timeout: "timeout", died: "kernel_died" } as const;

/** How the top-to-bottom run went. */
export interface ExecutionJson {
  status: "ok" | "failed" | "timeout" | "kernel_died";
  cells_run: number;
  code_cells: number;
  failed_cell: FailureJson | null;
  hint: Prose | null;
}

/** Of the capture that failed, or else of the main one. */
export async function executionOf(
  captures: Captures,
  { notebook, interpreter, cwd, analysis, options, environment, recipe }: Project,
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
    isBuilt: !!(environment ?? recipe),
  });
  const hasStars = graph.cells.some(({ starImports }) => starImports.length);
  const hint = joinProse([mend, ...revivalAdvice(failure, options, hasStars)], " ");
  return { status: STATUS[failure.kind], ...counts, failed_cell: failureJson(failure, ran), hint };
}

/** Never an option that is already in force. */
function revivalAdvice(failure: Failure, options: Project["options"], hasStarImports: boolean): string[] {
  if (isPython2(failure)) return [];
  const lacksPath = !!missingPath(failure);
  if (isRevived(options)) {
    return lacksPath ? ["If the data lies elsewhere, say where with --map OLD=NEW."] : [];
  }
  if (lacksPath || /No module named 'google/.test(failure.evalue)) {
    return ["If the notebook ran on another machine, Colab or Kaggle, --revive mends its surroundings."];
  }
  return options.asOf !== "auto" && looksLikeAge(failure, hasStarImports)
    ? [
      "If the notebook ran on older libraries, --revive looks for them. It is --as-of auto, and also mends paths.",
    ]
    : [];
}
