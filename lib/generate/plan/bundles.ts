// Values that one stage makes together travel together, in a small dataclass.
import type { Use } from "../../source/program/uses.ts";
import type { Context } from "../code/context.ts";
import { replace } from "../code/insert.ts";
import { freeName } from "../code/names.ts";
import { Piece } from "../code/piece.ts";
import { INDENT } from "../code/text.ts";
import { groupBy } from "../../support/collections.ts";
import { canRename } from "./scope/constants.ts";
import { bundleNames } from "./words/naming.ts";
import { usesInPlan } from "./scope/string_reads.ts";
import { isSplit } from "./cut/units.ts";
import type { Definition, Plan, Stage, Value } from "./types.ts";

const MOST_OUTPUTS = 3;
export const MOST_INPUTS = 6;
/** A stage that needs this many fields of a bundle takes the whole of it. */
const MANY_FIELDS = 3;

interface Bundle {
  variable: string;
  type: string;
  fields: Value[];
}

export function withBundles(plan: Plan, context: Context): Plan {
  if (plan.scripts || !plan.stages.length) return plan;
  const bundles = chosenBundles(plan, context);
  const usesOf = usesInPlan(plan, context);
  const ofKeywords = bundles.get(undefined);
  /** The bundle in which each variable is now. */
  const homes = new Map(ofKeywords?.fields.map(({ name }) => [name, ofKeywords]));
  const found = (value: Value): Value => {
    const variable = value.expression ?? value.name;
    const home = homes.get(variable);
    return home && home !== ofKeywords ? { ...value, expression: `${home.variable}.${variable}` } : value;
  };
  const stages = plan.stages.map((stage) => {
    const taking = takingBundles(stage, homes, usesOf);
    const inputs = taking.inputs.map(found);
    const deletes = stage.deletes.filter((name) => !homes.has(name));
    const bundle = bundles.get(stage);
    for (const { name } of stage.outputs) homes.delete(name);
    if (!bundle) return { ...taking, inputs, deletes };
    for (const { name } of bundle.fields) homes.set(name, bundle);
    const { cell, parse } = stage.statements[0];
    const startsUnset = bundle.fields.filter(({ name, unset }) =>
      unset === "None" && !stage.inputs.some((one) => one.name === name)
    );
    const statements = [
      ...startsUnset.map(({ name }) => new Piece(parse, cell, `${name} = None`)),
      ...taking.statements,
    ];
    const whole = { name: bundle.variable, type: bundle.type, expression: built(bundle) };
    const outputs = [whole, ...stage.outputs.filter((output) => !bundle.fields.includes(output))];
    return { ...taking, statements, inputs, outputs, deletes };
  });
  return {
    ...plan,
    opening: [...plan.opening, ...ofKeywords ? [`${ofKeywords.variable} = ${built(ofKeywords)}`] : []],
    definitions: [
      ...plan.definitions,
      ...[...bundles.values()].map((bundle) => classOf(bundle, plan, context)),
    ],
    stages,
    results: plan.results.map(found),
  };
}

/** By the stage that makes each. The one for the keywords of `run()` has none. */
function chosenBundles(
  { stages, keywords, definitions }: Plan,
  { names }: Context,
): Map<Stage | undefined, Bundle> {
  const fields = new Map<Stage | undefined, Value[]>();
  const makers = new Map<string, Stage>();
  for (const stage of stages) {
    const variables = stage.inputs.filter(({ name, expression }) =>
      !expression && (makers.has(name) || keywords.some((one) => one.name === name))
    );
    const sources = [...groupBy(variables, ({ name }) => makers.get(name))].sort(([, a], [, b]) =>
      b.length - a.length
    );
    let count = stage.inputs.length;
    for (const [maker, taken] of sources) {
      if (count <= MOST_INPUTS || taken.length < 2) break;
      const known = fields.get(maker) ?? [];
      fields.set(
        maker,
        maker?.outputs.filter(canBeField) ??
          [...known, ...taken.filter(({ name }) => !known.some((one) => one.name === name))],
      );
      count -= taken.length - 1;
    }
    if (stage.outputs.length > MOST_OUTPUTS) fields.set(stage, belongingTogether(stage.outputs));
    for (const { name } of stage.outputs) makers.set(name, stage);
  }
  const taken = new Set([
    ...names.taken,
    ...names.imports.keys(),
    ...[
      ...stages,
      ...keywords,
      ...definitions,
      ...stages.flatMap(({ inputs, outputs }) => [...inputs, ...outputs]),
    ].map(({ name }) => name),
    "Results",
    "run",
  ]);
  return new Map([...fields].map(([maker, own]) => {
    const wanted = maker ? bundleNames(maker, own) : ["settings", "parameters"];
    const isTaken = (name: string) => taken.has(name) || taken.has(className(name));
    const variable = wanted.find((name) => freeName(name, isTaken) === name) ?? freeName(wanted[0], isTaken);
    taken.add(variable).add(className(variable));
    return [maker, { variable, type: className(variable), fields: own }];
  }));
}

