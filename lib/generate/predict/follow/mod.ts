// Follows the rows from the input table to the predictions, without running anything.
//
// The code is walked twice. In the first walk every table that is read has rows, which tells the `Route`: where the
// scored rows come from, what the target is, and what splits the rows. In the second only that one table has rows, and
// whatever else the path uses is frozen.
import { calledName } from "../../../source/program/expressions.ts";
import { factOf, type SyntaxNode } from "../../../source/program/mod.ts";
import { unique } from "../../../support/collections.ts";
import type { Program } from "../program.ts";
import { type Cursor, read, type Route, type Walk } from "./cursor.ts";
import { evaluate } from "./expressions.ts";
import { type IdleColumns, idleColumns } from "./idle_columns.ts";
import { NOTHING, type Path, pathOf, type Refusal } from "./needs.ts";
import { runBlock, runStatement, TooComplex } from "./statements.ts";
import { type Column, type Fit, hasRows, isRows, type Rows, type Value, wholeTrail } from "./values.ts";

const MOST_VISITS = 200_000;

export interface Followed extends Path, Pick<Walk, "mutated" | "applying" | "input">, IdleColumns {
  /** After each top-level statement, the variables that hold rows. True for a frame. */
  holding: Map<string, boolean>[];
  targets: Column[];
  /** The model was trained on the table that it scores. */
  isTrainedOnInput: boolean;
}

/** Why the predictions cannot be made for new rows. */
export type Failure = Partial<Refusal> & Pick<Refusal, "why">;

export function follow(program: Program, name: string, notebook: number): Followed | Failure {
  try {
    const first = walked(program, name, notebook);
    if (!isRows(first.value)) return notFromRows(first.value, name);
    const fits = fitsOf(first.value, first.walk);
    const route = routeOf(first.value, fits);
    const { value, walk, holding } = walked(program, name, notebook, route);
    if (!isRows(value)) return notFromRows(value, name);
    const path = pathOf(value.need);
    const isTrainedOnInput = fits.some(({ targets }) =>
      targets?.inputs.length === 1 && targets.inputs[0] === route.input
    );
    return wholeTrail(value).blocked ?? path.refusals[0] ??
      {
        ...path,
        ...idleColumns(path, value),
        holding,
        input: walk.input,
        mutated: walk.mutated,
        applying: walk.applying,
        targets: route.targets,
        isTrainedOnInput,
      };
  } catch (error) {
    if (error instanceof TooComplex) {
      return { why: "its functions and loops are nested too deeply to follow" };
    }
    throw error;
  }
}

function walked(program: Program, name: string, notebook: number, route?: Route) {
  const { statements, synthetic } = program;
  const walk: Walk = {
    route,
    fits: [],
    files: new Map(),
    mutated: new Map(),
    applying: new Set(),
    originOf: (name) => program.originOf(name),
    synthetic,
    budget: MOST_VISITS,
  };
  const holding: Followed["holding"] = [];
  let cursor: Cursor | undefined;
  for (const [at, statement] of statements.entries()) {
    if (statement.notebook > notebook) break;
    const isSameNotebook = statements[at - 1]?.notebook === statement.notebook;
    cursor = {
      walk,
      variables: cursor && isSameNotebook ? cursor.variables : new Map(),
      definitionOf: (name) => program.definitionAt(name, at),
      top: statement.node,
      mayMutate: statement.mayMutate ?? new Set(),
      calls: [],
      here: NOTHING,
      evaluate,
      run: runBlock,
    };
    runStatement(cursor, statement.node);
    const values = [...cursor.variables].map(([name, { object }]) => [name, object.value] as const);
    holding.push(
      new Map(
        values.filter(([, value]) => hasRows(value)).map((
          [name, value],
        ) => [name, isRows(value) && value.shape === "frame"]),
      ),
    );
  }
  return { walk, holding, value: cursor && read(cursor, name) };
}

function notFromRows(value: Value | undefined, name: string): Failure {
  const node = value?.kind === "other" ? value.learnedAt : undefined;
  return node && factOf(`?.${node.type === "call" ? calledName(node) : ""}`).rows !== "trains"
    ? { node, why: `sums rows up, so \`${name}\` has no value for each row of the input` }
    : { why: `\`${name}\` is not computed from the rows of one table that pandas reads` };
}

/** The models behind the predictions. Where they cannot be told, any model may be. */
function fitsOf(predictions: Rows, walk: Walk): Fit[] {
  const own = wholeTrail(predictions).fits;
  const supervised = own.filter(({ targets }) => targets);
  if (supervised.length) return supervised;
  const others = walk.fits.filter(({ targets }) => targets);
  return others.length ? others : own;
}

function routeOf(predictions: Rows, fits: Fit[]): Route {
  const { inputs, changes } = predictions;
  const trained = fits.flatMap(({ features }) => features ?? []);
  const isTrainedOn = (node: SyntaxNode) =>
    trained.some((rows) => rows.changes.some((one) => one.node === node));
  const own = changes.find(({ node, kind }) => !isTrainedOn(node) || kind === "split");
  // A mask is a split if the model was trained on another part of the same table.
  const isTrainedApart = trained.some((rows) =>
    rows.inputs.some((input) => inputs.includes(input)) &&
    rows.changes.some(({ node }) => !changes.some((one) => one.node === node))
  );
  const splits = own?.kind === "mask" && (isTrainedApart || inputs.length > 1) ? [own.node] : [];
  return {
    input: inputs.length > 1 && isFirstPart(own?.node, changes.some(({ kind }) => kind === "split"))
      ? inputs[0]
      : inputs[inputs.length - 1],
    changes: new Set(changes.map(({ node }) => node)),
    splits: new Set(splits),
    targets: unique(fits.flatMap((fit) => targetsOf(fit))),
  };
}

/** Of training and test rows that were put together, whether the scored ones are among the training rows. */
function isFirstPart(cut: SyntaxNode | undefined, isSplitAgain: boolean): boolean {
  return isSplitAgain || !!cut && /\[\s*0?\s*:\s*[^\s\],]/.test(cut.text.slice(cut.children[0].text.length));
}

/** `price` of `df.price / df.area`, where the model also gets `area`. */
function targetsOf({ targets, features }: Fit): Column[] {
  const sources = targets?.sources ?? [];
  const isFeature = (source: Column) => {
    const named = (names: string[]) => names.some((name) => JSON.stringify(name) === source);
    return !!features && (features.listed ? named(features.listed) : !named(features.dropped));
  };
  const others = sources.filter((source) => !isFeature(source));
  return sources.length > 1 && others.length ? others : sources;
}
