import type { Subject } from "../../running/record/subject.ts";
import type { Reference } from "../reference/reference.ts";
import { type Candidate, runCandidate, type TrialSetup, type Variation } from "./candidate.ts";
import { withFurtherProofs } from "./further_proofs.ts";
import { judge, type Trial } from "./judge.ts";
import { stoppedBySideEffects } from "./verification.ts";
import { startsOf } from "../../source/program/parts.ts";

/** A notebook this quick is repeated a few more times before a difference is believed, and a slower one once. */
const QUICK_SECONDS = 5;

/** Runs `subject`, and gives the verdict on it. Repeating a side effect needs `--allow-side-effects`. */
export async function trial(
  reference: Reference,
  subject: Subject,
  setup: TrialSetup,
  variation?: Variation,
): Promise<Trial> {
  const { effects } = reference.recording;
  if (!effects.length || setup.allowSideEffects) {
    return await judgedInFull(reference, await runCandidate(reference, subject, setup, variation), setup);
  }
  const { rules, label } = setup;
  const known = { reference_dir: reference.folder, pipeline: label, strict: !!rules.strict };
  return {
    verification: stoppedBySideEffects(effects, startsOf(reference.notebook.parts), known),
    subject,
    rules,
  };
}

/** The verdict on a candidate that has run, with every further proof that the reference asks for. */
export async function judgedInFull(
  reference: Reference,
  candidate: Candidate,
  setup: TrialSetup,
): Promise<Trial> {
  return await withFurtherProofs(reference, await judge(reference, candidate, setup), setup);
}

/**
 * Two runs of a notebook can agree by luck, so a difference is believed only once the notebook has repeated itself.
 * `afterRepeat` runs it once more and judges the same candidate again, or gives up. `seconds` is how long a run takes.
 */
export async function confirmed<State extends { trial: Trial }>(
  first: State,
  seconds: number,
  afterRepeat: (state: State, repeat: number) => Promise<State | undefined>,
): Promise<State> {
  let state = first;
  const most = seconds < QUICK_SECONDS ? 3 : 1;
  for (let repeat = 1; repeat <= most && state.trial.verification.verdict === "differs"; repeat++) {
    const next = await afterRepeat(state, repeat);
    if (!next) break;
    state = next;
  }
  return state;
}
