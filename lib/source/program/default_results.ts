// What a notebook is for, when the user has not said: its models, their scores, and the values in which its work ends.
import { groupBy } from "../../support/collections.ts";
import { feedsOnItself } from "./edges.ts";
import { type Effects, effectsOf } from "./effects/effects.ts";
import { wholesOf } from "./effects/heap.ts";
import type { Activity } from "./effects/ledger.ts";
import type { Binding, Graph, Statement } from "./graph.ts";
import { computes, isGlance } from "./looks.ts";
import { holdsData, isPlotHandle, literalNames, loopTemporaries } from "./names.ts";
import { remembered } from "./remembered.ts";
import { withNeeds } from "./needs.ts";
import type { SyntaxNode } from "./syntax_node.ts";

export interface DefaultResults {
  /** By name, why a variable is a result. */
  variables: Map<string, string>;
  /** Statements that print or show a result which no variable keeps. */
  statements: Set<Statement>;
  /** Variables that are results only if the notebook has no others. */
  lastResorts: Set<string>;
}

const [MODEL, SCORE, END] = ["a fitted model", "a model's score", "computed, and nothing later uses it"];

export const defaultResultsOf = remembered((graph: Graph): DefaultResults => {
  const flow = new Flow(graph);
  const [literals, temporaries] = [literalNames(graph), loopTemporaries(graph)];
  const named = [...graph.final].filter(([name]) => !literals.has(name) && !name.startsWith("_"));
  const variables = new Map<string, string>();
  const lastResorts = new Set<string>();
  for (const [name, bindings] of named) {
    const why = bindings.every((one) => flow.isModel(one))
      ? MODEL
      : bindings.every((one) => flow.isScore(one))
      ? SCORE
      : undefined;
    if (!why && !bindings.every((one) => flow.isEnd(one))) continue;
    if (temporaries.has(name) || bindings.some((one) => flow.isLastOfLoop(one))) lastResorts.add(name);
    else variables.set(name, why ?? END);
  }

  // A value that nobody looks at is a dead end if the notebook goes on, from the same data, to a model, a score or a file.
  const { makersOf } = effectsOf(graph);
  const clear = [
    ...[...variables].flatMap(([name, why]) =>
      why === END ? [] : graph.final.get(name)?.at(-1)?.statement ?? []
    ),
    ...flow.effects.flatMap(({ activities, statement }) =>
      activities.has("writes file") && !activities.has("draws") ? statement : []
    ),
  ];
  for (const [name, why] of variables) {
    if (why !== END || graph.final.get(name)?.some((one) => flow.isReadLater(one))) continue;
    const lastCell = Math.max(...makersOf(name).map(({ cell }) => cell.index));
    const later = clear.filter(({ cell }) => cell.index > lastCell);
    if (flow.haveCommonData(makersOf(name), later)) variables.delete(name);
  }
  const statements = flow.effects.filter((effects) => flow.showsResult(effects, variables)).map((
    { statement },
  ) => statement);
  return { variables, statements: new Set(statements), lastResorts };
});

/** Which values later work builds on, and which are only shown. */
class Flow {
  readonly effects: Effects[];
  /** Bindings that later work builds on as they are in the end. */
  readonly used = new Set<Binding>();
  readonly shown = new Set<Binding>();
  /** Bindings whose object is changed later, and not built on after that. */
  readonly changedLater = new Set<Binding>();
  /** Statements that make or change something that is used. */
  readonly feeding = new Set<Statement>();
  readonly #bound;
  readonly #reads;

  constructor(readonly graph: Graph) {
    this.effects = [...effectsOf(graph).byStatement.values()];
    this.#bound = groupBy([...graph.bindings.values()].flat(), (binding) => binding.statement);
    this.#reads = groupBy(graph.reads, (read) => read.statement);
    const mutating = new Set(graph.mutations.map(({ statement }) => statement));
    for (const effects of this.effects.toReversed()) this.#follow(effects, mutating.has(effects.statement));
  }

