// What the planner asks about a statement. The answers come from `source/program`, which knows the libraries.
import {
  type Activity,
  type Call,
  effectsOf,
  effectsOfStatement,
  type Graph,
} from "../../source/program/mod.ts";
import { calledName } from "../../source/program/expressions.ts";
import { remembered } from "../../source/program/remembered.ts";
import { groupBy } from "../../support/collections.ts";
import type { Piece } from "../code/piece.ts";
import type { IsEager } from "./scope/late_binding.ts";

export interface Work {
  reads: boolean;
  writes: boolean;
  /** It only opens what it may write to, as a database. */
  onlyOpens: boolean;
  draws: boolean;
  styles: boolean;
  setsUp: boolean;
  prints: boolean;
  checks: boolean;
  learns: boolean;
  readsClock: boolean;
  /** It calls something that may do any of these. */
  isUnknown: boolean;
  /** Its calls into libraries, also from the notebook's functions. */
  calls: Call[];
  /** The files that it reads or writes, with `{}` for each part that only a run can tell. */
  paths: string[];
  /** The variables that it is known to change in place, and those that it may. */
  mutates: string[];
  mayMutate: string[];
}

const callsIn = remembered((graph: Graph) => groupBy(graph.calls, ({ statement }) => statement));

export function workOf(graph: Graph, { statement }: Piece): Work {
  const effects = statement && effectsOfStatement(graph, statement);
  const calls = statement && callsIn(graph).get(statement) || [];
  const does = (...activities: Activity[]) => activities.some((one) => !!effects?.activities.has(one));
  return {
    reads: does("reads data"),
    writes: does("writes file"),
    onlyOpens: !!effects?.files.length && effects.files.every(({ access }) => access === "update"),
    draws: does("draws"),
    styles: does("sets plot style"),
    setsUp: does("sets up", "sets print options", "alters disk", "seeds"),
    prints: does("prints"),
    checks: does("checks"),
    learns: does("fits"),
    readsClock: calls.some(({ node }) =>
      effectsOf(graph).factsOf(node).some(({ clock }) => clock === "stopwatch" || clock === "date")
    ),
    isUnknown: !effects || does("unknown"),
    calls,
    paths: effects?.files.map(({ path }) => path) ?? [],
    mutates: [...effects?.mutates ?? []],
    mayMutate: [...effects?.mayMutate ?? []],
  };
}

const allEffects = remembered((graph: Graph) =>
  graph.cells.flatMap(({ statements }) => statements.map((one) => effectsOfStatement(graph, one)))
);

export function mayBeMutated(graph: Graph, name: string): boolean {
  return allEffects(graph).some(({ mayMutate }) => mayMutate.has(name));
}

/** Whether later code may change what a definition has made: a class's attribute, or a list that is a default. */
export function keepsState(graph: Graph, { statement }: Piece): boolean {
  return allEffects(graph).some(({ touches }) =>
    [...touches.changes].some(([subject, isKnown]) =>
      subject.kind === "object" && subject.madeBy === statement &&
      (subject.form === "container" || isKnown && subject.form !== "namespace")
    )
  );
}

export function doesAnywhere(graph: Graph, activity: Activity): boolean {
  return allEffects(graph).some(({ activities }) => activities.has(activity));
}

/** By their last name, the callees that are done with what they are given when they return, in every call that the code makes. */
export function eagerCallees(graph: Graph): IsEager {
  const calls = groupBy(graph.calls, ({ node }) => calledName(node));
  return (callee, given) =>
    calls.get(callee)?.every(({ node }) => {
      const facts = effectsOf(graph).factsOf(node);
      return facts.length > 0 && facts.every((fact) => fact.isEager || given === "iterator" && fact.consumes);
    }) ?? false;
}
