import { dirname, join } from "node:path";
import { type Lock, type Reference, tryOpenReference } from "./reference.ts";

/** The cut-down inputs that a sample's reference was captured on. */
export interface Sample {
  /** What `--sample` and `--mask` were given. */
  rows: number;
  mask: string[];
  /** By the name of an input, the file that stands in for it, relative to the folder above the reference. */
  files: Record<string, string>;
  /** The project's links by which the run reaches them, and where they lead, as names. */
  links: Record<string, string>;
}

/** It is one of the conditions, so that a sample's reference is never taken for a copy of the full one. */
export type SampleReference = Reference & { conditions: { sample: Sample } };

export function isSample(lock: Lock): lock is SampleReference {
  return "sample" in lock.conditions;
}

/** Where the sample is, beside a package's full reference. */
export function sampleFolder(fullReference: string): string {
  return join(dirname(fullReference), "sample");
}

export function sampleOf({ folder }: Pick<Reference, "folder">): SampleReference | undefined {
  const found = tryOpenReference(join(sampleFolder(folder), "reference"));
  return found && isSample(found) ? found : undefined;
}
