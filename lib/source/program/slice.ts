import { basename } from "node:path";
import { cellLabel } from "../notebook/notebook.ts";
import { dependenciesOf, type Need } from "./dependencies.ts";
import { type Effects, effectsOf, isExpression, mayBePath, STATE, writtenPaths } from "./effects.ts";
import { externalWrites } from "./external_writes.ts";
import type { Graph, Statement } from "./graph.ts";
import { holdsData } from "./names.ts";
import { findParameters } from "./parameters.ts";
import { streamsSeededBy } from "./random_streams.ts";
import type { NotebookResult } from "./results.ts";
import { shorten } from "../../support/text.ts";

/**
 * How much a slice keeps, least first: what the results need; also their whole cells, every import, and every
 * call that nbproof does not know; the whole notebook.
 */
export const SLICE_LEVELS = ["tight", "cautious", "whole"] as const;

export type SliceLevel = (typeof SLICE_LEVELS)[number];

export interface SliceRequest {
  results: NotebookResult[];
  level: SliceLevel;
  /** Parameters that stay even if no result needs them. */
  parameters?: string[];
  /** The cells that a run saw write where nothing can be put back. */
  cellsWritingOutside?: ReadonlySet<number>;
  /** Statements that the package has no use for, whatever needs them. */
  replaced?: ReadonlySet<Statement>;
}

export interface Slice {
  kept: Set<Statement>;
  /** A sentence for each check and each write that is not kept. */
  notes: string[];
}

/** The statements that a lean package keeps. */
export function sliceFor(
  graph: Graph,
  { results, level, parameters = [], cellsWritingOutside, replaced = new Set() }: SliceRequest,
): Slice {
  const [dependencies, effects] = [dependenciesOf(graph), effectsOf(graph)];
  const where = (test: (effects: Effects, statement: Statement) => boolean) =>
    [...effects].filter(([statement, own]) => test(own, statement)).map(([statement]) => statement);
  if (level === "whole") return { kept: new Set(effects.keys()), notes: [] };
  const outside = new Set(externalWrites(graph).map(({ site }) => site.statement));
  const given = findParameters({ graph }).filter(({ name, cell }) =>
    parameters.includes(name) || graph.notebook.cells[cell].tags.includes("parameters")
  );
  const roots = [
    ...results.flatMap((result) => makersOf(graph, result, where)),
    ...given.flatMap(({ name, cell }) =>
      graph.bindings.get(name)?.filter((one) => one.cell.index === cell) ?? []
    )
      .map(({ statement }) => statement),
    // A library may draw unseen, and whoever changes the code later will want the seed.
    ...graph.calls.filter((call) => streamsSeededBy(call).length && isExpression(call.statement.node)).map((
      { statement },
    ) => statement),
    ...where(({ kinds, seesAll }, { node, cell }) =>
      kinds.has("alters disk") || kinds.has("sets up") && !seesAll ||
      node.type === "future_import_statement" ||
      !!cellsWritingOutside?.has(cell.index) && kinds.size > 0
    ),
    ...outside,
    ...where(({ kinds, states }, { node, cell }) =>
      level === "cautious" && (
        [...states.keys()].some((state) => /^<(?!file ).*(?:random|torch)/.test(state)) ||
        [...kinds].some((kind) => /^(?:unknown|sets up|styles|formats)$/.test(kind)) ||
        /^import/.test(node.type) ||
        results.some((result) => result.cell === cell.index)
      )
    ),
  ];
  // A value is compared as it is, and not as it is printed.
  const follows = ({ subject, on }: Need, by: Statement) =>
    !replaced.has(on) && (subject !== STATE.printOptions || !!effects.get(by)?.kinds.has("prints"));
  const kept = dependencies.slice(roots.filter((root) => !replaced.has(root)), follows);

  const data = new Set(
    [...graph.bindings.values()].flat().filter(holdsData).map(({ statement }) => statement),
  );
  const stays = new Set([...kept].filter((statement) => data.has(statement)));
  const isCheap = (statement: Statement) =>
    !dependencies.touches(statement).changes.size && !/\.fit\w*\(/.test(statement.node.text);
  const checks = where(({ kinds }) => kinds.has("checks"));
  for (const check of checks) {
    const needed = [...dependencies.slice([check], follows)];
    const isOnKeptData = needed.some((one) => stays.has(one)) || !needed.some((one) => data.has(one));
    if (isOnKeptData && needed.every((one) => kept.has(one) || one === check || isCheap(one))) {
      needed.forEach((one) => kept.add(one));
    }
  }
  // These have no form in a package, and would leave only their comments behind.
  for (const one of kept) if (/^(?:matplotlib|config)$/.test(one.escape?.name ?? "")) kept.delete(one);
  const note = (what: string) => ({ cell, node }: Statement) =>
    `Dropped ${what}, in ${cellLabel(cell)}: \`${shorten(node.text.split("\n")[0], 60)}\``;
  return {
    kept,
    notes: [
      ...checks.filter((check) => !kept.has(check)).map(note("a check on data that no result needs")),
      ...where((own, statement) => writtenPaths(own).length > 0 && !kept.has(statement))
        .map(note("a write to a file that is not a result")),
    ],
  };
}

/** The statements that make a result, without what they need. */
function makersOf(
  graph: Graph,
  { kind, name, output, cell }: NotebookResult,
  where: (test: (effects: Effects, statement: Statement) => boolean) => Statement[],
): Statement[] {
  const inCell = (test: (effects: Effects, statement: Statement) => boolean) =>
    where((effects, statement) =>
      (cell === null || statement.cell.index === cell) && test(effects, statement)
    );
  const orUnknown = (found: Statement[]) =>
    found.length ? found : inCell(({ kinds }, { node }) => kinds.has("unknown") || isExpression(node));
  if (kind === "file") {
    const dependencies = dependenciesOf(graph);
    const isIt = (path: string) => mayBePath(basename(path), basename(output));
    // Whatever writes through an open file changes it too.
    return orUnknown(
      where((_, statement) =>
        [...dependencies.touches(statement).changes, ...dependencies.touches(statement).sets]
          .some((subject) => subject.startsWith("<file ") && isIt(subject.slice("<file ".length, -1)))
      ),
    );
  }
  if (graph.final.has(output)) return dependenciesOf(graph).makersOf(name);
  if (kind === "printed" || kind === "display") return orUnknown(inCell(({ kinds }) => kinds.has("prints")));
  if (kind === "value") return inCell(({ isShown, seesAll }) => isShown || seesAll || name === output);
  return orUnknown(
    inCell(({ kinds }, { node }) =>
      kinds.has("draws") || kinds.has("unknown") ||
      /\.show\(|^display\(|^[\w.]+$/.test(node.text) && isExpression(node)
    ),
  );
}
