import { basename, dirname, join } from "node:path";
import { entriesOf, isTaken, removeIfEmpty } from "../../../support/file_system.ts";

/** Tells an nbproof that a run starts which processes are above it, so that it does not wait for them. */
export const PARENT_VARIABLE = "NBPROOF_PARENT";
/** Names this process. Its id would not: another container has the same ones. */
export const THIS_PROCESS = crypto.randomUUID().slice(0, 13);
const CLAIM = /^(alone|shared)_([^_]+)_([^_]*)_\w+$/;

/** The folders of this process's claims. */
const held = new Set<string>();

/**
 * The right to run in a project. It is a folder with a file that the system keeps locked for as long as the process
 * lives. A folder with no locked file is that of a run that was killed.
 */
export class Claim {
  private constructor(readonly folder: string, private readonly lock: Deno.FsFile) {}

  /**
   * Waits until no other run in `home` is alone, or, to be `alone`, until there is no other. Each run first makes its
   * claim and then looks for others, so of two that start together at least one sees the other and steps back.
   * `abandoned` are the folders of killed runs, the latest first. The claim is alone if there are any.
   */
  static async take(
    home: string,
    alone: boolean,
    { signal, onWait }: { signal?: AbortSignal; onWait?: () => void },
  ): Promise<{ claim: Claim; abandoned: string[] }> {
    for (;;) {
      const parts = [alone ? "alone" : "shared", THIS_PROCESS, Date.now(), crypto.randomUUID().slice(0, 8)];
      const claim = Claim.#make(join(home, parts.join("_")));
      const others = await othersBeside(claim.folder);
      const abandoned = others.filter(({ isLive }) => !isLive).map(({ folder }) => folder);
      // Before it was locked, another command may have taken it for abandoned.
      const isBlocked = !isTaken(join(claim.folder, "lock")) ||
        others.some((other) => other.isLive && !other.isIdle && (alone || other.alone));
      if (!isBlocked && (alone || !abandoned.length)) return { claim, abandoned };
      claim.release();
      alone ||= abandoned.length > 0;
      if (!isBlocked) continue;
      onWait?.();
      await new Promise((resolve) => setTimeout(resolve, 50 + 200 * Math.random()));
      signal?.throwIfAborted();
    }
  }

  /** Another command may remove the empty folders at this moment. */
  static #make(folder: string, tries = 5): Claim {
    try {
      Deno.mkdirSync(folder, { recursive: true });
      const lock = Deno.openSync(join(folder, "lock"), { read: true, write: true, create: true });
      lockIfSupported(lock);
      held.add(folder);
      return new Claim(folder, lock);
    } catch (error) {
      if (!(error instanceof Deno.errors.NotFound) || !tries) throw error;
      return Claim.#make(folder, tries - 1);
    }
  }

  /** Lets other runs start. The folder stays, and is still not taken for that of a killed run. */
  idle(): void {
    Deno.writeTextFileSync(join(this.folder, "idle"), "");
  }

  /** The folder of an `unfinished` run stays, for the next command to take as abandoned. */
  release(unfinished = false): void {
    this.lock.close();
    held.delete(this.folder);
    if (!unfinished) removeClaim(this.folder);
  }
}

/** Leaves no empty folder behind. */
export function removeClaim(folder: string): void {
  try {
    Deno.removeSync(folder, { recursive: true });
  } catch {
    // Another command is removing it too, or will.
  }
  removeIfEmpty(dirname(folder));
  removeIfEmpty(dirname(dirname(folder)));
}

function lockIfSupported(file: Deno.FsFile): void {
  try {
    file.lockSync(true);
  } catch {
    // Some network drives have no locks. There a claim counts as live for as long as its file exists.
  }
}

async function othersBeside(own: string) {
  const parents = Deno.env.get(PARENT_VARIABLE)?.split(" ") ?? [];
  const others = [];
  for (const { name } of entriesOf(dirname(own))) {
    const [, kind, owner, time] = CLAIM.exec(name) ?? [];
    if (!kind || name === basename(own) || parents.includes(owner)) continue;
    const folder = join(dirname(own), name);
    // On NFS, to look at its own lock would make a process lose it.
    const isLive = held.has(folder) || await isLocked(join(folder, "lock"));
    others.push({ folder, time, isLive, alone: kind === "alone", isIdle: isTaken(join(folder, "idle")) });
  }
  return others.sort((one, other) => Number(other.time) - Number(one.time));
}

async function isLocked(path: string): Promise<boolean> {
  let file: Deno.FsFile | undefined;
  try {
    file = Deno.openSync(path);
    return !await file.tryLock(false);
  } catch (error) {
    return !(error instanceof Deno.errors.NotFound);
  } finally {
    file?.close();
  }
}
