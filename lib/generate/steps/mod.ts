// Steps are a further plan, made from the plans of the notebooks:
//   ties.ts    finds the stages that cannot be parted
//   cut.ts     cuts the rest into steps
//   wiring.ts  writes the function that runs each
// Each step gets a module of its own, so that an engine can tell by a file which code has changed.
import type { StepChoices } from "../../lock/project/package_record.ts";
import type { Effects } from "../../source/program/mod.ts";
import { mayBeSameFile } from "../../source/program/paths.ts";
import { unique } from "../../support/collections.ts";
import { freeName } from "../code/names.ts";
import type { Plan, Planned, Stage, Value } from "../plan/types.ts";
import { awaits } from "../print/functions.ts";
import { cutIntoSteps } from "./cut.ts";
import { stepTags } from "./tags.ts";
import { effectsOfStage, isRepeatable, tiesOf } from "./ties.ts";
import type { Step, StepFile, StepStages } from "./types.ts";
import { STEP_FUNCTION, type Wired, wireSteps, wireWhole } from "./wiring.ts";
import type { Prose } from "../../support/prose.ts";
import { homesOf } from "../../source/notebook/cell_names.ts";

export interface StepsPlan<One extends Planned> {
  /** With their stages in the modules of their steps. */
  plans: One[];
  /** In an order that runs. */
  steps: Step[];
  /** Why stages were not parted. */
  notes: Prose[];
}

/** A step, before it is known what it needs. */
interface Unordered {
  step: Omit<Step, "needs">;
  loadsFrom: string[];
  effects: Effects[];
}

/** `plans` are in the order of a run. The last is the package's own `run()`, which for a project calls the others. */
export function withSteps<One extends Planned>(plans: One[], request: StepChoices): StepsPlan<One> {
  const top = plans[plans.length - 1];
  const notebooks = plans.length > 1 ? plans.slice(0, -1) : plans;
  const taken = new Set<string>();
  const isOneStep = notebooks.length > 1 && top.plan.results.some((result) => !holderOf(result));
  const parted = (isOneStep ? [top] : notebooks).map((one) => {
    const why = isOneStep ? "its notebooks all learn into one predictor" : whyWhole(one, request);
    const results = resultsOf(one, top);
    return {
      one,
      ...why === undefined
        ? inParts(one, results, request, taken)
        : asWhole(one, results, why, taken, notebooks),
    };
  });
  const all = parted.flatMap(({ steps }) => steps);
  return {
    plans: plans.map((one) => ({
      ...one,
      plan: parted.find((found) => found.one === one)?.plan ?? one.plan,
    })),
    steps: all.map((one, at) => ({ ...one.step, needs: needsOf(one, all.slice(0, at)) })),
    notes: parted.flatMap(({ notes }) => notes),
  };
}

/** The reason that a notebook is one step, if it is. An empty one needs no note. */
function whyWhole(
  { plan, context: { names, graph } }: Planned,
  { unparted }: StepChoices,
): string | undefined {
  if (plan.scripts) return "its stages are scripts";
  if (plan.stages.some((stage) => awaits(stage, graph))) return "its stages share an event loop";
  if (names.taken.has(STEP_FUNCTION) || plan.stages.some(({ name }) => name === STEP_FUNCTION)) {
    return `it uses the name \`${STEP_FUNCTION}\` itself`;
  }
  return plan.stages.some(({ kind }) => kind !== "sets up") ? unparted : "";
}

function inParts(one: Planned, results: Value[], request: StepChoices, taken: Set<string>) {
  const { plan, graph, context } = one;
  const repeated = plan.stages.filter((stage, at) => isRepeatable(graph, stage, plan.stages.slice(0, at)));
  const cut = cutIntoSteps(plan, tiesOf(plan, graph, request.unpassable ?? []), {
    tags: stepTags(context.graph.notebook),
    slowCells: request.slowCells,
    skips: new Set(repeated),
    notebooks: homesOf(context.graph.notebook),
    nameFor: (wanted) => claimName(wanted, one, taken),
  });
  const wired = wireSteps(one, cut.steps, results, repeated);
  const moduleOf = (stage: Stage) => {
    const step = cut.steps.find(({ stages }) => stages.includes(stage));
    return step ? `steps.${step.name}` : [context.module ?? [], "settings"].flat().join("_");
  };
  const stages = plan.stages.map((stage) => ({ ...stage, module: moduleOf(stage) }));
  const functions = new Map(cut.steps.map(({ name }, at) => [`steps.${name}`, wired[at].text]));
  const steps = cut.steps.map((step, at) => unordered(one, step, wired[at], [one]));
  return { plan: { ...plan, stages, functions } satisfies Plan, steps, notes: cut.notes };
}

