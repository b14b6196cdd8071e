import { dirname, resolve } from "node:path";
import { type Cell, type Notebook, runnableCells } from "../notebook/notebook.ts";
import { groupBy } from "../../support/collections.ts";
import { UserError } from "../../support/errors.ts";
import { edgesOf } from "./edges.ts";
import type { CellFacts, CellSyntax, Graph, Read, Site, Statement } from "./graph.ts";
import { BUILTIN_MAGICS, magicsAddedBy } from "./syntax/magics.ts";
import { parserForGraph } from "./syntax/parse_cache.ts";
import { loadParser, type ParseCell } from "./syntax/parse_cell.ts";
import type { SyntaxNode } from "./syntax_node.ts";
import { isProvided } from "./walk/provided_names.ts";
import { Trace } from "./walk/trace.ts";
import { Tracer } from "./walk/tracer.ts";
import { cellLabel } from "../notebook/cell_names.ts";
import { prose } from "../../support/prose.ts";

export interface AnalysisOptions {
  /** Where `%run` and imports look for the project's files. By default the notebook's folder. */
  cwd?: string;
}

/** Works out what a top-to-bottom run would do with each name. Runs none of the notebook's code. */
export async function buildGraph(notebook: Notebook, options: AnalysisOptions = {}): Promise<Graph> {
  const graph: Graph = {
    notebook,
    cells: [],
    edges: [],
    bindings: new Map(),
    reads: [],
    unboundLocals: [],
    mutations: [],
    deletions: [],
    calls: [],
    commands: [],
    checks: [],
    deferred: [],
    wildcards: [],
    modules: new Map(),
    scripts: new Map(),
    final: new Map(),
    resolved: new Map(),
  };
  if (notebook.language !== "python") return graph;
  const parse = parserForGraph(await loadParser());
  const trace = new Trace(graph);
  const tracer = new Tracer(trace, resolve(options.cwd ?? dirname(notebook.path)), parse);
  const magics = new Set(BUILTIN_MAGICS);
  const walked = runnableCells(notebook).map((cell) => {
    const syntax = parseIn(trace, parse, cell, magics);
    magicsAddedBy(cell.source).forEach((name) => magics.add(name));
    return { cell, syntax, statements: syntax.error ? [] : walkCell(tracer, cell, syntax) };
  });
  const isFromOutside = ({ sources, cell, name }: Read) =>
    sources.length ? sources.some((source) => source.cell !== cell) : !isProvided(name, notebook);
  const bindings = [...graph.bindings.values()].flat().sort((a, b) => a.order - b.order);
  const [defines, reads, mutates, deletes] = [
    bindings,
    graph.reads.filter(isFromOutside),
    graph.mutations,
    graph.deletions,
  ].map(namesByCell);
  graph.cells = walked.map(({ cell, syntax, statements }) => ({
    cell,
    syntax,
    statements,
    defines: defines(cell),
    reads: reads(cell),
    mutates: mutates(cell),
    deletes: deletes(cell),
    ...importsIn(syntax),
  }));
  for (const [name, { bindings }] of trace.namespace.slots) {
    if (bindings.length) graph.final.set(name, bindings);
  }
  graph.edges = edgesOf(graph);
  return graph;
}

function parseIn({ graph, namespace }: Trace, parse: ParseCell, cell: Cell, magics: Set<string>): CellSyntax {
  try {
    // A variable hides the automagic of its name.
    return parse(cell.source, (name) => magics.has(name) && !namespace.get(name).bindings.length);
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    throw new UserError(
      prose(cell.home ? "" : `${graph.notebook.path}, `, cellLabel(cell), `: ${error.message}`),
      error.nextStep,
    );
  }
}

function walkCell(tracer: Tracer, cell: Cell, syntax: CellSyntax): Statement[] {
  const statements: Statement[] = [];
  const starts = (node: SyntaxNode) => {
    const escape = syntax.escapes.find(({ start }) =>
      start === node.end - 1 && /^expression/.test(node.type)
    );
    statements.push(tracer.trace.statement = { cell, node, escape });
    tracer.callables.startStatement();
  };
  const mayFail = cell.tags.includes("raises-exception");
  tracer.trace.flow = { certain: true, guarded: mayFail, guessed: false, exits: [] };
  tracer.branch([() => tracer.cells.walk(syntax, undefined, starts)], { complete: !mayFail });
  return statements;
}

function namesByCell(sites: (Site & { name: string })[]): (cell: Cell) => Set<string> {
  const byCell = groupBy(sites, (site) => site.cell);
  return (cell) => new Set(byCell.get(cell)?.map((site) => site.name));
}

function importsIn({ tree, embedded, code }: CellSyntax): Pick<CellFacts, "imports" | "starImports"> {
  const trees = code.includes("import") ? [tree, ...[...embedded.values()].flat()] : [];
  const statements = trees.flatMap((root) => root.descendants()).filter((node) =>
    /^import_(from_)?statement/.test(node.type)
  );
  const modules = (node: SyntaxNode) =>
    node.childrenOf(node.type === "import_statement" ? "name" : "module_name");
  return {
    imports: new Set(
      statements.flatMap(modules).map((module) => module.text.split(/[.\s]/)[0]).filter(Boolean),
    ),
    starImports: statements.filter((node) => node.last.type === "wildcard_import").flatMap(
      modules,
    ).map((module) => module.text),
  };
}
