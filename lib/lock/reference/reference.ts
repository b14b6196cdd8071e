import { join, resolve } from "node:path";
import type { Recipe } from "../../running/environment/shared.ts";
import type { Finding } from "../findings/finding.ts";
import type { NotebookResult } from "../../source/program/mod.ts";
import type { Part } from "../../source/program/parts.ts";
import { EXIT, UserError } from "../../support/errors.ts";
import { textIfThere } from "../../support/file_system.ts";
import { sha256, sha256OfFile } from "../../support/hash.ts";
import { realPath, statOf, typedPath } from "../../support/paths.ts";
import { Blobs, damaged } from "../../running/record/blobs.ts";
import { pathOf } from "../../running/record/names.ts";
import type { Blob } from "../../running/record/node.ts";
import type { Recording, Stored } from "../../running/record/recording.ts";
import type { Conditions } from "../../running/record/subject.ts";
import type { Aliases } from "./aliases.ts";
import { type FormatVersion, NEWEST_FORMAT } from "../../running/record/format.ts";

export const FORMAT = { name: "nbproof reference", version: NEWEST_FORMAT } as const;
/** A larger blob goes to `large/`, which git ignores. */
export const LARGEST_COMMITTED = 10_000_000;
/** A larger blob is checked against its hash only when it is read. */
const LARGEST_CHECKED_AT_ONCE = 2_000_000;
export const BLOB_FOLDERS = ["blobs", "large", "local"];

/** What a reference says, wherever it is stored. Paths are absolute here. */
export interface Lock {
  notebook: {
    path: string;
    sha256: string;
    codeCells: number;
    kernelName?: string;
    /** For several notebooks, in their order, with the files that each read and wrote. `path` is then one of them. */
    parts?: (Part & { reads: string[]; writes: string[] })[];
  };
  /** Their `format` is stored as the reference's version. A reference keeps the one that it was captured with. */
  conditions: Conditions & { format: FormatVersion };
  /** How it was captured. */
  capture: {
    repeat: number;
    artifacts?: string[];
    allGlobals?: boolean;
    expectSavedErrors?: boolean;
    /** The private environment that `--install` made. */
    environment?: string;
    /** How to build the environment of `--as-of` again. */
    recipe?: Recipe;
    /** The generators that the notebook drew from without a seed, and that `conditions.pin` held still. */
    pinned?: string[];
    /** How long the run took, when that bears on the default timeout. */
    seconds?: number;
  };
  /** What the generator needs to know of each cell, by its index. */
  cells: {
    /** Those whose result was a figure. */
    figureResults: number[];
    /** Those that left a figure open. */
    leavingFigures: number[];
    /** Those whose blank lines IPython emptied. */
    withEmptiedLines?: number[];
    /** The types of the names that each bound. */
    types?: Record<number, Record<string, string>>;
  };
  /** Those that only a run can give. */
  findings: Finding[];
  /** The names of the parameter sets, each a reference in `sets/<name>`. */
  sets: string[];
  /** The outputs that are constants of the notebook. They cannot carry a verdict alone. */
  literals?: string[];
  /** Set when only the notebook's results are locked. */
  lean?: Lean;
  aliases?: Aliases;
  recording: Recording;
}

export interface Lean {
  results: Omit<NotebookResult, "output">[];
  /** What `--keep` was given. */
  keep?: string[];
  /** The user chose the results, by `--keep` or by a tag, so none may be left out whole. */
  areNamed: boolean;
}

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
  const { format: _, version, ...stored } = content;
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
  const conditions = { ...stored.conditions, format: version };
  const lock = withPaths({ ...stored, conditions }, (name) => pathOf(name, folder));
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

function readManifest(file: string): Lock & { format: string; version: FormatVersion; checksum: string } {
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
