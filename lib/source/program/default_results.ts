import { groupBy } from "../../support/collections.ts";
import { feedsOnItself } from "./edges.ts";
import { type Effects, effectsOf } from "./effects/effects.ts";
import type { Binding, Graph, Statement } from "./graph.ts";
import { computes, isGlance } from "./looks.ts";
import { holdsData, isPlotHandle, literalNames, loopTemporaries } from "./names.ts";
import { remembered } from "./remembered.ts";

/** Where the notebook's work ends: in values that nothing later uses, except to show them. */
export interface Ends {
  /** Variables that hold such a value when the run ends. */
  variables: Set<string>;
  /** Statements that print or show such a value, which no variable keeps. */
  statements: Set<Statement>;
}

export const endsOf = remembered((graph: Graph): Ends => {
  const { byStatement, valuesOf } = effectsOf(graph);
  const bound = groupBy([...graph.bindings.values()].flat(), (binding) => binding.statement);
  const reads = groupBy(graph.reads, (read) => read.statement);
  const mutating = new Set(graph.mutations.map(({ statement }) => statement));
  const onlyLooks = ({ statement, activities }: Effects) =>
    !activities.has("draws") && !mutating.has(statement) &&
    (bound.get(statement) ?? []).every(({ kind, value }) =>
      kind === "for" || value && isGlance(graph, value)
    ) &&
    !computes(graph, statement.node);

  /** Bindings that later work builds on as they are in the end, and those that something shows. */
  const [used, shown, changedLater] = [new Set<Binding>(), new Set<Binding>(), new Set<Binding>()];
  const feeding = new Set<Statement>();
  for (const effects of [...byStatement.values()].reverse()) {
    const { statement } = effects;
    const looks = onlyLooks(effects);
    const own = (reads.get(statement) ?? []).flatMap(({ sources }) => sources)
      .filter((source) => source.statement !== statement);
    const changed = own.filter(({ name }) => effects.mutates.has(name) && !looks);
    if ([...bound.get(statement) ?? [], ...changed].some((one) => used.has(one))) feeding.add(statement);
    const uses = feeding.has(statement) || bound.get(statement)?.some((one) => changedLater.has(one)) ||
      !looks && !effects.activities.has("checks");
    for (const source of own) {
      if (!uses) shown.add(source);
      else if (!changed.includes(source) && !changedLater.has(source)) used.add(source);
    }
    for (const source of changed) if (!used.has(source)) changedLater.add(source);
  }

  const [literals, temporaries] = [literalNames(graph), loopTemporaries(graph)];
  const isEnd = (binding: Binding) => {
    const { value, itemOf, statement, name } = binding;
    const isSpare = itemOf && !shown.has(binding) && bound.get(statement)?.some((one) => used.has(one));
    // Each turn of a loop overwrites it.
    const isScratch = /^(?:for|while)_/.test(binding.at.statement.parent?.parent?.type ?? "") &&
      !shown.has(binding) && !feedsOnItself(binding);
    return !used.has(binding) && holdsData(binding) && !isSpare && !isScratch && !name.startsWith("_") &&
      binding.kind !== "for" && !isPlotHandle(binding) &&
      !(byStatement.get(statement)?.activities.has("draws") && !shown.has(binding)) &&
      !valuesOf(binding.node).some(({ advances }) => advances) &&
      !(value && isGlance(graph, value) && !changedLater.has(binding));
  };
  const variables = new Set(
    [...graph.final].filter(([name, all]) =>
      all.every(isEnd) && !literals.has(name) && !temporaries.has(name)
    )
      .map(([name]) => name),
  );
  const isKept = (binding: Binding) =>
    variables.has(binding.name) && graph.final.get(binding.name)?.includes(binding);
  const isLost = (binding: Binding) =>
    isEnd(binding) && !isKept(binding) && computes(graph, binding.value ?? binding.itemOf ?? binding.node);
  const statements = [...byStatement].filter(([statement, { isShown, activities, mutates }]) => {
    if (!activities.has("prints") && !isShown) return false;
    const sources = (reads.get(statement) ?? []).flatMap((read) => read.sources);
    // What a loop prints while it builds something else is progress.
    const builds = feeding.has(statement) || bound.get(statement)?.some(isKept) ||
      [...mutates].some((name) => variables.has(name));
    if (builds && !(statement.node.isExpressionStatement && statement.node.text.startsWith("print("))) {
      return false;
    }
    return computes(graph, statement.node) || sources.some(isLost);
  });
  return { variables, statements: new Set(statements.map(([statement]) => statement)) };
});
