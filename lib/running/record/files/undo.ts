import { join } from "node:path";
import { groupBy } from "../../../support/collections.ts";
import { copyFile, isTaken, makeLink, moveFile, removeIfEmpty } from "../../../support/file_system.ts";
import { haveSameContent, sha256IfFile } from "../../../support/hash.ts";
import { IS_WINDOWS, statOf, typedPath } from "../../../support/paths.ts";
import { listed } from "../../../support/text.ts";
import { type Change, isAsBefore, type Scan } from "./changes.ts";
import type { Displaced } from "./displaced.ts";
import { copyOf, type Journal, linkOf, stampOf, type Version } from "./journal.ts";
import { detach, largeAndRenamed } from "./links.ts";
import { asideOf, canHoldFile, type Plan } from "./rewind.ts";

/** How much of a run is taken back: a first run stays if it succeeds, and its new files stay if it fails. */
export type Extent = "all" | "all but new files" | "nothing";

export interface Observed {
  journal: Journal;
  scanned: Scan;
  changes: Change[];
  /** What is gone may then have been moved or removed by the user since. */
  wasKilled?: boolean;
}

const EARLIER = "The earlier content of";

/** Takes back what a run did to the files, and discards no byte that may be another's. Gives notes for the user. */
export function undo(
  folder: string,
  plan: Plan,
  seen: Observed,
  extent: Extent,
  displaced: Displaced,
): string[] {
  const { journal, scanned, changes, wasKilled } = seen;
  const isStillThere = largeAndRenamed(join(folder, "copies"));
  const planned = new Map(plan.files.map((file, at) => [file.path, { ...file, aside: asideOf(folder, at) }]));
  /** Whether the same bytes are at hand anyway. */
  const isRedundant = (version: string, { path, before }: Change) => {
    const { aside, result } = planned.get(path) ?? {};
    return [aside, copyOf(before)].some((other) => other && haveSameContent(other, version)) ||
      (!!result && sha256IfFile(version) === result);
  };
  const isUndone = ({ path, before, now, author }: Change) => {
    if (extent === "nothing" || (before.stamp !== null && !canRestore(before))) return false;
    if (extent !== "all" && before.stamp === null && !planned.get(path)?.wasThere) return false;
    return author === "run" || author === "probably" ||
      (now === null && !wasKilled && (extent === "all" || author === "maybe"));
  };
  const undone = new Set(changes.filter(isUndone));
  const notes = wasKilled ? [] : notesOn(changes, undone, extent);
  // Should this be cut short, the next command must take a half-restored file for the run's.
  const reopened = [...undone].map(({ path }) => `${JSON.stringify(["undoing", path, null])}\n`);
  if (undone.size) appendIfThereIsRoom(join(folder, "journal"), reopened.join(""));

  for (const change of changes) {
    const { path, before, strays, now, author } = change;
    for (const copy of strays.flatMap((stray) => copyOf(stray) ?? [])) {
      const staysInPlace = !undone.has(change) && haveSameContent(copy, path);
      if (!isRedundant(copy, change) && !staysInPlace) {
        displaced.keep(copy, path, "A version that the run replaced of");
      }
    }
    const earlier = copyOf(before);
    if (!undone.has(change)) {
      if (earlier && !isStillThere(earlier) && !haveSameContent(earlier, path)) {
        displaced.keep(earlier, path, EARLIER);
      }
    } else if (stampOf(path) !== null) {
      const isOwn = author === "run" && stampOf(path) === now;
      if (!isOwn && !isRedundant(path, change)) {
        displaced.keep(path, path, "What was written during the run to");
      } else if (!earlier || Deno.lstatSync(path).ino !== before.inode) Deno.removeSync(path);
    }
  }
  const folders = (event: string) =>
    [...journal.folders].flatMap(([path, first]) => first === event ? path : []);
  if (extent === "all") folders("mkdir").sort().reverse().forEach(removeIfEmpty);
  const gone = [...folders("rmdir"), ...wasKilled ? [] : scanned.goneFolders].sort();
  for (const path of extent === "nothing" ? [] : gone) {
    if (!isTaken(path) && canHoldFile(path)) Deno.mkdirSync(path, { recursive: true });
  }
  for (const { path, before } of undone) restore(path, before, displaced);
  if (extent !== "nothing") restoreModes(journal);
  return notes;
}

function restoreModes({ modes }: Journal): void {
  for (const [path, { before, set }] of IS_WINDOWS ? [] : modes) {
    if (((statOf(path)?.mode ?? -1) & 0o7777) === set) Deno.chmodSync(path, before);
  }
}

function canRestore(version: Version): boolean {
  return linkOf(version) !== undefined || copyOf(version) !== undefined;
}

/** A file that is still there is written in place, which keeps its owner and its other names. */
function restore(path: string, before: Version, displaced: Displaced): void {
  const [link, copy] = [linkOf(before), copyOf(before)];
  if (before.stamp !== null) removeIfEmpty(path);
  const isFree = canHoldFile(path) && !isTaken(path);
  if (link !== undefined && isFree) makeLink(link, path);
  else if (copy && isFree) {
    // The run may have renamed the file, and that name may stay.
    detach(copy, before.names);
    moveFile(copy, path);
  } else if (copy && statOf(path)?.isFile && statOf(path)?.ino === before.inode) {
    // A hard link to the file itself, which is unchanged.
    if (statOf(copy)?.ino !== before.inode) copyFile(copy, path);
  } else if (copy) displaced.keep(copy, path, EARLIER);
}

/** The files that changed with nothing to point to the run. They stay, and a repeat may yet show whose they are. */
export function unclaimedIn(changes: Change[]): string[] {
  const isUnclaimed = ({ author, isAnnounced, now }: Change) =>
    author === "other" && !isAnnounced && now !== null;
  return changes.filter((one) => isUnclaimed(one) && !isUnchanged(one)).map(({ path }) => typedPath(path));
}

function isUnchanged(change: Change): boolean {
  return change.now === change.before.stamp || isAsBefore(change);
}

function notesOn(changes: Change[], undone: Set<Change>, extent: Extent): string[] {
  const reasonOf = (change: Change) => {
    const { author, isAnnounced, now } = change;
    const isRuns = author === "run" || author === "probably";
    if (isUnchanged(change)) return undefined;
    if (undone.has(change)) return isRuns ? undefined : "Gone after the run, and put back";
    if (author === "other" && isAnnounced) return "Changed after the run had written it, and left in place";
    if (author === "other") return now === null ? "Removed during the run" : undefined;
    if (extent !== "all") return undefined;
    return isRuns
      ? "Changed by the run, with no copy to put back"
      : "Perhaps changed by the run, and left in place";
  };
  return [...groupBy(changes, reasonOf)].flatMap(([reason, files]) =>
    reason ? `${reason}: ${listed(files.map(({ path }) => typedPath(path)), 6)}.` : []
  );
}

function appendIfThereIsRoom(path: string, text: string): void {
  try {
    Deno.writeTextFileSync(path, text, { append: true });
  } catch {
    // On a full disk the undo matters more, and it makes room.
  }
}
