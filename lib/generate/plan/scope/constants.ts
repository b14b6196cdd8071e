// A literal that never changes stands at module level, in capitals, and is not handed from stage to stage.
import type { Graph } from "../../../source/program/graph.ts";
import type { SyntaxNode } from "../../../source/program/syntax_node.ts";
import type { Use } from "../../../source/program/uses.ts";
import { groupBy } from "../../../support/collections.ts";
import { replace } from "../../code/insert.ts";
import type { Piece } from "../../code/piece.ts";
import { isInString } from "./string_reads.ts";
import { mayBeMutated, workOf } from "../work.ts";

export const IN_CAPITALS = /^[A-Z][A-Z\d_]{2,}$/;
const CONTAINER = /^(list|dictionary|set)$/;

/**
 * The pieces with each constant assigned once, under its new name. `renamed` gives that name by the old one.
 * `imported` holds the names of the imports that stand at module level and stay as they are,
 * and `given` the variables that `run()` sets.
 */
export function withConstants(
  pieces: readonly Piece[],
  graph: Graph,
  usesOf: (piece: Piece) => Use[],
  { imported, given }: { imported: ReadonlySet<string>; given: ReadonlySet<string> },
): { pieces: Piece[]; renamed: Map<string, string> } {
  const uses = groupBy(
    pieces.flatMap((piece) => usesOf(piece).map((use) => ({ ...use, piece }))),
    ({ name }) => name,
  );
  const works = new Map(pieces.map((piece) => [piece, workOf(graph, piece)]));
  const spelled = new Set([
    ...given,
    ...pieces.flatMap((piece) => piece.nodes("identifier").map(({ name }) => name)),
  ]);
  const fixed = new Map<string, Piece>();
  for (const piece of pieces) {
    const { name = "", value } = piece.assignment ?? {};
    const all = uses.get(name) ?? [];
    if (!value || piece.isParameter || fixed.has(name) || /^_|^(displayed|error)_cell_/.test(name)) continue;
    const isAlwaysThis = all.every((use) =>
      use.action === "read" ||
      !use.piece.isParameter && use.piece.assignment?.name === name &&
        use.piece.assignment.value.text === value.text
    );
    const comesFirst = all.find(({ deferredBy }) => !deferredBy)?.piece === piece;
    const isAtHand = (other: string) =>
      other !== name && !given.has(other) &&
      (fixed.has(other) || imported.has(other) || !uses.get(other)?.some(({ action }) => action === "bind"));
    const isSteady = isLiteral(value, IN_CAPITALS.test(name)) &&
      piece.uses.every((use) => use.action !== "read" || isAtHand(use.name));
    const mayChange = mayBeMutated(graph, name) &&
      value.descendants().some(({ type }) =>
        CONTAINER.test(type) || type === "call" || type === "identifier"
      );
    if (isAlwaysThis && comesFirst && isSteady && !mayChange) fixed.set(name, piece);
  }

  // A value that one cell uses for one purpose reads best where it is.
  const isWanted = (name: string, { cell }: Piece) => {
    const reads = uses.get(name)?.filter(({ action }) => action === "read") ?? [];
    const purposes = new Set(reads.map(({ piece }) => works.get(piece)?.draws));
    return IN_CAPITALS.test(name) || purposes.size > 1 ||
      reads.some((use) => use.deferredBy || use.piece.cell !== cell);
  };
  const wanted = new Set([...fixed].filter(([name, piece]) => isWanted(name, piece)).map(([name]) => name));
  for (const name of wanted) {
    for (const use of fixed.get(name)?.uses ?? []) if (fixed.has(use.name)) wanted.add(use.name);
  }

  const renamed = new Map<string, string>();
  for (const name of wanted) {
    const capitals = name.toUpperCase();
    const isRenamable = /^\w+$/.test(name) && !spelled.has(capitals) && uses.get(name)?.every(canRename);
    spelled.add(capitals);
    renamed.set(name, isRenamable ? capitals : name);
  }
  const isRepeat = (piece: Piece) => {
    const name = piece.assignment?.name ?? "";
    return wanted.has(name) && fixed.get(name) !== piece;
  };
  return {
    pieces: pieces.filter((piece) => !isRepeat(piece)).flatMap((piece) =>
      piece.edited(piece.uses.flatMap(({ name, node }) => {
        const now = renamed.get(name) ?? name;
        return now === name ? [] : [replace(node, now)];
      }))
    ),
    renamed,
  };
}

/** Whether another name may stand for this use. Code in a string keeps the old one, and `f"{x=}"` prints it. */
export function canRename(use: Use): boolean {
  const isPrinted = ({ parent, code, end }: SyntaxNode): boolean =>
    !!parent && (parent.type === "interpolation" && /^\s*=/.test(code.slice(end)) || isPrinted(parent));
  return !isInString(use) && !use.hiddenByClass && !isPrinted(use.node);
}

/** Literals, and arithmetic on them and on names. A name in capitals may also be a `Path` or a `range` of such. */
function isLiteral(value: SyntaxNode, mayBuild: boolean): boolean {
  return value.descendants().every((node) => {
    if (node.type === "call") {
      return mayBuild && /^((pathlib\.)?Path|range|tuple|frozenset|float|int)$/.test(node.children[0].text);
    }
    // `np.pi` and `plt.cm.Blues` stay as they are, but `sys.argv` and `os.environ` do not.
    if (node.type === "attribute") return /\.(pi|e|inf|nan|Path)$|\bcm(\.\w+)?$/.test(node.text);
    if (CONTAINER.test(node.type)) return node.children.length > 0;
    return !/^(lambda|await|yield|named_expression|subscript|generator_expression)$|_comprehension$/.test(
      node.type,
    );
  });
}
