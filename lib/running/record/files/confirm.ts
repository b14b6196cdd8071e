import { listed } from "../../../support/text.ts";
import { keyOf } from "../blobs.ts";
import { type Output, touchedFiles } from "../recording.ts";
import type { Ran } from "../run.ts";

/** A longer run is not repeated unasked. */
const QUICK_SECONDS = 60;

/** Whether a repeat should follow even if none was asked for, to learn who wrote some files. */
export function needsConfirming({ doubts, seconds }: Ran): boolean {
  return doubts.locked.length + doubts.left.length > 0 && seconds < QUICK_SECONDS;
}

/** Settles which unannounced files are the notebook's: those that changed in the repeat too. */
export function confirmFiles(first: Ran, again: Ran): [first: Ran, again: Ran] {
  const { recording: { outputs, footprint }, doubts } = first;
  const { footprint: repeated } = again.recording;
  const secondOf = new Map(again.doubts.left.map(({ output }) => [output.name, output]));
  const writtenAgain = new Set([...touchedFiles(repeated), ...repeated.inPlace ?? []]);
  const dropped = new Set(doubts.locked.filter((name) => !writtenAgain.has(name) && !secondOf.has(name)));
  // An existing file that gets other bytes each time is likelier a log, or open in an editor.
  const added = doubts.left.filter(({ output, isNew }) =>
    secondOf.has(output.name) && (isNew || haveSameBytes(output, secondOf.get(output.name)))
  ).map(({ output }) => output);
  const fileOf = (some: Output[], name: string) =>
    some.find((one) => one.role === "file" && one.name === name);
  // What a program writes alike each time can be set aside like any other result.
  const alike =
    footprint.inPlace?.filter((name) =>
      haveSameBytes(fileOf(outputs, name), fileOf(again.recording.outputs, name))
    ) ?? [];
  const stays = (name: string) => !dropped.has(name);
  const inPlace = footprint.inPlace?.filter((name) => stays(name) && !alike.includes(name));
  const recording = {
    ...first.recording,
    outputs: [...outputs.filter(({ role, name }) => role !== "file" || stays(name)), ...added],
    footprint: {
      ...footprint,
      created: [...footprint.created.filter(stays), ...alike, ...added.map(({ name }) => name)],
      overwritten: footprint.overwritten.filter(({ name }) => stays(name)),
      deleted: footprint.deleted?.filter(stays),
      inPlace: inPlace?.length ? inPlace : undefined,
    },
  };
  const locked = new Set(recording.outputs.map(({ name }) => name));
  const doubted = [...dropped, ...doubts.left.map(({ output }) => output.name), ...secondOf.keys()];
  const others = [...new Set(doubted)].filter((name) => !locked.has(name));
  const parts = first.parts.map((part) => ({
    ...part,
    writes: part.writes.filter((name) => !others.includes(name)),
  }));
  const outputsAgain = [
    ...again.recording.outputs,
    ...[...secondOf.values()].filter(({ name }) => locked.has(name)),
  ];
  return [
    { ...first, recording, parts, unclaimed: others, doubts: { locked: [], left: [] } },
    { ...again, recording: { ...again.recording, outputs: outputsAgain }, unclaimed: [] },
  ];
}

/** All that the user is told of a run's files. */
export function notesOfRun({ notes, unclaimed }: Pick<Ran, "notes" | "unclaimed">): string[] {
  const changed = "Changed during the run, perhaps by another program, and left in place";
  return [...unclaimed.length ? [`${changed}: ${listed(unclaimed, 6)}.`] : [], ...notes];
}

function haveSameBytes(one?: Output, other?: Output): boolean {
  return !!one?.data && !!other?.data && keyOf(one.data) === keyOf(other.data);
}
