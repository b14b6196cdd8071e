import type { Result } from "../options/context.ts";
import type { Outcome, Reason } from "../compare/outcome.ts";
import type { Role, SideEffect } from "../../running/record/recording.ts";
import { EXIT } from "../../support/errors.ts";
import { count } from "../../support/text.ts";
import type { ChallengeResult } from "./challenge_result.ts";
import type { FailureJson } from "./failure.ts";
import { type Prose, prose, uniqueProse } from "../../support/prose.ts";
import { cellNumbers } from "../../source/notebook/cell_names.ts";
import type { NotebookStart } from "../../source/notebook/notebook.ts";

export type Verdict = "equivalent" | "differs" | "inconclusive" | "pipeline_failed" | "reference_invalid";

export const EXIT_OF_VERDICT: Record<Verdict, number> = {
  equivalent: EXIT.ok,
  differs: EXIT.differs,
  inconclusive: EXIT.differs,
  pipeline_failed: EXIT.runFailed,
  reference_invalid: EXIT.noReference,
};

export interface Counts {
  compared: number;
  passed: number;
  failed: number;
  /** Of those that passed, the ones that could be read only in part. They are not called locked. */
  in_part: number;
  /** Outputs that were left out, whole or in part, by reason. */
  not_counted: Partial<Record<Reason | "not compared", number>>;
  /** Floats that only `atol` let pass. */
  through_atol: number;
}

/** What became of a promise beyond the same results. */
export interface ProofOutcome {
  kind: "predict" | "steps";
  /** The variable whose value a step could not save. */
  unpassable?: string;
  passed: boolean;
  detail: Prose;
  next_steps: Prose[];
}

/** What `verify` found. */
export type Verification = Readonly<VerificationFields>;

interface VerificationFields extends Result {
  verdict: Verdict;
  reason: Prose;
  reference_dir: string | null;
  pipeline: string;
  strict: boolean;
  /** Set when the run was on the sample, which says nothing of the full data. */
  sample?: true;
  python: { path: string; why: string; version: string } | null;
  /** Variables and displayed values. */
  artifacts: Outcome[];
  files: Outcome[];
  /** Charts too. */
  figures: Outcome[];
  printed: Outcome | null;
  counts: Counts;
  /** For each missing output whose value the candidate has elsewhere, the name or path of that place. */
  renamed: Record<string, string>;
  /** The index of the earliest cell whose result differs. */
  first_differing_cell: number | null;
  /** What else has changed since the capture: inputs, libraries, the machine. */
  causes: string[];
  /** The flags and lines of `nbproof.toml` that made the comparison less strict. */
  exceptions: string[];
  notes: Prose[];
  /** What this run wrote that cannot be undone. */
  side_effects: SideEffect[];
  error: FailureJson | null;
  /** Absent unless the reference asks for one, and the results are the same. */
  proofs?: ProofOutcome[];
  /** Null unless it was asked for. */
  challenge: ChallengeResult | null;
  /** The reference's checksum and the hashes of the pipeline's files, so that a report can tell when it is stale. */
  verified: { reference: string; files: Record<string, string | null> } | null;
}

const NOUNS: Record<Role, string> = {
  variable: "variable",
  displayed: "displayed value",
  display: "displayed value",
  figure: "figure",
  chart: "chart",
  file: "file",
  printed: "printout",
};

export function outcomesOf({ artifacts, figures, files, printed }: Verification): Outcome[] {
  return [...artifacts, ...figures, ...files, ...printed ? [printed] : []];
}

/** `12 variables, 3 figures`. */
export function breakdown(outputs: { role: Role }[]): string {
  return [...new Set(Object.values(NOUNS))].map((noun) =>
    [outputs.filter(({ role }) => NOUNS[role] === noun).length, noun] as const
  )
    .filter(([amount]) => amount).map(([amount, noun]) => count(amount, noun)).join(", ");
}

/** A verdict for which nothing was compared. */
export function undecided(verdict: Verdict, reason: Prose, known: Partial<Verification>): Verification {
  return {
    verdict,
    reason,
    reference_dir: null,
    pipeline: "",
    strict: false,
    python: null,
    artifacts: [],
    files: [],
    figures: [],
    printed: null,
    counts: { compared: 0, passed: 0, failed: 0, in_part: 0, not_counted: {}, through_atol: 0 },
    renamed: {},
    first_differing_cell: null,
    causes: [],
    exceptions: [],
    notes: [],
    side_effects: [],
    error: null,
    challenge: null,
    verified: null,
    next_steps: [],
    ...known,
  };
}

export function withNotes(verification: Verification, ...notes: Prose[]): Verification {
  return { ...verification, notes: uniqueProse([...verification.notes, ...notes]) };
}

/** Whether the candidate is known to be wrong, and not just unproven. */
export function isRefuted({ verdict }: Verification): boolean {
  return verdict === "differs" || verdict === "pipeline_failed";
}

export function stoppedBySideEffects(
  [{ what, cell }]: SideEffect[],
  notebooks: NotebookStart[],
  known: Partial<Verification>,
): Verification {
  const reason = prose(
    cell === undefined ? "the notebook" : cellNumbers([cell], notebooks),
    ` makes ${what}, which cannot be undone, so it was not run again`,
  );
  const next_steps = [
    "If doing that again does no harm, pass --allow-side-effects. For the lock test, put `allow_side_effects = true` in nbproof.toml.",
    "Otherwise tag the cell `skip-execution`, and capture again.",
  ];
  return undecided("inconclusive", reason, { ...known, verdict: "inconclusive", reason, next_steps });
}

/** Those that failed or could not be decided, the earliest in the flow of data first. */
export function failuresOf(verification: Verification): Outcome[] {
  const positionOf = ({ position }: Outcome) => position ?? Number.MAX_VALUE;
  return outcomesOf(verification).filter(({ passed, status }) =>
    passed === false || status === "inconclusive"
  )
    .sort((a, b) => positionOf(a) - positionOf(b));
}
