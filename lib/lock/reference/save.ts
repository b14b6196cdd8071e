import { join } from "node:path";
import { writeAtomically } from "../../support/atomic_write.ts";
import { picked } from "../../support/collections.ts";
import { UserError } from "../../support/errors.ts";
import { entriesOf, moveFile, removeIfEmpty, textIfThere } from "../../support/file_system.ts";
import { sha256 } from "../../support/hash.ts";
import { exists, isInside, realPath, statOf, typedPath } from "../../support/paths.ts";
import { Blobs } from "../../running/record/blobs.ts";
import { storedName } from "../../running/record/names.ts";
import type { Blob } from "../../running/record/node.ts";
import { hashedLock, hashedSummary } from "./hashed_lock.ts";
import {
  BLOB_FOLDERS,
  FORMAT,
  isReference,
  LARGEST_COMMITTED,
  LOCAL,
  type Lock,
  type Reference,
  setFolder,
  setsOf,
  withPaths,
} from "./reference.ts";

/** In the manifest's order. A `Reference` that is saved again has other keys too, which are not stored. */
const STORED_KEYS = [
  "notebook",
  "conditions",
  "capture",
  "cells",
  "findings",
  "sets",
  "literals",
  "lean",
  "aliases",
  "privacy",
  "recording",
] as const;

const GIT_FILES = {
  ".gitattributes":
    "# nbproof: these files are checked by hash, so git must not convert their line ends.\n* -text\n",
  ".gitignore": "/large/\n/local/\n",
};

/** Throws unless a reference can be written there without harm to anything else. */
export function checkRoomForReference(folder: string): void {
  const isFree = exists(folder) ? statOf(folder)!.isDirectory && !entriesOf(folder).length : true;
  if (isFree || isReference(folder)) return;
  throw new UserError(
    `${typedPath(folder)} holds other files, and is no reference.`,
    "Pass --out with a new or an empty folder.",
  );
}

/**
 * Writes blobs first and the manifest last, so that an old reference stays valid until the new one is. `summary`
 * is the readable file. Blobs that lie in `scratch` are linked, not copied.
 */
export function saveReference(
  given: string,
  lock: Lock,
  source: Blobs,
  summary: string,
  scratch?: string,
): Reference {
  const folder = realPath(given);
  checkRoomForReference(folder);
  const kept = picked(lock, STORED_KEYS);
  const { sets, privacy, recording } = kept;
  writeTexts(folder, GIT_FILES);
  const blobs = new Blobs([join(folder, "blobs"), ...source.folders]);
  const committed = privacy ? hashedLock(kept, blobs) : kept;

  const homes = new Map<string, Blob>();
  const blobsOf = ({ recording }: Lock) => recording.outputs.flatMap(({ blobs }) => blobs);
  for (const blob of [...recording.footprint.overwritten, ...privacy ? blobsOf(kept) : []]) {
    homes.set(join(folder, LOCAL, blob.sha256), blob);
  }
  for (const blob of blobsOf(committed)) {
    homes.set(join(folder, blob.size > LARGEST_COMMITTED ? "large" : "blobs", blob.sha256), blob);
  }
  for (const [home, blob] of homes) {
    const from = source.pathOf(blob) ?? blobs.pathOf(blob);
    if (from && from !== home) placeBlob(from, home, !!scratch && isInside(scratch, from));
  }

  const { checksum, text } = manifestOf(committed, folder);
  if (privacy) {
    const local = manifestOf(kept, folder, checksum).text;
    writeTexts(join(folder, LOCAL), { "summary.md": summary, "manifest.json": local });
  }
  writeTexts(folder, { "summary.md": privacy ? hashedSummary(committed) : summary, "manifest.json": text });
  if (!privacy) removeTexts(join(folder, LOCAL));
  removeBlobs(folder, (path) => !homes.has(path));
  for (const { name } of entriesOf(join(folder, "sets"))) {
    if (!sets.includes(name)) removeReference(setFolder(folder, name));
  }
  return { ...kept, folder, checksum, blobs: new Blobs(BLOB_FOLDERS.map((name) => join(folder, name))) };
}

/** `valuesOf` is the checksum of the committed manifest that this one holds the values of. */
function manifestOf(lock: Lock, folder: string, valuesOf?: string): { checksum: string; text: string } {
  const stored = withPaths(lock, (path) => storedName(realPath(path), folder));
  const { format: version, ...conditions } = stored.conditions;
  const content = { format: FORMAT.name, version, valuesOf, ...stored, conditions };
  const checksum = sha256(JSON.stringify(content));
  return { checksum, text: manifestText({ ...content, checksum }) };
}

function writeTexts(folder: string, texts: Record<string, string>): void {
  for (const [name, text] of Object.entries(texts)) {
    if (textIfThere(join(folder, name)) !== text) writeAtomically(join(folder, name), text);
  }
}

function removeTexts(folder: string): void {
  const own = ["manifest.json", "summary.md", ...Object.keys(GIT_FILES)].map((name) => join(folder, name));
  for (const path of own.filter(exists)) Deno.removeSync(path);
}

/** With its parameter sets. */
export function copyReference(reference: Reference, folder: string): Reference {
  const copy = saveReference(
    folder,
    reference,
    reference.blobs,
    textIfThere(join(reference.folder, reference.privacy ? LOCAL : "", "summary.md")) ?? "",
  );
  for (const [name, ofSet] of setsOf(reference)) copyReference(ofSet, setFolder(folder, name));
  return copy;
}

function placeBlob(from: string, home: string, mayLink: boolean): void {
  const part = `${home}.${Deno.pid}`;
  Deno.mkdirSync(join(home, ".."), { recursive: true });
  try {
    if (!mayLink) throw new Error("a link would let damage to one reference reach the other");
    Deno.linkSync(from, part);
  } catch {
    Deno.copyFileSync(from, part);
  }
  moveFile(part, home);
  // Renaming one link to a file over another leaves both.
  if (exists(part)) Deno.removeSync(part);
}

function removeBlobs(folder: string, isUnused: (path: string) => boolean): void {
  for (const blobs of BLOB_FOLDERS.map((name) => join(folder, name))) {
    for (const { name } of entriesOf(blobs)) {
      if (/^[0-9a-f]{64}$/.test(name) && isUnused(join(blobs, name))) Deno.removeSync(join(blobs, name));
    }
    removeIfEmpty(blobs);
  }
}

function removeReference(folder: string): void {
  if (!isReference(folder)) return;
  removeTexts(join(folder, LOCAL));
  removeBlobs(folder, () => true);
  removeTexts(folder);
  removeIfEmpty(folder);
}

/** An output is one line, so that a changed result is one changed line in a pull request. */
function manifestText(value: unknown, depth = 0): string {
  const isOpened = typeof value === "object" && value !== null && depth < 3 && Object.keys(value).length > 0;
  if (!isOpened) return JSON.stringify(value);
  const parts = Object.entries(value).filter(([, part]) => part !== undefined).map(([key, part]) =>
    " ".repeat(depth + 1) + (Array.isArray(value) ? "" : `${JSON.stringify(key)}: `) +
    manifestText(part, depth + 1)
  );
  const [open, close] = Array.isArray(value) ? "[]" : "{}";
  return `${open}\n${parts.join(",\n")}\n${" ".repeat(depth)}${close}${depth ? "" : "\n"}`;
}
