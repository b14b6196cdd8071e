import type { Notebook } from "../../source/notebook/notebook.ts";
import { type AnalysisOptions, buildGraph } from "../../source/program/build_graph.ts";
import type { Finding } from "./finding.ts";
import type { Graph, Stage } from "../../source/program/graph.ts";
import { mergeFindings } from "./merge_findings.ts";
import { RULES } from "./rules/mod.ts";
import { withoutSilenced } from "./silence.ts";
import { proposeStages } from "../../source/program/stages.ts";
import { homesOf } from "../../source/notebook/cell_names.ts";

export interface Analysis {
  notebook: Notebook;
  graph: Graph;
  /** Ranked, without those that their cell silences. */
  readonly findings: Finding[];
  readonly stages: Stage[];
}

/** All that can be told about a notebook without running it. */
export async function analyzeNotebook(notebook: Notebook, options: AnalysisOptions = {}): Promise<Analysis> {
  const graph = await buildGraph(notebook, options);
  // Many callers want only the graph.
  let findings: Finding[] | undefined;
  let stages: Stage[] | undefined;
  return {
    notebook,
    graph,
    get findings() {
      return findings ??= mergeFindings(
        withoutSilenced(notebook, RULES.flatMap((rule) => [...rule(graph)])),
        homesOf(notebook),
      );
    },
    get stages() {
      return stages ??= proposeStages(graph);
    },
  };
}