/** The parts of a split are one thing, and a stage's other outputs stay beside it if they are few. A figure always does. */
function belongingTogether(outputs: Value[]): Value[] {
  const data = outputs.filter(canBeField);
  const parts = data.filter(({ name }) => /(^|_)(train|test)$/.test(name));
  const standsAlone = isSplit(parts.map(({ name }) => name)) && parts.length > 2;
  return standsAlone && outputs.length - parts.length < MOST_OUTPUTS ? parts : data;
}

/** A class has attributes such as `__doc__` of its own. */
function canBeField({ name, expression, unset }: Value): boolean {
  return !name.startsWith("__") && (!expression || unset === "UNBOUND");
}

function className(variable: string): string {
  return variable.replace(/(?:^|_)([a-z\d])/g, (_, letter) => letter.toUpperCase());
}

/** The stage with a whole bundle in place of several of its fields. */
function takingBundles(stage: Stage, homes: Map<string, Bundle>, usesOf: (piece: Piece) => Use[]): Stage {
  let { inputs, statements } = stage;
  const fromBundles = groupBy(
    inputs.filter(({ expression, unset }) => !expression && unset !== "UNBOUND"),
    ({ name }) => homes.get(name),
  );
  for (const [bundle, fields] of [...fromBundles].sort(([, a], [, b]) => b.length - a.length)) {
    if (!bundle || fields.length < (inputs.length > MOST_INPUTS ? 2 : MANY_FIELDS)) continue;
    const whole = { name: bundle.variable, type: bundle.type };
    inputs = inputs.flatMap((input) => input === fields[0] ? [whole] : fields.includes(input) ? [] : [input]);
    statements = reading(bundle.variable, fields.map(({ name }) => name), { ...stage, statements }, usesOf);
  }
  return { ...stage, inputs, statements };
}

/** A field that is only read a few times is spelled `split.X_train`. The others are unpacked first. */
function reading(
  variable: string,
  fields: string[],
  { statements, outputs }: Stage,
  usesOf: (piece: Piece) => Use[],
): Piece[] {
  const uses = statements.flatMap(usesOf);
  const isSpelledOut = (name: string) => {
    const own = uses.filter((use) => use.name === name);
    return own.length <= 3 && own.every((use) => use.action === "read" && canRename(use)) &&
      !outputs.some((one) => one.name === name);
  };
  const isHidden = statements.some((piece) =>
    piece.nodes("identifier").some(({ name }) => name === variable)
  );
  const spelledOut = isHidden ? [] : fields.filter(isSpelledOut);
  const unpacked = fields.filter((name) => !spelledOut.includes(name));
  const { cell, parse } = statements[0];
  const lines = unpacked.length <= 3
    ? [`${unpacked.join(", ")} = ${unpacked.map((name) => `${variable}.${name}`).join(", ")}`]
    : unpacked.map((name) => `${name} = ${variable}.${name}`);
  return [
    ...unpacked.length ? lines.map((line) => new Piece(parse, cell, line)) : [],
    ...statements.flatMap((piece) =>
      piece.edited(
        piece.uses.filter(({ name }) => spelledOut.includes(name)).map(({ name, node }) =>
          replace(node, `${variable}.${name}`)
        ),
      )
    ),
  ];
}

function built({ type, fields }: Bundle): string {
  return `${type}(${fields.map(({ name, expression = name }) => `${name}=${expression}`).join(", ")})`;
}

function classOf({ type, fields }: Bundle, { stages }: Plan, { names, parse }: Context): Definition {
  const lines = [
    `@${names.imported({ module: "dataclasses", member: "dataclass" })}`,
    `class ${type}:`,
    ...fields.map((field) => `${INDENT}${field.name}: ${field.type}`),
  ];
  return {
    name: type,
    kind: "code",
    statements: [new Piece(parse, stages[0].statements[0].cell, lines.join("\n"))],
  };
}
