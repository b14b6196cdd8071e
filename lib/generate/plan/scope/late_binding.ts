import { append } from "../../../support/collections.ts";
import { calledName } from "../../../source/program/expressions.ts";
import { isLazy } from "../../../source/program/walk/callables.ts";
import type { SyntaxNode } from "../../../source/program/syntax_node.ts";
import type { Piece } from "../../code/piece.ts";
import type { Use } from "../../../source/program/uses.ts";
import { isInString } from "./string_reads.ts";

/** Whether a callee of this name is done with a function or generator when it returns. */
export type IsEager = (callee: string, given: "function" | "iterator") => boolean;

interface Placed extends Use {
  /** The number of its piece, and of its group. */
  at: number;
  group: number;
}

/**
 * The variables that a closure cannot carry. A function nested in a stage sees that stage's variables, which is
 * wrong once a later stage has rebound one and the function runs again.
 */
export function lateBoundNames(
  groups: readonly Piece[][],
  usesOf: (piece: Piece) => Use[],
  boundOnce: (name: string) => boolean,
  isEager: IsEager,
): Set<string> {
  const uses = new Map<string, Placed[]>();
  const pieces = groups.flatMap((pieces, group) => pieces.map((piece) => ({ piece, group })));
  pieces.forEach(({ piece, group }, at) => {
    for (const use of usesOf(piece)) append(uses, use.name, { ...use, at, group });
  });
  const lastCalls = new Map<string, number>();
  const lastCall = (name: string): number => {
    if (!lastCalls.has(name)) {
      // A function that calls itself is no later for that; a longer cycle may be.
      lastCalls.set(name, Infinity);
      const reads = uses.get(name)?.filter((use) =>
        use.action === "read" && nameOf(use.deferredBy) !== name
      ) ?? [];
      const isCall = ({ node }: Use) => node.field === "function" || isUsedAtOnce(node, isEager);
      lastCalls.set(name, Math.max(-1, ...reads.map((use) => isCall(use) ? lastRun(use) : Infinity)));
    }
    return lastCalls.get(name) ?? Infinity;
  };
  const lastRun = (use: Placed): number => {
    const [lasting, ...outer] = deferredAround(use.node).filter((code) => !isUsedAtOnce(code, isEager));
    if (!lasting) return use.at;
    const name = outer.length || lasting.type === "generator_expression" || isLazy(lasting)
      ? undefined
      : nameOf(lasting);
    return name ? lastCall(name) : Infinity;
  };
  const isLateBound = (name: string, all: Placed[]) => {
    const binds = all.filter((use) => use.action === "bind").slice(0, boundOnce(name) ? 1 : undefined);
    const isStale = (use: Placed) => binds.some(({ group, at }) => group > use.group && at <= lastRun(use));
    return binds.length > 0 &&
      all.some((use) =>
        use.deferredBy && (use.action !== "read" || use.hiddenByClass || isInString(use) || isStale(use))
      );
  };
  return new Set([...uses].filter(([name, all]) => isLateBound(name, all)).map(([name]) => name));
}

/** Whether a use in a function's `definition` happens during a call of it, and never later. */
export function readsWhenCalled({ node }: Use, definition: SyntaxNode, isEager: IsEager): boolean {
  return !isLazy(definition) && !definition.text.startsWith("async") &&
    deferredAround(node).every((code) => code === definition || isUsedAtOnce(code, isEager));
}

/** The functions, lambdas and generators that `node` is in, innermost first. */
function deferredAround({ parent, field }: SyntaxNode): SyntaxNode[] {
  if (!parent) return [];
  const isInside = parent.type === "generator_expression" ||
    field === "body" && /^(function_definition|lambda)$/.test(parent.type);
  return [...isInside ? [parent] : [], ...deferredAround(parent)];
}

function isUsedAtOnce(value: SyntaxNode, isEager: IsEager): boolean {
  let call = value.outer;
  while (/^(keyword_argument|argument_list)$/.test(call.type)) call = call.outer;
  if (call.type !== "call") return false;
  // These two run their function when their own value is used.
  return /^(map|filter)$/.test(call.children[0].text)
    ? isUsedAtOnce(call, isEager)
    : isEager(calledName(call), /^(generator_expression|call)$/.test(value.type) ? "iterator" : "function");
}

/** The one global through which a function can be reached. A method or a decorated function has none. */
function nameOf(code: SyntaxNode | undefined): string | undefined {
  if (code?.type === "function_definition") {
    const isReachedOtherwise = code.outer.type === "decorated_definition" || isInClass(code);
    return isReachedOtherwise ? undefined : code.part("name").text;
  }
  const assignment = code?.parent?.type === "assignment" && !isInClass(code) ? code.parent : undefined;
  const target = assignment?.parent?.type === "expression_statement" ? assignment.child("left") : undefined;
  return target?.type === "identifier" ? target.text : undefined;
}

function isInClass({ parent }: SyntaxNode): boolean {
  return parent !== undefined && (parent.type === "class_definition" || isInClass(parent));
}
