// What a `sync` takes over from the lock that it replaces.
import { basename } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { movedMasks } from "../../lock/compare/unstable_lines.ts";
import type { Project } from "../../lock/project/project.ts";
import { hashOfOutput, keepingAccepted } from "../../lock/reference/accepted.ts";
import { type Lock, type Reference, tryOpenReference } from "../../lock/reference/reference.ts";
import { sampleOf } from "../../lock/reference/sample.ts";
import { asRun } from "../../lock/reference/scope.ts";
import type { Blobs } from "../../running/record/blobs.ts";
import type { Environment, Output, PrintedLine, Recording } from "../../running/record/recording.ts";
import type { Ran } from "../../running/record/run.ts";

/** The lock of a run, with the fixes that were accepted in the reference in `folder`, if the project follows one. */
export function withEarlierFixes(project: Project, lock: Lock, blobs: Blobs, folder: string) {
  const earlier = project.follows && tryOpenReference(folder);
  const hasSameInputs = !!earlier && readTheSame(earlier.recording, lock.recording);
  return keepingAccepted(
    lock,
    blobs,
    hasSameInputs ? withFixesMarked(earlier, lock, blobs, project.follows?.fixesAbove) : earlier,
    (output) => hasSameInputs && !isReached(project, output.cell?.index),
  );
}

/**
 * Marks the fixes that an earlier release accepted. Above the first edit, the same code on the same inputs and
 * libraries gives what it gave then, so a locked value that is another can only have come from the package.
 */
function withFixesMarked(
  earlier: Reference,
  { recording }: Lock,
  blobs: Blobs,
  firstEdit?: number,
): Reference {
  const { outputs, environment, connected, drivers } = recording;
  const isRepeatable = !connected && !drivers &&
    isDeepStrictEqual(versionsOf(environment), versionsOf(earlier.recording.environment));
  if (firstEdit === undefined || !isRepeatable) return earlier;
  const fixed = outputs.filter((output) => {
    const locked = earlier.recording.outputs.find(({ name, role }) =>
      name === output.name && role === output.role
    );
    if (!locked || locked.unstable || locked.hashed || output.unstable) return false;
    const isAboveEdits = output.cell && locked.cell?.source === output.cell.source &&
      output.cell.index < firstEdit;
    return (isAboveEdits || firstEdit === Infinity) &&
      hashOfOutput(locked, earlier.blobs) !== hashOfOutput(output, blobs);
  });
  const marks = Object.fromEntries(fixed.map((output) => [output.name, hashOfOutput(output, blobs)]));
  return { ...earlier, capture: { ...earlier.capture, accepted: { ...marks, ...earlier.capture.accepted } } };
}

function versionsOf({ python, machine, packages }: Environment): object {
  return { python, machine, direct: packages.direct };
}

/**
 * A first run, marked where the earlier lock knows it to be unstable, so that it need not be repeated. Undefined if
 * that may no longer hold. What has become unstable shows in the package's trial, which then asks for repeats.
 */
export function withKnownInstability(project: Project, ran: Ran, set?: string): Ran | undefined {
  const earlier = set ? undefined : earlierLock(project);
  if (!earlier || earlier.capture.repeat < 2) return undefined;
  const known = asRun(earlier).recording.outputs.filter(({ unstable }) => unstable);
  const leftOut = earlier.capture.unstable ?? [];
  const knownAs = ({ name, role }: Output) =>
    known.find((output) => output.name === name && output.role === role);
  // Without the earlier values, the masks cannot be moved.
  if (known.some(({ hashed }) => hashed)) return undefined;
  const outputs = ran.recording.outputs.map((output): Output => {
    if (!knownAs(output) && !leftOut.includes(output.name)) return output;
    const { data, unstable: masks = { "": "nothing" } } = knownAs(output) ?? {};
    if (output.role !== "printed" || !data || !output.data) return { ...output, unstable: masks };
    const [old, now] = [earlier.blobs.json<PrintedLine[]>(data), ran.blobs.json<PrintedLine[]>(output.data)];
    return { ...output, unstable: movedMasks(old, masks, now) };
  });
  const cells = outputs.filter(({ unstable }) => unstable).flatMap((output) => cellsOf(output, ran, project));
  const stillHolds = !cells.length ||
    readTheSame(earlier.recording, ran.recording) && !cells.some((cell) => isReached(project, cell));
  return stillHolds ? { ...ran, recording: { ...ran.recording, outputs } } : undefined;
}

/** A run in another folder than the reference's is one on the sample. Nothing repeats that later, so it must be sure. */
function earlierLock({ follows, referenceFolder, cwd }: Project): Reference | undefined {
  const full = follows && tryOpenReference(referenceFolder);
  if (!full || full.conditions.cwd === cwd) return full;
  const sample = sampleOf(full);
  const unstableIn = ({ recording }: Lock) =>
    recording.outputs.flatMap(({ name, unstable }) => unstable ? name : []);
  return sample && unstableIn(full).every((name) => unstableIn(sample).includes(name)) ? sample : undefined;
}

/** The cells that make the unstable parts of an output. Undefined stands for one that is not known. */
function cellsOf(
  { role, name, cell, data, unstable = {} }: Output,
  { blobs }: Ran,
  { notebook }: Project,
): (number | undefined)[] {
  if (role === "printed" && data) {
    const lines = blobs.json<PrintedLine[]>(data);
    return Object.keys(unstable).map((key) => lines[parseInt(key)]?.[1] ?? undefined);
  }
  const naming = role === "file"
    ? notebook.cells.filter(({ source }) => source.includes(basename(name)))
    : [];
  return naming.length ? naming.map(({ index }) => index) : [cell?.index];
}

function isReached({ follows }: Project, cell: number | undefined): boolean {
  return !follows || (cell === undefined ? follows.reached.size > 0 : follows.reached.has(cell));
}

function readTheSame(before: Recording, now: Recording): boolean {
  const hashes = ({ inputs, modules }: Recording) =>
    [...inputs, ...modules].map(({ sha256 }) => sha256).sort().join();
  return hashes(before) === hashes(now);
}
