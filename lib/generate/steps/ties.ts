// Finds the stages that cannot run in separate processes. A value is passed as a copy, so whatever relies on two names
// being one object, or on state that no variable holds, ties its stages together.
import { reach } from "../../source/program/effects/heap.ts";
import { type Effects, effectsOf, type Graph, subjects } from "../../source/program/mod.ts";
import { listed } from "../../support/text.ts";
import type { Plan, Stage, Value } from "../plan/types.ts";
import type { Tie } from "./types.ts";

/** What the statements of a stage may do. Code that the generator added has no effects of its own. */
export function effectsOfStage(graph: Graph, { statements }: Stage): Effects[] {
  return statements.flatMap(({ statement }) =>
    statement && effectsOf(graph).byStatement.get(statement) || []
  );
}

/** The variables of `run()` in the Python that gives a value. */
export function variablesIn({ name, expression = name }: Value): string[] {
  return namesIn(expression);
}

export function namesIn(python: string): string[] {
  return python.replace(/"(?:[^"\\]|\\.)*"|#.*/g, "").match(/(?<![.\p{L}\p{N}_])[\p{L}_][\p{L}\p{N}_]*/gu) ??
    [];
}

/** The variable of `run()` that a stage gets as `name`, if it gets one. The notebook's `df` may be `orders` there. */
export function passedAs(name: string, { inputs }: Stage): string | undefined {
  const input = inputs.find((one) => one.name === name);
  const variable = input?.expression ?? input?.name;
  return variable && namesIn(variable)[0] === variable ? variable : undefined;
}

/** It only sets libraries up, so each later step can do that again for itself. */
export function isRepeatable(graph: Graph, stage: Stage, earlier: readonly Stage[]): boolean {
  const made = new Set(earlier.flatMap(({ outputs }) => outputs.map(({ name }) => name)));
  const leavesMore = ({ activities, files }: Effects) =>
    files.length > 0 || activities.has("alters disk") || activities.has("prints") ||
    activities.has("unknown");
  return stage.kind === "sets up" && !stage.outputs.length &&
    !stage.inputs.flatMap(variablesIn).some((name) => made.has(name)) &&
    !effectsOfStage(graph, stage).some(leavesMore);
}

export function tiesOf(plan: Plan, graph: Graph, unpassable: readonly string[]): Tie[] {
  return [
    ...valuesThatStay(plan, unpassable),
    ...sharedObjects(plan, graph),
    ...hiddenState(plan, graph),
  ].filter(({ first, last }) => first >= 0 && first < last);
}

function* valuesThatStay({ stages }: Plan, unpassable: readonly string[]): Iterable<Tie> {
  for (const [last, { inputs }] of stages.entries()) {
    for (const name of inputs.flatMap(variablesIn)) {
      const first = stages.findLastIndex(({ outputs }, at) =>
        at < last && outputs.some((one) => one.name === name)
      );
      const value = stages[first]?.outputs.find((one) => one.name === name);
      const isDrawing = stages[first]?.kind === "draws" && /Figure|Axes|Grid/.test(value?.type ?? "");
      if (isDrawing) yield { first, last, why: `they work on the same figure` };
      else if (unpassable.includes(name) || value?.unset === "UNBOUND") {
        yield { first, last, why: `\`${name}\` cannot be saved to a file` };
      }
    }
  }
}

/** An object that is changed in place must be changed for every name that reaches it. */
function* sharedObjects({ stages, results }: Plan, graph: Graph): Iterable<Tie> {
  const { valuesOf } = effectsOf(graph);
  const stageOf = new Map(
    stages.flatMap(({ statements }, at) => statements.map(({ statement }) => [statement, at])),
  );
  const makerOf = (name: string, before: number) =>
    stages.findLastIndex(({ outputs }, at) => at < before && outputs.some((one) => one.name === name));
  // Each use of a variable that an earlier stage has made. The results are used at the end.
  const uses = [
    ...graph.reads.flatMap(({ name, node, statement }) => {
      const user = stageOf.get(statement) ?? -1;
      const variable = stages[user] && passedAs(name, stages[user]);
      return variable ? [{ name, variable, user, node }] : [];
    }),
    ...results.flatMap((result) => {
      const { name } = result;
      const [variable = name] = variablesIn(result);
      return graph.bindings.get(name)?.map(({ node }) => ({ name, variable, user: stages.length, node })) ??
        [];
    }),
  ].map(({ node, ...use }) => ({ ...use, objects: reach(valuesOf(node)) }));

  for (const [at, stage] of stages.entries()) {
    const changed = effectsOfStage(graph, stage).flatMap(({ touches }) => [...touches.changes.keys()]);
    for (const object of new Set(changed)) {
      if (object.kind !== "object" || stageOf.get(object.madeBy) === at) continue;
      const holders = uses.filter(({ name, variable, user, objects }) => {
        if (user < at || !objects.has(object)) return false;
        return makerOf(variable, user) < at || !!passedAs(name, stage);
      });
      const names = [...new Set(holders.map(({ name }) => name))];
      if (names.length > 1) {
        yield {
          first: Math.max(0, Math.min(...holders.map(({ variable }) => makerOf(variable, at)))),
          last: Math.max(at, ...holders.map(({ user }) => user).filter((user) => user < stages.length)),
          why: `${
            listed(names.map((name) => `\`${name}\``))
          } may hold the same object, which is changed in place`,
        };
      } else if (!names.length) {
        const last = stages.findLastIndex((other) => touches(graph, other, object));
        yield { first: at, last, why: "they share an object that no variable passes on" };
      }
    }
  }
}

/** Globals that functions share, the settings of libraries, and the sequence from which nbproof seeds generators. */
function* hiddenState({ stages }: Plan, graph: Graph): Iterable<Tie> {
  for (const [first, stage] of stages.entries()) {
    if (isRepeatable(graph, stage, stages.slice(0, first))) continue;
    for (const { touches: { sets, changes } } of effectsOfStage(graph, stage)) {
      for (const [subject, isKnown] of [...sets, ...changes]) {
        const lastUser = () => stages.findLastIndex((other) => touches(graph, other, subject, "reads"));
        if (subject.kind === "setting" && isKnown) {
          yield { first, last: lastUser(), why: "one of them changes a setting that the others use" };
        } else if (subject === subjects.stream("seeds") && isKnown) {
          const last = stages.findLastIndex((other) =>
            effectsOfStage(graph, other).some(({ touches }) => touches.changes.get(subject))
          );
          yield { first, last, why: "they make random generators with no seed" };
        } else if (subject.kind === "name" && sets.has(subject) && isSharedGlobal(subject.name, stages)) {
          yield { first, last: lastUser(), why: `they share the global \`${subject.name}\`` };
        }
      }
    }
  }
}

/** The plan keeps such a name in an object beside the functions, as `shared.total`. */
function isSharedGlobal(name: string, stages: readonly Stage[]): boolean {
  const isOwnVariable = stages.some(({ statements }) =>
    statements.some(({ uses }) => uses.some((use) => use.name === name && use.action === "bind"))
  );
  return !isOwnVariable;
}

function touches(graph: Graph, stage: Stage, subject: object, only?: "reads"): boolean {
  return effectsOfStage(graph, stage).some(({ touches }) =>
    (only ? [touches[only]] : Object.values(touches)).some((all: Map<object, boolean>) => all.has(subject))
  );
}
