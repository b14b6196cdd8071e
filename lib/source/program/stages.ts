import { groupBy, unique } from "../../support/collections.ts";
import { type CellFacts, type Graph, type Stage, STAGE_NAMES, type StageName } from "./graph.ts";
import type { StageSign } from "./library/fact.ts";
import { factOf } from "./library/lookup.ts";
import { holdsData } from "./names.ts";

/** Where a cell shows several signs, the first of these wins. */
const SIGNS: StageSign[] = ["train", "evaluate", "features", "load", "report", "clean", "reshape"];
const REPORT_LAST = SIGNS.toSorted((a, b) => Number(a === "report") - Number(b === "report"));

type Placement = [stage: StageName, why: string];

/** Proposes a stage for each cell, by its tag, else by what it calls, else by the cells that it builds on. */
export function proposeStages(graph: Graph): Stage[] {
  const calls = groupBy(graph.calls, (call) => call.cell.index);
  const data = new Set([...graph.bindings].filter(([, own]) => own.some(holdsData)).map(([name]) => name));
  const isData = (name: string) => data.has(name);
  const edges = graph.edges.filter((edge) => edge.kind !== "forward");
  const [incoming, outgoing] = [groupBy(edges, (edge) => edge.to), groupBy(edges, (edge) => edge.from)];
  const placed = new Map<number, Placement>();
  const stageOf = (cell: number) => placed.get(cell)?.[0];
  let previous: StageName = "load";
  for (const facts of graph.cells) {
    const { index } = facts.cell;
    const sources = (incoming.get(index) ?? []).filter((edge) => edge.names.some(isData)).map((edge) =>
      stageOf(edge.from)
    );
    const latest = STAGE_NAMES.findLast((stage) => sources.includes(stage));
    const makesData = [...facts.defines, ...facts.mutates].some(isData);
    const feedsOthers = outgoing.get(index)?.some((edge) => edge.names.some(isData)) ?? false;
    const placement: Placement = byTag(facts) ?? byCalls(
      unique(calls.get(index)?.map((call) => call.name) ?? []),
      feedsOthers,
    ) ??
      byInputs(latest, makesData, feedsOthers, previous);
    placed.set(index, placement);
    previous = placement[0];
  }
  const crossing = edges.filter((edge) => stageOf(edge.from) !== stageOf(edge.to));
  return STAGE_NAMES.map((stage) => {
    const own = [...placed].filter(([, placement]) => placement[0] === stage);
    const namesAt = (end: "from" | "to") =>
      unique(crossing.filter((edge) => stageOf(edge[end]) === stage).flatMap((edge) => edge.names))
        .filter(isData);
    const why = Object.fromEntries(own.map(([index, placement]) => [index, placement[1]]));
    return {
      stage,
      cells: own.map(([index]) => index),
      inputs: namesAt("to"),
      outputs: namesAt("from"),
      why,
    };
  }).filter((stage) => stage.cells.length);
}

function byTag({ cell }: CellFacts): Placement | undefined {
  const stage = STAGE_NAMES.find((name) => cell.tags.includes(`stage:${name}`));
  return stage && [stage, `tagged stage:${stage}`];
}

function byCalls(names: string[], feedsOthers: boolean): Placement | undefined {
  // A cell that prepares data and takes a look at it belongs with the preparing.
  for (const sign of feedsOthers ? REPORT_LAST : SIGNS) {
    const name = names.find((called) => factOf(called).stage === sign);
    if (name) return [sign === "reshape" ? "features" : sign, `calls ${name.split(".").at(-1)}()`];
  }
}

function byInputs(
  latest: StageName | undefined,
  makesData: boolean,
  feedsOthers: boolean,
  previous: StageName,
): Placement {
  if (!makesData) return [previous, latest ? "only looks at data" : "imports, definitions or set-up"];
  if (!latest) return [previous, "sets values up from no earlier data"];
  if (!feedsOthers && latest !== "report") {
    return ["evaluate", `works out results from ${latest} that no cell builds on`];
  }
  return [latest === "load" ? "clean" : latest, `builds on data from ${latest}`];
}
