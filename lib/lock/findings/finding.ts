import type { Prose } from "../../support/prose.ts";

/** Every kind of finding under its category, both in the order in which they are shown. */
const KINDS_BY_CATEGORY = {
  "hidden state": [
    "use_before_def",
    "undefined_name",
    "parse_error",
    "saved_output_changed",
    "maybe_undefined",
    "function_reads_undefined",
    "maybe_star_import",
    "stale_output",
    "out_of_order_execution",
    "hidden_executions",
    "never_executed",
    "rerun_hazard",
    "cross_cell_mutation",
    "redefined_across_cells",
    "star_import",
    "no_execution_history",
    "inspection_only",
  ],
  "shared-object mutation": ["shared_estimator", "shared_object", "identical_artifacts", "alias"],
  "nondeterminism": [
    "external_write",
    "input_overwritten",
    "unstable_artifact",
    "unseeded_randomness",
    "clock_read",
    "network_access",
    "shell_access",
  ],
  "unpinned deps": ["unpinned_deps"],
  "care": ["secret", "repeated_parameter", "leakage", "runtime_warning"],
} as const;

const SEVERITIES = ["error", "warning", "info"] as const;

export type Category = keyof typeof KINDS_BY_CATEGORY;
export type FindingKind = (typeof KINDS_BY_CATEGORY)[Category][number];
/** `error` predicts that a top-to-bottom run fails. */
export type Severity = (typeof SEVERITIES)[number];

export interface Finding {
  kind: FindingKind;
  severity: Severity;
  /** Indices, the cell at fault first. Empty when it is about the whole notebook. */
  cells: number[];
  names: string[];
  /** What is wrong, then what to do. */
  message: Prose;
  /** In the cell at fault, from 1. */
  line?: number;
}

const CATEGORIES = Object.keys(KINDS_BY_CATEGORY) as Category[];

export const FINDING_KINDS: readonly FindingKind[] = Object.values(KINDS_BY_CATEGORY).flat();

export function categoryOf(kind: FindingKind): Category {
  return CATEGORIES.find((category) => (KINDS_BY_CATEGORY[category] as readonly string[]).includes(kind))!;
}

/** A copy sorted by category, then severity. Errors follow the cells, as a run would meet them. */
export function rankFindings(findings: readonly Finding[]): Finding[] {
  const rank = ({ kind, severity, cells, line }: Finding) => [
    CATEGORIES.indexOf(categoryOf(kind)),
    SEVERITIES.indexOf(severity),
    severity === "error" ? 0 : FINDING_KINDS.indexOf(kind),
    cells[0] ?? -1,
    line ?? 0,
  ];
  return findings.map((finding) => ({ finding, keys: rank(finding) }))
    .sort((a, b) => a.keys.map((key, at) => key - b.keys[at]).find(Boolean) ?? 0)
    .map(({ finding }) => finding);
}
