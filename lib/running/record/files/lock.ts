import { dirname, join } from "node:path";
import { entriesOf, removeIfEmpty } from "../../../support/file_system.ts";
import { identify, isRunning } from "../../../support/processes.ts";

/** Tells an nbproof that a run starts which processes are above it, so that it does not wait for them. */
export const PARENT_VARIABLE = "NBPROOF_PARENT";
const CLAIM = /^(alone|shared)_((\d+)_[^_]*)_\w+$/;

/** This process, as the names of its claims have it. */
let owner: string | undefined;

interface Claim {
  /** A new folder for the run. The claim lasts as long as it does. */
  folder: string;
  /** The folders of runs that were killed. This claim is alone if there are any. */
  abandoned: string[];
}

/**
 * Waits until no other run in `home` is alone, or, to be `alone`, until there is no other. Each run first makes its
 * folder and then looks for others, so of two that start together at least one sees the other and steps back.
 */
export async function claim(
  home: string,
  alone: boolean,
  { signal, onWait }: { signal?: AbortSignal; onWait?: () => void },
): Promise<Claim> {
  owner ??= `${Deno.pid}_${encodeURIComponent(identify(Deno.pid).started ?? "")}`;
  for (;;) {
    const name = `${alone ? "alone" : "shared"}_${owner}_${crypto.randomUUID().slice(0, 8)}`;
    const folder = join(home, name);
    makeFolder(folder);
    const others = entriesOf(home).flatMap((entry) => entry.name === name ? [] : claimOf(entry.name));
    const abandoned = others.filter(({ isLive }) => !isLive).map(({ name }) => join(home, name));
    const isBlocked = others.some((other) => other.isLive && (alone || other.alone));
    if (!isBlocked && (alone || !abandoned.length)) return { folder, abandoned };
    Deno.removeSync(folder);
    alone ||= abandoned.length > 0;
    if (!isBlocked) continue;
    onWait?.();
    await new Promise((resolve) => setTimeout(resolve, 50 + 200 * Math.random()));
    signal?.throwIfAborted();
  }
}

/** Ends a claim, and leaves no empty folder behind. */
export function release(folder: string): void {
  Deno.removeSync(folder, { recursive: true });
  removeIfEmpty(dirname(folder));
  removeIfEmpty(dirname(dirname(folder)));
}

/** Another command may remove the empty folders above it at this moment. */
function makeFolder(folder: string, tries = 5): void {
  try {
    Deno.mkdirSync(folder, { recursive: true });
  } catch (error) {
    if (!(error instanceof Deno.errors.NotFound) || !tries) throw error;
    makeFolder(folder, tries - 1);
  }
}

function claimOf(name: string): { name: string; alone: boolean; isLive: boolean }[] {
  const [, kind, by, pid] = CLAIM.exec(name) ?? [];
  if (!kind || Deno.env.get(PARENT_VARIABLE)?.split(" ").includes(pid)) return [];
  const started = decodeURIComponent(by.slice(pid.length + 1));
  return [{
    name,
    alone: kind === "alone",
    isLive: by === owner || isRunning({ pid: Number(pid), started }),
  }];
}
