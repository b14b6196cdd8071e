import type { Notebook } from "../../../source/notebook/notebook.ts";
import { buildGraph } from "../../../source/program/build_graph.ts";
import { countWhile, unique } from "../../../support/collections.ts";
import type { Finding } from "../finding.ts";
import type { Graph } from "../../../source/program/graph.ts";
import { mergeFindings } from "../merge_findings.ts";
import { ERROR_RULES } from "../rules/mod.ts";
import { candidateOrders } from "./candidate_orders.ts";

export interface Repair {
  /** The present index of each cell, in the new order. */
  order: number[];
  /** The fewest moves that give it. */
  moved: { from: number; to: number }[];
  /** The errors that no order avoids, and the names that they are about. With any, the order is unchanged. */
  findings: Finding[];
  missing: string[];
}

/** A function that comes to be defined in time may show reads that were hidden, so one round is not always enough. */
const MAX_ROUNDS = 8;

/** The order closest to the notebook's own in which analysis predicts no failure. */
export async function repairOrder(notebook: Notebook): Promise<Repair> {
  const unchanged = notebook.cells.map((cell) => cell.index);
  const attempt = async (order: number[]) => {
    const cells = order.map((from, index) => ({ ...notebook.cells[from], index }));
    const graph = await buildGraph({ ...notebook, cells });
    return { order, graph, errors: errorsIn(graph), moved: movesTo(order) };
  };
  const first = await attempt(unchanged);
  let best = first;
  for (let round = 0; best.errors.length && round < MAX_ROUNDS; round++) {
    const orders = candidateOrders(best.graph).map((order) => order.map((index) => best.order[index]));
    const tried = await Promise.all(orders.map(attempt));
    const [next] = tried.sort((a, b) => a.errors.length - b.errors.length || a.moved.length - b.moved.length);
    if (next.order.join() === best.order.join()) break;
    best = next;
  }
  if (!best.errors.length) return { order: best.order, moved: best.moved, findings: [], missing: [] };
  // Told in terms of the notebook that the user has, where that shows them.
  const missing = unique(best.errors.flatMap((error) => error.names));
  const own = first.errors.filter(({ names }) => names.every((name) => missing.includes(name)));
  return {
    order: unchanged,
    moved: [],
    findings: mergeFindings(own.length ? own : first.errors, []),
    missing,
  };
}

function errorsIn(graph: Graph): Finding[] {
  return ERROR_RULES.flatMap((rule) => [...rule(graph)]).filter(({ severity }) => severity === "error");
}

/** All but a longest rising run of `order`, which can stay. */
function movesTo(order: number[]): Repair["moved"] {
  const ends: number[] = [];
  const before = new Map<number, number | undefined>();
  for (const cell of order) {
    const length = countWhile(ends, (end) => end < cell);
    before.set(cell, ends[length - 1]);
    ends[length] = cell;
  }
  const staying = new Set<number>();
  for (let cell = ends.at(-1); cell !== undefined; cell = before.get(cell)) staying.add(cell);
  return order.map((from, to) => ({ from, to })).filter(({ from }) => !staying.has(from));
}
