// Writes the function `run_step` of each step. It is that step's part of `run()`, between loading and saving values.
import type { Effects } from "../../source/program/mod.ts";
import { unique } from "../../support/collections.ts";
import { bracketed, docstring, INDENT, quote } from "../code/text.ts";
import type { Planned, Stage, Value } from "../plan/types.ts";
import { callOf } from "../print/functions.ts";
import { effectsOfStage, namesIn, passedAs, variablesIn } from "./ties.ts";
import type { StepStages } from "./types.ts";

export const STEP_FUNCTION = "run_step";

export interface Wired {
  text: string;
  /** The steps whose values it loads. */
  loadsFrom: string[];
  keywords: string[];
  results: Value[];
}

/** `results` have the names that they have in the whole package. `repeated` are the stages that only set up. */
export function wireSteps(
  planned: Planned,
  steps: readonly StepStages[],
  results: readonly Value[],
  repeated: readonly Stage[],
): Wired[] {
  const { plan, graph, context: { names } } = planned;
  const work = names.fresh("work");
  const positionOf = (stage: Stage) => plan.stages.indexOf(stage);
  const madeIn = (step: StepStages) => step.stages.flatMap((stage) => madeBy(stage, planned));
  const makerOf = (name: string, before: number) =>
    steps.findLastIndex((step, at) => at < before && madeIn(step).includes(name));
  const givenBy = (result: Value) =>
    Math.max(0, ...variablesIn(result).map((name) => makerOf(name, steps.length)));
  const drawsAtRandom = (step: StepStages) =>
    step.stages.flatMap((stage) => effectsOfStage(graph, stage)).some(usesStream);

  const loads = steps.map((step, at) => {
    const [needed, made] = [new Set<string>(), new Set<string>()];
    const need = (values: readonly Value[]) =>
      values.flatMap(variablesIn).filter((name) => !made.has(name)).forEach((name) => needed.add(name));
    for (const stage of step.stages) {
      need(stage.inputs);
      for (const { name } of stage.outputs) made.add(name);
    }
    need(results.filter((result) => givenBy(result) === at));
    return [...needed].map((name) => ({ name, from: makerOf(name, at) })).filter(({ from }) => from >= 0);
  });

  return steps.map((step, at) => {
    const saved = unique(loads.flat().filter(({ from }) => from === at).map(({ name }) => name));
    const chanceFrom = drawsAtRandom(step) ? steps.slice(0, at).findLast(drawsAtRandom) : undefined;
    const passesChance = drawsAtRandom(step) && steps.slice(at + 1).some(drawsAtRandom);
    const end = positionOf(step.stages[step.stages.length - 1]);
    // A seed that is set after the last draw must win over the state that was saved before it.
    const events = [
      ...[...repeated.filter((stage) => positionOf(stage) < end), ...step.stages]
        .map((stage) => ({ position: positionOf(stage), lines: callOf(stage, planned.context.graph) })),
      ...chanceFrom
        ? [{
          position: positionOf(chanceFrom.stages[chanceFrom.stages.length - 1]),
          lines: [`${work}.load_random_state(${quote(chanceFrom.name)})`],
        }]
        : [],
      {
        position: positionOf(step.stages[0]) - 0.5,
        lines: loads[at].map(({ name, from }) =>
          `${name} = ${work}.load(${quote(steps[from].name)}, ${quote(name)})`
        ),
      },
    ].sort((a, b) => a.position - b.position);
    const own = results.filter((result) => givenBy(result) === at);
    const body = [
      ...plan.opening,
      ...events.flatMap(({ lines }) => lines),
      ...saved.map((name) => `${work}.save(${quote(name)}, ${name})`),
      ...passesChance ? [`${work}.save_random_state()`] : [],
    ];
    const loadsFrom = [
      ...loads[at].map(({ from }) => steps[from].name),
      ...chanceFrom ? [chanceFrom.name] : [],
    ];
    return { ...stepFunction(planned, step.name, body, own, plan.decorators), loadsFrom, results: own };
  });
}

/** A step that calls its notebook's `run()`. `results` are fields of what that returns. */
export function wireWhole(planned: Planned, name: string, results: readonly Value[]): Wired {
  const { plan, context: { names, module = "pipeline" } } = planned;
  const notebook = names.imported({ module: names.packageName, member: module });
  const holder = names.fresh("results");
  const call = `${notebook}.run(${plan.keywords.map(({ name }) => `${name}=${name}`).join(", ")})`;
  const own = results.map((result) => ({ ...result, expression: `${holder}.${result.expression}` }));
  const body = [own.length ? `${holder} = ${call}` : call];
  return { ...stepFunction(planned, name, body, own, []), loadsFrom: [], results: own };
}

function stepFunction(
  { plan, context: { names } }: Planned,
  step: string,
  body: string[],
  results: readonly Value[],
  decorators: string[],
): Pick<Wired, "text" | "keywords"> {
  const returned = results.map(({ name, expression = name }) => `${quote(name)}: ${expression}`);
  const lines = [...body, `return {${returned.join(", ")}}`];
  const used = new Set(lines.flatMap(namesIn));
  const keywords = plan.keywords.filter(({ name }) => used.has(name) || name === plan.root);
  const workType = names.imported({ module: `${names.packageName}.support.work`, member: "Work" });
  const parameters = [
    `${names.fresh("work")}: ${workType}`,
    ...keywords.map(({ name, type }) => `${name}: ${type}`),
  ];
  const text = [
    ...decorators.map((one) => `@${one}`),
    bracketed(`def ${STEP_FUNCTION}(`, ["*", ...parameters], ") -> dict:"),
    docstring(`What \`python -m ${names.packageName} step ${step}\` runs.`, INDENT),
    ...lines.map((line) => INDENT + line),
  ].join("\n");
  return { text, keywords: keywords.map(({ name }) => name) };
}

/** The variables that a stage gives a new value, or may change in place. Later steps need those as it left them. */
function madeBy(stage: Stage, { plan }: Planned): string[] {
  // What `run()` makes at its start, such as the store of a predictor, is there to be filled.
  const isStore = (name: string) =>
    name !== plan.root && plan.opening.some((line) => line.startsWith(`${name} = `));
  const stores = stage.inputs.map(({ name }) => name).filter(isStore);
  const changed = stage.mutates.flatMap((name) => passedAs(name, stage) ?? [])
    .filter((variable) => !stage.deletes.includes(variable));
  return [...stage.outputs.map(({ name }) => name), ...changed, ...stores];
}

function usesStream({ touches }: Effects): boolean {
  return [...touches.reads.keys(), ...touches.changes.keys(), ...touches.sets.keys()].some((subject) =>
    subject.kind === "stream" && subject.stream !== "seeds"
  );
}
