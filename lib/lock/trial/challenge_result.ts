import type { Difference } from "../compare/outcome.ts";

/** Only `passed` and `failed` say anything about the pipeline. */
export type ChallengeStatus =
  | "passed"
  | "failed"
  | "skipped"
  | "nothing_to_vary"
  | "no_output_changed"
  | "notebook_rejected";

/** What came of running notebook and pipeline on varied inputs. */
export interface ChallengeResult {
  status: ChallengeStatus;
  /** Null when it does not count. */
  passed: boolean | null;
  /** One sentence for people. */
  summary: string;
  /** The files and the parameters that had other values. */
  varied: string[];
  /** The compared outputs that the variation changed in the notebook, and those that it left as they were. */
  changed: string[];
  unchanged: string[];
  /** On the varied inputs, with the notebook's value as `reference`. */
  differences: Difference[];
}

export const CHALLENGE_LIMIT =
  "The challenge tests only outputs that the variation changed: a remembered result that no varied file or parameter moves is not found.";

export function notCounted(
  status: Exclude<ChallengeStatus, "passed" | "failed">,
  why: string,
  varied: string[] = [],
): ChallengeResult {
  const summary = `The challenge ${status === "skipped" ? "was skipped" : "does not count"}: ${why}.`;
  return { status, passed: null, summary, varied, changed: [], unchanged: [], differences: [] };
}

export function challengeLines(result: ChallengeResult | null): string[] {
  return !result ? [] : [
    result.summary,
    ...result.differences.map(({ path, reference, candidate }) =>
      `${path}: the notebook gives ${reference}, the pipeline ${candidate}`
    ),
  ];
}
