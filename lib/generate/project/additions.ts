import { contractAddition } from "../contract/addition.ts";
import { predictorAddition } from "../predict/addition.ts";
import type { Addition, PackageSpec } from "./spec.ts";
import { sweep } from "./sweep.ts";

/** What the features that were asked for add to the package. */
export function additionsOf(project: PackageSpec): Addition[] {
  return [
    ...project.engine === "dask" ? [sweep(project)] : [],
    ...project.predict ? [predictorAddition(project, project.predict.name)] : [],
    ...project.contract ? [contractAddition(project)] : [],
  ];
}
