import { dirname, sep } from "node:path";
import { entriesOf, isEnvironment } from "../../../support/file_system.ts";
import { haveSameContent } from "../../../support/hash.ts";
import { statOf, upwards } from "../../../support/paths.ts";
import { copyOf, type History, isChange, type Journal, stampOf } from "./journal.ts";
import { ignoredPrefixes, UNWATCHED_FOLDER } from "./scope.ts";

/** The file system's clock lags the system's by up to one tick. */
const TICK_MS = 16;
/** A database's side files come and go with its connections, and to put back an old one would corrupt it. */
const SIDE_FILE = /(-wal|-shm|-journal|\.wal)$/;

/**
 * Who changed a file.
 * - `run`: it is just as the run left it.
 * - `probably`: the run was writing it, or was meant to.
 * - `maybe`: the run had a way to write it unannounced.
 * - `other`: nothing points to the run, or it changed after the run had let go.
 */
type Author = "run" | "probably" | "maybe" | "other";

export interface Change extends History {
  path: string;
  /** Its stamp now. */
  now: string | null;
  author: Author;
  /** The run announced a write, and did write. */
  isAnnounced: boolean;
}

/** What differs from the listings. */
export interface Scan {
  files: string[];
  newFolders: string[];
  goneFolders: string[];
}

export function scan({ listings }: Journal): Scan {
  const found: Scan = { files: [], newFolders: [], goneFolders: [] };
  const ignored = ignoredPrefixes();
  const waiting = [...listings];
  for (const [folder, listing] of waiting) {
    if (!statOf(folder)?.isDirectory) found.goneFolders.push(folder);
    const start = folder.endsWith(sep) ? folder : folder + sep;
    for (const [name, stamp] of Object.entries(listing)) {
      if (stamp !== null && stampOf(start + name) !== stamp) found.files.push(start + name);
    }
    const ignoredHere = ignored.filter((prefix) => prefix.length > start.length);
    for (const { name, isDirectory } of entriesOf(folder)) {
      const path = start + name;
      if (Object.hasOwn(listing, name) || ignoredHere.some((prefix) => (path + sep).startsWith(prefix))) {
        continue;
      }
      if (!isDirectory) found.files.push(path);
      else if (!UNWATCHED_FOLDER.test(name) && !isEnvironment(path) && !listings.has(path)) {
        found.newFolders.push(path);
        waiting.push([path, {}]);
      }
    }
  }
  return found;
}

/** Every file that is not as it was, or that holds versions which the run displaced. It should write `expected`. */
export function changesOf(journal: Journal, scanned: Scan, expected: ReadonlySet<string>): Change[] {
  const unannounced = scanned.files.filter((path) =>
    !SIDE_FILE.test(path) || stampOf(path.replace(SIDE_FILE, "")) === null
  );
  const announced = [...journal.files].filter(([, { steps }]) => [...steps].some(isChange)).map(([path]) =>
    path
  );
  return [...new Set([...announced, ...unannounced, ...expected])].sort().flatMap((path): Change[] => {
    const [history, now] = [journal.historyOf(path), stampOf(path)];
    const { before, left, isOpen, strays, steps } = history;
    const wrote = left.some((stamp) => stamp !== null && stamp !== before.stamp);
    // A copy that keeps the time of its source can leave the stamp as it was.
    const isRewritten = wrote && steps.has("write") && now !== null;
    if (now === before.stamp && !isRewritten && !strays.length) return [];
    const isAnnounced = isOpen || wrote || left.includes(null) || strays.length > 0 && left.length > 0;
    const change = { ...history, path, now, isAnnounced };
    return [{ ...change, author: authorOf(change, journal, expected.has(path)) }];
  });
}

/** Whether a change counts as the run's. A file that was opened for update and left as it was does not. */
export function isByTheRun({ path, before, now, steps, author, isAnnounced }: Change): boolean {
  if (now === null && before.stamp === null) return false;
  const wasOnlyOpened = isAnnounced && !steps.has("write") && !steps.has("remove");
  return (isAnnounced || author !== "other") && !(wasOnlyOpened && isAsBefore({ path, before }));
}

/** The user has had time to go on working, so a change that the run only may have made counts as theirs. */
export function afterAKill(change: Change, journal: Journal, timeOfDeath: number): Change {
  const { path, now, left, author } = change;
  if (journal.undoing.has(path)) return { ...change, author: author === "run" ? "run" : "probably" };
  const folder = dirname(path);
  const isKnown = now === null
    ? left.at(-1) === null && (!!statOf(folder) || journal.folders.get(folder) === "rmdir")
    : author === "run" || (author === "probably" && timeOfChange(path)[0] <= timeOfDeath);
  return isKnown ? change : { ...change, author: "other" };
}

export function isAsBefore({ path, before }: Pick<Change, "path" | "before">): boolean {
  const copy = copyOf(before);
  return copy !== undefined && haveSameContent(copy, path);
}

function authorOf(change: Omit<Change, "author">, journal: Journal, isExpected: boolean): Author {
  const { path, now, left, isOpen, steps, isAnnounced } = change;
  if (isOpen) return "probably";
  if (isAnnounced && (left.includes(now) || now === null)) return "run";
  const isInWindow = now === null ? journal.spawned : changedInWindow(path, journal);
  if (isExpected && (isInWindow || !isAnnounced)) return "probably";
  const wentToUnknownCode = !isAnnounced && [...steps].some((step) => step === "held" || isChange(step)) &&
    !steps.has("read");
  const isInOwnFolder = !isAnnounced &&
    [...upwards(dirname(path))].some((folder) => journal.folders.get(folder) === "mkdir");
  return isInWindow || wentToUnknownCode || isInOwnFolder ? "maybe" : "other";
}

function changedInWindow(path: string, { windows }: Journal): boolean {
  const [earliest, latest] = timeOfChange(path);
  return [...windows.values()].some(({ from, to }) => from <= latest && earliest <= to);
}

/** A file that was moved or unpacked keeps its old time. Then only `ctime` tells, which Deno gives in seconds. */
export function timeOfChange(path: string): [earliest: number, latest: number] {
  const { mtime, birthtime, ctime }: Partial<Deno.FileInfo> = statOf(path) ?? {};
  const times = [mtime, birthtime].map((time) => time?.getTime() ?? 0).filter((time) => time <= Date.now());
  const [exact, second] = [Math.max(0, ...times), ctime?.getTime() ?? 0];
  return exact >= second ? [exact, exact + TICK_MS] : [second, second + 1000];
}
