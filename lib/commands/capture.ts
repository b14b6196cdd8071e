import { dirname, resolve } from "node:path";
import type { Captured, CaptureResult, LockedOutput } from "./capture_result.ts";
import { compare, kindOf } from "../lock/compare/compare.ts";
import { defaultReferenceFolder } from "../lock/reference/find_reference.ts";
import { displacedNote } from "../running/record/files/displaced.ts";
import type { Role } from "../running/record/recording.ts";
import type { Reference } from "../lock/reference/reference.ts";
import { checkRoomForReference } from "../lock/reference/save.ts";
import { unusedNote } from "../lock/compare/notes.ts";
import { completed, failedOf, firstRun } from "../tasks/proof/capture.ts";
import { storeCaptures } from "../tasks/proof/store.ts";
import { type Recorder, withRecorder } from "../lock/trial/recorder.ts";
import { executionOf } from "../tasks/proof/execution.ts";
import { findInterpreter } from "../running/environment/interpreter.ts";
import {
  fileOfTarget,
  namesFunction,
  referenceOfTarget,
  storedTarget,
} from "../lock/project/locked_function.ts";
import { notebooksNamed } from "../lock/project/order.ts";
import { mendsJson } from "../source/program/mends/mend.ts";
import { UserError } from "../support/errors.ts";
import { isSearched, openProject, type Project, workingDirectory } from "../lock/project/project.ts";
import { stoppedBySideEffects } from "../lock/trial/verification.ts";
import { storageOf } from "../tasks/report/storage.ts";
import { sampleOf } from "../lock/reference/sample.ts";
import { scopeOf } from "../lock/reference/scope.ts";
import { exposureNotes } from "../lock/reference/privacy.ts";
import { partedNotes } from "../lock/reference/siblings.ts";
import { summarize } from "../lock/reference/summary.ts";
import { withFolder } from "../support/file_system.ts";
import { typedPath } from "../support/paths.ts";
import { shellJoin } from "../support/text.ts";
import { withDefaults } from "../lock/options/config.ts";
import type { Context } from "../lock/options/context.ts";
import { CAPTURE_FLAGS, type CaptureOptions } from "../lock/options/prove_flags.ts";
import { homesOf } from "../source/notebook/cell_names.ts";

export type { CaptureResult };

/**
 * Runs a notebook top to bottom and stores its outputs as a reference. A failed run leaves an earlier one as it is.
 * Of several notebooks, or a folder, each gets a reference of its own. `file.py:func` and `module:func` lock a function.
 */
export async function capture(
  notebooks: string | string[],
  given: CaptureOptions = {},
  context: Context = {},
): Promise<CaptureResult> {
  const paths = notebooksNamed([notebooks].flat());
  if (paths.length === 1) return (await captureOne(paths[0], given, context)).result;
  if (given.out) {
    throw new UserError(
      "--out names one reference, and there are several notebooks.",
      "Leave it out: each reference goes beside its notebook.",
    );
  }
  const { captureEach } = await import("./capture_each.ts");
  return await captureEach(paths, (path) => captureOne(path, given, context));
}

async function captureOne(named: string, given: CaptureOptions, context: Context): Promise<Captured> {
  const { path, out, options } = namesFunction(named)
    ? placeOfFunction(named, given)
    : placeOfNotebook(named, given);
  checkRoomForReference(out);
  const opened = await openProject(path, out, options, context);
  const project = isSearched(options)
    ? await (await import("../tasks/revival/revive.ts")).revived(opened, context)
    : opened;
  return await withRecorder(
    context,
    (recorder) => withFolder(dirname(out), () => captured(project, recorder)),
  );
}

function placeOfNotebook(path: string, given: CaptureOptions) {
  const options = withDefaults(given, CAPTURE_FLAGS, path);
  return { path, options, out: resolve(options.out ?? defaultReferenceFolder(path)) };
}

