import { groupBy } from "../../support/collections.ts";
import type { Binding, Edge, Graph, Read } from "./graph.ts";
import { isProvided } from "./walk/provided_names.ts";

export function edgesOf(graph: Graph): Edge[] {
  const edges = new Map<string, Edge>();
  const link = (from: number, { cell, name }: Read, kind: Edge["kind"]) => {
    if (from === cell.index) return;
    const key = `${from} ${cell.index} ${kind}`;
    const edge = edges.get(key) ?? { from, to: cell.index, kind, names: [] };
    if (!edge.names.includes(name)) edge.names.push(name);
    edges.set(key, edge);
  };
  const changes = groupBy(graph.mutations, (mutation) => mutation.binding);
  const passed = new Map<Binding, number>();
  for (const read of graph.reads) {
    for (const source of read.sources) {
      link(source.cell.index, read, "data");
      // Only the last change is linked: its cell read the object too, so the earlier ones follow from it.
      const list = changes.get(source) ?? [];
      let count = passed.get(source) ?? 0;
      while (count < list.length && list[count].cell.index < read.cell.index) count++;
      passed.set(source, count);
      if (count) link(list[count - 1].cell.index, read, "mutation");
    }
    const later = read.sources.length || read.guarded || isProvided(read.name, graph.notebook)
      ? undefined
      : laterBinding(graph, read);
    if (later && (read.certain || !read.via)) link(later.cell.index, read, "forward");
  }
  return [...edges.values()];
}

/** The first binding after a read that could supply it, which `x += 1` and `x = x + 1` cannot. */
export function laterBinding(graph: Graph, read: Read): Binding | undefined {
  return graph.bindings.get(read.name)?.find((binding) =>
    binding.order > read.order && !feedsOnItself(binding)
  );
}

/** Whether a binding's value is made from what its name held before. */
export function feedsOnItself({ kind, name, node }: Binding): boolean {
  if (kind !== "assignment") return kind === "augmented";
  let statement = node;
  while (statement.parent && !/^(assignment|named_expression)$/.test(statement.type)) {
    statement = statement.parent;
  }
  return statement.last.descendants((part) => part.type !== "lambda").some((part) =>
    part.type === "identifier" && part.text === name && part.field !== "attribute" && part.field !== "name"
  );
}
