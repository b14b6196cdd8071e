import { buildGraph } from "../../source/program/build_graph.ts";
import type { Graph } from "../../source/program/graph.ts";
import { groupBy } from "../../support/collections.ts";
import type { Context } from "../code/context.ts";
import { withRootsRenamed } from "../code/imports.ts";
import type { Piece } from "../code/piece.ts";
import type { NotebookPaths } from "../paths/mod.ts";
import type { Value } from "../plan/types.ts";
import { lowerCell } from "./cell.ts";
import { historyEdits } from "./history.ts";
import { needsRealIPython, withStandIns } from "./ipython_imports.ts";
import { withParameters } from "./parameters.ts";
import { withProvidedNames } from "./provided.ts";
import { withMagicsRestored } from "./shell_calls.ts";
import { withStarsSpelledOut } from "./star_imports.ts";

export interface Lowered {
  pieces: Piece[];
  /** Of the pieces. It tells what each of them does. */
  graph: Graph;
  /** The variables that `run()` sets for the pieces. */
  given: Value[];
  /** The statements of `run()` that set those of them that are not its keywords as given. */
  opening: string[];
  /** What `run()` needs for the paths that the pieces now take as variables. */
  paths?: NotebookPaths & { root: string };
  /** The first piece that needs IPython itself. */
  needsIPython?: Piece;
}

/** The whole notebook as one plain script, which would run as it is with the parameters' variables set. */
export async function lowerNotebook(
  context: Context,
  { python, asScripts }: { python?: string; asScripts: boolean },
): Promise<Lowered> {
  const cells = context.graph.cells.map((facts) => {
    const source = withMagicsRestored(facts.cell.source, context);
    return source === facts.cell.source ? facts : { ...facts, syntax: context.parseCell(source) };
  });
  const history = historyEdits(cells);
  let pieces = cells.flatMap((facts, at) =>
    lowerCell(facts, context, history && { number: at + 1, edits: history.get(facts) ?? [] })
  );
  pieces = await withStarsSpelledOut(pieces, context, python, asScripts ? /^IPython\b/ : /./);
  pieces = pieces.flatMap((piece) => piece.edited(withRootsRenamed(piece.tree, context.modules.names)));
  const needsIPython = needsRealIPython(pieces);
  pieces = pieces.flatMap((piece) => withStandIns(piece, context.names.packageName, Boolean(needsIPython)));
  pieces = withProvidedNames(pieces, context, { keepsIPython: Boolean(needsIPython), asScripts });
  const parameters = withParameters(pieces, context);
  return { ...parameters, graph: await graphOf(parameters.pieces, context), needsIPython };
}

/** Analyses the pieces as a notebook, and tells each which statement it is there. */
export async function graphOf(pieces: Piece[], { graph: { notebook }, cwd }: Context): Promise<Graph> {
  const byCell = groupBy(pieces, ({ cell }) => cell.index);
  const cells = notebook.cells.map((cell) => {
    const source = byCell.get(cell.index)?.map(({ text }) => text).join("\n") ?? "";
    const tags = cell.tags.filter((tag) => tag !== "raises-exception");
    return cell.type === "code" ? { ...cell, source, tags } : cell;
  });
  const graph = await buildGraph({ ...notebook, cells }, { cwd });
  for (const { cell, statements } of graph.cells) {
    const own = byCell.get(cell.index)?.filter(({ node }) => node) ?? [];
    if (own.length === statements.length) own.forEach((piece, at) => piece.statement = statements[at]);
  }
  return graph;
}
