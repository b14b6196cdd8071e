import type { Addition, PackageSpec } from "./spec.ts";
import { sweep } from "./sweep.ts";

/** What the features that were asked for add to the package. */
export function additionsOf(project: PackageSpec): Addition[] {
  return [
    ...project.engine === "dask" ? [sweep(project)] : [],
  ];
}
