// From a notebook's lowered statements to its plan:
//   module_level.ts  takes out the imports, constants and definitions
//   cut.ts           cuts the rest into groups that each read, compute, draw or write
//   bodies.ts        makes each group's code mean in a function what it meant in the notebook
//   flow.ts          finds the values that each function takes and gives
//   naming.ts        names them
import { cellLabel } from "../../source/notebook/notebook.ts";
import type { StageName } from "../../source/program/graph.ts";
import type { SyntaxNode } from "../../source/program/syntax_node.ts";
import { unique } from "../../support/collections.ts";
import type { Context } from "../code/context.ts";
import { boundName } from "../code/imports.ts";
import { freeName } from "../code/names.ts";
import { boundNames, type Piece } from "../code/piece.ts";
import type { Lowered } from "../lower/notebook.ts";
import { Annotator } from "./annotations.ts";
import { bodiesOf, preparing } from "./bodies.ts";
import { cutIntoGroups } from "./cut.ts";
import { flowsOf, type Passed } from "./flow.ts";
import { lateBoundNames } from "./late_binding.ts";
import { moduleLevelOf } from "./module_level.ts";
import { figureName, stageNames } from "./naming.ts";
import { type Outline, outlineOf } from "./outline.ts";
import { introductionOf, proseOf } from "./prose.ts";
import { startOfRun } from "./run.ts";
import { canShare } from "./shared.ts";
import type { Plan, Stage, Value } from "./types.ts";
import { type Group, unitsOf } from "./units.ts";

/** Objects with a finalizer, such as a temporary folder. They must stay alive until `run()` ends. */
const HAS_FINALIZER = /^[\w.]*\b(\w*Temporary\w+|SharedMemory|Manager)\(/;

/** The plan whose `run()` gives the variables `results`, or the reason that the stages cannot be functions. */
export function planFunctions(lowered: Lowered, results: readonly string[], context: Context): Plan | string {
  const { names } = context;
  const level = moduleLevelOf(lowered, new Set(results), context);
  const { rest, usesOf, constants } = level;
  const given = new Map(lowered.given.map((value) => [value.name, value]));
  const bound = new Set([...boundNames(rest), ...given.keys()]);
  const variablesOf = (piece: Piece) =>
    usesOf(piece).filter(({ name }) => bound.has(name) && !level.late.has(name));
  const keptAlive = rest.flatMap(({ assignment }) =>
    assignment && HAS_FINALIZER.test(assignment.value.text) ? assignment.name : []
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
    ...lateBoundNames(inOrder, usesOf, (name) => level.late.has(name)),
  ]);
  for (const piece of [...level.definitions.flatMap(({ statements }) => statements), ...rest]) {
    const stuck = usesOf(piece).find((use) => shared.has(use.name) && !canShare(use));
    if (stuck) return `${cellLabel(piece.cell)} and a function both use the global \`${stuck.name}\``;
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
    ...[...definitions, ...given.values(), ...context.parameters].map(({ name }) => name),
    ...level.imports.map(boundName),
    ...results,
  ]);
  const isTaken = (name: string) => taken.has(name) || names.imports.has(name);
  const stageName = stageNames(groups.map((group, at) => ({ ...group, ...flows[at] })), outline, isTaken);
  stageName.forEach((name) => taken.add(name));
  const annotator = new Annotator(context, level.imports, definitions.map(({ name }) => name));
  const tested = testedNames(rest);
  const unsetAs = ({ name, optional }: Passed) =>
    !optional ? undefined : tested.has(name) ? "UNBOUND" as const : "None" as const;
  const prose = proseOf(groups, outline);
  /** What each variable of `run()` holds by now. */
  const held = new Map<string, Value>([...given].filter(([name]) => isPassed(name)));
  const figures: Value[] = [];
  const stages = groups.map((group, at): Stage => {
    const flow = flows[at];
    // The data comes first, and then what `run()` was given.
    const isGiven = ({ name }: Passed) => Number(given.has(name));
    const inputs: Value[] = flow.inputs.toSorted((a, b) => isGiven(a) - isGiven(b)).map((one) => ({
      ...held.get(one.name)!,
      unset: unsetAs(one),
    }));
    const outputs: Value[] = flow.outputs.map((one) => ({
      name: one.name,
      type: annotator.after(one.name, groups, at, held.get(one.name)?.type),
      unset: unsetAs(one),
      expression: unsetAs(one) === "UNBOUND"
        ? `locals().get("${one.name}", ${names.helper("UNBOUND")})`
        : undefined,
    }));
    for (const output of outputs) held.set(output.name, { ...output, expression: undefined });
    if (group.figureName) {
      const { name, type } = figures[figures.length - 1];
      inputs.unshift({ name: group.figureName, type, expression: name });
    }
    if (group.figures) {
      const name = freeName(figureName(stageName[at], group.figures), isTaken);
      const figure = names.imported({ module: "matplotlib.figure", member: "Figure" });
      const [type, take] = group.figures === "one"
        ? [figure, "take_figure" as const]
        : [`list[${figure}]`, "take_figures" as const];
      taken.add(name);
      figures.push({ name, type });
      outputs.push({ name, type, expression: `${names.helper(take)}()` });
    }
    const mayMutate = group.units.flatMap(({ work }) => work.mayMutate);
    return {
      name: stageName[at],
      kind: group.kind,
      ...topicOf(group, outline),
      cells: unique(group.units.map(({ cell }) => cell)).sort((a, b) => a - b),
      statements: bodies[at],
      inputs,
      outputs,
      mutates: inputs.map(({ name }) => name).filter((name) => mayMutate.includes(name)),
      deletes: flow.deletes,
      prose: prose[at],
    };
  });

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

/** The variables of which the code can tell whether they are set: it deletes them, or reads them in a `try`. */
function testedNames(pieces: readonly Piece[]): Set<string> {
  const isTried = ({ parent, field }: SyntaxNode): boolean =>
    !!parent && (parent.type === "try_statement" && field === "body" || isTried(parent));
  return new Set(
    pieces.flatMap(({ uses }) => uses)
      .filter(({ action, node }) => action === "delete" || action === "read" && isTried(node))
      .map(({ name }) => name),
  );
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
