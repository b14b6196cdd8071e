import { parametersIn } from "../../lock/findings/analyze_parts.ts";
import { analyzeNotebook } from "../../lock/findings/mod.ts";
import { compare } from "../../lock/compare/compare.ts";
import { pathOf } from "../../running/record/names.ts";
import type { Output, Stored } from "../../running/record/recording.ts";
import type { Subject } from "../../running/record/subject.ts";
import type { Reference } from "../../lock/reference/reference.ts";
import { defaultTimeout } from "../../lock/trial/candidate.ts";
import { errorOf } from "../../lock/trial/failure.ts";
import { inScope } from "../../lock/reference/scope.ts";
import { isInside, realPath } from "../../support/paths.ts";
import type { VariedCopy } from "./varied_copy.ts";
import { reachOf } from "../../lock/trial/reach.ts";
import { type ChallengeResult, notCounted } from "../../lock/trial/challenge_result.ts";
import { namesOf, UNVARIED, variedFiles, type VariedInputs, variedParameters } from "./varied_inputs.ts";
import { type Input, InputFiles } from "./input_files.ts";

/** Varied inputs that the notebook accepts, and what it gives on them. */
export interface Baseline {
  inputs: VariedInputs;
  expected: Stored;
  /** What it gives in the same copy without them. */
  unvaried: Stored;
  /** The names of the outputs that they change. */
  changed: string[];
  timeout: number;
}

/** The baselines that count, or why there are none. `takes` says whether the pipeline can be given a parameter. */
export async function findBaselines(
  copy: VariedCopy,
  subject: Subject & { kind: "notebook" },
  takes: (name: string) => boolean,
): Promise<Baseline[] | ChallengeResult> {
  const { reference, mirror: { cwd }, setup: { interpreter, rules, recorder } } = copy;
  const [{ exceptions }, { scratch }, { notebook }] = [rules.config, recorder, subject];
  // What the move to a copy changes must not be put down to the variation.
  const timeout = defaultTimeout(reference.capture.seconds);
  const control = await copy.runNotebook(
    { ...subject, timeout },
    UNVARIED,
    "challenge: running the notebook in a copy",
  );
  if (control.failure) {
    return notCounted(
      "skipped",
      `the notebook does not run in a copy of its folder (${errorOf(control.failure)})`,
    );
  }
  const reach = reachOf(control.recording, cwd);
  if (reach) return notCounted("skipped", `the notebook ${reach}`);
  const changedIn = async (from: Stored, to: Stored) =>
    (await compare(from, to, { strict: true, exceptions, format: reference.conditions.format })).compared
      .filter(({ outcome }) => outcome.passed === false).map(({ outcome }) => outcome.name);
  const unvaried = asLocked(control, reference);
  if (notebook.sha256 !== reference.notebook.sha256 && (await changedIn(reference, unvaried)).length) {
    return notCounted("skipped", "the notebook has changed since it was locked");
  }

  const tried = new Set<string>();
  let [rejection, wasAccepted]: [string?, boolean?] = [];
  async function attempt(inputs: VariedInputs): Promise<Baseline | undefined> {
    // Other data can keep a loop from ever converging.
    const timeout = Math.ceil(30 + 10 * control.seconds);
    const ran = await copy.runNotebook(
      { ...subject, timeout },
      inputs,
      "challenge: running the notebook on varied inputs",
    );
    for (const name of namesOf(inputs)) tried.add(name);
    if (ran.failure) return void (rejection ??= errorOf(ran.failure));
    wasAccepted = true;
    const expected = asLocked(ran, reference);
    // A parameter is an output too, and says nothing about the work that is done with it.
    const changed = (await changedIn(unvaried, expected))
      .filter((name) => !Object.hasOwn(inputs.parameters, name));
    return changed.length ? { inputs, expected, unvaried, changed, timeout } : undefined;
  }
  async function firstThatCounts(
    ways: Iterable<VariedInputs> | AsyncIterable<VariedInputs>,
  ): Promise<Baseline[]> {
    for await (const inputs of ways) {
      const baseline = await attempt(inputs);
      if (baseline) return [baseline];
    }
    return [];
  }

  const inputFiles = new InputFiles(interpreter, scratch);
  const read = [...control.recording.inputs.map(({ name }) => name), ...control.overwrittenInputs];
  const isCopy = (name: string) => isInside(copy.mirror.root, realPath(pathOf(name, cwd)));
  const known = await parametersIn(await analyzeNotebook(notebook, { cwd: reference.conditions.cwd }));
  const files = new Map<string, Input>();
  try {
    for (const name of read.filter(isCopy)) {
      const input = await inputFiles.open(pathOf(name, cwd));
      if (input) files.set(name, input);
    }
    // Apart, so that neither can hide what the other changes, or make the notebook reject both.
    const taken = known.filter(({ name }) => takes(name));
    const baselines = [
      ...await firstThatCounts(variedFiles(files, scratch)),
      ...await firstThatCounts(variedParameters(taken, reference.conditions.parameters)),
    ];
    if (baselines.length) return baselines;
  } finally {
    await inputFiles.close();
  }
  if (rejection && !wasAccepted) {
    return notCounted("notebook_rejected", `the notebook rejected the varied inputs (${rejection})`, [
      ...tried,
    ]);
  }
  if (wasAccepted) {
    const rest = rejection ? `, or the notebook rejected them (${rejection})` : "";
    return notCounted(
      "no_output_changed",
      `the varied inputs changed none of the notebook's outputs${rest}`,
      [...tried],
    );
  }
  const data = read.some((name) => !isCopy(name))
    ? "the notebook reads its data by an absolute path, which no copy can stand in for"
    : `the run read no ${
      read.length ? "CSV, TSV, JSON, text, Parquet or Excel data that can be varied" : "file"
    }`;
  const parameters = variedParameters(known, {}).length
    ? "the pipeline takes none of the numeric parameters"
    : "there is no numeric parameter";
  return notCounted("nothing_to_vary", `there was nothing to vary, since ${data}, and ${parameters}`);
}

/** A run's outputs as the lock has them: no values beyond the reference's, and its unstable parts left out. */
export function asLocked({ recording, blobs }: Stored, reference: Reference): Stored {
  const lineCount = (run: Pick<Stored, "blobs">, { data }: Output) => run.blobs.json<unknown[]>(data!).length;
  const outputs = inScope(recording.outputs, blobs, reference).flatMap((output) => {
    const locked = reference.recording.outputs.find(({ name, role }) =>
      name === output.name && role === output.role
    );
    if (!locked) return ["variable", "displayed"].includes(output.role) ? [] : [output];
    // Printed lines are masked by their number.
    const hasShifted = output.role === "printed" && locked.unstable && locked.blobs.length &&
      lineCount(reference, locked) !== lineCount({ blobs }, output);
    return hasShifted ? [] : [{ ...output, unstable: locked.unstable }];
  });
  return { blobs, recording: { ...recording, outputs } };
}
