// Cuts a notebook's statements into the groups that become stages:
//   1. each drawing, each read and each write is a group, with the few lines that only it needs;
//   2. the computing between them is cut at headings, and where few values cross;
//   3. a small value that only one later group needs moves there.
import type { Graph } from "../../../source/program/graph.ts";
import type { Context } from "../../code/context.ts";
import { mayRearrange, withDrawings } from "./drawings.ts";
import type { Outline } from "../outline.ts";
import type { Kind } from "../types.ts";
import { commute, type Group, linesOf, liveAfter, madeBy, neededBy, splitsData, type Unit } from "./units.ts";

/** The most lines of preparation that a group of each kind takes in. */
const PREPARATION: Partial<Record<Kind, number>> = { draws: 10, reads: 6, writes: 4 };
/** A function of more lines than this, or with more inputs or outputs, is worth cutting. */
const COMFORTABLE = { lines: 14, inputs: 4, outputs: 3 };
/** No group of computing is tried with more units than this. */
const MOST_UNITS = 40;

export function cutIntoGroups(
  units: readonly Unit[],
  graph: Graph,
  results: ReadonlySet<string>,
  outline: Outline,
  context: Context,
): Group[] {
  const single = withDrawings(units, graph, results, context).map(withKind);
  const live = liveAfter(single.flatMap(({ units }) => units), results);
  const groups = runsOf(withPreparation(joinedByFile(single, outline), live), outline)
    .flatMap((run) => run.kind === "computes" ? cutByFlow(run.units, live, outline) : [run]);
  return mayRearrange(context) ? withValuesMovedDown(groups, graph, results, outline) : groups;
}

/** A tag, or a plan that needs two cells in two stages, keeps them apart. Only a drawing spans such cells. */
function mayJoin(cell: number, other: number, { topics, tagged, apart }: Outline): boolean {
  const isTaggedApart = (tagged.has(cell) || tagged.has(other)) && topics.get(cell) !== topics.get(other);
  return !isTaggedApart && apart?.get(cell) === apart?.get(other);
}

function withKind(group: Group): Group {
  if (group.kind !== "computes") return group;
  const [{ work, binds, code, isDeclaration }] = group.units;
  if (isDeclaration || work.learns) return group;
  if (work.onlyOpens && (work.reads || code.assignment)) return { ...group, kind: "reads" };
  if (work.writes) return { ...group, kind: "writes" };
  if (work.reads) return { ...group, kind: "reads" };
  return (work.styles || work.setsUp) && !binds.size ? { ...group, kind: "sets up" } : group;
}

/** A read or a write takes in the statements after it that go on with the same file, or only unpack what was read. */
function joinedByFile(groups: Group[], outline: Outline): Group[] {
  const joined: Group[] = [];
  for (const group of groups) {
    const last = joined.at(-1);
    if (last && mayJoin(last.units[0].cell, group.units[0].cell, outline) && goesOn(last, group)) {
      last.units = [...last.units, ...group.units];
    } else joined.push({ ...group });
  }
  return joined;
}

function goesOn(last: Group, { kind, units: [unit], figureName }: Group): boolean {
  const [previous, made] = [last.units[last.units.length - 1], madeBy(last.units)];
  const usesIt = [...unit.reads].some((name) => made.includes(name));
  if (!usesIt || figureName || last.kind !== "reads" && last.kind !== "writes") return false;
  if (kind === last.kind) return true;
  const needsNothingElse = [...unit.reads].every((name) => made.includes(name));
  if (unit.work.onlyOpens && needsNothingElse) return true;
  const unpacks = !unit.work.calls.length && !unit.work.mutates.length &&
    !unit.code.nodes("call", "binary_operator", "comparison_operator").length;
  const gathers = previous.code.node?.type === "for_statement" && unit.lines === 1;
  return kind === "computes" && last.kind === "reads" && unit.cell === previous.cell && needsNothingElse &&
    (unpacks || gathers);
}

/** Gives each drawing, read and write the lines right above it that nothing else needs, if they are few. */
function withPreparation(groups: Group[], live: Map<Unit, Set<string>>): Group[] {
  const done: Group[] = [];
  for (const group of groups) {
    const [{ cell }, limit] = [group.units[0], PREPARATION[group.kind] ?? 0];
    const after = live.get(group.units[group.units.length - 1]) ?? new Set();
    const prepares = ({ kind, units: [unit] }: Group) => {
      const { learns, prints, checks, styles } = unit.work;
      if (unit.cell !== cell && !unit.isDeclaration) return false;
      if (kind === "sets up") return group.kind === "draws" || !styles;
      // A loop that reads several files fills the list that is made above it.
      const isFilled = (name: string) =>
        group.kind === "reads" && !unit.reads.size && madeBy(group.units).includes(name);
      return kind === "computes" && !learns && !prints && !checks &&
        madeBy([unit]).every((name) => !after.has(name) || isFilled(name));
    };
    const start = limit ? done.findLastIndex((other) => !prepares(other)) + 1 : done.length;
    const above = done.slice(start).flatMap(({ units }) => units);
    if (linesOf(above) > limit) done.push(group);
    else done.splice(start, Infinity, { ...group, units: [...above, ...group.units] });
  }
  return done;
}

