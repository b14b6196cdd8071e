import { append } from "../../../support/collections.ts";
import { dottedName, positionalArguments, rootBinding } from "../expressions.ts";
import { pathOf } from "../file_uses.ts";
import type { Binding } from "../graph.ts";
import { factOf, valueFactOf } from "../library/lookup.ts";
import type { ParseCell } from "../syntax/parse_cell.ts";
import type { SyntaxNode } from "../syntax_node.ts";
import { laterUses } from "../uses.ts";
import { Callables } from "./callables.ts";
import { Constants } from "./constants.ts";
import { followDynamicCall, REACHES_NAMESPACE } from "./dynamic_code.ts";
import { Cells } from "./cells.ts";
import { branch } from "./flow.ts";
import type { Bound, Branching, Listener } from "./listener.ts";
import { LocalFiles } from "./local_files.ts";
import { decoratorsOf } from "./methods.ts";
import { changeBy, type InPlace } from "./mutators.ts";
import { Objects } from "./objects.ts";
import { isOwnVariable, type Scope } from "./scope.ts";
import type { Trace } from "./trace.ts";

/** Listens to a walk through the cells, and records in the graph what happens to each name. */
export class Tracer implements Listener {
  readonly cells: Cells;
  readonly callables: Callables;
  readonly #constants: Constants;
  readonly #files: LocalFiles;
  readonly #objects: Objects;

  constructor(readonly trace: Trace, folder: string, parse: ParseCell) {
    this.#constants = new Constants(trace);
    this.#objects = new Objects(trace.resolved);
    this.callables = new Callables(trace, this, this.#constants);
    this.#files = new LocalFiles(trace, this, folder, parse, (cell, scope) => this.cells.walk(cell, scope));
    this.cells = new Cells(trace, this, this.#files);
  }

  read(node: SyntaxNode, owner: Scope | undefined): void {
    const { trace, trace: { flow, graph } } = this;
    const { name } = node;
    const { bindings, sure, deletion } = trace.namespace.get(name);
    const local = owner?.values.get(name);
    const sources = owner ? local ? [local] : [] : bindings;
    if (sources.length) trace.resolved.set(node, sources[sources.length - 1]);
    sources.forEach((source) => this.#constants.noteRead(node, source));
    if (sources.length > 1) trace.ambiguous.add(node);
    if (!owner) {
      const certain = flow.certain || !!flow.opening?.includes(node);
      graph.reads.push(trace.site(node, { name, sources, sure, deletion, certain, guarded: flow.guarded }));
    } else if (!local && !flow.guarded && isOwnVariable(node, owner)) {
      graph.unboundLocals.push(trace.site(node, { name }));
    }
    this.callables.used(node, sources);
  }

  bind(node: SyntaxNode, owner: Scope | undefined, bound: Bound): void {
    const { trace } = this;
    const { kind, value, itemOf } = bound;
    const binding: Binding = trace.site(node, { name: node.name, kind, value, itemOf });
    const previous = kind === "augmented" ? trace.resolved.get(node) : undefined;
    const inPlace = previous && isMutable(previous, node.outer.part("right")) ? previous : undefined;
    if (inPlace) {
      this.#change({
        target: node,
        means: "operator",
        how: `\`${node.outer.part("operator").text}\``,
        accumulates: true,
      });
    }
    binding.origin = bound.origin ?? previous?.origin ?? this.#originOf(value);
    this.#objects.add(binding, inPlace);
    this.callables.hold(binding, value ?? itemOf);
    if (kind === "class" && decoratorsOf(node.outer).some(({ text }) => text.endsWith("global_enum"))) {
      trace.wildcard(node);
    }
    const member = kind === "import" && node.parent && this.#files.imported(binding);
    if (member) this.callables.inherit(binding, member);
    if (owner) {
      // A local's paths are not merged, so its value is known only while it has had no other.
      if (owner.values.has(binding.name)) trace.unsettled.add(binding);
      return void owner.values.set(binding.name, binding);
    }
    append(trace.graph.bindings, binding.name, binding);
    trace.namespace.set(binding.name, { bindings: [binding], sure: true });
  }

  unbind(node: SyntaxNode, owner: Scope | undefined, name = node.name): void {
    if (owner) return;
    const { graph, flow, namespace, openFiles } = this.trace;
    const deletion = this.trace.site(node, { name });
    graph.deletions.push(deletion);
    // Python always unbinds the name of `except … as name`. A `del` may be skipped, or be in a script with its own globals.
    const isSure = node.parent?.type === "as_pattern_target" ||
      !(flow.mayBeSkipped || flow.exits.length || openFiles.size);
    namespace.set(name, { bindings: isSure ? [] : namespace.get(name).bindings, sure: false, deletion });
  }

  store(target: SyntaxNode, value: SyntaxNode | undefined): void {
    const deletes = target.statement.type === "delete_statement";
    const part = target.type === "attribute" ? "attribute" : "item";
    if (part === "attribute") this.callables.assignedAttributes.add(target.last.text);
    const feedsOnItself = value?.descendants().some(({ type, text }) =>
      type === target.type && text === target.text
    );
    const accumulates = deletes || !!feedsOnItself || target.outer.type === "augmented_assignment";
    const means = deletes ? "deletion" : `${part} assignment` as const;
    this.#change(
      { target, means, how: `${part} ${deletes ? "deletion" : "assignment"}`, accumulates },
      value,
    );
    if (REACHES_NAMESPACE.test(dottedName(this.trace.resolved, target))) this.trace.wildcard(target);
  }

