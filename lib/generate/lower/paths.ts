// Applies what `paths/` has decided: the statements that name a file take its path from `run()`.
import type { SyntaxNode } from "../../source/program/syntax_node.ts";
import type { Piece } from "../code/piece.ts";
import type { NotebookPaths } from "../paths/mod.ts";
import type { Lowered } from "./notebook.ts";

export function withPaths(lowered: Lowered, paths: NotebookPaths, root: string): Lowered {
  const topOf = (node: SyntaxNode): SyntaxNode => node.parent?.parent ? topOf(node.parent) : node;
  const rewritten = (piece: Piece): Piece[] => {
    const original = piece.statement?.node;
    if (!original || !piece.node) return [piece];
    if (paths.dropped.includes(original) && !piece.isParameter) return [];
    const shift = piece.node.start - original.start;
    const own = paths.edits.filter(({ node }) => topOf(node) === original);
    return piece.edited(
      own.map(({ node, text }) => ({ start: node.start + shift, end: node.end + shift, text })),
    );
  };
  const others = lowered.given.filter(({ name }) => !paths.variables.some((one) => one.name === name));
  return {
    ...lowered,
    pieces: lowered.pieces.flatMap(rewritten),
    given: [...others, ...paths.variables],
    paths: { ...paths, root },
  };
}
