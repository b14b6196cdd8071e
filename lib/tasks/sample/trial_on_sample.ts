import { dirname, join } from "node:path";
import { Mirror } from "../../lock/trial/mirror.ts";
import { damaged } from "../../running/record/blobs.ts";
import { pathOf } from "../../running/record/names.ts";
import type { Ran } from "../../running/record/run.ts";
import type { Subject } from "../../running/record/subject.ts";
import type { Reference } from "../../lock/reference/reference.ts";
import { isSample, type SampleReference } from "../../lock/reference/sample.ts";
import { UserError } from "../../support/errors.ts";
import { exists, isInside, realPath } from "../../support/paths.ts";
import type { TrialSetup, Variation } from "../../lock/trial/candidate.ts";
import type { Trial } from "../../lock/trial/judge.ts";
import { trial } from "../../lock/trial/trial.ts";
import { withNotes } from "../../lock/trial/verification.ts";
import { prose } from "../../support/prose.ts";

/** A trial against any reference, a sample's too. */
export function trialOnAny(
  reference: Reference,
  subject: Subject,
  setup: TrialSetup,
  variation?: Variation,
): Promise<Trial> {
  return isSample(reference)
    ? trialOnSample(reference, subject, setup, variation)
    : trial(reference, subject, setup, variation);
}

/** Throws if the run read past the mirror. Its outputs would then hold real data, which `accept` would commit. */
export function checkStaysIn(
  { root, cwd }: Mirror,
  { recording, overwrittenInputs }: Pick<Ran, "recording" | "overwrittenInputs">,
): void {
  const read = [...recording.inputs.map(({ name }) => name), ...overwrittenInputs];
  const real = read.map((name) => realPath(pathOf(name, cwd))).find((path) => !isInside(root, path));
  if (!real) return;
  throw new UserError(
    `The code reads ${real} by an absolute path, which no sample can stand in for.`,
    "Read it by a path that starts at the notebook's folder.",
  );
}

/** Runs `subject` in a copy of the project that has the sample in place of the real data. */
async function trialOnSample(
  reference: SampleReference,
  subject: Subject,
  setup: TrialSetup,
  variation: Variation = {},
): Promise<Trial> {
  const { cwd, sample: { files, links } } = reference.conditions;
  const standIns = new Map(
    Object.entries(files).map(([name, file]) => [name, join(dirname(reference.folder), file)]),
  );
  for (const file of standIns.values()) if (!exists(file)) throw damaged(file, "is missing");
  const mirror = Mirror.below(setup.recorder.scratch, reference, standIns);
  for (const [name, target] of Object.entries(links)) mirror.link(pathOf(name, cwd), pathOf(target, cwd));
  const activity = `${setup.activity} on the sample`;
  const tried = await trial(reference, mirror.moved(subject), { ...setup, activity }, {
    ...variation,
    cwd: mirror.cwd,
  });
  if (tried.candidate) checkStaysIn(mirror, tried.candidate);
  const verification = withNotes(
    { ...tried.verification, sample: true, reason: prose("on the sample only: ", tried.verification.reason) },
    "This ran on the sample. It says nothing of the results on the full data.",
  );
  // The evidence must name the user's files, and not their copies.
  const named = {
    ...tried,
    verification,
    subject,
    candidate: tried.candidate && { ...tried.candidate, cwd },
  };
  const { withoutPrivateChanges } = await import("./unacceptable.ts");
  return await withoutPrivateChanges(named, reference, setup);
}
