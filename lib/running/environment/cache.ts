// The folder of shared environments: who uses which, and how large it may grow.
import { join } from "node:path";
import { writeAtomically } from "../../support/atomic_write.ts";
import { entriesOf, textIfThere } from "../../support/file_system.ts";
import { statOf } from "../../support/paths.ts";
import { identify, isRunning } from "../../support/processes.ts";
import { type Building, cachePath } from "./tools.ts";

const DEFAULT_GIGABYTES = 5;
/** Written last, so a folder without it was not finished. Its time is that of the last use. */
export const FINISHED = "nbproof.json";

export function environmentFolder(name: string): string {
  return cachePath("environments", name);
}

export function environmentNames(): string[] {
  return entriesOf(cachePath("environments")).map(({ name }) => name);
}

/** Only those who want the same thing wait for each other. */
export async function withLock<Value>(
  name: string,
  { signal }: Building,
  body: () => Promise<Value>,
): Promise<Value> {
  Deno.mkdirSync(cachePath("locks"), { recursive: true });
  const lock = Deno.openSync(cachePath("locks", name), { create: true, write: true });
  try {
    await lock.lock(true);
    signal?.throwIfAborted();
    return await body();
  } finally {
    lock.close();
  }
}

/** To be called before the environment is looked at, and under its lock. */
export function markInUse(name: string): void {
  writeAtomically(cachePath("users", `${name}.${Deno.pid}`), JSON.stringify(identify(Deno.pid)));
}

/** The environments that running commands have used, apart from this one if `others`. */
function inUse({ others }: { others: boolean }): Set<string> {
  const names = new Set<string>();
  for (const { name } of entriesOf(cachePath("users"))) {
    const user = JSON.parse(textIfThere(cachePath("users", name)) || "{}");
    if (user.pid === Deno.pid ? !others : isRunning(user)) names.add(name.split(".")[0]);
    else if (user.pid !== Deno.pid) remove(cachePath("users", name));
  }
  return names;
}

export function remove(path: string): void {
  try {
    Deno.removeSync(path, { recursive: true });
  } catch (error) {
    if (!(error instanceof Deno.errors.NotFound)) throw error;
  }
}

/** Gives the environment's folder to `take`, which removes or moves it, unless another command uses it. */
export function release(
  name: string,
  building: Building,
  take: (folder: string) => void = remove,
): Promise<void> {
  return withLock(name, building, () => {
    if (!inUse({ others: true }).has(name)) {
      remove(join(environmentFolder(name), FINISHED));
      take(environmentFolder(name));
    }
    return Promise.resolve(remove(cachePath("users", `${name}.${Deno.pid}`)));
  });
}

export function bytesIn(folder: string): number {
  return entriesOf(folder).reduce((sum, { name, isDirectory, isFile }) => {
    const path = join(folder, name);
    return sum + (isDirectory ? bytesIn(path) : isFile ? statOf(path)?.size ?? 0 : 0);
  }, 0);
}

/** Removes what a killed build left, and the environments that were used longest ago, until the rest fit the limit. */
export async function trim(building: Building): Promise<void> {
  const limit = 1e9 * (Number(Deno.env.get("NBPROOF_CACHE_GB")) || DEFAULT_GIGABYTES);
  const all = environmentNames().map((name) => {
    const file = join(environmentFolder(name), FINISHED);
    const { bytes = bytesIn(environmentFolder(name)) } = JSON.parse(textIfThere(file) ?? '{"bytes": 0}');
    return { name, bytes, used: statOf(file)?.mtime?.getTime() ?? 0 };
  });
  const busy = inUse({ others: false });
  let total = all.reduce((sum, { bytes }) => sum + bytes, 0);
  for (
    const { name, bytes, used } of all.filter(({ name }) => !busy.has(name)).sort((a, b) => a.used - b.used)
  ) {
    if (used && total <= limit) break;
    await release(name, building);
    total -= bytes;
  }
}

/** Removes the environments that no other running nbproof has used, and the Pythons once none is left. Gives their number. */
export function removeSharedEnvironments(): number {
  const busy = inUse({ others: true });
  const idle = environmentNames().filter((name) => !busy.has(name));
  idle.map(environmentFolder).forEach(remove);
  for (const { name } of busy.size ? [] : entriesOf(cachePath("pythons"))) remove(cachePath("pythons", name));
  return idle.length;
}
