import type { Analysis, Finding } from "../../lock/findings/mod.ts";
import { pathOfPart, startsOf } from "../../source/program/parts.ts";
import { needsOf } from "../../lock/project/order.ts";
import { kindOf } from "../../lock/compare/compare.ts";
import type { Environment, Role } from "../../running/record/recording.ts";
import type { Lean, Reference } from "../../lock/reference/reference.ts";
import { CHALLENGE_LIMIT } from "../../lock/trial/challenge_result.ts";
import type { ExecutionJson } from "../proof/execution.ts";
import { allFindings } from "../../lock/findings/after_run/mod.ts";
import { outcomesOf, type Verdict, type Verification } from "../../lock/trial/verification.ts";
import type { WrittenPackage, WrittenStage } from "../../generate/mod.ts";
import { VERSION } from "../../support/version.ts";
import type { RefactorSummary } from "./refactor_summary.ts";
import { type Storage, storageOf } from "./storage.ts";
import { summarize } from "../../lock/reference/summary.ts";
import type { Prose } from "../../support/prose.ts";
import { homesOf } from "../../source/notebook/cell_names.ts";

type ReportedStage = Pick<WrittenStage, "stage" | "cells"> & Partial<WrittenStage>;

/** All the evidence for one verdict: the content of `report.json`, from which the other forms are drawn. */
export interface Report {
  verdict: Verdict;
  reason: Prose;
  nbproof: string;
  notebook: { path: string; sha256: string };
  /** In the order in which they run, each with the others that it needs and the files that it reads and writes. */
  notebooks: { path: string; needs: string[]; reads: string[]; writes: string[]; first_cell: number }[];
  execution: ExecutionJson;
  python: { path?: string; why?: string; version: string };
  environment: Environment | null;
  /** How many outputs the lock holds. */
  locked: number;
  outputs: { name: string; kind: string; role: Role; summary: string; status: string; detail: string }[];
  /** How many runs of the notebook were compared. */
  runs: number;
  seed: number | null;
  parameters: Record<string, unknown>;
  parameter_sets: string[];
  storage: Storage | null;
  findings: Finding[];
  /** Those that were written, or else those that would be. `plain` says why a stage needed the plainer form. */
  stages: (ReportedStage & { inputs: string[]; outputs: string[] })[];
  /** These three are null unless only the results are locked. */
  results: Lean["results"] | null;
  dropped_cells: number[] | null;
  lines: { before: number; after: number } | null;
  verify: Verification;
  refactor: RefactorSummary | null;
  limits: string[];
}

export interface ReportSources {
  /** At least one of these two is there. */
  analysis?: Analysis;
  reference?: Reference;
  verification: Verification;
  execution?: ExecutionJson;
  python?: Report["python"];
  written?: WrittenPackage;
  refactor?: RefactorSummary;
}

export function buildReport(sources: ReportSources): Report {
  const { analysis, reference, verification, written } = sources;
  const { path, sha256 } = analysis?.notebook ?? reference!.notebook;
  const cells = reference?.notebook.codeCells ?? 0;
  const outcomes = new Map(
    outcomesOf(verification).map((outcome) => [`${outcome.role} ${outcome.name}`, outcome]),
  );
  const outputs = reference?.recording.outputs ?? [];
  const homes = analysis ? homesOf(analysis.notebook) : startsOf(reference?.notebook.parts);
  const lines = written?.lean?.lines;
  const environment = reference?.recording.environment ?? null;
  return {
    verdict: verification.verdict,
    reason: verification.reason,
    nbproof: VERSION,
    notebook: { path, sha256 },
    notebooks: reference ? notebooksOf(reference) : [],
    execution: sources.execution ??
      { status: "ok", cells_run: cells, code_cells: cells, failed_cell: null, hint: null },
    python: sources.python ?? verification.python ?? { version: environment!.python },
    environment,
    locked: outcomes.size
      ? verification.counts.compared
      : outputs.filter(({ unstable }) => !unstable?.[""]).length,
    outputs: outputs.map((output) => {
      const { name, role, unstable } = output;
      const { status = "not_compared", detail = "", kind = kindOf(output, reference!.blobs) } =
        outcomes.get(`${role} ${name}`) ?? {};
      return {
        name,
        kind,
        role,
        summary: unstable?.[""] ? "" : summarize(output, reference!.blobs, false).text,
        status,
        detail,
      };
    }),
    runs: reference?.capture.repeat ?? 1,
    seed: reference?.conditions.seed ?? null,
    parameters: Object.fromEntries(
      Object.entries(reference?.conditions.parameters ?? {}).map(([name, [, value]]) => [name, value]),
    ),
    parameter_sets: reference?.sets ?? [],
    storage: reference ? storageOf(reference) : null,
    findings: allFindings(analysis?.findings ?? [], reference?.findings, homes),
    stages: stagesOf(sources),
    results: reference?.lean?.results ?? null,
    dropped_cells: written?.lean?.dropped_cells ?? null,
    lines: lines ? { ...lines, after: sources.refactor?.lines ?? lines.after } : null,
    verify: verification,
    refactor: sources.refactor ?? null,
    limits: [
      ...limitsOf(reference),
      ...verification.challenge ? [CHALLENGE_LIMIT] : [],
      ...sources.refactor?.limits ?? [],
    ],
  };
}

function notebooksOf({ notebook, recording: { inputs, outputs } }: Reference): Report["notebooks"] {
  const names = (files: { name: string }[]) => files.map(({ name }) => name);
  const alone = {
    reads: names(inputs),
    writes: names(outputs.filter(({ role }) => role === "file")),
    first: 0,
  };
  const uses = new Map<string, typeof alone>(
    notebook.parts?.map((part) => [pathOfPart(notebook, part), part]) ?? [[notebook.path, alone]],
  );
  return [...uses].map(([path, { reads, writes, first }]) => ({
    path,
    needs: needsOf(path, uses),
    reads,
    writes,
    first_cell: first,
  }));
}

function stagesOf({ analysis, reference, written, refactor }: ReportSources): Report["stages"] {
  const stages: ReportedStage[] = refactor?.stages ?? written?.stages ??
    (reference?.lean ? [] : analysis?.stages ?? []);
  return stages.map(({ stage, cells, inputs = [], outputs = [], module, function: name, plain }) => ({
    stage,
    cells,
    inputs,
    outputs,
    ...written && { module, function: name, plain },
  }));
}

function limitsOf(reference?: Reference): string[] {
  return [
    "It covers these inputs, parameters and library versions. Code that they never reach is not tested.",
    "It shows that the results are the same, not that they are right: a bug in the notebook is locked with the rest.",
    "Floats pass within the tolerance. What is listed as unstable, opaque or ignored is not compared.",
    "Imports, functions, plot handles, `_names`, loop temporaries and stderr are not outputs.",
    ...reference?.lean
      ? ["Only the results are locked. The notebook's other outputs may change freely."]
      : [],
    ...reference?.capture.pinned
      ? ["It covers one stream of the random numbers that the notebook does not seed."]
      : [],
    ...reference?.capture.repeat === 1
      ? ["The notebook ran once, so nothing is known of what changes between runs."]
      : [],
    ...reference?.recording.connected
      ? ["The notebook uses the network, and what it reads there can change."]
      : [],
  ];
}
