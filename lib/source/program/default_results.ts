import { groupBy } from "../../support/collections.ts";
import { dependenciesOf } from "./dependencies.ts";
import { feedsOnItself } from "./edges.ts";
import { effectsOf, isExpression } from "./effects.ts";
import type { Binding, Graph, Statement } from "./graph.ts";
import { computes, isGlance } from "./looks.ts";
import { holdsData, isPlotHandle, literalNames, loopTemporaries } from "./names.ts";
import { Sharing } from "./sharing.ts";

/** Where the notebook's work ends: in values that nothing later uses, except to show them. */
export interface Ends {
  /** Variables that hold such a value when the run ends. */
  variables: Set<string>;
  /** Statements that print or show such a value, which no variable keeps. */
  statements: Set<Statement>;
}

export function endsOf(graph: Graph): Ends {
  const { resolved } = graph;
  const [dependencies, effects] = [dependenciesOf(graph), effectsOf(graph)];
  const bound = groupBy([...graph.bindings.values()].flat(), (binding) => binding.statement);
  const reads = groupBy(graph.reads, (read) => read.statement);
  const has = (statement: Statement, kind: "prints" | "draws" | "checks") =>
    effects.get(statement)?.kinds.has(kind);
  const changes = (statement: Statement) => dependencies.touches(statement).changes;
  const mutating = new Set(graph.mutations.map(({ statement }) => statement));
  const onlyLooks = (statement: Statement) =>
    !has(statement, "draws") && !mutating.has(statement) &&
    (bound.get(statement) ?? []).every(({ kind, value }) =>
      kind === "for" || value && isGlance(resolved, value)
    ) &&
    !computes(resolved, statement.node);

  /** Bindings that later work builds on as they are in the end, and those that something shows. */
  const [used, shown, changedLater] = [new Set<Binding>(), new Set<Binding>(), new Set<Binding>()];
  const feeding = new Set<Statement>();
  for (const statement of [...effects.keys()].reverse()) {
    const own = (reads.get(statement) ?? []).flatMap(({ sources }) => sources)
      .filter((source) => source.statement !== statement);
    const changed = own.filter(({ name }) => changes(statement).has(name) && !onlyLooks(statement));
    if ([...bound.get(statement) ?? [], ...changed].some((one) => used.has(one))) feeding.add(statement);
    const uses = feeding.has(statement) || bound.get(statement)?.some((one) => changedLater.has(one)) ||
      !onlyLooks(statement) && !has(statement, "checks");
    for (const source of own) {
      if (!uses) shown.add(source);
      else if (!changed.includes(source) && !changedLater.has(source)) used.add(source);
    }
    for (const source of changed) if (!used.has(source)) changedLater.add(source);
  }

  const sharing = new Sharing(resolved);
  const [literals, temporaries] = [literalNames(graph), loopTemporaries(graph)];
  const isEnd = (binding: Binding) => {
    const { value, itemOf, statement, name } = binding;
    const isSpare = itemOf && !shown.has(binding) && bound.get(statement)?.some((one) => used.has(one));
    // Each turn of a loop overwrites it.
    const isScratch = /^(?:for|while)_/.test(binding.at.statement.parent?.parent?.type ?? "") &&
      !shown.has(binding) && !feedsOnItself(binding);
    return !used.has(binding) && holdsData(binding) && !isSpare && !isScratch && !name.startsWith("_") &&
      binding.kind !== "for" && !isPlotHandle(binding) && !(has(statement, "draws") && !shown.has(binding)) &&
      !sharing.movesOn(binding) && !(value && isGlance(resolved, value) && !changedLater.has(binding));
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
    isEnd(binding) && !isKept(binding) && computes(resolved, binding.value ?? binding.itemOf ?? binding.node);
  const statements = [...effects].filter(([statement, { isShown }]) => {
    if (!has(statement, "prints") && !isShown) return false;
    const sources = (reads.get(statement) ?? []).flatMap((read) => read.sources);
    // What a loop prints while it builds something else is progress.
    const builds = feeding.has(statement) || bound.get(statement)?.some(isKept) ||
      [...changes(statement)].some((name) => variables.has(name));
    if (builds && !(isExpression(statement.node) && statement.node.text.startsWith("print("))) return false;
    return computes(resolved, statement.node) || sources.some(isLost);
  });
  return { variables, statements: new Set(statements.map(([statement]) => statement)) };
}
