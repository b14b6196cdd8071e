import { basename, dirname, join } from "node:path";
import { textIfThere } from "../../../support/file_system.ts";
import { upwards } from "../../../support/paths.ts";
import { type Consulted, type Lookup, newConsulted } from "./consulted.ts";

/** One state of a file or a link. */
export interface Version {
  /** Null if nothing was there. */
  stamp: string | null;
  /** Where a copy of it is. */
  copy?: string;
  inode?: number;
  /** How many names the file had, apart from nbproof's own. */
  names?: number;
}

/** `named` is to a program that the run started, and `held` by one of its variables. */
export type Step = "read" | "named" | "held" | "write" | "update" | "touch" | "remove";

export interface History {
  before: Version;
  /** Further versions that the run found in place, and did not make. */
  strays: Version[];
  steps: Set<Step>;
  /** The stamps that the file had whenever the run let go of it. */
  left: (string | null)[];
  /** The run announced a write, and has not let go. */
  isOpen: boolean;
}

/** One Python of the run. */
interface Part {
  /** When it started. */
  from: number;
  /** The files that it read before it wrote them, if it did. */
  reads: Set<string>;
  writes: Set<string>;
  /** The folders that it listed, and the paths that the user's code looked for in vain. */
  lists: Set<string>;
  /** The folders that it made. */
  made: Set<string>;
}

/** What the worker wrote down during one run. `worker/record/files/journal.py` has the other side. */
export class Journal {
  readonly files = new Map<string, History>();
  /** By folder, the stamps of its entries before the run used it. That of a folder is null. */
  readonly listings = new Map<string, Record<string, string | null>>();
  /** The first thing that the run did to each. */
  readonly folders = new Map<string, "mkdir" | "rmdir">();
  /** The times, in milliseconds, in which it may have written unannounced. */
  readonly windows = new Map<string, { from: number; to: number }>();
  readonly parts: Part[] = [];
  /** The permissions that the run changed: what they were, and what it last set. */
  readonly modes = new Map<string, { before: number; set: number }>();
  /** The files that nbproof had begun to put back when it was killed. */
  readonly undoing = new Set<string>();
  readonly consulted: Consulted = newConsulted();
  /** It started a program that is not observed. The workers of a pool are. */
  spawned = false;
  /** It started the workers of a pool. */
  hadWorkers = false;
  /** What the other Pythons of the run did on the network. The first one tells the transcript, with the cell. */
  readonly network = { connected: false, effects: new Set<string>() };
  /** A file of which no copy could be made. */
  failed?: { path: string; reason: string };

  /** `moved` gives where a path is now, for a project that has moved since the run. */
  constructor(private readonly folder: string, moved = (path: string) => path) {
    // A last line that a kill cut short announced nothing.
    const lines = (textIfThere(join(folder, "journal")) ?? "").split("\n").slice(0, -1);
    const entries = lines.map((line) => JSON.parse(line));
    const temporary = new Set(entries.flatMap(([event, path]) => event === "temporary" ? path : []));
    for (const [event, subject, detail] of entries) {
      if (temporary.size && [...upwards(subject)].some((above) => temporary.has(above))) continue;
      this.#take(event, subject, moved(subject), detail);
    }
  }

  /** It set out to change a file, if only for a moment. */
  get announcedWrites(): boolean {
    return [...this.files.values()].some(({ steps }) => [...steps].some(isChange));
  }

  /** Its stamp by the listings: null if nothing was there, undefined if they do not tell. */
  listedStamp(path: string): string | null | undefined {
    const [folder, name] = [dirname(path), basename(path)];
    const listing = this.listings.get(folder);
    if (listing) return Object.hasOwn(listing, name) ? listing[name] : null;
    return this.isNew(folder) ? null : undefined;
  }

  /** Whether the listings show that nothing was there, not even a folder. */
  isNew(path: string): boolean {
    const listing = this.listings.get(dirname(path));
    return listing
      ? !Object.hasOwn(listing, basename(path))
      : dirname(path) !== path && this.isNew(dirname(path));
  }

  /** For a file that the listings lack, the first state seen stands for the one before the run. */
  historyOf(path: string, seen: () => string | null = () => stampOf(path)): History {
    const known = this.files.get(path);
    if (known) return known;
    const listed = this.listedStamp(path);
    const before = { stamp: listed === undefined ? seen() : listed };
    const history: History = { before, strays: [], steps: new Set(), left: [], isOpen: false };
    this.files.set(path, history);
    return history;
  }

