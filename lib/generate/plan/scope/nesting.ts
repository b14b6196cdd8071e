// What changes for a class or function when it is defined inside a stage, and not at the top level.
import { unique } from "../../../support/collections.ts";
import { mayCall } from "../../code/calls.ts";
import type { Context } from "../../code/context.ts";
import { insertAfter, insertBefore, replace } from "../../code/insert.ts";
import type { Piece } from "../../code/piece.ts";
import { quote } from "../../code/text.ts";

/** In `class A: size = size`, Python looks for a global `size`, and never for that of the function around it. */
export function withClassReadsRenamed(
  piece: Piece,
  isVariable: (name: string) => boolean,
  { names }: Context,
): Piece[] {
  const reads = piece.uses.filter((use) => use.hiddenByClass && isVariable(use.name));
  const outer = (name: string) => names.fresh(`outer_${name}`);
  return piece.edited([
    ...unique(reads.map(({ name }) => name)).map((name) =>
      insertBefore(piece.node!, `${outer(name)} = ${name}`)
    ),
    ...reads.map(({ name, node }) => replace(node, outer(name))),
  ]);
}

/** Pickle looks a definition up by its qualified name, and a dataclass prints it. */
export function withTopLevelNames(
  piece: Piece,
  mayBePickled: (name: string) => boolean,
  { names, graph }: Context,
): Piece[] {
  const made = piece.uses.filter(({ action, deferredBy, node }) => {
    const value = node.field === "left" ? node.outer.child("right") : undefined;
    const isDefinition = node.outer.type.endsWith("_definition");
    return action === "bind" && !deferredBy &&
      (isDefinition || mayCall(graph, value, ({ makes }) => makes === "class"));
  });
  return piece.edited(made.flatMap(({ name, node }) => {
    const statement = node.statement;
    if (mayBePickled(name)) return [insertAfter(statement, `${names.helper("make_picklable")}(${name})`)];
    const isPrinted = /^@[\w.]*\b(dataclass|define|frozen)\b/.test(statement.text);
    return isPrinted ? [insertAfter(statement, `${name}.__qualname__ = ${quote(name)}`)] : [];
  }));
}

/** A quoted or postponed annotation is looked up in a module's globals, which a stage's variables are not. */
export function withTypesPublished(
  piece: Piece,
  annotated: ReadonlySet<string>,
  { names }: Context,
): Piece[] {
  const made = piece.uses.filter(({ name, action, deferredBy, node }) =>
    action === "bind" && !deferredBy && annotated.has(name) && node.statement === piece.node
  );
  return piece.edited(
    made.map(({ name }) => insertAfter(piece.node!, `${names.helper("publish")}(${name}=${name})`)),
  );
}
