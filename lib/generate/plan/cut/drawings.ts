// Finds the statements that draw each figure, and moves other work out from among them.
import type { Graph } from "../../../source/program/graph.ts";
import { isPlotHandle } from "../../../source/program/names.ts";
import { groupBy } from "../../../support/collections.ts";
import type { Context } from "../../code/context.ts";
import { replace } from "../../code/insert.ts";
import { withChartsAssigned } from "./charts.ts";
import { commute, type Group, liveAfter, madeBy, neededBy, type Unit } from "./units.ts";

const PYPLOT = /^(?:matplotlib\.(?:pyplot|pylab)|pylab)\.(\w+)$/;
const CHARTS = /^(?:plotly|altair|bokeh)\b/;

/** A slice that is not tight is a second try, so it also leaves every statement as and where it is. */
export function mayRearrange({ lean }: Context): boolean {
  return (lean?.level ?? "tight") === "tight";
}

/** Each drawing as a group, and every other unit as a group of its own, in an order that does the same. */
export function withDrawings(
  given: readonly Unit[],
  graph: Graph,
  results: ReadonlySet<string>,
  context: Context,
): Group[] {
  const isFree = mayRearrange(context);
  const { units, assigning } = isFree
    ? withChartsAssigned(given, liveAfter(given, results), context)
    : { units: given, assigning: new Set() };
  const live = liveAfter(units, results);
  const { facts } = context;
  const hasPyplot = !!facts?.figures?.size;
  const found = [...groupBy(units, ({ cell }) => cell)].flatMap(([cell, own]) =>
    drawingsIn(own, facts?.figures && (facts.figures.get(cell) ?? 0), hasPyplot)
  );
  const groups: Group[] = [];
  let done = 0;
  for (const drawing of joinedByHandles(found, units, graph)) {
    const [first, last] = [drawing.units[0], drawing.units[drawing.units.length - 1]];
    const { before, kept, after } = isFree
      ? parted(drawing.units, live.get(last) ?? new Set(), graph)
      : { before: [], kept: drawing.units, after: [] };
    if (kept.some((unit) => assigning.has(unit))) drawing.figures = "chart";
    groups.push(
      ...[...units.slice(done, units.indexOf(first)), ...before].map(alone),
      ...withSavingApart({ ...drawing, units: withoutEnding(kept) }, context),
      ...after.map(alone),
    );
    done = units.indexOf(last) + 1;
  }
  return [...groups, ...units.slice(done).map(alone)].filter(({ units }) => units.length);
}

function alone(unit: Unit): Group {
  return { kind: "computes", units: [unit] };
}

/** The functions of pyplot that a unit calls. */
function pyplotCalls({ work }: Unit): string[] {
  return work.calls.flatMap(({ name }) => PYPLOT.exec(name)?.[1] ?? []);
}

/** Whether a unit is nothing but a call of pyplot's that `wanted` matches, assigned or not. */
function isCallOf(wanted: RegExp, unit: Unit): boolean {
  const value = unit.code.statement?.node.children[0];
  return unit.work.calls.some(({ name, node }) =>
    wanted.test(PYPLOT.exec(name)?.[1] ?? "") && (node === value || node === value?.child("right"))
  );
}

function endsFigure(unit: Unit): boolean {
  return isCallOf(/^(show|close)$/, unit);
}

/** `plt.figure(1)` may go back to an earlier figure, so only a call with no number surely starts one. */
function startsFigure(unit: Unit): boolean {
  return isCallOf(/^(subplots|matshow)$/, unit) ||
    isCallOf(/^figure$/, unit) && !/figure\((?!\s*(\w+ *=|\)))|num *=/.test(unit.code.text);
}

/** The drawings of one cell, which a run saw to make `count` figures. */
function drawingsIn(cell: Unit[], count: number | undefined, hasPyplot: boolean): Group[] {
  if (count && !cell.some((unit) => unit.work.draws && !endsFigure(unit))) {
    // A library that nbproof does not know drew them.
    for (const { work } of cell) work.draws ||= work.isUnknown;
  }
  const byFigure = cutAt(cell, (last, next) => endsFigure(last) || startsFigure(next));
  const isOneEach = byFigure.length === count;
  const spans = isOneEach ? byFigure : cutAt(cell, (last) => isCallOf(/^show$/, last));
  return spans.map((units) => {
    const blocks = units.filter(({ code }) => code.node?.type !== "expression_statement");
    const isChart = units.some(({ work }) => work.calls.some(({ name }) => CHARTS.test(name)));
    // `df.plot()` in a branch that the run did not take must not run into the next figure either.
    const usesPyplot = !!count || units.flatMap(pyplotCalls).length > 0 || hasPyplot && !isChart;
    const neverDraws = count === 0 && !blocks.some(({ work }) => work.draws);
    const closesItsOwn = units.flatMap(pyplotCalls).includes("close");
    const leavesFigures = usesPyplot && (units.some(endsFigure) || !neverDraws && !closesItsOwn);
    const repeats = blocks.flatMap(pyplotCalls).some((name) => /^(show|figure|subplots)$/.test(name));
    const isOne = (count ?? spans.length) === spans.length && !repeats;
    return { kind: "draws", units, figures: !leavesFigures ? undefined : isOne ? "one" : "many" };
  });
}

