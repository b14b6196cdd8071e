import { dirname, join } from "node:path";
import { isTaken, makeLink, moveFile, removeIfEmpty } from "../../../support/file_system.ts";
import { haveSameContent, sha256IfFile } from "../../../support/hash.ts";
import { IS_WINDOWS, statOf } from "../../../support/paths.ts";
import type { Blobs } from "../blobs.ts";
import type { Displaced } from "./displaced.ts";
import { stampOf } from "./journal.ts";

/** A file that the run should write. The one at position n waits as `aside/<n>` in the run's folder. */
interface PlannedFile {
  path: string;
  /** What stands in for it during the run. */
  original?: { sha256: string; size: number; link?: string };
  /** The hash of what the earlier run wrote there. */
  result?: string;
  wasThere: boolean;
}

/** Written before anything moves, so that the next command can finish the job after a kill. */
export interface Plan {
  root: string;
  /** It is a first run whose new files stay, even if it fails. */
  isFirst: boolean;
  files: PlannedFile[];
  /** Other files that it should write. */
  alsoExpected: string[];
  /** The folders that the earlier run made. */
  folders: { path: string; wasThere: boolean }[];
}

export function asideOf(folder: string, at: number): string {
  return join(folder, "aside", String(at));
}

/** Makes the files as they were before the earlier run. Gives those whose originals are not to be had. */
export function rewind(folder: string, plan: Plan, originals: Blobs): string[] {
  const lacking = plan.files.filter(({ path, original }, at) => {
    const aside = asideOf(folder, at);
    if (stampOf(path) !== null) moveFile(path, aside);
    if (!original) return false;
    const source = originals.pathOf(original) ??
      (sha256IfFile(aside) === original.sha256 ? aside : undefined);
    if (original.link !== undefined) makeLink(original.link, path);
    else if (source) moveFile(standIn(source, folder, statOf(aside)?.mode), path);
    return original.link === undefined && !source;
  });
  for (const { path } of [...plan.folders].reverse()) removeIfEmpty(path);
  return lacking.map(({ path }) => path);
}

/** It looks old, so that a write within the same tick of the file system's clock still shows. */
function standIn(source: string, folder: string, mode?: number | null): string {
  const path = join(folder, "stand-in");
  Deno.copyFileSync(source, path);
  if (mode && !IS_WINDOWS) Deno.chmodSync(path, mode & 0o7777);
  const earlier = new Date(Date.now() - 10_000);
  Deno.utimeSync(path, earlier, earlier);
  return path;
}

/**
 * Returns what was set aside, once the run is undone. With `keepsNew`, what the run wrote replaces it. After a kill, a
 * folder that the user has since moved away is not made again.
 */
export function putBack(
  folder: string,
  plan: Plan,
  displaced: Displaced,
  keepsNew: boolean,
  wasKilled = false,
): void {
  const emptied = new Set(plan.folders.map(({ path }) => path));
  const hasPlace = (path: string): boolean =>
    !wasKilled || isTaken(dirname(path)) || (emptied.has(dirname(path)) && hasPlace(dirname(path)));
  plan.files.forEach(({ path, original, wasThere }, at) => {
    const aside = asideOf(folder, at);
    if (keepsNew && isTaken(path)) return;
    const isStandIn = () =>
      original?.link === undefined
        ? sha256IfFile(path) === original?.sha256
        : stampOf(path) === `-> ${original.link}`;
    // A file that was there and is not aside was never moved, so it is the user's own.
    if (original && (isTaken(aside) || !wasThere) && isStandIn()) Deno.removeSync(path);
    if (!isTaken(aside)) return;
    const isFree = canHoldFile(path) && (!isTaken(path) || haveSameContent(aside, path));
    if (isFree && hasPlace(path)) moveFile(aside, path);
    else displaced.keep(aside, path, "The earlier content of");
  });
  for (const { path, wasThere } of plan.folders) {
    if (wasThere && !isTaken(path) && canHoldFile(path) && hasPlace(path)) {
      Deno.mkdirSync(path, { recursive: true });
    }
  }
  for (const { path, wasThere } of [...plan.folders].reverse()) {
    if (!wasThere && !keepsNew) removeIfEmpty(path);
  }
}

/** False if a file has taken the place of a folder above it. */
export function canHoldFile(path: string): boolean {
  const folder = dirname(path);
  return isTaken(folder) ? !!statOf(folder)?.isDirectory : folder !== path && canHoldFile(folder);
}
