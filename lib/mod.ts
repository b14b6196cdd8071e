/**
 * Lock a Jupyter notebook's outputs, turn it into a Python package, and prove that the results did not change.
 *
 * Each function is the command of its name: the options are its flags in camel case, and the result is what
 * `--json` prints. A verdict is a result; input that cannot be used throws a {@link UserError}.
 *
 * ```ts
 * import { capture, verify } from "@nbproof/nbproof";
 *
 * await capture("analysis.ipynb", { repeat: 2 });
 * const { verdict, reason } = await verify({ pipeline: "pipeline.py:run", reference: "analysis.ipynb" });
 * console.log(verdict, reason);
 * ```
 *
 * @module
 */
export * from "./commands/api.ts";
export type { AnalyzeOptions } from "./lock/options/analyze_flags.ts";
export type { Context } from "./lock/options/context.ts";
export type {
  CaptureOptions,
  PipelineOptions,
  ScaffoldOptions,
  UpgradeOptions,
  VerifyOptions,
} from "./lock/options/prove_flags.ts";
export { UserError } from "./support/errors.ts";
