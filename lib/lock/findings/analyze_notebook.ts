import type { Notebook } from "../../source/notebook/notebook.ts";
import { type AnalysisOptions, buildGraph } from "../../source/program/build_graph.ts";
import type { Finding } from "./finding.ts";
import type { Graph, Stage } from "../../source/program/graph.ts";
import { mergeFindings } from "./merge_findings.ts";
import { RULES } from "./rules/mod.ts";
import { withoutSilenced } from "./silence.ts";
import { proposeStages } from "../../source/program/stages.ts";

export interface Analysis {
  notebook: Notebook;
  graph: Graph;
  /** Ranked, without those that their cell silences. */
  findings: Finding[];
  stages: Stage[];
}

/** All that can be told about a notebook without running it. */
export async function analyzeNotebook(notebook: Notebook, options: AnalysisOptions = {}): Promise<Analysis> {
  const graph = await buildGraph(notebook, options);
  const findings = mergeFindings(withoutSilenced(notebook, RULES.flatMap((rule) => [...rule(graph)])));
  return { notebook, graph, findings, stages: proposeStages(graph) };
}
