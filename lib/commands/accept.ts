import { join } from "node:path";
import type { Difference } from "../lock/compare/outcome.ts";
import { withDefaults } from "../lock/options/config.ts";
import type { Result } from "../lock/options/context.ts";
import { ACCEPT_FLAGS } from "../lock/options/prove_flags.ts";
import { Blobs } from "../running/record/blobs.ts";
import type { Output } from "../running/record/recording.ts";
import { broughtUpToDate, upgraded, withAccepted } from "../lock/reference/accept.ts";
import { changesNamed, howToChoose, unclearMove } from "../lock/reference/choose_changes.ts";
import { findReference, referenceOfPackage } from "../lock/reference/find_reference.ts";
import {
  type OutputChange,
  type Pending,
  pendingBlobs,
  readPending,
  writePending,
} from "../lock/reference/pending.ts";
import { openReference, type Reference, setsOf } from "../lock/reference/reference.ts";
import { sampleOf } from "../lock/reference/sample.ts";
import { saveReference } from "../lock/reference/save.ts";
import { counterpartOf, holdTheSame, partedNotes, siblingsOf } from "../lock/reference/siblings.ts";
import { summarize, summaryFile } from "../lock/reference/summary.ts";
import { UserError } from "../support/errors.ts";
import { typedPath } from "../support/paths.ts";
import { listed } from "../support/text.ts";
import { movePins } from "../tasks/upgrade/pins.ts";

export interface AcceptResult extends Result {
  reference_dir: string;
  /** `now` is null for an output that is no longer locked. `moved_to` is where one has turned up unchanged. */
  accepted: { name: string; was: string; now: string | null; moved_to?: string; differences: Difference[] }[];
  remaining: string[];
  /** The notebook's other references that took the same change. */
  also_updated: string[];
  notes: string[];
}

/** Takes the named differences of the last verify, or all of them, into the reference. Nothing is run. */
export function accept(names: string[], given: { reference?: string } = {}): AcceptResult {
  const reference = openReference(findReference(withDefaults(given, ACCEPT_FLAGS, ".").reference));
  const pending = pendingOf(reference);
  const taken = changesNamed(names, pending);
  const remaining = pending.changes.filter(({ name, role }) =>
    !taken.some((change) => change.name === name && change.role === role)
  );
  const changes = new Map(
    reference.recording.outputs.flatMap((output) =>
      taken.filter(({ name, role }) => name === output.name && role === output.role)
        .map((change) => [output, change] as const)
    ),
  );
  // A port leaves the notebook's other references behind, in the old environment.
  const siblings = pending.upgrade ? [] : siblingsOf(reference);
  const isMoving = pending.upgrade && !remaining.length;
  const blobs = new Blobs([
    ...pendingBlobs(reference).folders,
    ...siblings.flatMap(({ blobs }) => blobs.folders),
  ]);
  const accepted = [...changes].map(([output, { name, now, movedTo, differences = [] }]) => {
    const was = summarize(output, blobs, false).text;
    return {
      name,
      was,
      now: movedTo ? was : now && summarize(now, blobs, false).text,
      moved_to: movedTo,
      differences,
    };
  });

  const save = (one: Reference, itsChanges: Map<Output, OutputChange>) => {
    if (!itsChanges.size && !isMoving) return one;
    const privacy = one.privacy ?? pending.privacy;
    const changed = withAccepted({ ...one, privacy }, itsChanges, pending.side, blobs);
    const lock = remaining.length
      ? changed
      : isMoving
      ? upgraded(changed, pending)
      : { ...changed, recording: broughtUpToDate(changed.recording, pending) };
    return saveReference(one.folder, lock, blobs, summaryFile(lock, blobs));
  };
  // One notebook has one lock, so a copy that held the same value takes the change too.
  const others = siblings.map((sibling) => save(sibling, changesFor(sibling, reference, changes)));
  const saved = save(reference, changes);
  writePending(reference, {
    ...pending,
    reference: saved.checksum,
    changes: remaining,
    upgrade: isMoving ? undefined : pending.upgrade,
  });
  const notes = isMoving ? afterUpgrade(reference, saved) : [];
  return {
    reference_dir: saved.folder,
    accepted,
    remaining: remaining.map(({ name }) => name),
    also_updated: others.filter((one) => !siblings.includes(one)).map(({ folder }) => folder),
    notes: [...notes, ...partedNotes(saved, others)],
    next_steps: [
      ...remaining.filter(({ mayBe }) => mayBe).map((open) => `${unclearMove(open)} ${howToChoose(open)}`),
      `Review ${typedPath(saved.folder)}/summary.md, and commit the reference with the change.`,
    ],
  };
}

/** Moves the parameter sets, the sample and the package's pins along with the lock. Gives notes. */
function afterUpgrade(before: Reference, after: Reference): string[] {
  const notes = [...setsOf(after)].flatMap(([name, ofSet]) => {
    if (!readPending(ofSet)?.upgrade) {
      return `The set ${name} is still in the old environment. Run upgrade and accept again.`;
    }
    accept([], { reference: ofSet.folder });
    return [];
  });
  const sample = sampleOf(after);
  if (sample && readPending(sample)?.upgrade) accept([], { reference: sample.folder });
  else if (sample) notes.push("The sample is still in the old environment. Run upgrade and accept again.");
  const [folder, { environment }] = [join(after.folder, "..", ".."), after.recording];
  const files = referenceOfPackage(folder) === after.folder
    ? movePins(folder, before.recording.environment, environment)
    : [];
  const pins = files.length ? ` So are the pins in ${listed(files.map(typedPath), 6)}.` : "";
  return [`The lock is now on the new libraries, with Python ${environment.python}.${pins}`, ...notes];
}

function pendingOf(reference: Reference): Pending {
  const pending = readPending(reference);
  if ((pending?.changes.length || pending?.upgrade) && pending.reference === reference.checksum) {
    return pending;
  }
  throw new UserError(
    pending?.changes.length
      ? "The reference has changed since the last verify."
      : "The last verify left no difference to accept.",
    "Run `nbproof verify` or `nbproof check` first.",
  );
}

function changesFor(
  sibling: Reference,
  reference: Reference,
  changes: Map<Output, OutputChange>,
): Map<Output, OutputChange> {
  return new Map([...changes].flatMap(([output, change]) => {
    const other = counterpartOf(output, reference, sibling);
    return other && holdTheSame(output, other) ? [[other, change] as const] : [];
  }));
}
