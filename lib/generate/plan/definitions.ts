import { groupBy } from "../../support/collections.ts";
import { dependenciesOf } from "../../source/program/dependencies.ts";
import type { Graph } from "../../source/program/graph.ts";
import { calledName } from "../../source/program/expressions.ts";
import type { SyntaxNode } from "../../source/program/syntax_node.ts";
import { words } from "../../support/text.ts";
import type { Piece } from "../code/piece.ts";
import type { Use } from "../../source/program/uses.ts";

/** Decorators and calls that do nothing but build a definition. */
const BUILDS = words(
  `abstractmethod asynccontextmanager auto cached_property classmethod contextmanager dataclass
  deleter field Field float frozenset getter int jit namedtuple njit object overload Path property range setter
  staticmethod total_ordering tuple unique vectorize wraps`,
);

/**
 * The functions and classes that may stand at module level, by name: each is defined once, does nothing when it is
 * defined, keeps no state from run to run, and needs no variable of a stage.
 */
export function selfContained(
  pieces: readonly Piece[],
  usesOf: (piece: Piece) => Use[],
  names: {
    imported: ReadonlyMap<string, unknown>;
    shared: ReadonlySet<string>;
    results: ReadonlySet<string>;
    /** Variables that may stand there too. */
    constants: ReadonlySet<string>;
  },
): Map<string, Piece> {
  const uses = pieces.flatMap(usesOf);
  const changes = groupBy(uses.filter((use) => use.action !== "read"), (use) => use.name);
  const patched = new Set(uses.filter(({ node }) => isAssignedThrough(node)).map((use) => use.name));
  const watchesSubclasses = pieces.some((piece) =>
    /__init_subclass__|__subclasses__|metaclass/.test(piece.text)
  );
  const found = new Map<string, Piece>();
  const mentioned = new Set<string>();
  for (const piece of pieces) {
    const assigned = piece.isParameter ? "" : piece.node?.children[0]?.child("left")?.text ?? "";
    const name = piece.definition?.child("name")?.text ?? (names.constants.has(assigned) && assigned);
    const isWatched = watchesSubclasses && piece.definition?.type === "class_definition";
    if (
      name && changes.get(name)?.length === 1 && !patched.has(name) && !mentioned.has(name) &&
      !names.results.has(name) && !isWatched && piece.node && isInert(piece.node)
    ) found.set(name, piece);
    for (const use of piece.uses) if (!use.deferredBy) mentioned.add(use.name);
  }
  const isAtHand = ({ name, deferredBy }: Use) =>
    !changes.has(name) || names.imported.has(name) || found.has(name) || deferredBy && names.shared.has(name);
  for (let size = -1; size !== found.size;) {
    size = found.size;
    for (const [name, piece] of found) if (!usesOf(piece).every(isAtHand)) found.delete(name);
  }
  return found;
}

/** The names in capitals that one plain assignment binds, and that nothing changes. */
export function constantsOf(graph: Graph): Set<string> {
  const { changes } = dependenciesOf(graph).touches(...graph.cells.flatMap(({ statements }) => statements));
  return new Set(
    [...graph.bindings].filter(([name, [{ value, node }, ...more]]) =>
      /^[A-Z][A-Z\d_]{2,}$/.test(name) && value && node.field === "left" && !more.length && !changes.has(name)
    ).map(([name]) => name),
  );
}

/** `Box` of `Box.size = 2`. */
function isAssignedThrough({ parent, field }: SyntaxNode): boolean {
  if (!parent || !/^(object|value)$/.test(field ?? "") || !/^(attribute|subscript)$/.test(parent.type)) {
    return false;
  }
  return parent.field === "left" && parent.outer.type.endsWith("assignment") || isAssignedThrough(parent);
}

function isInert(definition: SyntaxNode): boolean {
  const runsAtOnce = (node: SyntaxNode) => node.field !== "body" || node.outer.type === "class_definition";
  return definition.descendants(runsAtOnce).filter(runsAtOnce).every((node) => {
    if (node.type === "call") return BUILDS.has(calledName(node));
    if (node.type === "decorator") return BUILDS.has(node.text.match(/(\w+)\s*(\(|#|$)/)?.[1] ?? "");
    return !/^(list|dictionary)$/.test(node.type) || node.children.length > 0;
  });
}
