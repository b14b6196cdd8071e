import type { Analysis } from "../lock/findings/mod.ts";
import type { NotebookResult, SliceLevel } from "../source/program/mod.ts";
import type { Engine, StepChoices } from "../lock/project/package_record.ts";
import type { RunFacts } from "./facts.ts";

export { SLICE_LEVELS, type SliceLevel } from "../source/program/mod.ts";
import type { PathOfPackage } from "./paths/types.ts";
import type { Prose } from "../support/prose.ts";

export interface PackageRequest {
  analysis: Analysis;
  /** The package's folder. */
  out: string;
  /** Absolute; where the notebook runs. */
  cwd: string;
  package?: string;
  /** Absent when there is no reference. */
  facts?: RunFacts;
  env?: "uv" | "pip";
  engine?: Engine;
  /** Overwrite files that the user changed. */
  force?: boolean;
  /** Merge with what the user changed. With `isResolved`, the user's lines win a conflict. */
  merge?: { isResolved: boolean };
  /** The notebook's interpreter, which is asked what a star import binds. */
  python?: string;
  /** A reason to write every stage in the plainer form, as a script. */
  plain?: Prose;
  /** Write only the code that some results need. */
  lean?: LeanRequest;
  /** The result that holds the predictions, if new rows are to be scored in the same way. */
  predict?: NotebookResult;
  /** A reason to write no predictor after all. */
  unpredicted?: Prose;
  /** Check each input table as it is read. */
  contract?: boolean;
  /** Also make it runnable in steps. */
  steps?: StepChoices;
  /** Absolute. With it, `run()` takes `root`, which is this folder by default, and a keyword for each file. */
  root?: string;
  /** Then that is to be committed, and not the real inputs. */
  hasSample?: boolean;
}

export interface LeanRequest {
  results: NotebookResult[];
  level: SliceLevel;
  /** Parameters that stay arguments of `run()` even if no result needs them. */
  parameters?: string[];
}

export interface LeanSummary {
  level: SliceLevel;
  dropped_cells: number[];
  /** The lines of the notebook's code, and of those the ones that were kept. Blank lines do not count. */
  lines: { before: number; after: number };
  /** A sentence for each check and each write that was dropped. */
  notes: Prose[];
}

/** A function of a lean package. In any other, all the functions of one stage, by the name of the first. */
export interface WrittenStage {
  stage: string;
  /** Its file, from the package's folder. */
  module: string;
  /** A script of the plainer form has none. */
  function?: string;
  cells: number[];
  /** The variables that it takes and gives. */
  inputs?: string[];
  outputs?: string[];
  /** Why it needed the plainer form. */
  plain?: Prose;
}

export interface WrittenStep {
  name: string;
  cells: number[];
  /** The steps that must have run before it. */
  needs: string[];
}

export interface WrittenPackage {
  package: string;
  written: string[];
  /** Files that the user changed, or that were there before, and that stay as they are. */
  kept: string[];
  stages: WrittenStage[];
  /** Each file that `force` replaced, and where its copy is. */
  notes: Prose[];
  lean?: LeanSummary;
  paths: PathOfPackage[];
  /** In an order that runs. Null unless steps were asked for. */
  steps: WrittenStep[] | null;
  /** Where a predictor was asked for: why there is none, or false. */
  unpredicted?: Prose | false;
  env: "uv" | "pip";
  next_steps: string[];
}
