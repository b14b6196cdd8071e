import type { Graph } from "../../../source/program/graph.ts";
import { type Constraints, constraintsOf } from "./constraints.ts";

/** Two orders of all the cells: one moves early readers down, the other moves late definitions up. */
export function candidateOrders(graph: Graph): number[][] {
  const constraints = constraintsOf(graph);
  const { order, before } = readersDown(graph, constraints);
  return [definitionsUp(order, before), order];
}

/** Takes the first cell that can run, over and over. `before` holds the constraints that this order meets. */
function readersDown(graph: Graph, { needs, after }: Constraints) {
  const factsOf = new Map(graph.cells.map((facts) => [facts.cell.index, facts]));
  const waiting = new Set(graph.notebook.cells.map((cell) => cell.index));
  const definable = new Set(graph.cells.flatMap(({ defines }) => [...defines]));
  const definers = new Map<string, number>();
  const before = new Map<number, number[]>();
  const canRun = (cell: number) =>
    (needs.get(cell) ?? []).every((name) => definers.has(name) || !definable.has(name));
  const isDue = (cell: number) => canRun(cell) && !after.get(cell)?.some((other) => waiting.has(other));
  const first = (test: (cell: number) => boolean) => {
    for (const cell of waiting) if (test(cell)) return cell;
  };
  while (waiting.size) {
    const cell = first(isDue) ?? first(canRun) ?? first(() => true)!;
    const suppliers = (needs.get(cell) ?? []).flatMap((name) => definers.get(name) ?? []);
    before.set(cell, [...suppliers, ...(after.get(cell) ?? []).filter((other) => !waiting.has(other))]);
    waiting.delete(cell);
    const { defines = [], deletes = [] } = factsOf.get(cell) ?? {};
    for (const name of deletes) definers.delete(name);
    for (const name of defines) definers.set(name, cell);
  }
  return { order: [...before.keys()], before };
}

/** Keeps each cell in its place, and pulls what must run before it up to there. */
function definitionsUp(valid: number[], before: Map<number, number[]>): number[] {
  const rank = new Map(valid.map((cell, at) => [cell, at]));
  const placed = new Set<number>();
  for (let cell = 0; cell < valid.length; cell++) {
    const pulled = new Set(placed.has(cell) ? [] : [cell]);
    for (const each of pulled) before.get(each)!.forEach((other) => placed.has(other) || pulled.add(other));
    [...pulled].sort((a, b) => rank.get(a)! - rank.get(b)!).forEach((each) => placed.add(each));
  }
  return [...placed];
}
