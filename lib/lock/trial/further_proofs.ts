// Some packages promise more than the same results. Each such promise is proven once the results are the same.
import type { Reference } from "../reference/reference.ts";
import type { Candidate, TrialSetup } from "./candidate.ts";
import type { Trial } from "./judge.ts";
import { provePredictor } from "./predictor_proof.ts";
import { proveSteps } from "./steps_proof.ts";
import type { ProofOutcome, Verification } from "./verification.ts";
import { prose } from "../../support/prose.ts";

/** It gives nothing where the reference does not ask for it, or the subject is no package. */
type FurtherProof = (
  reference: Reference,
  candidate: Candidate,
  setup: TrialSetup,
  verification: Verification,
) => Promise<ProofOutcome | undefined>;

const PROOFS: FurtherProof[] = [provePredictor, proveSteps];

/** A promise that is not proven takes the pass away. No result has changed, so the verdict is `inconclusive`. */
export async function withFurtherProofs(
  reference: Reference,
  trial: Trial,
  setup: TrialSetup,
): Promise<Trial> {
  const { candidate, verification } = trial;
  if (!candidate || verification.verdict !== "equivalent") return trial;
  const proofs: ProofOutcome[] = [];
  for (const prove of PROOFS) {
    proofs.push(...[await prove(reference, candidate, setup, verification) ?? []].flat());
  }
  if (!proofs.length) return trial;
  const failed = proofs.find(({ passed }) => !passed);
  const notes = [
    ...verification.notes,
    ...proofs.filter(({ passed }) => passed).map(({ detail }) => prose(detail, ".")),
  ];
  const withheld = failed &&
    { verdict: "inconclusive" as const, reason: failed.detail, next_steps: failed.next_steps };
  return { ...trial, verification: { ...verification, proofs, notes, ...withheld } };
}
