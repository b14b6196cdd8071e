import { groupBy } from "../../support/collections.ts";
import { words } from "../../support/text.ts";
import { laterBinding } from "./edges.ts";
import type { Binding, Graph, Read, Wildcard } from "./graph.ts";
import { remembered } from "./remembered.ts";
import { decoratorsOf } from "./walk/methods.ts";
import { isProvided } from "./walk/provided_names.ts";

/** A read of a name that nothing has bound by then. */
export interface MissingName {
  read: Read;
  /** A run that gets this far stops here with NameError. */
  fails: boolean;
  later?: Binding;
  /** Earlier code that may have bound it unseen. */
  wildcard?: Wildcard;
}

/** Databricks, Spark kernels and Snakemake bind these before the first cell. */
const FROM_PLATFORMS = words(
  "spark sqlContext dbutils displayHTML mssparkutils notebookutils glueContext snakemake",
);

/** In a class `A`, `__x` means `_A__x`. */
const MANGLED = /^(?:_[A-Z]\w*)?__\w+(?<!__)$/;

export const missingNames = remembered((graph: Graph) => [...search(graph)]);

function* search(graph: Graph): Iterable<MissingName> {
  const isExplained = explainer(graph);
  const mayHaveBound = unseenWriters(graph);
  for (const read of graph.reads) {
    if (read.guarded || !read.sources.every((source) => source.unreachable) || isExplained(read.name)) {
      continue;
    }
    if (!read.deletion && mayHaveBound(read)) continue;
    const since = read.deletion?.certain ? read.deletion.order : -1;
    const wildcard = graph.wildcards.findLast(({ order, loop }) =>
      (order > since && order < read.order) || (loop && loop === read.loop && !read.certain)
    );
    const later = read.deletion ? undefined : laterBinding(graph, read);
    yield { read, fails: read.certain && !wildcard, later, wildcard };
  }
}

/** Tells whether a function that declares the name `global` may have run by a way that analysis did not follow. */
function unseenWriters(graph: Graph): (read: Read) => boolean {
  const writes = graph.deferred.flatMap((writer) => writer.writes.map(({ name }) => ({ name, writer })));
  const writers = groupBy(writes, (write) => write.name);
  const reads = groupBy(writes.length ? graph.reads : [], (read) => read.name);
  return ({ name, node, order }) =>
    writers.get(name)?.some(({ writer }) => {
      const { code, start, end } = writer.node;
      if (writer.order > order || (node.code === code && node.start >= start && node.end <= end)) {
        return false;
      }
      const ways = [writer.node.child("name")?.name ?? "", "globals"];
      return decoratorsOf(writer.node).length > 0 ||
        ways.some((way) => (reads.get(way)?.[0].order ?? order) < order);
    }) ?? false;
}

/** Tests whether a name may be missing without a finding: it is provided, or occurs in a cell that does not parse. */
export function explainer(graph: Graph): (name: string) => boolean {
  const broken = graph.cells.filter(({ cell, syntax }) =>
    syntax.error && !cell.tags.includes("raises-exception")
  );
  const unparsed = new Set(broken.flatMap(({ cell }) => cell.source.match(/[\p{L}\w]+/gu) ?? []));
  const usesSpark = /spark/.test(graph.notebook.kernelName ?? "") ||
    graph.cells.some(({ cell }) => /spark|dbutils|\bsc\.(?:parallelize|textFile)/.test(cell.source));
  return (name) =>
    isProvided(name, graph.notebook) || unparsed.has(name) || MANGLED.test(name) ||
    FROM_PLATFORMS.has(name) || (usesSpark && /^(?:sc|sql|table|udf)$/.test(name));
}

/** The names whose absence is sure to stop a run. */
export function fatalNames(graph: Graph): Set<string> {
  return new Set(missingNames(graph).filter(({ fails }) => fails).map(({ read }) => read.name));
}
