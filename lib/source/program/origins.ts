// Which code a value was computed by, as far as the names tell.
import { groupBy } from "../../support/collections.ts";
import type { Binding, Call, Graph, Mutation } from "./graph.ts";
import type { SyntaxNode } from "./syntax_node.ts";

export interface Origins {
  bindings: Set<Binding>;
  calls: Set<Call>;
}

interface Index {
  calls: Map<SyntaxNode, Call[]>;
  mutations: Map<Binding, Mutation[]>;
  returns: Map<SyntaxNode, SyntaxNode[]>;
}

const INDEXES = new WeakMap<Graph, Index>();

function indexOf(graph: Graph): Index {
  const index = INDEXES.get(graph) ?? {
    calls: groupBy(graph.calls, ({ node }) => node),
    mutations: groupBy(graph.mutations, ({ binding }) => binding),
    returns: new Map(),
  };
  INDEXES.set(graph, index);
  return index;
}

/** The variables and library calls behind `node`, as it is at `order`. The search goes no further than a call that `stops` it. */
export function originsOf(
  graph: Graph,
  node: SyntaxNode,
  order: number,
  stops?: (call: Call) => boolean,
): Origins {
  const index = indexOf(graph);
  const found: Origins = { bindings: new Set(), calls: new Set() };
  const pending = new Set([node]);
  for (const expression of pending) {
    const isStop = (part: SyntaxNode) => !!stops && !!index.calls.get(part)?.some(stops);
    for (const part of isStop(expression) ? [expression] : expression.descendants((one) => !isStop(one))) {
      for (const call of index.calls.get(part) ?? []) found.calls.add(call);
      const binding = graph.resolved.get(part);
      if (!binding || found.bindings.has(binding)) continue;
      found.bindings.add(binding);
      const changes = (index.mutations.get(binding) ?? []).filter((one) => one.order < order);
      const code = binding.kind === "function"
        ? returnsOf(index, binding.node.statement)
        : [binding.value ?? binding.itemOf];
      for (const next of [...code, ...changes.map((one) => one.node.statement)]) if (next) pending.add(next);
    }
  }
  return found;
}

function returnsOf({ returns }: Index, code: SyntaxNode): SyntaxNode[] {
  const found = returns.get(code) ?? code.descendants().filter(({ type }) => type === "return_statement");
  returns.set(code, found);
  return found;
}
