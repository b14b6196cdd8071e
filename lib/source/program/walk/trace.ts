import { dottedName, valueOf } from "../expressions.ts";
import type { Binding, Graph, Site, Statement } from "../graph.ts";
import type { SyntaxNode } from "../syntax_node.ts";
import { branch, type Flow } from "./flow.ts";
import { Namespace } from "./namespace.ts";
import type { Scope } from "./scope.ts";

/** Where the walk through a notebook stands, and what the names hold there. */
export class Trace {
  readonly resolved: Graph["resolved"];
  readonly namespace = new Namespace();
  /** The project's modules that have been imported. A name that is not the project's has no scope. */
  readonly modules = new Map<string, Scope | undefined>();
  /** The paths of the scripts and modules that the walk is inside. */
  readonly openFiles = new Set<string>();
  /** Bindings whose value may no longer be what was assigned. */
  readonly unsettled = new Set<Binding>();
  /** Identifiers that may see more than one binding. */
  readonly ambiguous = new Set<SyntaxNode>();
  flow: Flow = { certain: true, guarded: false, guessed: false, exits: [] };
  statement!: Statement;
  #order = 0;

  constructor(readonly graph: Graph) {
    this.resolved = graph.resolved;
  }

  /** `details`, with the place where they happen. */
  site<Details extends object>(node: SyntaxNode, details: Details): Site & Details {
    const { statement, flow: { certain, guessed, unreachable = false, loop, via, at = node } } = this;
    const { cell } = statement;
    const site = {
      cell,
      statement,
      node,
      at,
      via,
      certain,
      guessed,
      unreachable,
      loop,
      order: this.#order++,
    };
    return Object.assign(site, details);
  }

  wildcard(node: SyntaxNode, module?: string): void {
    this.graph.wildcards.push(this.site(node, { module }));
  }

  /** Runs code that lies elsewhere: the body of the function `code`, or the file that the statement `code` names. */
  enter(
    code: SyntaxNode,
    body: () => void,
    options: { certain: boolean; guessed?: boolean; via?: string; guarded?: boolean },
  ): void {
    const outer = this.flow;
    const last = this.graph.reads.at(-1);
    const isHere = code.code === this.statement.node.code && code.type !== "function_definition";
    this.flow = {
      ...outer,
      guessed: outer.guessed || !!options.guessed,
      guarded: outer.guarded || !!options.guarded,
      via: outer.via ?? options.via ?? code.child("name")?.text ?? (isHere ? undefined : last?.name),
      at: outer.at ?? (isHere ? code : last?.at ?? code),
      exits: [],
    };
    branch(this, [body], { complete: options.certain, isCall: true });
    this.flow = outer;
  }

  /** The binding of `helpers.clean`, if `helpers` is a module of the project that has been imported. */
  member(dotted: string): Binding | undefined {
    const dot = dotted.lastIndexOf(".");
    return this.modules.get(dotted.slice(0, dot))?.values.get(dotted.slice(dot + 1));
  }

  /** What a name stands for, through assignments and the project's modules. */
  valueOf(node: SyntaxNode): SyntaxNode {
    const member = node.type === "attribute" ? this.member(dottedName(this.resolved, node)) : undefined;
    return valueOf(this.resolved, member?.value ?? node);
  }

  /** The expression whose value `node` has in every run, if there is one and each binding on the way is trusted. */
  settledValue(node: SyntaxNode, trusts = (_: Binding) => true): SyntaxNode | undefined {
    for (let hops = 0; hops < 20; hops++) {
      if (node.type !== "identifier" && node.type !== "parenthesized_expression") return node;
      const binding = this.resolved.get(node);
      const next = node.type === "identifier" ? binding?.value : node.children[0];
      if (!next || this.ambiguous.has(node)) return;
      if (binding && (this.unsettled.has(binding) || !trusts(binding))) return;
      node = next;
    }
  }

  isLive(binding: Binding): boolean {
    return this.namespace.get(binding.name).bindings.includes(binding);
  }
}