  /** `path` is where the `subject` is now, for the events whose subject is a file. */
  // deno-lint-ignore no-explicit-any
  #take(event: string, subject: string, path: string, detail: any): void {
    switch (event) {
      case "started":
        this.parts.push({
          from: detail,
          reads: new Set(),
          writes: new Set(),
          lists: new Set(),
          made: new Set(),
        });
        break;
      case "listed":
        return this.#listed(path, detail);
      case "consulted":
        return this.#consulted(subject, detail);
      case "missed":
        return this.#missed(path);
      case "found":
        return this.#found(path, detail);
      case "left":
        return this.#left(path, detail);
      case "mkdir":
      case "rmdir":
        this.folders.set(path, this.folders.get(path) ?? event);
        if (event === "mkdir") this.parts.at(-1)?.made.add(path);
        break;
      case "mode":
        this.modes.set(path, { ...detail, ...this.modes.get(path), set: detail.set });
        break;
      case "variable":
        this.consulted.variables.push({ name: subject, ...detail });
        break;
      case "opened":
        this.windows.set(subject, { from: detail, to: Infinity });
        break;
      case "closed":
        this.windows.set(subject, { from: 0, ...this.windows.get(subject), to: detail });
        break;
      case "spawn":
        this.spawned = true;
        break;
      case "worker":
        this.hadWorkers = true;
        break;
      case "connected":
        this.network.connected = true;
        break;
      case "effect":
        this.network.effects.add(subject);
        break;
      case "undoing":
        this.undoing.add(path);
        break;
      case "failed":
        this.failed ??= { path, reason: detail };
        break;
      default:
        this.#step(path, event as Step);
    }
  }

  /** A later Python of the run lists the folders again, when they are no longer as before the run. */
  #listed(folder: string, stamps: Record<string, string | null>): void {
    if (!this.listings.has(folder) && !this.isNew(folder)) this.listings.set(folder, stamps);
  }

  #consulted(subject: string, how: Lookup): void {
    this.consulted[how].add(subject);
    if (how === "names" || how === "entries" || how === "absent") this.parts.at(-1)?.lists.add(subject);
  }

  #missed(path: string): void {
    this.consulted.exists.add(path);
    this.#usedByPart(path, "read");
  }

  #usedByPart(path: string, step: Step): void {
    const part = this.parts.at(-1);
    if (isChange(step)) part?.writes.add(path);
    else if (step !== "held" && !part?.writes.has(path)) part?.reads.add(path);
  }

  #step(path: string, step: Step): void {
    this.#usedByPart(path, step);
    const history = this.historyOf(path);
    history.steps.add(step);
    history.isOpen ||= isChange(step);
  }

  #left(path: string, stamp: string | null): void {
    const history = this.historyOf(path);
    history.isOpen = false;
    history.left.push(stamp);
  }

  #found(path: string, { stamp, copy, inode, names }: Version): void {
    const history = this.historyOf(path, () => stamp);
    const version = { stamp, copy: copy ? join(this.folder, "copies", copy) : undefined, inode, names };
    const { before, steps, left } = history;
    const isUntouched = ![...steps].some(isChange);
    const isUnlisted = this.listedStamp(path) === undefined && !before.copy;
    if (isUntouched && (isUnlisted || stamp === before.stamp)) history.before = version;
    // A forked child does not know what its siblings wrote.
    else if (stamp === null || history.isOpen || left.includes(stamp)) return;
    else if (isUntouched && before.stamp !== null && (!this.spawned || !before.copy)) {
      // Another program has saved it since the run began, so that is the version to go back to.
      history.strays.push(before);
      history.before = version;
    } else history.strays.push(version);
  }
}

export function isChange(step: Step): boolean {
  return step !== "read" && step !== "named" && step !== "held";
}

/** Changes whenever a file or a link does. Null for anything else. The worker's `stamp_of` gives the same. */
export function stampOf(path: string): string | null {
  try {
    const { isFile, isSymlink, size, mtime } = Deno.lstatSync(path);
    if (isSymlink) return `-> ${Deno.readLinkSync(path).replace("\\\\?\\", "")}`;
    return isFile ? `${size} ${mtime?.getTime()}` : null;
  } catch {
    return null;
  }
}

/** Where a version leads, if it is a link. */
export function linkOf({ stamp }: Version): string | undefined {
  return stamp?.startsWith("-> ") ? stamp.slice(3) : undefined;
}

/** The copy of a version. A hard link is none once something has written to the file. */
export function copyOf({ stamp, copy }: Version): string | undefined {
  const now = copy ? stampOf(copy) : null;
  return now !== null && (now === stamp || !copy?.endsWith(".link")) ? copy : undefined;
}
