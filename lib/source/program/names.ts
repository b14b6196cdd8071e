import { groupBy } from "../../support/collections.ts";
import { calledName } from "./expressions.ts";
import type { Binding, Graph, Read } from "./graph.ts";

function finalNames(graph: Graph, test: (bindings: Binding[], name: string) => boolean): Set<string> {
  return new Set([...graph.final].filter(([name, bindings]) => test(bindings, name)).map(([name]) => name));
}

/** Names that end the run bound by an import. */
export function importedNames(graph: Graph): Set<string> {
  return finalNames(graph, (bindings) => bindings.every((binding) => binding.kind === "import"));
}

/** Names that end the run as a `for` target, or that are bound only in loops, and that nothing reads after their loop. */
export function loopTemporaries(graph: Graph): Set<string> {
  const reads = groupBy(graph.reads, (read) => read.name);
  return finalNames(graph, (bindings, name) => {
    const last = bindings[bindings.length - 1];
    const readsAfter = (read: Read) =>
      read.loop !== last.loop &&
      read.sources.some((source) => bindings.includes(source) && source.loop !== read.loop);
    const isOfLoops = last.kind === "for"
      ? last.certain || bindings.every((binding) => binding.loop)
      : !!graph.bindings.get(name)?.every((binding) => binding.loop && !binding.via);
    return isOfLoops && !reads.get(name)?.some(readsAfter);
  });
}

/** Names that end the run with a value that is made of literals alone, and that nothing changed in place. */
export function literalNames(graph: Graph): Set<string> {
  const changed = new Set(graph.mutations.map(({ binding }) => binding));
  const isLiteral = ({ value, kind }: Binding) =>
    kind === "assignment" && !!value &&
    value.descendants().every(({ type }) => !/^(?:identifier|lambda|await)$/.test(type));
  return finalNames(
    graph,
    (bindings) =>
      bindings.every((one) => one.certain && !one.statement.escape && isLiteral(one) && !changed.has(one)),
  );
}

/** Whether a binding holds data, as opposed to code. */
export function holdsData({ kind, value }: Binding): boolean {
  return kind !== "import" && kind !== "function" && kind !== "class" && value?.type !== "lambda";
}

/** The names that probably hold the notebook's results, in the order of their last binding. */
export function suggestedArtifacts(graph: Graph): string[] {
  const temporaries = loopTemporaries(graph);
  const isResult = (binding: Binding) =>
    holdsData(binding) && binding.origin !== "open()" && !isPlotHandle(binding);
  return [...graph.final.values()].flatMap((bindings) => bindings.slice(-1))
    .filter((last) => isResult(last) && !last.name.startsWith("_") && !temporaries.has(last.name))
    .sort((a, b) => a.order - b.order).map((last) => last.name);
}

export function isPlotHandle({ origin, itemOf }: Binding): boolean {
  return /^(?:matplotlib|pylab|seaborn\.(?!load_dataset))|\.plot\(\)$/.test(origin ?? "") ||
    itemOf?.type === "call" && /^subplot(?:s|_mosaic)$/.test(calledName(itemOf));
}

/** The import statements that the notebook runs before any other statement. */
export function leadingImports(graph: Graph): string[] {
  const imports: string[] = [];
  for (const { cell, syntax, statements } of graph.cells) {
    if (syntax.error || syntax.cellMagics.length || cell.tags.includes("raises-exception")) break;
    for (const { node, escape } of statements) {
      const isDocstring = node.type === "expression_statement" && /^[ru]?['"]/i.test(node.text) &&
        node.children.every((part) => part.type === "string");
      if (/import_(from_)?statement$/.test(node.type)) imports.push(node.text);
      else if (escape?.name !== "matplotlib" && !isDocstring) return imports;
    }
  }
  return imports;
}
