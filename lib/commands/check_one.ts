import type { Context } from "../lock/options/context.ts";
import { type CheckOptions, VERIFY_FLAGS, type VerifyOptions } from "../lock/options/prove_flags.ts";
import { configOf, workingDirectory } from "../lock/project/project.ts";
import type { Passes } from "../tasks/proof/passes.ts";
import { recapture } from "../tasks/proof/recapture.ts";
import type { Upstream } from "../tasks/proof/upstream.ts";
import type { SideEffect } from "../running/record/recording.ts";
import { sourceOfPackage } from "../lock/reference/find_reference.ts";
import { openReference, type Reference } from "../lock/reference/reference.ts";
import { isSample } from "../lock/reference/sample.ts";
import { type Checked, hasFailed } from "../tasks/report/checked.ts";
import { trialOnAny } from "../tasks/sample/trial_on_sample.ts";
import { UserError } from "../support/errors.ts";
import { typedPath } from "../support/paths.ts";
import { listed } from "../support/text.ts";
import { type Candidate, interpreterFor } from "../lock/trial/candidate.ts";
import type { Trial } from "../lock/trial/judge.ts";
import { type Recorder, withRecorder } from "../lock/trial/recorder.ts";
import { checkNames, lockTestRules, notebookRules } from "../lock/trial/rules.ts";
import { savedWithSets } from "../lock/trial/sets.ts";
import { packageLabel, packageSubject, subjectOf } from "../lock/trial/target.ts";
import { stoppedBySideEffects, undecided, type Verification, withNotes } from "../lock/trial/verification.ts";
import { orInvalid } from "./verify.ts";
import { startsOf } from "../source/program/parts.ts";

const UNCHANGED = "not run, since nothing has changed since it last passed here";

export interface Locked {
  notebook: string;
  folder: string;
  /** Absent when it is damaged. */
  reference?: Reference;
  /** The folder of the package that it is the reference of, if that is to be checked too. */
  package?: string;
}

/** The check of a reference's notebook, or of this package. */
export interface Job {
  locked: Locked;
  package?: string;
}

/** What the checks of one round share. */
export interface Round {
  options: CheckOptions;
  upstream: Upstream;
  passes: Passes;
  /** The checks that have ended. */
  done(): Checked[];
}

/** Checks one package or notebook. With `--update`, it captures a notebook again. */
export async function checkOne(job: Job, round: Round, context: Context): Promise<Checked> {
  const started = performance.now();
  const { notebook, folder } = job.locked;
  const { python, allowSideEffects, timeout, update } = round.options;
  let [updated, skipped] = [false, false];
  const verify = await withRecorder(context, (recorder) =>
    orInvalid(async () => {
      const reference = job.locked.reference ?? openReference(folder);
      const found = await rerun(reference, job.package, round, recorder);
      skipped = !found;
      const known = { reference_dir: folder, pipeline: job.package ?? notebook };
      if (!found) return undecided("equivalent", UNCHANGED, known);
      const { verification, effects, lent } = found;
      if (
        !update || job.package || !["differs", "inconclusive"].includes(verification.verdict)
      ) return verification;
      if (effects.length) {
        return stoppedBySideEffects(effects, startsOf(reference.notebook.parts), verification);
      }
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
      return undecided("pipeline_failed", error.problem, { next_steps: [error.nextStep] });
    });
  const seconds = (performance.now() - started) / 1000;
  const { verdict, reason } = verify;
  const blocks = verdict === "equivalent" || updated || job.package ? [] : round.upstream.blockedBy(notebook);
  const checked = { notebook, package: job.package, reference_dir: folder };
  return { ...checked, verdict, reason, updated, skipped, blocks, seconds, verify };
}

/** What came of running a notebook or a package. */
interface Rerun {
  verification: Verification;
  /** Those that forbid another run. */
  effects: SideEffect[];
  /** The inputs that it got from other references. */
  lent: string[];
}

/** Tries the notebook, or the package in that folder, against its reference, unless `--changed` lets it be. */
async function rerun(
  own: Reference,
  packageFolder: string | undefined,
  { options: given, upstream, passes, done }: Round,
  recorder: Recorder,
): Promise<Rerun | undefined> {
  const reference = upstream.lentTo(own);
  const { folder, notebook: { path } } = reference;
  const config = configOf(folder, path);
  const source = packageFolder && sourceIn(packageFolder);
  const label = source ? packageLabel(source) : path;
  const { python, cwd, timeout, allowSideEffects } = config.withDefaults<VerifyOptions>({
    python: given.python,
    allowSideEffects: given.allowSideEffects,
  }, VERIFY_FLAGS);
  const subject = { ...source ? packageSubject(source) : subjectOf(path, reference), timeout };
  const interpreter = await interpreterFor(reference, python, subject, recorder.context);
  const rules = {
    ...(source ? lockTestRules : notebookRules)(config),
    ...given.byValue && { byValue: true },
  };
  checkNames(rules, reference);
  const setup = { recorder, interpreter, rules, label, activity: `running ${label}`, allowSideEffects };
  const checking = !isSample(own) && { reference, subject, setup, isPackage: !!source };
  if (given.changed && checking && passes.holds(checking)) return undefined;

  const variation = {
    cwd: cwd ? workingDirectory(cwd) : reference.conditions.cwd,
    cellTimeout: given.timeout,
  };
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
  // `accept` and `report` must still find the notebook's differences.
  const notebookFailed = done().some((one) => one.reference_dir === folder && hasFailed(one));
  const unsaved = (_: Reference, { verification }: Trial) => verification;
  const verification = await savedWithSets(own, main, trySet, notebookFailed ? unsaved : undefined);
  if (checking) await passes.note(checking, verification, runs);
  const lent = reference.recording.footprint.overwritten.slice(own.recording.footprint.overwritten.length)
    .map(({ name }) => name);
  const notes = lent.map((name) =>
    `It read ${name} as the notebook that writes it has locked it, and not from disk.`
  );
  return { verification: withNotes(verification, ...notes), effects, lent };
}

function sourceIn(folder: string): string {
  const source = sourceOfPackage(folder);
  if (source) return source;
  throw new UserError(
    `${typedPath(folder)} has no pipeline.py below src, so its code cannot be checked.`,
    "Restore that file, with the run() that the package's test calls.",
  );
}
