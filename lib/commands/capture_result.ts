import type { Finding } from "../lock/findings/finding.ts";
import type { Result } from "../lock/options/context.ts";
import type { Capture } from "../tasks/proof/capture.ts";
import type { ExecutionJson } from "../tasks/proof/execution.ts";
import type { Role } from "../running/record/recording.ts";
import type { Lean } from "../lock/reference/reference.ts";
import type { Summary } from "../lock/reference/summary.ts";
import type { Sampled } from "../tasks/sample/mod.ts";
import type { MendJson } from "../source/program/mends/mend.ts";
import type { Storage } from "../tasks/report/storage.ts";
import type { Prose } from "../support/prose.ts";

/** One output of a reference. */
export interface LockedOutput {
  name: string;
  /** Its Python type, or `figure`, `file` or `printed`. */
  kind: string;
  role: Role;
  summary: Summary;
  /** False when it, or a part of it, changed between runs. */
  stable: boolean;
}

/** What `capture` did. For several notebooks, it tells of the first that failed, or else of the last. */
export interface CaptureResult extends Result {
  /** Null when the notebook did not run to its end. */
  reference_dir: string | null;
  execution: ExecutionJson;
  /** Variables and displayed values. */
  artifacts: LockedOutput[];
  figures: LockedOutput[];
  files_written: (LockedOutput & { path: string })[];
  printed: LockedOutput | null;
  /** Null unless only the results are locked. */
  results: Lean["results"] | null;
  parameter_sets: string[];
  runtime_findings: Finding[];
  python: { path: string; why: string; version: string };
  storage: Storage | null;
  sample: Sampled["sample"] | null;
  /** Why the repeats or parameter sets that were asked for were not run. */
  stopped: Prose | null;
  /** What `--revive` changed in the notebook's surroundings. */
  mends: MendJson[];
  notes: Prose[];
  /** Only for several notebooks, in their order. `reference_dir` is null for one that failed or was blocked. */
  notebooks?: { path: string; needs: string[]; reference_dir: string | null }[];
}

export interface Captured {
  result: CaptureResult;
  main: Capture;
}
