import { buildGraph, effectsOf, mayChangeLater, sliceFor } from "../../source/program/mod.ts";
import type { CellFacts, Graph, Statement } from "../../source/program/graph.ts";
import { findParameters, type Parameter } from "../../source/program/parameters.ts";
import { IN_CAPITALS } from "../plan/scope/constants.ts";
import type { NotebookResult } from "../../source/program/results.ts";
import { isNumberedName } from "../../running/record/output_names.ts";
import type { LeanRequest } from "../request.ts";
import { mayBeMutated } from "../plan/work.ts";
import type { OneNotebook } from "./notebooks.ts";
import { pathStatements } from "./own_modules.ts";
import type { Prose } from "../../support/prose.ts";

const UNCHANGING = /^(?:int|float|bool|str|tuple|numpy\.(?:u?int|float|bool)\w*)$/;

/** The results that `run()` returns. */
export function fieldsOf({ results }: LeanRequest): NotebookResult[] {
  return results.filter(({ kind, name }) => kind === "value" || kind === "chart" && !isNumberedName(name));
}

/** A notebook with only the code that its results need, and the facts that are true of that. Cells keep their places. */
export interface Narrowed extends OneNotebook {
  /** Of all its code. */
  whole: Graph;
  /** The module for its `run()`, if it is one of several. */
  module?: string;
  parameters: Parameter[];
  /** A sentence for each check and each write that was dropped. */
  notes: Prose[];
}

export async function narrowed(one: OneNotebook): Promise<Narrowed> {
  const { graph, graph: { notebook }, facts, cwd, lean, part } = one;
  const whole = { ...one, whole: graph, module: part?.name };
  if (!lean) return { ...whole, parameters: findParameters({ graph }), notes: [] };
  const { kept, notes } = sliceFor(graph, {
    ...lean,
    cellsWritingOutside: facts?.cellsWritingOutside,
    // A run tells which of the project's modules to take along, and then they need no path.
    replaced: facts && pathStatements(graph),
  });
  const shown = new Map(
    fieldsOf(lean).filter(({ name, output }) => name !== output).map(({ cell, name }) => [cell, name]),
  );
  const sources = new Map(graph.cells.map((one) => {
    const name = shown.get(one.cell.index);
    const isSafe = UNCHANGING.test(facts?.types?.get(one.cell.index)?._ ?? "") ||
      !one.statements.slice(-1).some((last) => name && mayChangeLater(graph, last, kept));
    // A cell with no statements may be Python that is newer than the grammar, or an error that is a result.
    const isLeftOut = one.cell.tags.includes("raises-exception") &&
      !lean.results.some(({ cell }) => cell === one.cell.index);
    if (one.syntax.error) return [one.cell, isLeftOut ? "" : one.cell.source];
    return [one.cell, sourceOf(one, kept, name ? { name, copies: !isSafe } : undefined)];
  }));
  const cells = notebook.cells.map((cell) => ({ ...cell, source: sources.get(cell) ?? cell.source }));
  const narrow = await buildGraph({ ...notebook, cells }, { cwd });
  const sliced = { ...whole, graph: narrow, parameters: leanParameters(graph, narrow, lean), notes };
  if (!facts) return sliced;
  const mayDraw = [...effectsOf(graph).byStatement].filter(([one, { activities }]) =>
    kept.has(one) && (activities.has("draws") || activities.has("unknown"))
  );
  const drawing = new Set([
    ...mayDraw.map(([{ cell }]) => cell.index),
    ...lean.results.flatMap(({ kind, cell }) => kind === "figure" ? cell ?? [] : []),
  ]);
  const endsAsItDid = (index: number) =>
    graph.cells.some(({ cell, statements }) =>
      cell.index === index && statements.slice(-1).every((one) => kept.has(one))
    );
  return {
    ...sliced,
    facts: {
      ...facts,
      variables: fieldsOf(lean).map(({ name }) => name),
      displayed: new Map(
        [...facts.displayed].filter(([cell, kind]) => kind === "figure" && endsAsItDid(cell)),
      ),
      figures: facts.figures && new Map([...facts.figures].filter(([cell]) => drawing.has(cell))),
      cellsLeavingFigures: new Set([...facts.cellsLeavingFigures].filter((cell) => drawing.has(cell))),
      types: new Map(
        [...facts.types ?? []].map((
          [cell, types],
        ) => [cell, { ...types, [shown.get(cell) ?? "_"]: types._ }]),
      ),
    },
  };
}

/** The kept statements of a cell, each with the comments above it. What the cell shows is assigned to `shown`. */
function sourceOf(
  { syntax: { code }, statements }: CellFacts,
  kept: Set<Statement>,
  shown?: { name: string; copies: boolean },
): string {
  const starts = statements.map(({ node }, at) => {
    const lineEnd = at && code.indexOf("\n", (statements[at - 1].escape ?? statements[at - 1].node).end - 1);
    return at && (lineEnd === -1 ? node.start : Math.min(lineEnd + 1, node.start));
  });
  return statements.map((statement, at) => {
    if (!kept.has(statement)) return "";
    const { node } = statement;
    const [before, after] = [code.slice(starts[at], node.start), code.slice(node.end, starts[at + 1])];
    const text = !shown || statement !== statements.at(-1)
      ? node.text
      : shown.copies
      ? `from copy import deepcopy\n${shown.name} = deepcopy((${node.text}))`
      : `${shown.name} = ${node.text}`;
    return `${before}${text}${after}`.replace(/\n?$/, "\n");
  }).join("").replace(/^\n+|\n+$/g, "");
}

/** A constant that the notebook's functions read stays a constant, so that they can stand at module level. */
function leanParameters(whole: Graph, graph: Graph, { parameters = [] }: LeanRequest): Parameter[] {
  // With fewer cells, more constants open the notebook.
  const ofWhole = findParameters({ graph: whole }).map(({ name }) => name);
  const functions = graph.deferred.filter(({ node }) => node.type === "function_definition");
  const staysConstant = ({ name, cell }: Parameter) =>
    IN_CAPITALS.test(name) && !mayBeMutated(graph, name) && functions.some(({ reads }) =>
      reads.some((read) => read.name === name)
    ) &&
    !parameters.includes(name) && !graph.notebook.cells[cell].tags.includes("parameters");
  return findParameters({ graph }).filter((one) => ofWhole.includes(one.name) && !staysConstant(one));
}