  call(node: SyntaxNode): void {
    if (this.callables.called(node)) return;
    const { trace } = this;
    const name = dottedName(trace.resolved, node.children[0]);
    if (!trace.flow.guessed) {
      trace.graph.calls.push(trace.site(node, { name, given: this.#objects.within(node.children[1]) }));
    }
    const change = changeBy(trace.resolved, node, name);
    if (change) this.#change(change, node.children[1]);
    if (name === "sys.path.append" || name === "sys.path.insert") {
      this.#files.addToPath(pathOf(trace.resolved, positionalArguments(node).at(-1)));
    }
    followDynamicCall(trace, this, node, name);
    this.callables.calledBack(node, name);
  }

  defer(code: SyntaxNode, scope: Scope | undefined): void {
    if (!this.trace.flow.at) {
      const later = laterUses(code, scope);
      this.trace.graph.deferred.push(this.trace.site(code, later));
      later.writes.forEach(({ name }) => this.#constants.rebound.add(name));
    }
    this.callables.made(code, scope);
  }

  importAll(module: string, statement: SyntaxNode, scope: Scope | undefined): void {
    if (this.#files.importAll(module, statement, scope)) return;
    if (scope) scope.isOpen = true;
    else this.trace.wildcard(statement, module);
  }

  branch(paths: (() => void)[], options: Branching = {}): void {
    const { managers, over, condition, negated = false } = options;
    if (managers && !this.#maySwallow(managers)) return paths[0]();
    const length = this.#constants.length(over);
    const truth = condition
      ? this.#constants.truth(condition)
      : length === undefined
      ? undefined
      : length > 0;
    const taken = truth === undefined ? undefined : Number(truth === negated);
    const isPostponed = this.trace.graph.bindings.get("annotations")?.[0].origin === "__future__.annotations";
    const guarded = options.guarded || (options.isAnnotation && isPostponed);
    const complete = !managers && (options.complete || !!length);
    branch(this.trace, paths, { ...options, complete, taken, guarded });
  }

  check(statement: SyntaxNode): void {
    if (!this.trace.flow.guessed) this.trace.graph.checks.push(this.trace.site(statement, {}));
  }

  leave(statement: SyntaxNode): void {
    this.trace.flow.certain = false;
    this.trace.flow.exits.push(statement);
  }

  placeholder(node: SyntaxNode, scope: Scope | undefined): void {
    this.cells.walkEscape(node, scope);
  }

  /** Whether a `with` clause may swallow an error, as a manager of the project's own can. */
  #maySwallow(managers: SyntaxNode): boolean {
    return this.callables.appearIn(managers) ||
      managers.descendants().some((node) =>
        valueFactOf(dottedName(this.trace.resolved, node)).swallowsErrors
      );
  }

  #originOf(value: SyntaxNode | undefined): string | undefined {
    const origin = value && dottedName(this.trace.resolved, value);
    if (!origin || origin[0] === "?") return undefined;
    // Each `df = df.dropna()` makes the name longer. Its start and its end are all that the table needs.
    return origin.length > 240 ? `${origin.slice(0, 120)}…${origin.slice(-60)}` : origin;
  }

  /** The global that a parameter or a local was given. */
  #globalBehind(binding: Binding | undefined): Binding | undefined {
    for (let hops = 0; binding && hops < 20; hops++) {
      if (this.trace.isLive(binding)) return binding;
      binding = binding.value && rootBinding(this.trace.resolved, binding.value);
    }
  }

  #change({ target, ...change }: InPlace, stored?: SyntaxNode): void {
    const { trace } = this;
    // In `decimal.getcontext().prec = 3`, what changes is the library's.
    const library = rootBinding(trace.resolved, target, true);
    const changed = change.means === "attribute assignment" && library?.kind === "import"
      ? library
      : rootBinding(trace.resolved, target);
    if (!changed) return;
    const named = this.#globalBehind(changed);
    for (const binding of this.#objects.sharing(changed)) {
      trace.unsettled.add(binding);
      if (change.means !== "fit") this.callables.hold(binding, stored);
      if (!trace.isLive(binding)) continue;
      const through = binding === named ? undefined : named;
      trace.graph.mutations.push(
        trace.site(target, { name: binding.name, binding, through, ...change }),
      );
    }
  }
}

/** Whether `+=` changes the object itself, as for a list or an array, and not only the name. */
function isMutable(binding: Binding, operand: SyntaxNode): boolean {
  const { value, origin } = binding.aliasOf ?? binding;
  return [value, operand].some((node) => /^(list|set|dictionary)/.test(node?.type ?? "")) ||
    givesMutable(origin ?? "");
}

/** `origin` is a chain of calls, such as `numpy.zeros().reshape()`. Each must be sure to give a mutable value. */
function givesMutable(origin: string): boolean {
  const calls = origin.split("()").slice(0, -1);
  return origin.endsWith("()") &&
    calls.every((_, at) => factOf(calls.slice(0, at + 1).join("()")).givesMutable);
}
