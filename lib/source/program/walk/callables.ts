import { unique } from "../../../support/collections.ts";
import { remembered } from "../remembered.ts";
import { calledName, dottedName, keywordArgument, positionalArguments } from "../expressions.ts";
import type { Binding } from "../graph.ts";
import { factOf } from "../library/lookup.ts";
import type { SyntaxNode } from "../syntax_node.ts";
import type { Constants } from "./constants.ts";
import type { Listener } from "./listener.ts";
import { decoratorsOf, isReplaced, lineage, lookUp, methodsOf } from "./methods.ts";
import type { Trace } from "./trace.ts";
import { ownNodes, parametersOf, type Scope } from "./scope.ts";
import { Walker } from "./walk.ts";

const HOLDERS =
  /^(list|tuple|set|dictionary|pair|expression_list|argument_list|keyword_argument|parenthesized_expression|conditional_expression|\w+_comprehension)$/;
const MAX_CALL_DEPTH = 24;

interface Callee {
  code: SyntaxNode;
  /** What its first parameter gets. */
  self?: SyntaxNode;
  sure: boolean;
}

/** Follows the notebook's own functions and classes: which names hold them, and what running them does. */
export class Callables {
  /** An attribute that is assigned anywhere may hide the method of its name. */
  readonly assignedAttributes = new Set<string>();
  /** Code from a script has that script's globals, which the notebook cannot take away. */
  readonly #fromFiles = new Set<SyntaxNode>();
  readonly #madeIn = new Map<SyntaxNode, Scope | undefined>();
  readonly #held = new Map<Binding | undefined, SyntaxNode[]>();
  readonly #running: SyntaxNode[] = [];
  /** The ways in which this statement has run each function, so that the work stays linear. */
  readonly #followed = new Map<SyntaxNode, Set<string>>();

  constructor(readonly trace: Trace, readonly listener: Listener, readonly constants: Constants) {}

  startStatement(): void {
    this.#followed.clear();
  }

  made(code: SyntaxNode, scope: Scope | undefined): void {
    this.#madeIn.set(code, scope);
    if (this.trace.openFiles.size) this.#fromFiles.add(code);
    const kept = code.type === "function_definition" || code.outer.type === "assignment";
    if (!kept) this.#enter(code);
  }

  /** `binding` now also holds the code that `value` does. */
  hold(binding: Binding, value: SyntaxNode | undefined): void {
    const codes = value ? this.#heldBy(value, 0) : [];
    if (codes.length) {
      this.#held.set(binding, unique([...this.#held.get(binding) ?? [], ...codes]).slice(-64));
    }
  }

  inherit(binding: Binding, from: Binding): void {
    const codes = this.#held.get(from);
    if (codes) this.#held.set(binding, codes);
  }

  /** Follows the functions that a name holds when it is read, since the code that gets them may call them. */
  used(name: SyntaxNode, bindings: Binding[]): void {
    const call = name.field === "function"
      ? name.parent
      : name.parent?.field === "function"
      ? name.parent.parent
      : undefined;
    const direct = call && this.#callee(call);
    for (const binding of bindings) {
      if (direct && binding === bindings.at(-1)) continue;
      for (const code of this.#held.get(binding) ?? []) {
        const sure = name.parent?.type === "decorator" && this.trace.settledValue(name) === code &&
          this.#runsAsWritten(code);
        if (code.type !== "class_definition") this.#enter(code, { sure });
        else if (name.parent?.field !== "superclasses") {
          const methods = this.#lineage(code).flatMap(methodsOf).filter((method) => this.#madeIn.has(method));
          for (const method of methods) this.#enter(method, { guessed: true });
        }
      }
    }
  }

  /** Runs the callee if it is the project's own, and says whether it is. */
  called(call: SyntaxNode): boolean {
    const callee = this.#callee(call);
    if (callee) this.#enter(callee.code, { ...callee, call });
    return callee !== undefined;
  }

