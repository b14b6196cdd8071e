import { readRecord } from "../../lock/project/package_record.ts";
import type { Project } from "../../lock/project/project.ts";
import type { Reference } from "../../lock/reference/reference.ts";
import type { Scope } from "../../lock/reference/scope.ts";
import { listed } from "../../support/text.ts";
import { type Candidate, runCandidate, type TrialSetup } from "../../lock/trial/candidate.ts";
import type { Trial } from "../../lock/trial/judge.ts";
import { unprovenPredictor } from "../../lock/trial/predictor_proof.ts";
import type { Recorder } from "../../lock/trial/recorder.ts";
import { checkNames, lockTestRules } from "../../lock/trial/rules.ts";
import { packageLabel, packageSubject } from "../../lock/trial/target.ts";
import { confirmed, judgedInFull, trial } from "../../lock/trial/trial.ts";
import { failuresOf, isRefuted, type Verification, withNotes } from "../../lock/trial/verification.ts";
import { type Capture, type Captures, failedOf, repeated } from "./capture.ts";
import { type Draft, type DraftOptions, type Form, isEdited, saferForms, writeDraft } from "./draft.ts";
import { lockOf, storeCaptures } from "./store.ts";
import { prose } from "../../support/prose.ts";

export const RUNNING_THE_PACKAGE = "running the package";

/** A draft, and its trial against the reference that the captures give. */
export interface Attempt {
  captures: Captures;
  reference: Reference;
  draft: Draft;
  trial: Trial;
}

/** What every step of one proof works with. */
export interface Proving {
  project: Project;
  recorder: Recorder;
  options: DraftOptions;
  scope: Scope;
}

export function withMain([, ...sets]: Captures, main: Capture): Captures {
  return [main, ...sets];
}

function setupOf({ project, recorder }: Proving, { source }: Draft): TrialSetup {
  return {
    recorder,
    interpreter: project.interpreter,
    rules: lockTestRules(project.config),
    label: packageLabel(source),
    activity: RUNNING_THE_PACKAGE,
    allowSideEffects: project.options.allowSideEffects,
  };
}

export function runBesideRepeat(proving: Proving, first: Capture, draft: Draft): Promise<Candidate> {
  const soFar = { ...lockOf(proving.project, first, proving.scope), blobs: first.ran.blobs };
  return runCandidate(soFar, packageSubject(draft.source), setupOf(proving, draft));
}

export function tryDraft(proving: Proving, reference: Reference, draft: Draft): Promise<Trial> {
  return trial(reference, packageSubject(draft.source), setupOf(proving, draft));
}

/** Stores the captures, and tries the draft against them. A `candidate` is a run of the draft that was made already. */
export async function attemptWith(
  proving: Proving,
  captures: Captures,
  draft: Draft,
  candidate?: Candidate,
): Promise<Attempt> {
  const reference = await storeCaptures(proving.project, captures, proving.scope, proving.recorder.scratch);
  const setup = setupOf(proving, draft);
  checkNames(setup.rules, reference);
  const trial =
    await (candidate ? judgedInFull(reference, candidate, setup) : tryDraft(proving, reference, draft));
  return { captures, reference, draft, trial };
}

export async function retried(proving: Proving, attempt: Attempt, draft = attempt.draft): Promise<Attempt> {
  return { ...attempt, draft, trial: await tryDraft(proving, attempt.reference, draft) };
}

export function confirmedByRepeats(proving: Proving, first: Attempt): Promise<Attempt> {
  return confirmed(first, first.captures[0].ran.seconds, async (attempt) => {
    if (failedOf(attempt.captures)) return undefined;
    const main = await repeated(proving.project, proving.recorder, attempt.captures[0]);
    const captures = withMain(attempt.captures, main);
    return main.ran.failure
      ? { ...attempt, captures }
      : await attemptWith(proving, captures, attempt.draft, attempt.trial.candidate);
  });
}

/** The first safer form that is not refuted, or else the draft as it was. */
export async function inSaferForm(proving: Proving, first: Attempt): Promise<Attempt> {
  const { project, scope, options } = proving;
  const write = (form: Form) => writeDraft(project, first.captures, scope, options, form);
  const { reason } = first.trial.verification;
  // The package's own files give the reason, and an error may quote private data.
  const forms = saferForms(
    first.draft,
    first.reference.privacy ? "a result differed" : reason,
    options.form?.level,
  );
  const writtenCode = () =>
    Object.entries(readRecord(options.out)?.files ?? {}).filter(([path]) => path.startsWith("src/")).join();
  for (const form of forms) {
    const [before, draft] = [writtenCode(), await write(form)];
    if (writtenCode() === before) continue;
    const last = await retried(proving, first, draft);
    if (isRefuted(last.trial.verification)) continue;
    const failed = failuresOf(first.trial.verification).map(({ name }) => name);
    const why = prose(
      "More of the notebook is kept, because the smallest slice did not verify: ",
      reason,
      failed.length ? ` (${listed(failed, 4)}).` : ".",
    );
    const verification = withNotes(last.trial.verification, ...draft.lean && !form.unpredicted ? [why] : []);
    return { ...last, trial: { ...last.trial, verification } };
  }
  return forms.length ? { ...first, draft: await write({ plain: false, ...options.form }) } : first;
}

/** The trial only finds that there is no predictor. The generator knows why. */
export function withReasonForNoPredictor(
  verification: Verification,
  { lean }: Reference,
  draft: Draft,
): Verification {
  const failed = verification.proofs?.find(({ kind, passed }) => kind === "predict" && !passed);
  if (!failed || !lean?.predict || !draft.unpredicted || isEdited(draft)) return verification;
  const proof = unprovenPredictor(lean.predict.result, draft.unpredicted);
  return {
    ...verification,
    reason: proof.detail,
    proofs: verification.proofs?.map((one) => one === failed ? proof : one),
  };
}

/** The user has changed nothing in a draft that nobody edited, so there is nothing for them to undo. */
export function withBlame(verification: Verification, draft: Draft): Verification {
  return !isRefuted(verification) || isEdited(draft) ? verification : {
    ...verification,
    next_steps: [
      "The package is as nbproof wrote it, so this is a bug in nbproof, and not yours. Please report it, with the notebook.",
      "Meanwhile, mend the package and run `nbproof verify`. If the output only changes now and then, pass a higher --repeat, or ignore it in nbproof.toml.",
    ],
  };
}
