import { basename } from "node:path";
import { shorten } from "../../support/text.ts";
import { type Effects, effectsOf } from "./effects/effects.ts";
import type { Activity } from "./effects/ledger.ts";
import { externalWrites } from "./external_writes.ts";
import { isWrite } from "./file_uses.ts";
import type { Graph, Statement } from "./graph.ts";
import { valueFactOf } from "./library/lookup.ts";
import { mayWarn } from "./looks.ts";
import { holdsData } from "./names.ts";
import { withNeeds } from "./needs.ts";
import { findParameters } from "./parameters.ts";
import { mayBeSameFile } from "./paths.ts";
import type { NotebookResult } from "./results.ts";
import { cellLabel } from "../notebook/cell_names.ts";
import { type Prose, prose } from "../../support/prose.ts";

/**
 * How much a slice keeps, least first: what the results may need; also their whole cells, every import, and all that
 * sets a style, draws random numbers or has an unknown effect; the whole notebook.
 */
export const SLICE_LEVELS = ["tight", "cautious", "whole"] as const;

const STANDARD_STREAMS = [".stdout", ".stderr"];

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
  notes: Prose[];
}

/** The statements that can change one of the results on some input, and the checks on their data. */
export function sliceFor(graph: Graph, request: SliceRequest): Slice {
  const all = [...effectsOf(graph).byStatement.values()];
  if (request.level === "whole") return { kept: new Set(statementsOf(all)), notes: [] };
  const { results, level, replaced } = request;
  const kept = withNeeds(graph, [
    ...results.flatMap((result) => makersOfResult(graph, result)),
    ...parameterStatements(graph, request),
    ...capturedPrinting(all),
    ...externalWrites(graph).map(({ site }) => site.statement),
    ...statementsOf(all.filter((effects) => alwaysStays(effects, request))),
    ...level === "cautious" ? statementsOf(all.filter((effects) => staysForCaution(effects, results))) : [],
  ], replaced);
  const checks = statementsOf(checksAmong(graph, all));
  keepChecks(graph, checks, kept, replaced);
  // These have no form in a package, and would leave only their comments behind.
  for (const one of kept) {
    if (one.escape?.name === "matplotlib" || one.escape?.name === "config") kept.delete(one);
  }
  const notes = (statements: Statement[], what: string) =>
    statements.filter((one) => !kept.has(one)).map(({ cell, node }) =>
      prose(`Dropped ${what}, in `, cellLabel(cell), `: \`${shorten(node.text.split("\n")[0], 60)}\``)
    );
  return {
    kept,
    notes: [
      ...notes(checks, "a check on data that no result needs"),
      ...notes(statementsOf(all.filter(does("writes file"))), "a write to a file that is not a result"),
    ],
  };
}

function statementsOf(all: Effects[]): Statement[] {
  return all.map(({ statement }) => statement);
}

function does(...wanted: Activity[]): (effects: Effects) => boolean {
  return ({ activities }) => wanted.some((activity) => activities.has(activity));
}

function alwaysStays(effects: Effects, { cellsWritingOutside }: SliceRequest): boolean {
  const { activities, readsAllGlobals, statement: { node, cell } } = effects;
  // A library may draw unseen, and whoever changes the code later will want the seed.
  const onlySeeds = activities.has("seeds") && node.isExpressionStatement;
  // Code that reads every global would keep the whole notebook. It stays if anything after it does.
  const setsUp = activities.has("sets up") && !readsAllGlobals;
  const mayWriteOutside = !!cellsWritingOutside?.has(cell.index) && activities.size > 0;
  return onlySeeds || setsUp || mayWriteOutside || activities.has("alters disk") ||
    node.type === "future_import_statement";
}

function staysForCaution(effects: Effects, results: NotebookResult[]): boolean {
  const { touches, statement: { node, cell } } = effects;
  return does("unknown", "sets up", "sets plot style", "sets print options")(effects) ||
    [...touches.changes.keys()].some(({ kind }) => kind === "stream") ||
    node.type.startsWith("import") || results.some((result) => result.cell === cell.index);
}