/** A function runs in the shell's folder, as it would if its owner called it. */
function placeOfFunction(named: string, given: CaptureOptions) {
  if (given.lean || given.keep) {
    throw new UserError(
      "--lean and --keep choose among a notebook's outputs, and a function's results are what it returns.",
      "Leave them out. --artifacts locks only some of the results.",
    );
  }
  const options = withDefaults(given, CAPTURE_FLAGS, ".");
  const cwd = workingDirectory(options.cwd ?? ".");
  const target = storedTarget(named, cwd);
  const path = fileOfTarget(target, cwd, () => findInterpreter(cwd, options));
  const out = resolve(options.out ?? referenceOfTarget(target, path, cwd));
  return { path, out, options: { ...options, cwd, function: target } };
}

async function captured(project: Project, recorder: Recorder): Promise<Captured> {
  const { options: { repeat: runs = 1 }, config: { exceptions }, referenceFolder } = project;
  const hasSample = sampleOf({ folder: referenceFolder })?.notebook.path === project.notebook.path;
  const sampling = project.options.sample || project.options.mask || hasSample
    ? (await import("../tasks/sample/mod.ts")).startSampling(project, undefined, project.options)
    : undefined;
  const captures = await completed(runs, project, recorder, await firstRun(project, recorder));
  const [main] = captures;
  const scope = failedOf(captures)
    ? undefined
    : project.function
    ? {}
    : await scopeOf(await project.analysis(), main.ran, project.options);
  const reference = scope && await storeCaptures(project, captures, scope, recorder.scratch);
  const sampled = reference && await sampling?.lock(project, recorder, reference);
  const execution = await executionOf(captures, project);

  const stopped = reference && !main.mayRerun && (runs > 1 || project.sets.size)
    ? stoppedBySideEffects(main.effects, homesOf(project.notebook), {})
    : undefined;
  // A mistyped `digest` must not pass in silence.
  const unused = reference && exceptions.length
    ? (await compare(main.ran, main.ran, { exceptions })).unusedExceptions
    : [];
  const locked = (...roles: Role[]) => reference ? lockedOutputs(reference, roles) : [];
  const verify = [
    "nbproof",
    "verify",
    "--pipeline",
    "pipeline.py:run",
    "--reference",
    typedPath(referenceFolder),
  ];
  const check = [
    "nbproof",
    "check",
    typedPath(project.function ? dirname(referenceFolder) : project.notebook.path),
  ];
  const result = {
    reference_dir: reference?.folder ?? null,
    execution,
    artifacts: locked("variable", "displayed", "display"),
    figures: locked("figure", "chart"),
    files_written: locked("file").map((file) => ({ ...file, path: file.name })),
    printed: locked("printed")[0] ?? null,
    results: reference?.lean?.results ?? null,
    parameter_sets: reference?.sets ?? [],
    runtime_findings: reference?.findings ?? [],
    python: { ...project.interpreter, version: main.ran.recording.environment.python },
    storage: reference ? storageOf(reference) : null,
    sample: sampled?.sample ?? null,
    stopped: stopped?.reason ?? null,
    mends: mendsJson(project.mends),
    notes: [
      ...project.notes ?? [],
      ...new Set(captures.flatMap(({ notes }) => notes)),
      ...displacedNote(project.cwd),
      ...sampled?.notes ?? [],
      ...unused.map(unusedNote),
      ...reference ? [...partedNotes(reference), ...exposureNotes(reference)] : [],
    ],
    next_steps: execution.hint ? [execution.hint] : stopped?.next_steps ?? [
      `Compare a rewrite with it: \`${shellJoin(verify)}\`.`,
      `Or compare the ${project.function ? "function" : "notebook"} itself, after an edit: \`${
        shellJoin(check)
      }\`.`,
    ],
  };
  return { result, main };
}

function lockedOutputs({ recording, blobs }: Reference, roles: Role[]): LockedOutput[] {
  return recording.outputs.filter(({ role }) => roles.includes(role)).map((output) => ({
    name: output.name,
    kind: kindOf(output, blobs),
    role: output.role,
    summary: summarize(output, blobs),
    stable: !output.unstable,
  }));
}
