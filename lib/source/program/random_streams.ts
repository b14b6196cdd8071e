import { keywordArgument, positionalArguments, valueOf } from "./expressions.ts";
import type { Graph } from "./graph.ts";
import type { Fact, Stream } from "./library/fact.ts";
import { SEED_KEYWORDS } from "./library/randomness.ts";
import type { SyntaxNode } from "./syntax_node.ts";

/** The global generator that a call is known to draw from, or that the estimator which it makes will. */
export function streamDrawnBy(
  graph: Graph,
  call: SyntaxNode,
  { drawsFrom, shuffles }: Fact,
): Stream | undefined {
  const shuffle = keywordArgument(call, "shuffle")?.type;
  const isOrdered = shuffles === false ? shuffle !== "true" : shuffles && shuffle === "false";
  return isOrdered || hasSeed(graph, call) ? undefined : drawsFrom;
}

/** The one that it cannot be shown to leave alone. There is no `call` when a library chooses the arguments. */
export function streamMaybeDrawnBy(
  graph: Graph,
  call: SyntaxNode | undefined,
  fact: Fact,
): Stream | undefined {
  const isAsked = call && fact.drawsWith?.some((keyword) => keywordArgument(call, keyword));
  const stream = fact.drawsFrom ?? (isAsked ? "numpy.random" : fact.mayDrawFrom);
  if (!call || !stream) return stream;
  const shuffle = keywordArgument(call, "shuffle")?.type ??
    (fact.shuffles === false && !hasSplat(call) ? "false" : "");
  const isOrdered = fact.shuffles !== undefined && shuffle === "false" &&
    positionalArguments(call).length < 2;
  return isOrdered || SEED_KEYWORDS.some((name) => isSet(graph, keywordArgument(call, name)))
    ? undefined
    : stream;
}

/** Keywords that are spread from a dict may hold a seed. */
export function hasSeed(graph: Graph, call: SyntaxNode): boolean {
  return SEED_KEYWORDS.some((name) => isSet(graph, keywordArgument(call, name))) || hasSplat(call);
}

export function isSet({ resolved }: Graph, argument: SyntaxNode | undefined): boolean {
  return !!argument && valueOf(resolved, argument).type !== "none";
}

function hasSplat(call: SyntaxNode): boolean {
  return call.children[1].children.some((given) => given.type === "dictionary_splat");
}
