import type { Verdict, Verification } from "../../lock/trial/verification.ts";
import { typedPath } from "../../support/paths.ts";
import { listed } from "../../support/text.ts";
import type { Prose } from "../../support/prose.ts";

/** What `check` found for one notebook or package. */
export interface Checked {
  notebook: string;
  /** The package's folder, if it was that which ran. */
  package?: string;
  reference_dir: string;
  verdict: Verdict;
  reason: Prose;
  /** `--update` captured it again. */
  updated: boolean;
  /** `--changed` did not run it. */
  skipped: boolean;
  /** When it failed, the notebooks that need the files which it writes. */
  blocks: string[];
  seconds: number;
  verify: Verification;
}

export function hasFailed({ verdict, updated }: Checked): boolean {
  return verdict !== "equivalent" && !updated;
}

export function nameOfChecked({ notebook, package: folder }: Checked): string {
  return typedPath(folder ?? notebook);
}

export function blocksLines({ blocks }: Checked): string[] {
  return blocks.length ? [`It blocks what needs its files: ${listed(blocks.map(typedPath), 10)}.`] : [];
}
