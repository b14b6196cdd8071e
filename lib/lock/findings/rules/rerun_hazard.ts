import { groupBy } from "../../../support/collections.ts";
import { factOf } from "../../../source/program/library/lookup.ts";
import { feedsOnItself } from "../../../source/program/edges.ts";
import { calledName, keywordArgument, positionalArguments } from "../../../source/program/expressions.ts";
import type { Finding } from "../finding.ts";
import type { Binding, Graph, Site } from "../../../source/program/graph.ts";
import type { SyntaxNode } from "../../../source/program/syntax_node.ts";
import { actor, named, placeOf } from "./rule.ts";
import { type Prose, prose } from "../../../support/prose.ts";

/** A cell builds on the value that it replaces, so running it twice gives another result than running it once. */
export function* rerunHazard(graph: Graph): Iterable<Finding> {
  const hazard = (site: Site, name: string, what: Prose): Finding => ({
    kind: "rerun_hazard",
    severity: "warning",
    ...placeOf(site),
    names: [name],
    message: prose(
      actor(site),
      " ",
      what,
      ", so running it twice gives another result. Use a new name, or start from scratch in this cell.",
    ),
  });
  const needs = new Map(graph.cells.map(({ cell, reads }) => [cell, reads]));
  for (const [name, bindings] of graph.bindings) {
    for (const [cell, own] of groupBy(bindings, (binding) => binding.cell)) {
      if (!needs.get(cell)?.has(name) || !own.every((binding) => isUpdate(graph, binding))) continue;
      const step = own.find(({ value, guessed }) => !guessed && !(value && settles(value, name)));
      if (step) yield hazard(step, name, prose("updates ", named(name), " from the previous value"));
    }
  }
  const cleared = new Map<Binding, Site>();
  for (const mutation of graph.mutations) {
    const { binding, cell, name, how, accumulates, guessed, through, node } = mutation;
    if (mutation.method === "clear") cleared.set(binding, mutation);
    if (cleared.get(binding)?.cell === cell) continue;
    if (!accumulates || guessed || through || binding.cell === cell || binding.kind === "import") continue;
    const value = node.parent?.type === "assignment" ? node.parent.child("right") : undefined;
    if (!value || !settles(value, node.text)) {
      yield hazard(mutation, name, prose("builds on ", named(name), ` in place (${how})`));
    }
  }
}

/** Whether a binding is made from its name's old value, directly or through another name that its cell binds. */
function isUpdate({ resolved }: Graph, binding: Binding): boolean {
  const sourcesOf = ({ value, kind }: Binding) =>
    kind === "assignment" ? value?.descendants().flatMap((node) => resolved.get(node) ?? []) ?? [] : [];
  return feedsOnItself(binding) ||
    sourcesOf(binding).filter(({ cell }) => cell === binding.cell).flatMap(sourcesOf)
      .some(({ name, cell }) => name === binding.name && cell !== binding.cell);
}

/** Whether `subject = value` leaves `subject` as it is when done again. */
function settles(value: SyntaxNode, subject: string): boolean {
  if (value.text === subject) return true;
  const [inner, index] = value.children;
  if (value.type === "attribute") return /^(?:str|loc)$/.test(index.text) && settles(inner, subject);
  if (value.type === "subscript") {
    const selects = /^(?:list|comparison_operator|unary_operator|binary_operator|call)$/.test(index.type);
    return selects && settles(inner, subject);
  }
  if (value.type !== "call") return false;
  const name = calledName(value);
  const isIdempotent = name === "reset_index"
    ? keywordArgument(value, "drop")?.type === "true"
    : !!factOf(`?.${name}`).isIdempotent;
  return isIdempotent &&
    [inner.child("object"), positionalArguments(value)[0]].some((part) => part && settles(part, subject));
}
