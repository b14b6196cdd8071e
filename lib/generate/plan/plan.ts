// From a notebook's lowered statements to its plan:
//   scope/module_level.ts  takes out the imports, constants and definitions
//   cut/                   cuts the rest into groups that each read, compute, draw or write
//   scope/bodies.ts        makes each group's code mean in a function what it meant in the notebook
//   flow.ts                finds the values that each function takes and gives
//   words/                 gives each function a name and a docstring
//   signatures.ts          gives it its arguments and what it returns
import type { StageName } from "../../source/program/graph.ts";
import { unique } from "../../support/collections.ts";
import { mayCall } from "../code/calls.ts";
import type { Context } from "../code/context.ts";
import { boundName } from "../code/imports.ts";
import { boundNames, type Piece } from "../code/piece.ts";
import type { Lowered } from "../lower/notebook.ts";
import { Annotator } from "./annotations.ts";
import { bodiesOf, preparing } from "./scope/bodies.ts";
import { cutIntoGroups } from "./cut/cut.ts";
import { flowsOf } from "./flow.ts";
import { lateBoundNames } from "./scope/late_binding.ts";
import { moduleLevelOf } from "./scope/module_level.ts";
import { stageNames } from "./words/naming.ts";
import { type Outline, outlineOf } from "./outline.ts";
import { introductionOf, proseOf } from "./words/prose.ts";
import { startOfRun } from "./run.ts";
import { canShare } from "./scope/shared.ts";
import { Signatures } from "./signatures.ts";
import type { Plan, Stage, Value } from "./types.ts";
import { type Group, unitsOf } from "./cut/units.ts";
import { eagerCallees } from "./work.ts";
import { cellLabel } from "../../source/notebook/cell_names.ts";
import { type Prose, prose } from "../../support/prose.ts";

/** The plan whose `run()` gives the variables `results`, or the reason that the stages cannot be functions. */
export function planFunctions(lowered: Lowered, results: readonly string[], context: Context): Plan | Prose {
  const { names } = context;
  const level = moduleLevelOf(lowered, new Set(results), context);
  const { rest, usesOf, constants } = level;
  const given = new Map(lowered.given.map((value) => [value.name, value]));
  const bound = new Set([...boundNames(rest), ...given.keys()]);
  const variablesOf = (piece: Piece) =>
    usesOf(piece).filter(({ name }) => bound.has(name) && !level.late.has(name));
  // Objects with a finalizer, such as a temporary folder, must stay alive until `run()` ends.
  const keptAlive = rest.flatMap(({ assignment }) =>
    assignment && mayCall(lowered.graph, assignment.value, ({ hasFinalizer }) => hasFinalizer)
      ? assignment.name
      : []
  );
  const wanted = new Set([...results, ...keptAlive]);

  const outline = outlineOf(context);
  const groups = cutIntoGroups(
    unitsOf(rest, lowered.graph, variablesOf),
    lowered.graph,
    wanted,
    outline,
    context,
  );
  const inOrder = groups.map(({ units }) => units.flatMap(({ pieces }) => pieces));
  const shared = new Set([
    ...level.declaredGlobal,
    ...lateBoundNames(inOrder, usesOf, (name) => level.late.has(name), eagerCallees(lowered.graph)),
  ]);
  for (const piece of [...level.definitions.flatMap(({ statements }) => statements), ...rest]) {
    const stuck = usesOf(piece).find((use) => shared.has(use.name) && !canShare(use));
    if (stuck) return prose(cellLabel(piece.cell), ` and a function both use the global \`${stuck.name}\``);
  }
  const holder = names.fresh("shared");
  const { bodies, definitions } = bodiesOf(inOrder, level, { shared, holder }, context);
  const isPassed = (name: string) => !shared.has(name);
  const flows = flowsOf(
    bodies.map((statements, at) => ({ statements, changes: changesOf(groups[at]) })),
    (piece) => usesOf(piece).filter(({ name }) => isPassed(name)),
    [...given.keys()].filter(isPassed),
    new Set([...wanted].filter(isPassed)),
  );

  const taken = new Set([
    ...names.taken,
    ...[...definitions, ...given.values(), ...context.parameters, ...lowered.paths?.keywords ?? []].map((
      { name },
    ) => name),
    ...level.imports.map(boundName),
    ...results,
  ]);
  const isTaken = (name: string) => taken.has(name) || names.imports.has(name);
  const stageName = stageNames(groups.map((group, at) => ({ ...group, ...flows[at] })), outline, isTaken);
  stageName.forEach((name) => taken.add(name));
  const annotator = new Annotator(context, level.imports, definitions.map(({ name }) => name));
  const descriptions = proseOf(groups, outline);
  const signatures = new Signatures(new Map([...given].filter(([name]) => isPassed(name))), {
    context,
    usesOf,
    pieces: rest,
    taken,
  });
  const stages = groups.map((group, at): Stage => ({
    name: stageName[at],
    kind: group.kind,
    ...topicOf(group, outline),
    cells: unique(group.units.map(({ cell }) => cell)).sort((a, b) => a - b),
    ...signatures.next(
      stageName[at],
      { ...group, ...flows[at] },
      bodies[at],
      (name, before) => annotator.after(name, groups, at, before),
    ),
    prose: descriptions[at],
  }));
  const { held, figures } = signatures;

  const resultOf = (name: string): Value[] => {
    const type = annotator.seen(name, Infinity);
    if (constants.has(name)) return [{ name, type, expression: constants.get(name) }];
    if (!shared.has(name)) {
      return held.has(name)
        ? [held.get(name)!]
        : [{ name, type }].filter(() => taken.has(name) && !bound.has(name));
    }
    if (context.lean) return [{ name, type, expression: `${holder}.${name}` }];
    return [{
      name,
      type,
      unset: "UNBOUND",
      expression: `${holder}.__dict__.get("${name}", ${names.helper("UNBOUND")})`,
    }];
  };
  const start = startOfRun(lowered, context);
  const intoHolder = [...given.values()].filter(({ name }) => shared.has(name))
    .map(({ name, expression = name }) => `${holder}.${name} = ${expression}`);
  return {
    ...start,
    prose: introductionOf(context.graph.notebook),
    opening: [...start.opening, ...preparing({ shared, holder }, context), ...intoHolder],
    imports: [...start.imports, ...level.imports],
    definitions,
    stages,
    results: [...results.flatMap(resultOf), ...figures],
  };
}

/** A drawing or a write gives back only what it binds, though it may sort or fit its data on the way. */
function changesOf({ kind, units }: Group): string[] {
  return kind === "draws" || kind === "writes" ? [] : units.flatMap(({ work }) => work.mutates);
}

/** A tag decides. Otherwise reading is loading, drawing and writing are reporting, and computing is neither. */
function topicOf({ kind, units }: Group, { topics, tagged }: Outline): Pick<Stage, "topic" | "isTagged"> {
  const working = units.filter(({ isDeclaration }) => !isDeclaration);
  const { cell } = working.find((unit) => tagged.has(unit.cell)) ?? working.find(({ work }) => work.learns) ??
    working.at(-1) ?? units[0];
  const topic: StageName = topics.get(cell) ?? "load";
  if (tagged.has(cell)) return { topic, isTagged: true };
  return { topic: kind === "reads" ? "load" : kind === "draws" || kind === "writes" ? "report" : topic };
}
