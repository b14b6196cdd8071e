import type { Graph } from "../../../source/program/mod.ts";
import { unique } from "../../../support/collections.ts";
import { remembered } from "../../../source/program/remembered.ts";
import { namesInStrings } from "../../../source/program/string_reads.ts";
import { functionScope } from "../../../source/program/walk/scope.ts";
import type { SyntaxNode } from "../../../source/program/syntax_node.ts";
import { factsOfCall } from "../../code/calls.ts";
import type { Context } from "../../code/context.ts";
import { postponesAnnotations } from "../../code/future.ts";
import { boundName } from "../../code/imports.ts";
import { boundNames, Piece } from "../../code/piece.ts";
import type { Plan } from "../types.ts";
import { ownerNode, type Use } from "../../../source/program/uses.ts";

/** Gives a piece's uses, with the reads that hide in strings: `df.query("a > @limit")`. Their node is the call. */
export function usesWithStrings(
  graph: Graph,
  pieces: readonly Piece[],
  given: Iterable<string> = [],
): (piece: Piece) => Use[] {
  const bound = new Set([...boundNames(pieces), ...given]);
  const everyString = pieces.flatMap((piece) => stringsIn(piece.tree));
  const readBy = (call: SyntaxNode): Use[] => {
    const [first] = call.children[1].children;
    const languages = unique(
      factsOfCall(graph, call).flatMap(({ looksUp }) => looksUp ?? []),
    );
    if (!first || !languages.length) return [];
    const argument = first.child("value") ?? first;
    const isLiteral = /string$/.test(argument.type) && !argument.descendants().some(isInterpolation);
    const owner = ownerNode(call);
    const texts = isLiteral ? stringsIn(argument) : everyString;
    // Inside a function, a bare word is far more often a column.
    const names = languages.flatMap((language) =>
      namesInStrings(language, texts, owner ? "likely" : "possible")
    );
    const isGlobal = (name: string) =>
      bound.has(name) && !(owner && functionScope(owner, undefined).names.has(name));
    return unique(names).filter(isGlobal).map((name) => (
      { name, node: call, action: "read", deferredBy: owner, certain: false, exposed: true }
    ));
  };
  return remembered((piece: Piece) => [...piece.nodes("call").flatMap(readBy), ...piece.uses]);
}

/** The same for the pieces of a finished plan. A formula may be the default of a keyword. */
export function usesInPlan(
  { keywords, definitions, stages, imports }: Plan,
  context: Context,
): (piece: Piece) => Use[] {
  const [cell] = context.graph.notebook.cells;
  const defaults = keywords.map((keyword) =>
    new Piece(context.parse, cell, `${keyword.name} = ${keyword.default}`)
  );
  const code = [...definitions, ...stages].flatMap(({ statements }) => statements);
  return usesWithStrings(context.graph, [...defaults, ...code], imports.map(boundName));
}

/** The names in a piece's quoted or postponed annotations, which are looked up in its module if at all. */
export function annotationNames(piece: Piece, context: Context): string[] {
  const quoted = piece.nodes("string_content").filter((node) => isInAnnotation(node));
  const postponed = piece.uses.filter(({ node }) => isInAnnotation(node) && postponesAnnotations(context));
  return [
    ...quoted.flatMap(({ text }) => text.match(/(?<![.\w])[\p{L}_][\p{L}\w]*/gu) ?? []),
    ...postponed.map(({ name }) => name),
  ];
}

/** Python does not evaluate a postponed annotation, so it reads no variable. */
export function withoutAnnotations(
  usesOf: (piece: Piece) => Use[],
  context: Context,
): (piece: Piece) => Use[] {
  if (!postponesAnnotations(context)) return usesOf;
  return remembered((piece: Piece) => usesOf(piece).filter(({ node }) => !isInAnnotation(node)));
}

function isInAnnotation({ parent, field }: SyntaxNode): boolean {
  return !!parent && (field === "type" || field === "return_type" || isInAnnotation(parent));
}

export function isInString(use: Use): boolean {
  return use.node.type === "call";
}

function isInterpolation(node: SyntaxNode): boolean {
  return node.type === "interpolation";
}

function stringsIn(tree: SyntaxNode): string[] {
  return tree.descendants().filter((node) => node.type === "string_content").map((node) => node.text);
}