/** Joins the computing in a row under one heading, and the setting up in a row. */
function runsOf(groups: Group[], outline: Outline): Group[] {
  const { sections } = outline;
  const runs: Group[] = [];
  // From the end, since a declaration or a seed belongs with the work that follows it.
  for (const group of groups.toReversed()) {
    const [next, [unit]] = [runs[0], group.units];
    const cell = next?.units.find(({ isDeclaration }) => !isDeclaration)?.cell ?? unit.cell;
    const isNear = unit.isDeclaration || sections.get(unit.cell) === sections.get(cell);
    const joins = group.kind === "sets up"
      ? next?.kind === "sets up" || next?.kind === "computes" && unit.cell === cell && !unit.work.styles
      : group.kind === "computes" && next?.kind === "computes" && isNear;
    if (joins && (unit.isDeclaration || mayJoin(unit.cell, cell, outline))) {
      next.units = [...group.units, ...next.units];
    } else runs.unshift({ ...group });
  }
  return runs;
}

/** What speaks against a function of these units: its size, the values that cross its ends, and where it starts. */
function costOf(
  part: Unit[],
  before: Unit | undefined,
  live: Map<Unit, Set<string>>,
  { topics }: Outline,
): number {
  const excess = (amount: number, limit: number) => Math.max(0, amount - limit);
  const [first, last, lines] = [part[0], part[part.length - 1], linesOf(part)];
  const inputs = neededBy(part).length;
  const outputs = madeBy(part).filter((name) => live.get(last)?.has(name)).length;
  const crossing = inputs + outputs + excess(inputs, COMFORTABLE.inputs) * 3 +
    excess(outputs, COMFORTABLE.outputs) * 2;

  const opensParagraph = first.pieces[0].gap || first.pieces[0].text.startsWith("#");
  const seam = before?.isDeclaration ? 20 : before?.cell !== first.cell ? 0 : opensParagraph ? 3 : 10;

  // Splitting, fitting and scoring are what an owner will want to call apart.
  const ownTopics = new Set(part.flatMap(({ cell, isDeclaration }) => isDeclaration ? [] : topics.get(cell)));
  const goesOnAfterSplit = part.slice(0, -1).some((unit, at) =>
    splitsData(unit) && !splitsData(part[at + 1])
  );
  const lastFit = part.findLastIndex(({ work }) => work.learns);
  const afterFit = lastFit === -1 ? 0 : linesOf(part.slice(lastFit + 1).filter(({ work }) => !work.prints));
  const mixing = excess(ownTopics.size, 1) * Math.min(lines * 2, 10) + (goesOnAfterSplit ? 40 : 0) +
    Math.min(afterFit * 8, 24);

  return 4 + (outputs ? 0 : 6) + excess(lines, COMFORTABLE.lines) * 1.5 + crossing + seam + mixing;
}

/** The cheapest way to cut a run of computing, by dynamic programming over where its last group starts. */
function cutByFlow(units: Unit[], live: Map<Unit, Set<string>>, outline: Outline): Group[] {
  const best = [{ cost: 0, groups: [] as Group[] }];
  for (let end = 1; end <= units.length; end++) {
    let cheapest = { cost: Infinity, groups: [] as Group[] };
    for (let start = Math.max(0, end - MOST_UNITS); start < end; start++) {
      const part = units.slice(start, end);
      const cost = best[start].cost + costOf(part, units[start - 1], live, outline);
      if (cost < cheapest.cost) {
        cheapest = { cost, groups: [...best[start].groups, { kind: "computes", units: part }] };
      }
    }
    best.push(cheapest);
  }
  return best[units.length].groups;
}

/** A value that is made from no variable, such as a list of columns or a model not yet fitted, moves to its one user. */
function withValuesMovedDown(
  groups: Group[],
  graph: Graph,
  results: ReadonlySet<string>,
  outline: Outline,
): Group[] {
  for (const source of groups.filter(({ kind }) => kind === "computes").reverse()) {
    for (const unit of source.units.toReversed()) {
      const name = unit.code.assignment?.name;
      const isWholeWork = source.units.length === 1 && unit.code.nodes("call").length > 0;
      if (!name || unit.reads.size || unit.work.isUnknown) continue;
      const all = groups.flatMap(({ units }) => units);
      const user = all.slice(all.indexOf(unit) + 1).find(({ reads, binds }) =>
        reads.has(name) || binds.has(name)
      );
      const target = groups.find(({ units }) => user && units.includes(user));
      if (!target || target === source) continue;
      const [{ sections }, { cell }] = [outline, target.units[target.units.length - 1]];
      if (
        !mayJoin(unit.cell, cell, outline) || isWholeWork && sections.get(unit.cell) !== sections.get(cell)
      ) continue;
      const isNeededLater = liveAfter(all, results).get(target.units[target.units.length - 1])?.has(name);
      const isFinishedThere = target.kind === "computes" && madeBy(target.units).includes(name);
      const between = all.slice(all.indexOf(unit) + 1, all.indexOf(target.units[0]));
      if (isNeededLater && !isFinishedThere || !between.every((other) => commute(graph, unit, other))) {
        continue;
      }
      source.units = source.units.filter((other) => other !== unit);
      target.units = [unit, ...target.units];
    }
  }
  return groups.filter(({ units }) => units.length);
}
