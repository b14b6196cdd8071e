// What the reports and `cells.json` say of the generated code.
import { groupBy, unique } from "../support/collections.ts";
import type { Planned, Stage } from "./plan/types.ts";
import type { LeanRequest, LeanSummary, WrittenStage } from "./request.ts";
import type { Narrowed } from "./slice/narrow.ts";

/** A cell that holds only imports, constants or definitions counts with the next stage. */
export function writtenStages(
  { plan, context }: Planned,
  moduleOf: (stage: Stage) => string,
): WrittenStage[] {
  const { stages, scripts } = plan;
  const rest = context.graph.cells.map(({ cell }) => cell.index).filter((cell) =>
    !stages.some(({ cells }) => cells.includes(cell))
  );
  const nextStage = (cell: number) =>
    stages.find(({ cells }) => cells.some((other) => other > cell)) ?? stages.at(-1);
  return stages.map((stage) => {
    const cells = [...rest.filter((cell) => nextStage(cell) === stage), ...stage.cells].sort((a, b) => a - b);
    const [inputs, outputs] = [stage.inputs, stage.outputs].map((values) => values.map(({ name }) => name));
    const own = scripts ? { plain: scripts.plain } : { function: stage.name, inputs, outputs };
    return { stage: stage.topic, module: moduleOf(stage), cells, ...own };
  });
}

/** The functions of each topic as one, by the name of the first. */
export function byTopic(functions: WrittenStage[]): WrittenStage[] {
  return [...groupBy(functions, ({ stage }) => stage).values()].map((own) => ({
    ...own[0],
    cells: unique(own.flatMap(({ cells }) => cells)),
    inputs: unique(own.flatMap(({ inputs = [] }) => inputs)),
    outputs: unique(own.flatMap(({ outputs = [] }) => outputs)),
  }));
}

export function leanSummary(notebooks: readonly Narrowed[], { level }: LeanRequest): LeanSummary {
  const cells = (side: "whole" | "graph") =>
    notebooks.flatMap((one) => one[side].cells.map(({ cell }) => cell));
  const lines = (side: "whole" | "graph") =>
    cells(side).flatMap(({ source }) => source.split("\n")).filter((line) => line.trim()).length;
  const kept = new Set(cells("graph").map(({ index }) => index));
  return {
    level,
    dropped_cells: cells("whole").map(({ index }) => index).filter((index) => !kept.has(index)),
    lines: { before: lines("whole"), after: lines("graph") },
    notes: notebooks.flatMap(({ notes }) => notes),
  };
}
