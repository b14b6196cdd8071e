import { join } from "node:path";
import type { Recipe } from "../../running/environment/shared.ts";
import { Blobs } from "../../running/record/blobs.ts";
import type { Output, Recording, Role } from "../../running/record/recording.ts";
import { writeAtomically } from "../../support/atomic_write.ts";
import { textIfThere } from "../../support/file_system.ts";
import { realPath } from "../../support/paths.ts";
import type { Difference } from "../compare/outcome.ts";
import type { Side } from "./aliases.ts";
import type { Privacy, Reference } from "./reference.ts";

/** How one output of a reference was in a candidate. */
export interface OutputChange {
  name: string;
  role: Role;
  /** Null when the candidate lacked it. */
  now: Output | null;
  /** Where the candidate had the same value instead. */
  movedTo?: string;
  /** The places that had it, if none of them clearly was its new one. The user chooses. */
  mayBe?: string[];
  /** The first few, to show what is accepted. */
  differences?: Difference[];
}

/** The differences of the last verify, for `accept`. */
export interface Pending extends Pick<Recording, "inputs" | "environment"> {
  /** The checksum of the reference that they differ from. */
  reference: string;
  /** Set by `upgrade`, whose environment the lock then moves to. One that nbproof did not build has no recipe. */
  upgrade?: { recipe?: Recipe };
  changes: OutputChange[];
  /** Whose run it was. */
  side: Side;
  /** Set when that run read private data, so that its values must stay out of git. */
  privacy?: Privacy;
}

export function lastVerifyFolder(reference: string): string {
  return `${realPath(reference)}.verify`;
}

export function pendingBlobs(reference: Reference): Blobs {
  return new Blobs([join(lastVerifyFolder(reference.folder), "blobs"), ...reference.blobs.folders]);
}

export function readPending(reference: Reference): Pending | undefined {
  const text = textIfThere(join(lastVerifyFolder(reference.folder), "pending.json"));
  return text ? JSON.parse(text) : undefined;
}

export function writePending(reference: Reference, pending: Pending): void {
  writeAtomically(join(lastVerifyFolder(reference.folder), "pending.json"), JSON.stringify(pending));
}
