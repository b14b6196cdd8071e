// A unit is what the planner moves as one: a statement with the comments above it.
import { commute as statementsCommute, type Graph } from "../../../source/program/mod.ts";
import type { Use } from "../../../source/program/uses.ts";
import { importsIn } from "../../code/imports.ts";
import type { Piece } from "../../code/piece.ts";
import type { Kind } from "../types.ts";
import { type Work, workOf } from "../work.ts";

export interface Unit {
  pieces: Piece[];
  /** The piece with the statement. */
  code: Piece;
  cell: number;
  work: Work;
  /** It only defines or imports something. */
  isDeclaration: boolean;
  lines: number;
  /** The variables whose earlier value it may read, and those that it may bind or delete. */
  reads: Set<string>;
  binds: Set<string>;
}

/** Units in a row that become one stage. */
export interface Group {
  kind: Kind;
  units: Unit[];
  /** What it returns: the pyplot figures that it leaves, or the chart that it assigns last. */
  figures?: "one" | "many" | "chart";
  /** The name by which its statements know the figure of the group before it. */
  figureName?: string;
}

export function unitsOf(
  pieces: readonly Piece[],
  graph: Graph,
  variablesOf: (piece: Piece) => Use[],
): Unit[] {
  const units: Unit[] = [];
  let comments: Piece[] = [];
  for (const code of pieces) {
    if (!code.node) {
      const last = units.at(-1);
      const endsCell = !pieces.slice(pieces.indexOf(code)).some(({ cell, node }) =>
        node && cell === code.cell
      );
      if (!endsCell) comments.push(code);
      else if (last?.code.cell === code.cell) last.pieces.push(code);
      continue;
    }
    const uses = variablesOf(code);
    const named = (test: (use: Use) => boolean) => new Set(uses.filter(test).map(({ name }) => name));
    units.push({
      pieces: [...comments, code],
      code,
      cell: code.cell.index,
      work: workOf(graph, code),
      isDeclaration: Boolean(code.definition) || importsIn(code.node).length > 0,
      lines: code.node.text.split("\n").length,
      reads: named(({ action, exposed }) => action === "read" && exposed),
      binds: named(({ action }) => action !== "read"),
    });
    comments = [];
  }
  return units;
}

/** For each unit, the variables that a later unit may read, or that are results. */
export function liveAfter(units: readonly Unit[], results: Iterable<string>): Map<Unit, Set<string>> {
  const after = new Map<Unit, Set<string>>();
  let live = new Set(results);
  for (const unit of units.toReversed()) {
    after.set(unit, live);
    live = new Set([...[...live].filter((name) => !unit.code.binds.has(name)), ...unit.reads]);
  }
  return after;
}

/** The variables that the units bind or are seen to change. */
export function madeBy(units: readonly Unit[]): string[] {
  return [...new Set(units.flatMap(({ binds, work }) => [...binds, ...work.mutates]))];
}

/** The variables that the units need from earlier ones. */
export function neededBy(units: readonly Unit[]): string[] {
  const [needed, bound] = [new Set<string>(), new Set<string>()];
  for (const { reads, code } of units) {
    for (const name of reads) if (!bound.has(name)) needed.add(name);
    code.binds.forEach((name) => bound.add(name));
  }
  return [...needed];
}

/** Whether these are the variables of a split into training and test rows. */
export function isSplit(variables: readonly string[]): boolean {
  const [train, held] = [/(^|_)(train|tr)(_|$)/i, /(^|_)(test|te|val|valid|holdout)(_|$)/i]
    .map((word) => variables.filter((name) => word.test(name)).length);
  return train > 0 && held > 0 && train + held > variables.length * 2 / 3;
}

export function splitsData({ code, binds }: Unit): boolean {
  return code.node?.children[0]?.child("right")?.type === "call" && isSplit([...binds]);
}

export function linesOf(units: readonly Unit[]): number {
  return units.reduce((sum, { lines, isDeclaration }) => sum + (isDeclaration ? 0 : lines), 0);
}

/** Whether two units may swap places, on any input. */
export function commute(graph: Graph, first: Unit, second: Unit): boolean {
  const rebinds = (one: Unit, other: Unit) =>
    other.code.uses.some(({ name }) =>
      one.code.uses.some((use) => use.name === name && use.action !== "read")
    ) ||
    [...one.binds].some((name) => other.reads.has(name));
  const bothMay = (act: "draws" | "prints") =>
    [first, second].every(({ work }) => work[act] || work.isUnknown);
  // A stopwatch measures whatever stands between two of its readings.
  if (first.work.readsClock || second.work.readsClock) return false;
  return !rebinds(first, second) && !rebinds(second, first) && !bothMay("draws") && !bothMay("prints") &&
    !!first.code.statement && !!second.code.statement &&
    statementsCommute(graph, first.code.statement, second.code.statement);
}