/** The stretches from one drawing statement to the last before the next cut. */
function cutAt(cell: Unit[], isCut: (last: Unit, next: Unit) => boolean): Unit[][] {
  const ends: [Unit, Unit][] = [];
  for (const unit of cell.filter(({ work }) => work.draws)) {
    const open = ends.at(-1);
    if (open && (endsFigure(unit) || !isCut(open[1], unit))) open[1] = unit;
    else ends.push([unit, unit]);
  }
  return ends.map(([first, last]) => cell.slice(cell.indexOf(first), cell.indexOf(last) + 1));
}

/** A drawing goes on as long as later code uses its figure or its axes. */
function joinedByHandles(drawings: Group[], units: readonly Unit[], graph: Graph): Group[] {
  const usersOf = (unit: Unit): Unit[] => {
    const own = graph.reads.filter(({ sources }) =>
      sources.some((source) => source.statement === unit.code.statement && isPlotHandle(source))
    );
    return units.filter(({ code }) => own.some(({ statement }) => statement === code.statement));
  };
  const joined: { drawing: Group; start: number; end: number }[] = [];
  for (const drawing of drawings) {
    const places = drawing.units.map((unit) => units.indexOf(unit));
    const users = drawing.units.filter(({ work }) => work.draws).flatMap(usersOf);
    for (const { work } of users) work.draws = true;
    const end = Math.max(...places, ...users.map((unit) => units.indexOf(unit)));
    const open = joined.at(-1);
    if (!open || open.end < places[0]) {
      joined.push({ drawing, start: places[0], end });
      continue;
    }
    open.end = Math.max(open.end, end);
    const addsFigure = drawing.figures === "many" || drawing.units.some(startsFigure) ||
      drawing.units.some(endsFigure) && open.drawing.units.some(endsFigure);
    open.drawing = {
      ...open.drawing,
      figures: addsFigure ? "many" : open.drawing.figures ?? drawing.figures,
    };
  }
  return joined.map(({ drawing, start, end }) => ({ ...drawing, units: units.slice(start, end + 1) }));
}

/** Moves what matters beyond a drawing to before or after it, where that cannot change anything. */
function parted(span: Unit[], liveAtEnd: ReadonlySet<string>, graph: Graph) {
  // What stands between the last stroke and the end of the figure is about to come after it.
  const tail = span.slice(span.findLastIndex((unit) => unit.work.draws && !endsFigure(unit)) + 1);
  const live = new Set([...liveAtEnd, ...neededBy(tail)]);
  let kept = span;
  const [before, after]: Unit[][] = [[], []];
  const isOtherWork = (unit: Unit) => {
    const { draws, reads, writes, learns, prints } = unit.work;
    return !draws &&
      (tail.includes(unit) && !unit.work.isUnknown || reads || writes || learns || prints ||
        madeBy([unit]).some((name) => live.has(name)));
  };
  /** The unit and those of `others` that are bound to move with it, unless one of them draws. */
  const convoy = (unit: Unit, others: Unit[]) => {
    const moving = [unit];
    for (const other of others) if (moving.some((one) => !commute(graph, one, other))) moving.push(other);
    return moving.some(({ work }) => work.draws) ? undefined : moving;
  };
  for (const unit of span.filter(isOtherWork)) {
    const at = kept.indexOf(unit);
    if (at === -1) continue;
    const isLast = tail.includes(unit);
    const up = convoy(unit, kept.slice(0, at).reverse());
    const down = convoy(unit, kept.slice(at + 1));
    const moving = (isLast ? down ?? up : up ?? down) ?? [];
    (moving === up ? before : after).push(...moving);
    kept = kept.filter((one) => !moving.includes(one));
  }
  const inOrder = (units: Unit[]) => span.filter((unit) => units.includes(unit));
  return { before: inOrder(before), kept, after: inOrder(after) };
}

/** Returning a figure ends it. */
function withoutEnding(units: Unit[]): Unit[] {
  const end = units.findLastIndex((unit) => !endsFigure(unit));
  return end === -1 ? units : units.slice(0, end + 1);
}

/** The calls of `savefig` that end a drawing are a stage of their own, which takes the figure. */
function withSavingApart(drawing: Group, context: Context): Group[] {
  const { names, facts, graph } = context;
  const savedFigure = (unit: Unit) => {
    const callee = unit.code.node?.children[0]?.child("function");
    const owner = callee?.child("attribute")?.text === "savefig" ? callee.child("object") : undefined;
    const types = drawing.units.map(({ cell }) => facts?.types?.get(cell)?.[owner?.text ?? ""]);
    const needsAxes = [...unit.reads].some((name) =>
      name !== owner?.text && madeBy(drawing.units).includes(name)
    );
    return (isCallOf(/^savefig$/, unit) || types.includes("matplotlib.figure.Figure")) && !needsAxes
      ? owner
      : undefined;
  };
  const start = drawing.units.findLastIndex((unit) => !savedFigure(unit)) + 1;
  // Such a layout moves a little with each draw, so the figure is only the same once it has been saved.
  const settles = graph.cells.some(({ cell }) =>
    /constrained|layout *=|autolayout|set_\w*layout/.test(cell.source)
  );
  if (!start || settles || !mayRearrange(context) || drawing.figures !== "one") return [drawing];
  const figureName = names.fresh("figure");
  const saving = drawing.units.slice(start).map((unit) => {
    const [code] = unit.code.edited([replace(savedFigure(unit)!, figureName)]);
    const reads = new Set([...unit.reads].filter((name) => code.uses.some((use) => use.name === name)));
    return { ...unit, code, pieces: unit.pieces.map((piece) => piece === unit.code ? code : piece), reads };
  });
  return [{ ...drawing, units: drawing.units.slice(0, start) }, {
    kind: "writes",
    units: saving,
    figureName,
  }];
}
