import type { Analysis } from "../../lock/findings/analyze_notebook.ts";
import type { Finding, Severity } from "../../lock/findings/finding.ts";
import type { Edge, Stage } from "../../source/program/graph.ts";
import { suggestedArtifacts } from "../../source/program/names.ts";
import { proposedPredictions } from "../../source/program/predictions.ts";
import { type NotebookResult, proposedResults } from "../../source/program/results.ts";
import { sourceLines } from "../../source/notebook/source_lines.ts";

export interface PlacedFinding extends Finding {
  /** In the notebook's file, from 1. */
  file_line: number;
}

export interface Summary {
  findings: Record<Severity, number>;
  predicts_top_to_bottom_failure: boolean;
}

/** One notebook's analysis as plain data. */
export interface AnalysisJson {
  notebook: { path: string; sha256: string; language: string; cells_total: number; code_cells: number };
  summary: Summary;
  cells: { index: number; defines: string[]; reads: string[]; mutates: string[] }[];
  edges: Edge[];
  findings: PlacedFinding[];
  stages: Stage[];
  suggested_artifacts: { name: string }[];
  /** What `--lean` would probably lock. */
  results: Omit<NotebookResult, "output">[];
  /** The variable that `--predict` would probably be given. */
  predictions: string | null;
}

export interface Analyses {
  notebooks: AnalysisJson[];
  unreadable: { path: string; error: string; next_step: string }[];
  summary: Summary;
}

export function analysisJson({ notebook, graph, findings, stages }: Analysis): AnalysisJson {
  const { path, sha256, language, cells } = notebook;
  const lines = findings.some((finding) => finding.cells.length) ? sourceLines(notebook) : [];
  const codeCells = cells.filter((cell) => cell.type === "code");
  return {
    notebook: { path, sha256, language, cells_total: cells.length, code_cells: codeCells.length },
    summary: summaryOf(findings),
    cells: graph.cells.map(({ cell, defines, reads, mutates }) => (
      {
        index: cell.index,
        defines: [...defines].sort(),
        reads: [...reads].sort(),
        mutates: [...mutates].sort(),
      }
    )),
    edges: graph.edges,
    findings: findings.map((finding) => (
      { ...finding, file_line: lines[finding.cells[0]]?.[(finding.line ?? 1) - 1] ?? 1 }
    )),
    stages,
    suggested_artifacts: suggestedArtifacts(graph).map((name) => ({ name })),
    results: proposedResults(graph).map(({ name, kind, cell, why }) => ({ name, kind, cell, why })),
    predictions: proposedPredictions(graph) ?? null,
  };
}

export function summaryOf(findings: readonly Finding[]): Summary {
  const counts = { error: 0, warning: 0, info: 0 };
  for (const { severity } of findings) counts[severity]++;
  return { findings: counts, predicts_top_to_bottom_failure: counts.error > 0 };
}

export function asAnalyses(result: AnalysisJson | Analyses): Analyses {
  return "notebooks" in result ? result : { notebooks: [result], unreadable: [], summary: result.summary };
}
