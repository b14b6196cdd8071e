// `--predict NAME` makes that variable a result, whichever the others are.
import type { NotebookResult } from "../../source/program/mod.ts";
import { qualified } from "../../source/program/parts.ts";
import { proposedPredictions } from "../../source/program/predictions.ts";
import { UserError } from "../../support/errors.ts";
import { analyzeParts } from "../findings/analyze_parts.ts";
import type { Analysis } from "../findings/mod.ts";
import { type Observed, resultsIn } from "./results.ts";

/** The name of the predictions in the whole run. Of several notebooks that have the variable, the last one counts. */
export async function predictionsIn(whole: Analysis, asked: string): Promise<string> {
  if (asked === "predictor") {
    throw new UserError(
      "--predict predictor would clash with the result that scores new rows.",
      "Give the predictions another name in the notebook.",
    );
  }
  const parts = await analyzeParts(whole);
  const names = parts.flatMap(({ graph, part }) =>
    [...graph.final.keys()].map((name) => [name, qualified(part, name)])
  );
  const found = names.findLast((spellings) => spellings.includes(asked))?.[1];
  if (found) return found;
  const proposed = parts.map(({ graph }) => proposedPredictions(graph)).findLast(Boolean);
  throw new UserError(
    `--predict ${asked} names no variable that the notebook ends with.`,
    proposed
      ? `The predictions seem to be \`${proposed}\`: pass --predict ${proposed}.`
      : "Name the variable that holds the predictions, as in `scores = model.predict(X_test)`.",
  );
}

/** The `chosen` results with the predictions, and the name that those have there. */
export async function withPredictions(
  chosen: NotebookResult[],
  asked: string,
  whole: Analysis,
  run: Observed | undefined,
): Promise<{ results: NotebookResult[]; output: string }> {
  const output = await predictionsIn(whole, asked);
  const needed = (await resultsIn(whole, run, [output])).filter((one) =>
    !chosen.some((other) => other.output === one.output)
  );
  const added = needed.map((one) => one.output === output ? { ...one, why: "--predict names it" } : one);
  // `Results.predictor` holds the notebook's model among the rest.
  const others = chosen.filter(({ name }) => name !== "predictor" && !added.some((one) => one.name === name));
  return { results: [...others, ...added], output };
}
