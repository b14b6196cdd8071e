import { contractAddition } from "../contract/addition.ts";
import { predictorAddition } from "../predict/addition.ts";
import type { Addition, PackageSpec } from "./spec.ts";
import { sweep } from "./sweep.ts";

/** What the features that were asked for add to the package. */
export async function additionsOf(project: PackageSpec): Promise<Addition[]> {
  const { engine, predict, contract, code: { steps } } = project;
  const others = [
    ...engine === "dask" ? [sweep(project)] : [],
    ...predict ? [predictorAddition(project, predict.name)] : [],
    ...contract ? [contractAddition(project)] : [],
  ];
  if (!steps) return others;
  const { stepsAdditions } = await import("../steps/addition.ts");
  return [...others, ...stepsAdditions(project, steps, others.flatMap(({ wrappers = [] }) => wrappers))];
}
