// Questions about single statements.
import { type Effects, effectsOf } from "./effects/effects.ts";
import { reach } from "./effects/heap.ts";
import type { Action, Subject } from "./effects/subjects.ts";
import type { Graph, Statement } from "./graph.ts";
import { onlyLooks } from "./looks.ts";

export interface StatementEffects extends Effects {
  /** It changes nothing and works nothing out, as `df.head()` and `print(len(df))`. */
  onlyLooks: boolean;
}

export function effectsOfStatement(graph: Graph, statement: Statement): StatementEffects {
  const effects = effectsOf(graph).byStatement.get(statement);
  if (!effects) throw new Error("A statement is not of this notebook. This is a bug in nbproof.");
  return { ...effects, onlyLooks: !effects.binds.size && onlyLooks(graph, effects) };
}

/** The names and the state that a statement is known to touch, without those where that only cannot be ruled out. */
export function knownTouches(graph: Graph, statement: Statement, action: Action): Subject[] {
  const touched = effectsOf(graph).byStatement.get(statement)?.touches[action] ?? [];
  return [...touched].flatMap(([subject, isKnown]) => isKnown && subject.kind !== "object" ? subject : []);
}

/** Whether two statements give the same results in either order, on any input. */
export function commute(graph: Graph, one: Statement, other: Statement): boolean {
  const [first, second] = [one, other].map((statement) => effectsOf(graph).byStatement.get(statement)!);
  const disturbs = ({ touches: { sets, changes }, statement }: Effects, { touches, needs }: Effects) =>
    needs.has(statement) ||
    [...sets.keys(), ...changes.keys()].some((subject) =>
      Object.values(touches).some((all) => all.has(subject))
    );
  const mayPrint = ({ activities }: Effects) => activities.has("prints") || activities.has("unknown");
  // A check that fails must still stop the run before a file is written.
  const guards = (check: Effects, { activities }: Effects) =>
    check.activities.has("checks") &&
    (activities.has("writes file") || activities.has("alters disk") || activities.has("unknown"));
  const conflicts = (a: Effects, b: Effects) => disturbs(a, b) || guards(a, b) || a.readsAllGlobals;
  return !conflicts(first, second) && !conflicts(second, first) && !(mayPrint(first) && mayPrint(second));
}

/** Whether one of the `kept` statements may later change the value that `shown` shows. */
export function mayChangeLater(graph: Graph, shown: Statement, kept: ReadonlySet<Statement>): boolean {
  const { byStatement, valuesOf } = effectsOf(graph);
  const parts = [...reach(valuesOf(shown.node.children[0]))];
  return [...byStatement.values()].some(({ statement, touches }) =>
    statement.cell.index > shown.cell.index && kept.has(statement) &&
    parts.some((part) => touches.changes.has(part))
  );
}
