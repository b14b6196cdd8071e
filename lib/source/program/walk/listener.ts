import type { BindingKind } from "../graph.ts";
import type { SyntaxNode } from "../syntax_node.ts";
import type { Scope } from "./scope.ts";

export interface Bound {
  kind: BindingKind;
  /** The expression that it gets whole; for a function or class, the definition. */
  value?: SyntaxNode;
  /** The expression that it gets an item of. */
  itemOf?: SyntaxNode;
  /** For an import, the dotted name. */
  origin?: string;
}

/** Describes alternative paths through the code, of which a run takes at most one. */
export interface Branching {
  /** A run always takes one of them, as with `if` and `else`. */
  complete?: boolean;
  /** The only path is taken if this has an item. */
  over?: SyntaxNode;
  /** The first path is taken if this is true, or with `negated` if it is false. A second path is the other case. */
  condition?: SyntaxNode;
  negated?: boolean;
  loop?: SyntaxNode;
  /** The only path is the body of a function, which may return early. */
  isCall?: boolean;
  /** The only path is an annotation, which Python may never evaluate. */
  isAnnotation?: boolean;
  /** A missing name is expected on these paths. */
  guarded?: boolean;
  /** The other paths start from some point of the first, as `except` does from `try`. */
  interrupted?: boolean;
  /** The names that the first path reads before anything can interrupt it. */
  opening?: SyntaxNode[];
  /** The only path is the body of this `with` clause. */
  managers?: SyntaxNode;
}

/** What the walk reports, in the order in which Python does it. An `owner` of `undefined` is the notebook. */
export interface Listener {
  read(name: SyntaxNode, owner: Scope | undefined): void;
  bind(name: SyntaxNode, owner: Scope | undefined, bound: Bound): void;
  unbind(node: SyntaxNode, owner: Scope | undefined, name?: string): void;
  /** An attribute or item is assigned or deleted. */
  store?(target: SyntaxNode, value: SyntaxNode | undefined): void;
  call?(call: SyntaxNode): void;
  /** Any piece of code has been gone through, after its parts. */
  evaluated?(node: SyntaxNode): void;
  /** A generator expression has been run to its end by the call that it stands in. */
  consumed?(code: SyntaxNode): void;
  /** A function, lambda or generator is made, whose code may run later in `scope`. */
  defer(code: SyntaxNode, scope: Scope | undefined): void;
  importAll?(module: string, statement: SyntaxNode, scope: Scope | undefined): void;
  branch(paths: (() => void)[], options?: Branching): void;
  /** `assert` or `raise`. */
  check?(statement: SyntaxNode): void;
  /** `return`, `raise`, `break` or `continue`. */
  leave?(statement: SyntaxNode): void;
  /** An integer, which may stand for an IPython escape. */
  placeholder?(node: SyntaxNode, scope: Scope | undefined): void;
}

/** What a visitor of one kind of node may ask of the walk. */
export interface Walk {
  readonly listener: Listener;
  readonly scope?: Scope;
  visit(node: SyntaxNode | undefined): void;
  visitAll(nodes: SyntaxNode[]): void;
  maybeVisit(node: SyntaxNode | undefined, guarded?: boolean): void;
  assign(target: SyntaxNode, bound: Bound): void;
}
