import { findParameters, type Parameter } from "../../source/program/parameters.ts";
import { type Part, partAlone, partsOf } from "../../source/program/parts.ts";
import { type Analysis, analyzeNotebook } from "./analyze_notebook.ts";

/** A notebook that stands alone has one, with no `part`. */
export interface PartAnalysis extends Analysis {
  part?: Part;
}

const ANALYSES = new WeakMap<Analysis["notebook"], Promise<PartAnalysis[]>>();

/** Each of several joined notebooks has a namespace of its own, so questions about names are asked of each. */
export function analyzeParts(whole: Analysis): Promise<PartAnalysis[]> {
  const { notebook } = whole;
  const parts = partsOf(notebook);
  if (!parts) return Promise.resolve([whole]);
  const analyses = ANALYSES.get(notebook) ??
    Promise.all(
      parts.map(async (part) => Object.assign(await analyzeNotebook(partAlone(notebook, part)), { part })),
    );
  ANALYSES.set(notebook, analyses);
  return analyses;
}

/** The parameters of every part. One name is one parameter, unless the parts give it different values. */
export async function parametersIn(whole: Analysis): Promise<Parameter[]> {
  const parts = await analyzeParts(whole);
  // `%run` reads a notebook's file, where a given value does not reach.
  const isSetByRun = ({ name }: Parameter) =>
    parts.length > 1 &&
    parts.some(({ graph }) =>
      graph.bindings.get(name)?.some(({ statement }) => statement.escape?.name === "run")
    );
  const all = parts.flatMap(findParameters).filter((one) => !isSetByRun(one));
  const textOf = (parameter: Parameter) => JSON.stringify([parameter.type, parameter.default]);
  return all.filter((one) => all.every((other) => other.name !== one.name || textOf(other) === textOf(one)));
}
