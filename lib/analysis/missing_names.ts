import { groupBy } from "./collections.ts";
import { laterBinding } from "./edges.ts";
import type { Binding, Graph, Read, Wildcard } from "./graph.ts";
import { decoratorsOf } from "./run/methods.ts";
import { isProvided } from "./run/provided_names.ts";
import { words } from "./words.ts";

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

const FOUND = new WeakMap<Graph, MissingName[]>();

export function missingNames(graph: Graph): MissingName[] {
  if (!FOUND.has(graph)) FOUND.set(graph, [...search(graph)]);
  return FOUND.get(graph)!;
}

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
  const writers = graph.deferred.filter(({ writes }) => writes.length);
  const reads = groupBy(writers.length ? graph.reads : [], (read) => read.name);
  return ({ name, node, order }) =>
    writers.some((writer) => {
      if (
        writer.order > order || !writer.writes.some((written) => written.name === name && written !== node)
      ) {
        return false;
      }
      const isWithin = node.code === writer.node.code && node.start >= writer.node.start &&
        node.end <= writer.node.end;
      const mentions = [writer.node.child("name")?.name ?? "", "globals"].flatMap((way) =>
        reads.get(way) ?? []
      );
      return !isWithin &&
        (decoratorsOf(writer.node).length > 0 || mentions.some((read) => read.order < order));
    });
}

/** Tells the names that need no binding, and those that a cell which does not parse may be meant to bind. */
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
