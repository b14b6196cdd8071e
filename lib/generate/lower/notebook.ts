import { literalOf } from "../../source/program/literals.ts";
import { headingsOf } from "../../source/notebook/headings.ts";
import type { Draft } from "../code/draft.ts";
import { insertAfter, replace } from "../code/insert.ts";
import { Piece } from "../code/piece.ts";
import { comment } from "../code/text.ts";
import { introductionOf } from "../plan/sections.ts";
import { lowerCell } from "./cell.ts";
import { historyEdits } from "./history.ts";
import { needsRealIPython, withStandIns } from "./ipython_imports.ts";
import { withProvidedNames } from "./provided.ts";
import { withMagicsRestored } from "./shell_calls.ts";
import { withStarsSpelledOut } from "./star_imports.ts";

export interface Lowered {
  pieces: Piece[];
  /** For each parameter, the variable through which the pieces get its value. */
  variables: Map<string, string>;
  /** The prose under the title of a lean package's notebook. */
  introduction: string[];
  /** The first piece that needs IPython itself. */
  needsIPython?: Piece;
}

/** The whole notebook as one plain script, which would run as it is with the parameters' variables set. */
export async function lowerNotebook(
  draft: Draft,
  { python, isPlain }: { python?: string; isPlain: boolean },
): Promise<Lowered> {
  const { notebook } = draft.graph;
  const cells = draft.graph.cells.map((facts) => {
    const source = withMagicsRestored(facts.cell.source, draft);
    return source === facts.cell.source ? facts : { ...facts, syntax: draft.parseCell(source) };
  });
  const history = historyEdits(cells);
  let pieces = cells.flatMap((facts, at) => {
    const above = notebook.cells.slice(at ? cells[at - 1].cell.index : 0, facts.cell.index);
    const headings = headingsOf(draft.lean ? [] : above).map(({ plainTitle: heading }) =>
      Object.assign(new Piece(draft.parse, facts.cell, comment(`--- ${heading} ---`)), { heading, gap: true })
    );
    return [
      ...headings,
      ...lowerCell(facts, draft, history && { number: at + 1, edits: history.get(facts) ?? [] }),
    ];
  });
  pieces = await withStarsSpelledOut(pieces, draft, python, isPlain ? /^IPython\b/ : /./);
  const needsIPython = needsRealIPython(pieces);
  pieces = pieces.flatMap((piece) => withStandIns(piece, draft.names.packageName, Boolean(needsIPython)));
  pieces = withProvidedNames(pieces, draft, { keepsIPython: Boolean(needsIPython), isPlain });
  const savesFigures = draft.graph.calls.some(({ name }) => name.endsWith(".savefig"));
  if (draft.lean?.isBare && savesFigures) pieces = pieces.flatMap(withFiguresClosed);
  const variables = new Map<string, string>();
  for (const { name, cell } of draft.parameters) {
    const isAssignment = (piece: Piece) => piece.cell.index === cell && isLiteralFor(name, piece);
    const at = pieces.findLastIndex(isAssignment);
    const isFirst = !pieces.slice(0, at).some((piece) =>
      piece.uses.some((use) => use.name === name && !use.deferredBy)
    );
    variables.set(name, isFirst ? name : draft.names.fresh(`${name}_parameter`));
    if (isFirst) pieces[at].isParameter = true;
    else pieces.splice(at, 1, ...pieces[at].edited([replace(valueIn(pieces[at])!, variables.get(name)!)]));
  }
  return { pieces, variables, needsIPython, introduction: draft.lean ? introductionOf(notebook) : [] };
}

/** Without a window, `plt.show()` leaves its figures open, and the next one would be saved with them in it. */
function withFiguresClosed(piece: Piece): Piece[] {
  return piece.edited(
    piece.nodes("expression_statement").flatMap((statement) => {
      const pyplot = /^(plt_*|pyplot|pylab)\.show\(/.exec(statement.text)?.[1];
      return pyplot ? [insertAfter(statement, `${pyplot}.close("all")`)] : [];
    }),
  );
}

function valueIn(piece: Piece) {
  return piece.node?.children[0]?.child("right");
}

function isLiteralFor(name: string, piece: Piece): boolean {
  const value = valueIn(piece);
  return value?.parent?.child("left")?.text.normalize("NFKC") === name && literalOf(value) !== undefined;
}
