// The commands as a library. Their results are plain data, with a string for each text.
import type { AnalyzeOptions } from "../lock/options/analyze_flags.ts";
import type { Context } from "../lock/options/context.ts";
import type * as flags from "../lock/options/prove_flags.ts";
import type * as trial from "../lock/trial/verification.ts";
import { type AsText, asText } from "../support/prose.ts";
import * as analyzing from "./analyze.ts";
import * as capturing from "./capture.ts";
import * as packaging from "./pipeline.ts";
import * as scaffolding from "./scaffold.ts";
import * as upgrading from "./upgrade.ts";
import * as verifying from "./verify.ts";

/** What `capture` did. For several notebooks, it tells of the first that failed, or else of the last. */
export type CaptureResult = AsText<capturing.CaptureResult>;
/** What `pipeline` did and found. */
export type PipelineResult = AsText<packaging.PipelineResult>;
/** What `scaffold` wrote. */
export type ScaffoldResult = AsText<scaffolding.ScaffoldResult>;
/** What `upgrade` found. */
export type UpgradeResult = AsText<upgrading.UpgradeResult>;
/** What `verify` found. */
export type Verification = AsText<trial.Verification>;

/** Finds hidden state and other hazards in notebooks, without running them. */
export async function analyze(
  paths: readonly string[],
  options?: AnalyzeOptions,
  context?: Context,
): Promise<AsText<analyzing.AnalyzeResult>> {
  return asText(await analyzing.analyze(paths, options, context));
}

/** Runs a notebook top to bottom and stores its outputs as a reference. `file.py:func` and `module:func` lock a function. */
export async function capture(
  notebooks: string | string[],
  options?: flags.CaptureOptions,
  context?: Context,
): Promise<CaptureResult> {
  return asText(await capturing.capture(notebooks, options, context));
}

/** Locks a notebook's outputs, writes it as a package, and proves that the package gives the same. */
export async function pipeline(
  notebooks: string | string[],
  options?: flags.PipelineOptions,
  context?: Context,
): Promise<PipelineResult> {
  return asText(await packaging.pipeline(notebooks, options, context));
}

/** Writes a notebook as a package with a test against its reference. Runs nothing. */
export async function scaffold(
  notebook: string,
  options?: flags.ScaffoldOptions,
  context?: Context,
): Promise<ScaffoldResult> {
  return asText(await scaffolding.scaffold(notebook, options, context));
}

/** Runs a locked notebook or package on newer libraries, and says which of them changed which result. */
export async function upgrade(
  path: string,
  options?: flags.UpgradeOptions,
  context?: Context,
): Promise<UpgradeResult> {
  return asText(await upgrading.upgrade(path, options, context));
}

/** Runs a pipeline and compares its outputs with a reference. The user's files end as they were. */
export async function verify(options: flags.VerifyOptions, context?: Context): Promise<Verification> {
  return asText(await verifying.verify(options, context));
}
