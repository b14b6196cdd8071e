// What the table of library facts says of the calls in pieces, whose nodes are not those of the graph.
import { calledName } from "../../source/program/expressions.ts";
import { effectsOf, type Fact, type Graph, type SyntaxNode } from "../../source/program/mod.ts";

/** The facts of the library calls in `graph` that end in the same name as this call or decorator. */
export function factsOfCall(graph: Graph, node: SyntaxNode): Fact[] {
  return effectsOf(graph).factsByCalledName.get(calledName(node)) ?? [];
}

export function mayCall(graph: Graph, node: SyntaxNode | undefined, test: (fact: Fact) => unknown): boolean {
  return node?.type === "call" && factsOfCall(graph, node).some(test);
}

export function callsAnywhere(graph: Graph, test: (fact: Fact) => unknown): boolean {
  return [...effectsOf(graph).factsByCalledName.values()].some((facts) => facts.some(test));
}