function asWhole(one: Planned, results: Value[], why: string, taken: Set<string>, notebooks: Planned[]) {
  const { plan, context } = one;
  const name = claimName(context.module ?? "everything", one, taken);
  const fields = results.map((result, at) => ({ ...result, expression: plan.results[at].name }));
  const wired = wireWhole(one, name, fields);
  const inside = notebooks.includes(one) ? [one] : notebooks;
  const step = unordered(one, { name, stages: inside.flatMap(({ plan }) => plan.stages) }, wired, inside);
  return {
    plan: { ...plan, functions: new Map([[`steps.${name}`, wired.text]]) } satisfies Plan,
    steps: [step],
    notes: why ? [`The step ${name} is not cut further, since ${why}.`] : [],
  };
}

function claimName(wanted: string, { context: { module } }: Planned, taken: Set<string>): string {
  const inNotebook = module && taken.has(wanted) ? `${module}_${wanted}` : wanted;
  let name = freeName(inNotebook, () => false);
  for (let number = 2; taken.has(name); number++) name = `${inNotebook}_${number}`;
  taken.add(name);
  return name;
}

function unordered(one: Planned, { name, stages }: StepStages, wired: Wired, inside: Planned[]): Unordered {
  const effects = inside.flatMap(({ graph }) => stages.flatMap((stage) => effectsOfStage(graph, stage)));
  const files = effects.flatMap(({ files }) => files).flatMap(({ path, access }): StepFile[] => {
    if (access === "make folder") return [];
    const [read, write] = [{ path, role: "read" as const }, { path, role: "write" as const }];
    return access === "write" ? [write] : access === "read" || access === "list" ? [read] : [read, write];
  });
  const step = {
    name,
    cells: unique(stages.flatMap(({ cells }) => cells)).sort((a, b) => a - b),
    notebook: one.context.module ?? "pipeline",
    keywords: wired.keywords,
    files,
    mayReadMore: effects.some(({ activities }) => activities.has("unknown") || activities.has("alters disk")),
    resultTypes: wired.results.map(({ type }) => type),
  };
  return { step, loadsFrom: wired.loadsFrom, effects };
}

/** A notebook's results, under the names that they have in the package's own `Results`. */
function resultsOf({ plan, context: { module } }: Planned, top: Planned): Value[] {
  return plan.results.map((result) => {
    const gathered = top.plan.results.find((one) =>
      !!module && holderOf(one)?.startsWith(module) && one.expression?.endsWith(`_results.${result.name}`) &&
      /^_*$/.test(holderOf(one)!.slice(module.length))
    );
    return { ...result, expression: result.expression ?? result.name, name: gathered?.name ?? result.name };
  });
}

/** The notebook that a project's result is taken from, as in `clean_results.total`. */
function holderOf({ expression = "" }: Value): string | undefined {
  return /^(\w+)_results\.\w+$/.exec(expression)?.[1];
}

/** The earlier steps that must come first: for their values, their files, their checks, or what else they leave. */
function needsOf(one: Unordered, earlier: Unordered[]): string[] {
  const does = ({ effects }: Unordered, ...kinds: string[]) =>
    effects.some(({ activities }) => [...activities].some((activity) => kinds.includes(activity)));
  const mayWrite = (step: Unordered) => does(step, "writes file", "alters disk", "unknown");
  const mayUseFiles = (step: Unordered) => mayWrite(step) || does(step, "reads data");
  const sharesFile = (other: Unordered) =>
    other.step.files.some((first) =>
      one.step.files.some((second) =>
        (first.role === "write" || second.role === "write") &&
        (mayBeSameFile(first.path, second.path) || mayBeSameFile(second.path, first.path))
      )
    );
  const mayShareUnnamedFile = (a: Unordered, b: Unordered) =>
    does(a, "alters disk", "unknown") && mayUseFiles(b);
  const mayRemoveItsInput = (other: Unordered) => does(one, "alters disk") && does(other, "reads data");
  const isNeeded = (other: Unordered) =>
    one.loadsFrom.includes(other.step.name) || sharesFile(other) ||
    mayShareUnnamedFile(other, one) || (mayShareUnnamedFile(one, other) && mayWrite(other)) ||
    mayRemoveItsInput(other) ||
    (does(other, "checks") && mayWrite(one));
  return earlier.filter(isNeeded).map(({ step }) => step.name);
}
