import { join, resolve } from "node:path";
import { EXIT, UserError } from "../../support/errors.ts";
import { textIfThere } from "../../support/file_system.ts";
import { sha256, sha256OfFile } from "../../support/hash.ts";
import { exists, realPath, statOf, typedPath } from "../../support/paths.ts";
import { Blobs, damaged } from "../../running/record/blobs.ts";
import { pathOf } from "../../running/record/names.ts";
import type { Blob } from "../../running/record/node.ts";
import type { Stored } from "../../running/record/recording.ts";
import { withNamesOnDisk } from "./hashed_lock.ts";
import type { Lock } from "./lock.ts";

export type { Lean, Lock, Privacy } from "./lock.ts";
import { type FormatVersion, NEWEST_FORMAT } from "../../running/record/format.ts";

export const FORMAT = { name: "nbproof reference", version: NEWEST_FORMAT } as const;
/** A larger blob goes to `large/`, which git ignores. */
export const LARGEST_COMMITTED = 10_000_000;
/** A larger blob is checked against its hash only when it is read. */
const LARGEST_CHECKED_AT_ONCE = 2_000_000;
/** The folder for what stays on this machine. */
export const LOCAL = "local";
export const BLOB_FOLDERS = ["blobs", "large", LOCAL];

export interface Reference extends Lock, Stored {
  folder: string;
  /** Changes whenever anything in it does. */
  checksum: string;
}

/** Whether nbproof made this folder, even if it is damaged now. */
export function isReference(folder: string): boolean {
  return textIfThere(join(folder, ".gitattributes"))?.startsWith("# nbproof") ||
    !!textIfThere(join(folder, "manifest.json"))?.slice(0, 100).includes(FORMAT.name);
}

export function setFolder(reference: string, name: string): string {
  return join(reference, "sets", name);
}

/** Throws a UserError with exit code 4 unless the reference is whole. */
export function openReference(given: string): Reference {
  const folder = realPath(given);
  const file = join(folder, "manifest.json");
  if (!isReference(folder)) {
    throw new UserError(
      `There is no reference at ${typedPath(resolve(given))}.`,
      "Make one with `nbproof capture NOTEBOOK`.",
      EXIT.noReference,
    );
  }
  const { checksum, ...content } = readManifest(file);
  const { format: _, version, ...committed } = content;
  if (version > FORMAT.version) {
    throw new UserError(
      `The reference at ${
        typedPath(folder)
      } has format version ${version}, and this nbproof reads up to ${FORMAT.version}.`,
      "Upgrade nbproof.",
      EXIT.noReference,
    );
  }
  if (checksum !== sha256(JSON.stringify(content))) throw damaged(file, "does not match its checksum");
  const local = committed.privacy && localLock(folder, checksum);
  const stored = local ?? committed;
  const conditions = { ...stored.conditions, format: version };
  const placed = withPaths({ ...stored, conditions }, (name) => pathOf(name, folder));
  const lock = committed.privacy && !local ? withNamesOnDisk(placed) : placed;
  const blobs = new Blobs(BLOB_FOLDERS.map((name) => join(folder, name)));
  for (
    const blob of new Map(
      lock.recording.outputs.flatMap(({ blobs }) => blobs).map((blob) => [blob.sha256, blob]),
    ).values()
  ) {
    checkBlob(blob, blobs);
  }
  return { ...lock, folder, checksum, blobs };
}

/** Undefined for a reference that is missing or damaged. */
export function tryOpenReference(folder: string): Reference | undefined {
  try {
    return openReference(folder);
  } catch (error) {
    if (error instanceof UserError) return undefined;
    throw error;
  }
}

/** The references of the parameter sets, by name. */
export function setsOf({ folder, sets }: Reference): Map<string, Reference> {
  return new Map(sets.map((name) => [name, openReference(setFolder(folder, name))]));
}

/** The values of a private lock. A clone has none, and after a pull they may be those of an earlier lock. */
function localLock(folder: string, checksum: string): Lock | undefined {
  const file = join(folder, LOCAL, "manifest.json");
  if (!exists(file)) return undefined;
  const { checksum: own, ...content } = readManifest(file);
  if (own !== sha256(JSON.stringify(content))) throw damaged(file, "does not match its checksum");
  const { format: _, version: __, valuesOf, ...lock } = content;
  return valuesOf === checksum ? lock : undefined;
}

function readManifest(
  file: string,
): Lock & { format: string; version: FormatVersion; checksum: string; valuesOf?: string } {
  const text = textIfThere(file);
  try {
    return { ...JSON.parse(text ?? "") };
  } catch {
    throw damaged(
      file,
      text === undefined ? "is missing" : /^<{7} /m.test(text) ? "has a merge conflict" : "is not valid JSON",
    );
  }
}

function checkBlob(blob: Blob, blobs: Blobs): void {
  const path = blobs.pathOf(blob);
  if (!path) {
    if (blob.size <= LARGEST_COMMITTED) throw damaged(join(blobs.folders[0], blob.sha256), "is missing");
  } else if (statOf(path)?.size !== blob.size) throw damaged(path, "has the wrong size");
  else if (blob.size <= LARGEST_CHECKED_AT_ONCE && sha256OfFile(path) !== blob.sha256) {
    throw damaged(path, "does not match its hash");
  }
}

export function withPaths(lock: Lock, change: (path: string) => string): Lock {
  const { notebook, conditions, capture } = lock;
  return {
    ...lock,
    notebook: { ...notebook, path: change(notebook.path) },
    conditions: { ...conditions, cwd: change(conditions.cwd) },
    capture: { ...capture, environment: capture.environment && change(capture.environment) },
  };
}
