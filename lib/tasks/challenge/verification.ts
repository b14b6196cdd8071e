import type { Reference } from "../../lock/reference/reference.ts";
import type { TrialSetup } from "../../lock/trial/candidate.ts";
import { notCounted } from "../../lock/trial/challenge_result.ts";
import type { Trial } from "../../lock/trial/judge.ts";
import { Challenge } from "./challenge.ts";

/** `trial`, after the challenge. Only one that failed changes the verdict. */
export async function challenged(trial: Trial, reference: Reference, setup: TrialSetup): Promise<Trial> {
  const { verification, candidate } = trial;
  if (!candidate || verification.verdict !== "equivalent") {
    const challenge = notCounted("skipped", "the pipeline is not proven on the notebook's own data yet");
    return { ...trial, verification: { ...verification, challenge } };
  }
  const moved = { ...reference, conditions: { ...reference.conditions, cwd: candidate.cwd } };
  const challenge = await new Challenge(moved, setup, reference.conditions.seed).try(candidate);
  if (challenge.passed !== false) return { ...trial, verification: { ...verification, challenge } };
  return {
    ...trial,
    verification: {
      ...verification,
      verdict: "differs",
      reason: "the pipeline matches the reference, but not the notebook on varied inputs",
      challenge,
      next_steps: [
        "Compute each result from the inputs, as the notebook does, and verify again with --challenge.",
      ],
    },
  };
}
