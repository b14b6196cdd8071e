// The notebooks of a request, each with the facts and the results that are its own.
import { resolve } from "node:path";
import { analyzeParts } from "../../lock/findings/analyze_parts.ts";
import { isDisplayedName } from "../../running/record/output_names.ts";
import { buildGraph, type Graph } from "../../source/program/mod.ts";
import { ownNames, type Part } from "../../source/program/parts.ts";
import { portableRelative } from "../../support/paths.ts";
import type { RunFacts } from "../facts.ts";
import type { LeanRequest, PackageRequest } from "../request.ts";

export interface OneNotebook {
  graph: Graph;
  /** Where it runs. The names of files in its facts start there. */
  cwd: string;
  facts?: RunFacts;
  lean?: LeanRequest;
  /** Set if it is one of several. */
  part?: Part;
}

export async function notebooksOf({ analysis, cwd, facts, lean }: PackageRequest): Promise<OneNotebook[]> {
  const notebooks = (await analyzeParts(analysis)).map(({ graph, part }): OneNotebook => {
    if (!part) return { graph, cwd, facts, lean };
    const folder = resolve(cwd, part.folder);
    const moved = (name: string) =>
      /^([/~]|\w:)/.test(name) ? name : portableRelative(folder, resolve(cwd, name));
    return {
      graph,
      part,
      cwd: folder,
      facts: facts && {
        ...facts,
        variables: ownNames(part, facts.variables),
        inputs: facts.inputs.map(moved),
        outputs: facts.outputs.map(moved),
      },
      lean: lean && leanOfPart(lean, part),
    };
  });
  return await Promise.all(notebooks.map(async (one) => ({ ...one, graph: await asItRan(one) })));
}

function leanOfPart(lean: LeanRequest, part: Part): LeanRequest {
  const results = lean.results.filter(({ notebook }) => notebook === part.file).map((result) => {
    const [output = result.output] = result.kind === "file" ? [] : ownNames(part, [result.output]);
    return {
      ...result,
      output,
      name: isDisplayedName(output) || result.kind === "printed" ? result.name : output,
    };
  });
  return { ...lean, results };
}

/** The notebook with the lines that IPython emptied, and a tag on each cell that was allowed to raise. */
function asItRan({ graph, facts, cwd }: OneNotebook): Graph | Promise<Graph> {
  if (!facts?.cellsWithEmptiedLines.size && !facts?.raised.size) return graph;
  const cells = graph.notebook.cells.map((cell) => ({
    ...cell,
    source: facts.cellsWithEmptiedLines.has(cell.index) ? cell.source.replace(/^[ \t]+$/gm, "") : cell.source,
    tags: facts.raised.has(cell.index) ? [...cell.tags, "raises-exception"] : cell.tags,
  }));
  return buildGraph({ ...graph.notebook, cells }, { cwd });
}
