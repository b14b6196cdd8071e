import { groupBy } from "../../../support/collections.ts";
import { accessByDecorator } from "../../../source/program/effects/classes.ts";
import type { SyntaxNode } from "../../../source/program/syntax_node.ts";
import { factsOfCall, mayCall } from "../../code/calls.ts";
import type { Context } from "../../code/context.ts";
import { annotationNames } from "./string_reads.ts";
import type { Piece } from "../../code/piece.ts";
import type { Graph } from "../../../source/program/mod.ts";
import { keepsState } from "../work.ts";
import type { Use } from "../../../source/program/uses.ts";

/**
 * The functions and classes that may stand at module level, by name: each is defined once, does nothing when it is
 * defined, keeps no state from run to run, and needs no variable of a stage.
 */
export function selfContained(
  pieces: readonly Piece[],
  usesOf: (piece: Piece) => Use[],
  names: {
    imported: ReadonlyMap<string, unknown>;
    /** The imports whose members the code replaces. */
    patched: ReadonlySet<string>;
    shared: ReadonlySet<string>;
    results: ReadonlySet<string>;
    /** Variables that may stand there too. */
    constants: ReadonlySet<string>;
    given: ReadonlySet<string>;
  },
  graph: Graph,
  context: Context,
): Map<string, Piece> {
  const uses = pieces.flatMap(usesOf);
  const changes = groupBy(uses.filter((use) => use.action !== "read"), (use) => use.name);
  const assignedThrough = new Set(uses.filter(({ node }) => isAssignedThrough(node)).map((use) => use.name));
  const watchesSubclasses = pieces.some((piece) =>
    /__init_subclass__|__subclasses__|metaclass/.test(piece.text)
  );
  const annotated = new Set(pieces.flatMap((piece) => annotationNames(piece, context)));
  const found = new Map<string, Piece>();
  const mentioned = new Set<string>();
  for (const piece of pieces) {
    const { name: assigned = "", value } = piece.isParameter ? {} : piece.assignment ?? {};
    if (names.constants.has(assigned)) found.set(assigned, piece);
    const isCode = value?.type === "lambda" || annotated.has(assigned) ||
      mayCall(graph, value, ({ makes }) => makes);
    const name = piece.definition?.child("name")?.text ?? (isCode && assigned);
    const isWatched = watchesSubclasses && piece.definition?.type === "class_definition";
    if (
      name && changes.get(name)?.length === 1 && !assignedThrough.has(name) && !mentioned.has(name) &&
      !names.results.has(name) && !isWatched && piece.node && isInert(graph, piece.node) &&
      !keepsState(graph, piece)
    ) found.set(name, piece);
    for (const use of piece.uses) if (!use.deferredBy) mentioned.add(use.name);
  }
  const isAtHand = ({ name, deferredBy }: Use) => {
    if (!deferredBy && names.patched.has(name)) return false;
    return !changes.has(name) && !names.given.has(name) || names.imported.has(name) || found.has(name) ||
      deferredBy && names.shared.has(name);
  };
  for (let size = -1; size !== found.size;) {
    size = found.size;
    for (const [name, piece] of found) if (!usesOf(piece).every(isAtHand)) found.delete(name);
  }
  return found;
}

/** `Box` of `Box.size = 2`. */
function isAssignedThrough({ parent, field }: SyntaxNode): boolean {
  if (!parent || !/^(object|value)$/.test(field ?? "") || !/^(attribute|subscript)$/.test(parent.type)) {
    return false;
  }
  return parent.field === "left" && parent.outer.type.endsWith("assignment") || isAssignedThrough(parent);
}

function isInert(graph: Graph, definition: SyntaxNode): boolean {
  const runsAtOnce = (node: SyntaxNode) => node.field !== "body" || node.outer.type === "class_definition";
  return definition.descendants(runsAtOnce).filter(runsAtOnce).every((node) => {
    // A decorator that is a call is judged as that call.
    const isCall = node.type === "call" ||
      node.type === "decorator" && node.children[0].type !== "call" && accessByDecorator(node) === "method";
    if (isCall) {
      const facts = factsOfCall(graph, node);
      return facts.length > 0 && facts.every(({ onlyBuilds }) => onlyBuilds);
    }
    return !/^(list|dictionary)$/.test(node.type) || node.children.length > 0;
  });
}
