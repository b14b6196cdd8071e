import { isDeepStrictEqual } from "node:util";
import { partsOf } from "../../source/program/parts.ts";
import type { Project } from "../../lock/project/project.ts";
import { needsConfirming } from "../../running/record/files/confirm.ts";
import type { Reference } from "../../lock/reference/reference.ts";
import { scopeOf } from "../../lock/reference/scope.ts";
import { settingsOfCandidate } from "../../lock/trial/candidate.ts";
import { allEnded, type Recorder } from "../../lock/trial/recorder.ts";
import { parametersOfSets, savedWithSets } from "../../lock/trial/sets.ts";
import { isRefuted, type Verification } from "../../lock/trial/verification.ts";
import {
  attemptWith,
  confirmedByRepeats,
  inSaferForm,
  retried,
  runBesideRepeat,
  RUNNING_THE_PACKAGE,
  tryDraft,
  withBlame,
  withMain,
  withReasonForNoPredictor,
} from "./attempt.ts";
import {
  type Capture,
  type Captures,
  completed,
  conditionsOf,
  failedOf,
  launchOf,
  repeatedUpTo,
} from "./capture.ts";
import { inCoarserSteps } from "./coarser_steps.ts";
import { type Draft, type DraftOptions, writeDraft } from "./draft.ts";
import { firstRunInOrder } from "./first_run_in_order.ts";
import { differenceFrom, existingReference } from "./outdated.ts";
import type { Prose } from "../../support/prose.ts";

const MEMORY_OF_A_RUN = 500e6;

/** Imports that change nothing else. Any other, made ahead of time, might stand in for one that the package lacks. */
const ONLY_LOADS =
  /^(import (numpy|pandas|polars)( as \w+)?|import matplotlib\.pyplot as \w+|from sklearn\.(?!experimental)\w+ import [^;]*)$/;

/** How far the proof got. When a run of the notebook failed, there are only the captures. */
export interface Proof {
  /** With its notebooks in their order. */
  project: Project;
  captures: Captures;
  reference?: Reference;
  verification?: Verification;
  draft?: Draft;
  /** On the files of the package that `--force` replaced. */
  notes?: Prose[];
}

/** Records a notebook, repeats it, generates its package, and tries that against the reference. */
export async function prove(given: Project, recorder: Recorder, options: DraftOptions): Promise<Proof> {
  const existing = options.force ? undefined : existingReference(given.referenceFolder);
  const sets = new Map([...given.sets, ...existing ? parametersOfSets(existing) : [], ...given.sets]);
  const [conditions, runs] = [conditionsOf(given, existing), options.repeat ?? 2];

  const [{ project, first }] = await allEnded([
    firstRunInOrder({ ...given, sets }, recorder, conditions, existing),
    hasTwoJobs(options) && !partsOf(given.notebook) && prepareLaterRuns(given, recorder, conditions, runs),
  ]);
  // Where nothing needs the repeats yet, they wait, and run beside the package.
  const needsRepeats = existing || sets.size || needsConfirming(first.ran);
  const captures: Captures = needsRepeats ? await completed(runs, project, recorder, first) : [first];
  if (failedOf(captures)) return { project, captures };
  const outdated = existing && !options.merge && await differenceFrom(existing, project, captures);
  if (outdated) return { project, captures, reference: existing, verification: outdated };

  const provingFor = async ({ ran }: Capture) => {
    return {
      project,
      recorder,
      options,
      scope: await scopeOf(await project.analysis(), ran, options, existing),
    };
  };
  const guessed = await provingFor(captures[0]);
  const draft = await writeDraft(project, captures, guessed.scope, options, options.form);
  const { notes } = draft;
  const [main, early] = await allEnded([
    repeatedUpTo(runs, project, recorder, captures[0]),
    captures[0].runs < runs && mayOverlap(options, first)
      ? runBesideRepeat(guessed, first, draft)
      : undefined,
  ]);
  if (main.ran.failure) return { project, captures: withMain(captures, main), notes };

  // A lean lock has other results if the repeat has shown some to be unstable.
  const [proving, repeated] = [await provingFor(main), withMain(captures, main)];
  let attempt = isDeepStrictEqual(proving.scope, guessed.scope)
    ? await attemptWith(proving, repeated, draft, early)
    : await attemptWith(
      proving,
      repeated,
      await writeDraft(project, repeated, proving.scope, options, options.form),
    );
  // Two runs at once can disturb each other.
  if (early && isRefuted(attempt.trial.verification)) attempt = await retried(proving, attempt);
  attempt = await confirmedByRepeats(proving, attempt);
  if (failedOf(attempt.captures)) return { project, captures: attempt.captures, notes };
  if (isRefuted(attempt.trial.verification)) attempt = await inSaferForm(proving, attempt);
  attempt = await inCoarserSteps(proving, attempt);

  const trySet = (ofSet: Reference) => tryDraft(proving, ofSet, attempt.draft);
  const verification = await savedWithSets(attempt.reference, attempt.trial, trySet);
  const explained = withReasonForNoPredictor(verification, attempt.reference, attempt.draft);
  return { ...attempt, project, notes, verification: withBlame(explained, attempt.draft) };
}

/** The later runs' interpreters import the notebook's libraries while the first run goes on. */
async function prepareLaterRuns(
  project: Project,
  recorder: Recorder,
  conditions: Capture["conditions"],
  runs: number,
): Promise<void> {
  const [{ graph }, { leadingImports }] = await Promise.all([
    project.analysis(),
    import("../../source/program/mod.ts"),
  ]);
  const imports = leadingImports(graph);
  if (runs > 1) recorder.prepare(launchOf(project, { conditions, runs: 1 }), imports);
  const settings = settingsOfCandidate(conditions, project);
  recorder.prepare(
    { asNotebook: false, activity: RUNNING_THE_PACKAGE, settings },
    imports.filter((one) => ONLY_LOADS.test(one)),
  );
}

function hasTwoJobs({ jobs = navigator.hardwareConcurrency }: DraftOptions): boolean {
  return jobs > 1;
}

function mayOverlap(options: DraftOptions, { mayRerun, ran }: Capture): boolean {
  // Windows gives only the second.
  const { available, free } = Deno.systemMemoryInfo();
  return hasTwoJobs(options) && mayRerun && ran.isSelfContained &&
    (available || free) > 2 * Math.max(ran.peakBytes, MEMORY_OF_A_RUN);
}
