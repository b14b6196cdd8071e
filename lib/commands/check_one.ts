import type { Context } from "../lock/options/context.ts";
import { type CheckOptions, VERIFY_FLAGS, type VerifyOptions } from "../lock/options/prove_flags.ts";
import { configOf, workingDirectory } from "../lock/project/project.ts";
import type { Passes } from "../tasks/proof/passes.ts";
import { recapture } from "../tasks/proof/recapture.ts";
import type { Upstream } from "../tasks/proof/upstream.ts";
import type { SideEffect } from "../running/record/recording.ts";
import { openReference, type Reference } from "../lock/reference/reference.ts";
import { isSample } from "../lock/reference/sample.ts";
import type { Checked } from "../tasks/report/junit.ts";
import { trialOnAny } from "../tasks/sample/trial_on_sample.ts";
import { UserError } from "../support/errors.ts";
import { listed } from "../support/text.ts";
import { type Candidate, interpreterFor } from "../lock/trial/candidate.ts";
import { type Recorder, withRecorder } from "../lock/trial/recorder.ts";
import { checkNames, notebookRules } from "../lock/trial/rules.ts";
import { savedWithSets } from "../lock/trial/sets.ts";
import { subjectOf } from "../lock/trial/target.ts";
import { stoppedBySideEffects, undecided, type Verification, withNotes } from "../lock/trial/verification.ts";
import { orInvalid } from "./verify.ts";

const UNCHANGED = "not run, since nothing has changed since it last passed here";

export interface Locked {
  notebook: string;
  folder: string;
  /** Absent when it is damaged. */
  reference?: Reference;
}

/** What the checks of one round share. */
export interface Round {
  options: CheckOptions;
  upstream: Upstream;
  passes: Passes;
}

/** Checks one notebook and, with `--update`, captures it again. */
export async function checkOne(locked: Locked, round: Round, context: Context): Promise<Checked> {
  const started = performance.now();
  const { notebook, folder } = locked;
  const { python, allowSideEffects, timeout, update } = round.options;
  let [updated, skipped] = [false, false];
  const verify = await withRecorder(context, (recorder) =>
    orInvalid(async () => {
      const reference = locked.reference ?? openReference(folder);
      const found = await rerun(reference, round, recorder);
      skipped = !found;
      if (!found) return undecided("equivalent", UNCHANGED, { reference_dir: folder, pipeline: notebook });
      const { verification, effects, lent } = found;
      if (!update || !["differs", "inconclusive"].includes(verification.verdict)) return verification;
      if (effects.length) return stoppedBySideEffects(effects, verification);
      if (isSample(reference)) {
        return withNotes(verification, "Not updated: `nbproof pipeline` locks a sample again.");
      }
      if (lent.length) {
        return withNotes(verification, `Not updated: first run the notebook that writes ${listed(lent)}.`);
      }
      updated = await recapture(reference, { python, allowSideEffects, timeout }, recorder);
      return verification;
    })).catch((error) => {
      if (!(error instanceof UserError)) throw error;
      return undecided("pipeline_failed", error.message, { next_steps: [error.nextStep] });
    });
  const seconds = (performance.now() - started) / 1000;
  const { verdict, reason } = verify;
  const blocks = verdict === "equivalent" || updated ? [] : round.upstream.blockedBy(notebook);
  return { notebook, reference_dir: folder, verdict, reason, updated, skipped, blocks, seconds, verify };
}

/** What came of running a notebook again. */
interface Rerun {
  verification: Verification;
  /** Those that forbid another run. */
  effects: SideEffect[];
  /** The inputs that it got from other references. */
  lent: string[];
}

/** Tries the notebook against its own reference, unless `--changed` lets it be. */
async function rerun(
  own: Reference,
  { options: given, upstream, passes }: Round,
  recorder: Recorder,
): Promise<Rerun | undefined> {
  const reference = upstream.lentTo(own);
  const { folder, notebook: { path: label } } = reference;
  const config = configOf(folder, label);
  const { python, cwd, timeout, allowSideEffects } = config.withDefaults<VerifyOptions>({
    python: given.python,
    allowSideEffects: given.allowSideEffects,
  }, VERIFY_FLAGS);
  const subject = { ...subjectOf(label, reference), timeout };
  const interpreter = await interpreterFor(reference, python, subject, recorder.context);
  const rules = { ...notebookRules(config), ...given.byValue && { byValue: true } };
  checkNames(rules, reference);
  const setup = { recorder, interpreter, rules, label, activity: `running ${label}`, allowSideEffects };
  const checking = subject.kind === "notebook" && !isSample(own) &&
    { reference, notebook: subject.notebook, setup };
  if (given.changed && checking && passes.holds(checking)) return undefined;

  const variation = { cwd: workingDirectory(cwd ?? reference.conditions.cwd), cellTimeout: given.timeout };
  const runs: Candidate[] = [];
  const tryOn = async (one: Reference) => {
    const tried = await trialOnAny(one, subject, setup, variation);
    if (tried.candidate) runs.push(tried.candidate);
    return tried;
  };
  const main = await tryOn(reference);
  // An edit may have added a side effect that the reference knows nothing of.
  const effects = allowSideEffects ? [] : [...reference.recording.effects, ...main.verification.side_effects];
  const trySet = (ofSet: Reference) =>
    tryOn(upstream.lentTo({ ...ofSet, recording: { ...ofSet.recording, effects } }));
  const verification = await savedWithSets(own, main, trySet);
  if (checking) await passes.note(checking, verification, runs);
  const lent = reference.recording.footprint.overwritten.slice(own.recording.footprint.overwritten.length)
    .map(({ name }) => name);
  const notes = lent.map((name) =>
    `It read ${name} as the notebook that writes it has locked it, and not from disk.`
  );
  return { verification: withNotes(verification, ...notes), effects, lent };
}