  /** Whether one of the project's functions or classes takes part in `node`. */
  appearIn(node: SyntaxNode): boolean {
    return node.descendants().some((part) => this.#held.has(this.trace.resolved.get(part)));
  }

  /** Runs the function that a builtin or pandas is sure to call, as in `sorted(rows, key=f)`. */
  calledBack(call: SyntaxNode, name: string): void {
    const [first, second] = positionalArguments(call);
    const [given, items] = /^(?:sorted|min|max)$/.test(name)
      ? [keywordArgument(call, "key"), first]
      : /^(?:map|filter)$/.test(name) && isConsumed(call)
      ? [first, second]
      : /^pandas\..*\.(?:apply|map)$/.test(name)
      ? [first, call.children[0].child("object")]
      : [];
    const code = given && this.trace.settledValue(given);
    if (code && this.#runsAsWritten(code) && this.constants.length(items)) this.#enter(code, { sure: true });
  }

  #runsAsWritten(code: SyntaxNode): boolean {
    return this.#madeIn.has(code) && !isReplaced(this.trace.resolved, code);
  }

  #callee(call: SyntaxNode): Callee | undefined {
    const callee = call.children[0];
    const value = this.trace.valueOf(callee);
    if (this.#runsAsWritten(value)) return { code: value, sure: true };
    if (value.type === "class_definition") return this.#method(value, "__init__", call);
    const self = callee.child("object") ?? callee;
    const made = this.trace.valueOf(self);
    const owner = made.type === "call" ? this.trace.valueOf(made.children[0]) : made;
    if (owner.type !== "class_definition") return;
    return this.#method(owner, self === callee ? "__call__" : calledName(call), self, owner === made);
  }

  #method(owner: SyntaxNode, name: string, self: SyntaxNode, onClass = false): Callee | undefined {
    const found = lookUp(this.trace.resolved, this.#lineage(owner), name);
    if (!found || !this.#runsAsWritten(found.code)) return;
    const decorators = decoratorsOf(found.code).map((decorator) => decorator.text).join();
    const takesSelf = decorators.includes("classmethod") || !(onClass || decorators.includes("staticmethod"));
    const sure = found.sure && !this.assignedAttributes.has(name);
    return { code: found.code, self: takesSelf ? self : undefined, sure };
  }

  #lineage(owner: SyntaxNode): SyntaxNode[] {
    return lineage(owner, (base) => this.trace.valueOf(base));
  }

  #heldBy(node: SyntaxNode, depth: number): SyntaxNode[] {
    const inAll = (parts: SyntaxNode[], deeper = 0) =>
      parts.flatMap((part) => this.#heldBy(part, depth + deeper));
    if (this.#madeIn.has(node) || node.type === "class_definition") {
      return [node, ...inAll(decoratorsOf(node).map((decorator) => decorator.children[0]))];
    }
    if (node.type === "identifier") return this.#held.get(this.trace.resolved.get(node)) ?? [];
    if (node.type === "attribute" || node.type === "subscript") return inAll([node.children[0]]);
    if (node.type !== "call") return HOLDERS.test(node.type) ? inAll(node.children) : [];
    const callee = this.#callee(node);
    if (callee?.code.type !== "function_definition" || callee.self === node || isLazy(callee.code)) {
      return factOf(dottedName(this.trace.resolved, node.children[0])).isEager ? [] : inAll(node.children);
    }
    const returns = ownNodes(callee.code).filter((part) => part.type === "return_statement" && depth < 3);
    return inAll(returns.flatMap((statement) => statement.children), 1);
  }

  #enter(
    code: SyntaxNode,
    { call, self, guessed, sure }: Partial<Callee> & { call?: SyntaxNode; guessed?: boolean } = {},
  ): void {
    const { trace, listener } = this;
    const parameters = parametersOf(code);
    const given = call ? [...self ? [self] : [], ...positionalArguments(call)] : [];
    const values = parameters.map((name, at) => {
      if (!call || name.outer.type.includes("splat")) return undefined;
      const spread = /\*/.test(call.children[1].children.map((item) => item.text[0]).join(""));
      return keywordArgument(call, name.text) ??
        (spread ? undefined : given[at] ?? name.outer.child("value"));
    });
    const callee = call?.children[0];
    const starts = !isLazy(code) || (!!call && isConsumed(call));
    const certain = !!sure && starts && (!callee || !!trace.settledValue(callee.child("object") ?? callee));
    const objects = values.map((value) => value && trace.resolved.get(value)).map((binding) =>
      (binding?.aliasOf ?? binding)?.order
    );
    const way = [
      trace.flow.at ? "" : call?.start,
      certain && trace.flow.certain,
      trace.flow.guarded,
      guessed || trace.flow.guessed,
      ...objects,
    ]
      .join();
    const ways = this.#followed.get(code) ?? new Set();
    if (
      ways.has(way) || ways.size > 8 || this.#running.includes(code) || this.#running.length > MAX_CALL_DEPTH
    ) return;
    this.#followed.set(code, ways.add(way));
    this.#running.push(code);
    const pass = (scope: Scope) =>
      parameters.forEach((name, at) => listener.bind(name, scope, { kind: "parameter", value: values[at] }));
    const body = () => new Walker(listener, this.#madeIn.get(code)).visitDeferred(code, pass);
    trace.enter(code, body, { certain, guessed, guarded: this.#fromFiles.has(code) });
    this.#running.pop();
  }
}

/** Calling a generator or a coroutine function runs none of it yet. */
export const isLazy = remembered((code: SyntaxNode) =>
  code.children[0].type === "async" || ownNodes(code).some((node) => node.type === "yield")
);

/** Whether the iterator or coroutine that `call` makes is started at once. */
function isConsumed({ outer, field }: SyntaxNode): boolean {
  if (outer.type === "await" || (outer.type === "for_statement" && field === "right")) return true;
  return outer.type === "argument_list" &&
    !!factOf(outer.outer.children[0].text).consumes;
}
