import type { Branching, Listener } from "./walk/listener.ts";
import type { Scope } from "./walk/scope.ts";
import { Walker } from "./walk/walk.ts";
import type { SyntaxNode } from "./syntax_node.ts";

/** One place where code touches a global or builtin name. */
export interface Use {
  name: string;
  node: SyntaxNode;
  action: "read" | "bind" | "delete";
  /** The outermost function, lambda or generator that must run for it to happen. */
  deferredBy?: SyntaxNode;
  /** It happens whenever the code finishes. */
  certain: boolean;
  /** The name may still have the value that it had before this code. */
  exposed: boolean;
  /** Read in the body of a class that then binds the same name, which hides a function's variable but no global. */
  hiddenByClass?: boolean;
}

/** Every use of a global name in `tree`, in the order of a run, and the names that are sure to be bound after it. */
export function globalUses(tree: SyntaxNode): { uses: Use[]; binds: Set<string> } {
  const collector = new Collector();
  new Walker(collector).visit(tree);
  return { uses: collector.uses, binds: collector.bound };
}

/** The globals that a function, lambda or generator names, whether or not it is ever run. */
export function laterUses(code: SyntaxNode, scope?: Scope): { reads: SyntaxNode[]; writes: SyntaxNode[] } {
  const collector = new Collector();
  collector.defer(code, scope);
  const nodes = (isRead: boolean) =>
    collector.uses.filter((use) => (use.action === "read") === isRead).map((use) => use.node);
  return { reads: nodes(true), writes: nodes(false) };
}

class Collector implements Listener {
  readonly uses: Use[] = [];
  bound = new Set<string>();
  #certain = true;
  #deferredBy?: SyntaxNode;

  read(node: SyntaxNode, owner: Scope | undefined): void {
    if (!owner) this.#note(node, "read");
  }

  bind(node: SyntaxNode, owner: Scope | undefined): void {
    if (!owner) this.bound.add(this.#note(node, "bind"));
    // The walk skips the value of `type A = B`, which Python evaluates only when asked.
    const statement = node.statement;
    if (!owner && statement.type === "type_alias_statement") {
      new Walker(this).maybeVisit(statement.children.at(-1));
    }
    if (owner?.kind !== "class") return;
    for (const use of this.uses) {
      if (use.node.text === node.text && ownerNode(use.node) === ownerNode(node)) use.hiddenByClass = true;
    }
  }

  unbind(node: SyntaxNode, owner: Scope | undefined): void {
    if (!owner) this.bound.delete(this.#note(node, "delete"));
  }

  defer(code: SyntaxNode, scope: Scope | undefined): void {
    const [outer, bound] = [this.#deferredBy, this.bound];
    this.#deferredBy ??= code;
    this.branch([() => new Walker(this, scope).visitDeferred(code)]);
    [this.#deferredBy, this.bound] = [outer, bound];
  }

  branch(paths: (() => void)[], { complete, over, loop, guarded }: Branching = {}): void {
    const [before, wasCertain] = [this.bound, this.#certain];
    const jumps = loop?.descendants().some(({ type }) => /^(break|continue)_statement$/.test(type));
    const isSure = (complete || isNeverEmpty(over)) && !jumps;
    this.#certain &&= Boolean(isSure && paths.length === 1 && !guarded);
    const ends = paths.map((path) => {
      this.bound = new Set(before);
      path();
      return this.bound;
    });
    if (!isSure) ends.push(before);
    this.bound = new Set([...ends[0]].filter((name) => ends.every((end) => end.has(name))));
    this.#certain = wasCertain;
  }

  #note(node: SyntaxNode, action: Use["action"]): string {
    const { name } = node;
    const exposed = !this.bound.has(name);
    this.uses.push({ name, node, action, deferredBy: this.#deferredBy, certain: this.#certain, exposed });
    return name;
  }
}

/** The function or class in whose body `node` is. */
export function ownerNode(node: SyntaxNode): SyntaxNode | undefined {
  const { parent } = node;
  if (!parent) return undefined;
  return node.field === "body" && /_definition$|^lambda$/.test(parent.type) ? parent : ownerNode(parent);
}

export function isNeverEmpty(items: SyntaxNode | undefined): boolean {
  if (!items) return false;
  const isLiteral = /^(list|tuple|expression_list)$/.test(items.type);
  return isLiteral
    ? items.children.some((item) => item.type !== "list_splat")
    : /^range\((0, *)?[1-9]\d*\)$/.test(items.text);
}