/** Once output is sent elsewhere, as to a log file, whatever prints may add to a result. */
function capturedPrinting(all: Effects[]): Statement[] {
  const replacesStream = ({ statement }: Effects) =>
    statement.node.descendants().some((node) =>
      node.type === "assignment" &&
      STANDARD_STREAMS.some((stream) => node.child("left")?.text.includes(stream))
    );
  const from = all.findIndex((effects) =>
    does("captures output")(effects) || (does("sets up")(effects) && replacesStream(effects))
  );
  return from < 0 ? [] : statementsOf(all.slice(from).filter(does("prints")));
}

/** Once warnings are errors, whatever may warn stops the run on bad data, as an `assert` does. */
function checksAmong(graph: Graph, all: Effects[]): Effects[] {
  const from = all.findIndex(does("makes warnings raise"));
  return all.filter((effects, at) =>
    does("checks")(effects) || from >= 0 && at > from && mayWarn(graph, effects)
  );
}

function parameterStatements(graph: Graph, { parameters = [] }: SliceRequest): Statement[] {
  return findParameters({ graph })
    .filter(({ name, cell }) =>
      parameters.includes(name) || graph.notebook.cells[cell].tags.includes("parameters")
    )
    .flatMap(({ name, cell }) => graph.bindings.get(name)?.filter((one) => one.cell.index === cell) ?? [])
    .map(({ statement }) => statement);
}

/** Adds each check that is on kept data or on none, unless it needs dropped code that changes or fits something. */
function keepChecks(
  graph: Graph,
  checks: Statement[],
  kept: Set<Statement>,
  replaced?: ReadonlySet<Statement>,
): void {
  const makesData = new Set(
    [...graph.bindings.values()].flat().filter(holdsData).map(({ statement }) => statement),
  );
  const makesKeptData = new Set([...kept].filter((statement) => makesData.has(statement)));
  const isCheap = (statement: Statement) => {
    const { touches, activities } = effectsOf(graph).byStatement.get(statement)!;
    return !activities.has("fits") && ![...touches.changes.values()].includes(true);
  };
  for (const check of checks) {
    const needed = [...withNeeds(graph, [check], replaced)];
    const isOnKeptData = needed.some((one) => makesKeptData.has(one)) ||
      !needed.some((one) => makesData.has(one));
    if (isOnKeptData && needed.every((one) => kept.has(one) || one === check || isCheap(one))) {
      needed.forEach((one) => kept.add(one));
    }
  }
}

/** The statements that make a result, without what they need. */
function makersOfResult(graph: Graph, { kind, name, output, cell }: NotebookResult): Statement[] {
  const { byStatement, makersOf } = effectsOf(graph);
  const all = [...byStatement.values()];
  const inCell = all.filter(({ statement }) => cell === null || statement.cell.index === cell);
  // Code of unknown effect may print, draw or write.
  const orUnknown = (known: Effects[]) => {
    const guessed = known.length
      ? []
      : inCell.filter(({ statement }) => statement.node.isExpressionStatement);
    return statementsOf([...known, ...guessed, ...inCell.filter(does("unknown"))]);
  };
  if (kind === "file") {
    const writesIt = ({ files }: Effects) =>
      files.some(({ path, access }) => isWrite(access) && mayBeSameFile(path, basename(output)));
    return orUnknown(all.filter(writesIt));
  }
  if (graph.final.has(output)) return makersOf(output);
  if (kind === "printed" || kind === "display") return orUnknown(inCell.filter(does("prints")));
  if (kind === "value") {
    return statementsOf(
      inCell.filter(({ isShown, readsAllGlobals }) => isShown || readsAllGlobals || name === output),
    );
  }
  return orUnknown(inCell.filter((effects) => does("draws")(effects) || showsFigure(graph, effects)));
}

/** Whether a statement shows a figure or a chart that other code made. */
function showsFigure(graph: Graph, { isShown, activities, statement: { node } }: Effects): boolean {
  if (!node.isExpressionStatement || !isShown && !activities.has("prints")) return false;
  const [shown] = node.children;
  const parts = isShown && !activities.has("prints") ? [shown] : shown.child("arguments")?.children ?? [];
  return parts.flatMap((part) => effectsOf(graph).valuesOf(part)).some(({ name }) => {
    const { isData, isBuiltinType } = valueFactOf(name);
    return !isData && !isBuiltinType;
  });
}
