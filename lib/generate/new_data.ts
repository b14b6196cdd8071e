// `--contract` and `--predict` rewrite the lowered code before it is planned, and each adds a module.
import { pathOf } from "../running/record/names.ts";
import { ownNames, partsOf } from "../source/program/parts.ts";
import { typedPath } from "../support/paths.ts";
import type { Context } from "./code/context.ts";
import { contractOf, withChecks } from "./contract/mod.ts";
import { graphOf, type Lowered } from "./lower/notebook.ts";
import { withPredictor } from "./predict/mod.ts";
import type { PredictorCode } from "./predict/predictor.ts";
import type { PackageRequest } from "./request.ts";
import { isProse, type Prose, prose } from "../support/prose.ts";

export interface NewData {
  lowered: Lowered[];
  /** By path in the package's code. */
  files: Map<string, string>;
  notes: string[];
  predictor?: PredictorCode;
  /** Why there is none, if one was asked for. */
  unpredicted?: Prose;
}

/** `results` are the variables that each notebook's `run()` returns. `plain` is why the stages are scripts, if they are. */
export async function forNewData(
  given: Lowered[],
  contexts: Context[],
  results: string[][],
  request: PackageRequest,
  plain?: Prose,
): Promise<NewData> {
  const contract = request.contract
    ? await contractOf(given.map(({ graph }) => graph), contexts, request)
    : undefined;
  const lowered = contract ? given.map((one, at) => withChecks(one, contract, contexts[at])) : given;
  const checked = {
    lowered,
    files: new Map(contract ? [["contract.py", contract.module]] : []),
    notes: contract?.notes ?? [],
  };
  const { predict, analysis, facts, cwd } = request;
  if (!predict) return checked;

  const parts = partsOf(analysis.notebook);
  const part = parts?.find(({ file }) => file === predict.notebook);
  const predicting = request.unpredicted ??
    (plain && prose("the package's stages are scripts, because ", plain)) ??
    withPredictor(lowered, contexts, {
      name: (part && ownNames(part, [predict.output])[0]) ?? predict.output,
      notebook: Math.max(0, contexts.findIndex(({ module }) => module === part?.name)),
      packageName: contexts[0].names.packageName,
      results,
    }, { written: facts?.outputs.map((name) => pathOf(name, cwd)) ?? [] });
  if (isProse(predicting)) return { ...checked, unpredicted: predicting };
  return {
    lowered: await Promise.all(
      predicting.lowered.map(async (one, at) => ({ ...one, graph: await graphOf(one.pieces, contexts[at]) })),
    ),
    files: checked.files.set("predictor.py", predicting.code.module),
    notes: [
      ...checked.notes,
      ...predicting.file ? [`New rows must be like those of ${typedPath(predicting.file)}.`] : [],
    ],
    predictor: predicting.code,
  };
}
