// The notebooks of a request, each with the facts and the results that are its own.
import { resolve } from "node:path";
import { analyzeParts } from "../../lock/findings/analyze_parts.ts";
import { isDisplayedName } from "../../running/record/output_names.ts";
import { readNotebook } from "../../source/notebook/read.ts";
import { buildGraph, type Graph } from "../../source/program/mod.ts";
import { ownNames, type Part } from "../../source/program/parts.ts";
import { exists, portableRelative } from "../../support/paths.ts";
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

export async function notebooksOf(
  { analysis, cwd, facts, lean, plain }: PackageRequest,
): Promise<OneNotebook[]> {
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
  return await Promise.all(notebooks.map(async (one) => ({ ...one, graph: await asItRan(one, !plain) })));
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

/**
 * The notebook with the lines that IPython emptied, and a tag on each cell that was allowed to raise. With `takesIn`,
 * the code of each notebook that it `%run`s stands in place of that line.
 */
function asItRan({ graph, facts, cwd }: OneNotebook, takesIn: boolean): Graph | Promise<Graph> {
  const cells = graph.notebook.cells.map((cell) => {
    const emptied = facts?.cellsWithEmptiedLines.has(cell.index)
      ? cell.source.replace(/^[ \t]+$/gm, "")
      : cell.source;
    const source = takesIn && cell.type === "code" ? withNotebooksRun(emptied, cwd) : emptied;
    const raised = facts?.raised.has(cell.index);
    return source === cell.source && !raised
      ? cell
      : { ...cell, source, tags: raised ? [...cell.tags, "raises-exception"] : cell.tags };
  });
  const isSame = cells.every((cell, at) => cell === graph.notebook.cells[at]);
  return isSame ? graph : buildGraph({ ...graph.notebook, cells }, { cwd });
}

/** A notebook with a cell magic is left to `%run`, since its cells cannot be joined. */
function withNotebooksRun(source: string, cwd: string, running: string[] = []): string {
  return source.replace(/^%run +(["']?)([^"'$\n{-][^"'$\n{]*\.ipynb)\1 *$/gm, (line, _, name) => {
    const path = resolve(cwd, name);
    if (!exists(path) || running.includes(path)) return line;
    const cells = readNotebook(path).cells.filter(({ type, source }) => type === "code" && source.trim());
    if (cells.some(({ source }) => /^\s*%%|^[ \t]/.test(source))) return line;
    return cells.map(({ source }) => withNotebooksRun(source.trim(), cwd, [...running, path])).join("\n\n");
  });
}
