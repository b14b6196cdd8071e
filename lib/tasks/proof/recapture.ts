import type { Context } from "../../lock/options/context.ts";
import type { CaptureOptions } from "../../lock/options/prove_flags.ts";
import { openProject, type Project, withMends } from "../../lock/project/project.ts";
import { lockedPaths, mendsOf } from "../../lock/reference/locked_notebook.ts";
import type { Reference } from "../../lock/reference/reference.ts";
import { scopeOf } from "../../lock/reference/scope.ts";
import { interpreterFor } from "../../lock/trial/candidate.ts";
import type { Recorder } from "../../lock/trial/recorder.ts";
import { parametersOfSets } from "../../lock/trial/sets.ts";
import { completed, conditionsOf, failedOf, firstRun } from "./capture.ts";
import { storeCaptures } from "./store.ts";

/** A reference's notebook as it is now, set to run in the way that it was captured. */
export async function reopenProject(
  reference: Reference,
  given: CaptureOptions,
  context: Context,
): Promise<Project> {
  const { folder, notebook: { parts }, conditions: { cwd, seed, parameters, pin }, capture } = reference;
  const { environment, artifacts, allGlobals, expectSavedErrors } = capture;
  const options = {
    ...given,
    cwd: parts?.some(({ folder }) => folder !== ".") ? undefined : cwd,
    seed,
    pin: pin !== undefined,
    artifacts,
    allGlobals,
    expectSavedErrors,
    function: capture.function,
  };
  const opened = await openProject(lockedPaths(reference), folder, options, context);
  return {
    ...withMends(opened, mendsOf(reference)),
    interpreter: await interpreterFor(reference, given.python, {
      kind: "notebook",
      notebook: opened.notebook,
    }, context),
    recipe: given.python ? undefined : capture.recipe,
    environment,
    indexes: capture.indexes,
    parameters,
    sets: parametersOfSets(reference),
  };
}

/** Captures a reference's notebook again. False if it did not run. */
export async function recapture(
  reference: Reference,
  given: CaptureOptions,
  recorder: Recorder,
): Promise<boolean> {
  const project = await reopenProject(reference, given, recorder.context);
  const captures = await completed(
    reference.capture.repeat,
    project,
    recorder,
    await firstRun(project, recorder, conditionsOf(project, reference)),
  );
  if (failedOf(captures)) return false;
  const scope = project.function
    ? {}
    : await scopeOf(await project.analysis(), captures[0].ran, {}, reference);
  await storeCaptures(project, captures, scope, recorder.scratch);
  return true;
}
