import type { Graph } from "../graph.ts";
import type { Fact } from "../library/fact.ts";
import type { SyntaxNode } from "../syntax_node.ts";
import type { Scope } from "../walk/scope.ts";
import type { Walker } from "../walk/walk.ts";
import type { Heap, HeapObject, Values } from "./heap.ts";
import type { Ledger } from "./ledger.ts";
import type { Branches } from "./branches.ts";
import type { Variables } from "./variables.ts";

/** What a call is given. */
export interface Arguments {
  /** The code that makes the call, which also makes its value. */
  node: SyntaxNode;
  /** Set if the arguments are the ones that `node` spells out. A library that calls back chooses its own. */
  isSpelledOut?: boolean;
  positional: Values[];
  keywords: Map<string, Values>;
  /** Values that any parameter may get, as from `*args`. */
  spread: Values;
}

/** What the parts of the interpreter ask of it, and of one another. */
export interface Context {
  readonly graph: Graph;
  readonly heap: Heap;
  readonly ledger: Ledger;
  readonly branches: Branches;
  readonly variables: Variables;
  /** For each call into a library, the facts of the callees that it may have. */
  readonly facts: Map<SyntaxNode, Set<Fact>>;
  /** The functions and instances whose code a library call that is under way will run, or is running. */
  readonly calledBack: Set<HeapObject>;
  /** It may be any exception that the code has raised. */
  readonly raised: HeapObject;
  /** The values of an expression that has been evaluated. */
  valuesOf(node: SyntaxNode | undefined): Values;
  invoke(callees: Values, given: Arguments): Values;
  walker(scope: Scope | undefined): Walker;
}

export function allOf({ positional, keywords, spread }: Arguments): Values {
  return [...positional.flat(), ...[...keywords.values()].flat(), ...spread];
}

/** Arguments of which any parameter may get any. */
export function anyOf(node: SyntaxNode, spread: Values): Arguments {
  return { node, positional: [], keywords: new Map(), spread };
}

/** Runs the code of each object, unless an outer call does so anyway. Otherwise each order of them would be tried. */
export function once({ calledBack }: Context, objects: Values, run: (object: HeapObject) => Values): Values {
  const own = objects.filter((object) => !calledBack.has(object));
  for (const object of own) calledBack.add(object);
  const returned = own.flatMap(run);
  for (const object of own) calledBack.delete(object);
  return returned;
}