  #follow({ statement, activities, mutates }: Effects, isMutating: boolean): void {
    const { graph, used, changedLater } = this;
    const bound = this.#bound.get(statement) ?? [];
    const onlyLooks = !activities.has("draws") && !isMutating && !computes(graph, statement.node) &&
      bound.every(({ kind, value }) => kind === "for" || value && isGlance(graph, value));
    // In `for x in xs: total += x`, the first value of `total` lives on in the last.
    const isCarriedOn = (source: Binding) =>
      bound.some(({ name }) => name === source.name) && graph.final.get(source.name)?.includes(source);
    const sources = this.#sourcesOf(statement).filter((source) =>
      source.statement !== statement && !isCarriedOn(source)
    );
    const changed = sources.filter(({ name }) => mutates.has(name) && !onlyLooks);
    if ([...bound, ...changed].some((one) => used.has(one))) this.feeding.add(statement);
    const buildsOnSources = this.feeding.has(statement) || bound.some((one) => changedLater.has(one)) ||
      !onlyLooks && !activities.has("checks");
    for (const source of sources) {
      if (!buildsOnSources) this.shown.add(source);
      else if (!changed.includes(source) && !changedLater.has(source)) used.add(source);
    }
    for (const source of changed) if (!used.has(source)) changedLater.add(source);
  }

  #sourcesOf(statement: Statement): Binding[] {
    return (this.#reads.get(statement) ?? []).flatMap(({ sources }) => sources);
  }

  /** Whether both go back to one statement that makes data. */
  haveCommonData(some: Statement[], others: Statement[]): boolean {
    const behindOthers = withNeeds(this.graph, others);
    return [...withNeeds(this.graph, some)].some((statement) =>
      behindOthers.has(statement) && this.#bound.get(statement)?.some(holdsData)
    );
  }

  /** Later code reads it, or hands it to a call of unknown effect. */
  isReadLater(binding: Binding): boolean {
    const lastChange = this.effects.findLastIndex(({ statement, mutates }) =>
      statement === binding.statement || mutates.has(binding.name)
    );
    const isHandedOver = this.effects[lastChange].activities.has("unknown") &&
      this.effects[lastChange].statement !== binding.statement;
    return isHandedOver || this.effects.slice(lastChange + 1).some(({ reads }) => reads.has(binding.name));
  }

  /** The notebook fits it, and then predicts with it, scores it or saves it. */
  isModel(binding: Binding): boolean {
    const values = effectsOf(this.graph).valuesOf(binding.node);
    const hasFit = [...wholesOf(values)].some(({ fit }) => fit);
    const does = (activity: Activity, test: (effects: Effects) => boolean) =>
      this.effects.some((effects) => effects.activities.has(activity) && test(effects));
    if (values.some(({ fit }) => fit) && does("writes file", ({ reads }) => reads.has(binding.name))) {
      return true;
    }
    return values.some(({ hasPredicted }) => hasPredicted) &&
      (hasFit ||
        does(
          "fits",
          ({ statement, mutates }) => statement === binding.statement || mutates.has(binding.name),
        ));
  }

  /** It is a score, or a score that is rounded or averaged. */
  isScore({ value }: Binding): boolean {
    const { factsOf } = effectsOf(this.graph);
    const isScore = (node: SyntaxNode | undefined): boolean => {
      if (node?.type !== "call") return false;
      const facts = factsOf(node);
      if (facts.some(({ scores }) => scores)) return true;
      const isWrapper = facts.some(({ role, summarizes }) => role === "looks" || summarizes);
      return isWrapper &&
        (isScore(node.children[0].child("object")) || isScore(node.children[1].children[0]));
    };
    return isScore(value);
  }

  /** Nothing later uses it, except to show it. */
  isEnd(binding: Binding): boolean {
    const { graph, used, shown } = this;
    const { value, itemOf, statement, name, kind, node } = binding;
    if (used.has(binding) || !holdsData(binding) || name.startsWith("_") || kind === "for") return false;
    const { byStatement, valuesOf } = effectsOf(graph);
    const isSpareOfUnpacking = itemOf && this.#bound.get(statement)?.some((one) => used.has(one));
    const isByproduct = (isSpareOfUnpacking || byStatement.get(statement)?.activities.has("draws")) &&
      !shown.has(binding);
    const isLook = value && isGlance(graph, value) && !this.changedLater.has(binding);
    return !isByproduct && !isLook && !isPlotHandle(binding) &&
      !valuesOf(node).some(({ advances }) => advances);
  }

  /** Each turn of a loop overwrites it, and nothing after the loop asks for it. One that a condition picks is not. */
  isLastOfLoop(binding: Binding): boolean {
    const { loop, at, kind } = binding;
    if (!loop || feedsOnItself(binding)) return false;
    let isPicked = false;
    for (let node = at.parent; node && node !== loop; node = node.parent) {
      isPicked ||= node.type === "if_statement";
    }
    return kind === "for" || !isPicked && !this.shown.has(binding) && !this.used.has(binding);
  }

  showsResult({ statement, isShown, activities, mutates }: Effects, variables: Map<string, string>): boolean {
    const { graph } = this;
    if (!activities.has("prints") && !isShown) return false;
    const isKept = (binding: Binding) =>
      variables.has(binding.name) && !!graph.final.get(binding.name)?.includes(binding);
    // What a loop prints while it builds something else is progress.
    const builds = this.feeding.has(statement) || this.#bound.get(statement)?.some(isKept) ||
      [...mutates].some((name) => variables.has(name));
    if (builds && !(statement.node.isExpressionStatement && activities.has("prints"))) return false;
    const sources = this.#sourcesOf(statement);
    if (sources.some((source) => this.#isAbandoned(source, variables))) return false;
    const isLost = (binding: Binding) =>
      this.isEnd(binding) && !isKept(binding) &&
      computes(graph, binding.value ?? binding.itemOf ?? binding.node);
    return computes(graph, statement.node) || sources.some(isLost);
  }

  /** A model, or its score, whose name later goes to a model that is a result and is fitted on the same data. */
  #isAbandoned(binding: Binding, variables: Map<string, string>): boolean {
    const { graph } = this;
    if (binding.loop) return false;
    const final = graph.final.get(binding.name) ?? [];
    if (variables.get(binding.name) === SCORE && !final.includes(binding)) {
      return this.#sourcesOf(binding.statement).some((source) =>
        source.name !== binding.name && this.#isAbandonedModel(source, variables)
      );
    }
    return this.#isAbandonedModel(binding, variables);
  }

  #isAbandonedModel(binding: Binding, variables: Map<string, string>): boolean {
    const final = this.graph.final.get(binding.name) ?? [];
    if (variables.get(binding.name) !== MODEL || final.includes(binding)) return false;
    const finalData = new Set(final.flatMap((model) => this.#trainingData(model)));
    return this.#trainingData(binding).some((data) => finalData.has(data));
  }

  #trainingData(model: Binding): Binding[] {
    const fits = this.effects.filter(({ activities, statement }) =>
      activities.has("fits") && (statement === model.statement || this.#sourcesOf(statement).includes(model))
    );
    return fits.flatMap(({ statement }) => this.#sourcesOf(statement)).filter((source) =>
      source !== model && holdsData(source)
    );
  }
}
