import type { SyntaxNode } from "../syntax_node.ts";
import type { Scope } from "../walk/scope.ts";
import { type Heap, HeapObject, UNKNOWN, type Values } from "./heap.ts";
import type { Ledger } from "./ledger.ts";
import { type Branches, EMPTY, joined, type Slot, type Variable } from "./branches.ts";
import { subjects } from "./subjects.ts";

/** The notebook's globals, and the variables of each namespace: a module of the project, or a call of a function. */
export class Variables {
  readonly #globals = new Map<string, Variable>();
  readonly #others = new WeakMap<HeapObject, Map<string, Variable>>();
  readonly #namespaces = new WeakMap<Scope, HeapObject>();
  /** Those of comprehensions and class bodies, which last only while their code runs. */
  readonly #transient = new WeakSet<HeapObject>();
  /** Code has run that may have bound any name. */
  hasUnseenNames = false;

  constructor(readonly heap: Heap, readonly ledger: Ledger, readonly branches: Branches) {}

  open(scope: Scope, namespace: HeapObject): void {
    this.#namespaces.set(scope, namespace);
  }

  /** The notebook's own scope has none. */
  namespaceOf(scope: Scope | undefined): HeapObject | undefined {
    if (!scope || this.#namespaces.has(scope)) return scope && this.#namespaces.get(scope);
    const namespace = new HeapObject("namespace", UNKNOWN, this.ledger.entry.statement);
    this.#transient.add(namespace);
    this.open(scope, namespace);
    return namespace;
  }

  namesIn(namespace?: HeapObject): string[] {
    return [...this.#variablesOf(namespace).keys()];
  }

  /** What a global holds now. Asking counts as no read. */
  peek(name: string): Slot {
    return this.#globals.get(name)?.slot ?? EMPTY;
  }

  read(name: string, namespace?: HeapObject): Values {
    const { ledger } = this;
    const { values, setBy } = this.#variablesOf(namespace).get(name)?.slot ?? EMPTY;
    if (namespace) ledger.touch(namespace, "reads");
    else if (setBy.some((statement) => statement !== ledger.entry.statement)) {
      ledger.note(subjects.name(name), "reads");
    }
    for (const statement of setBy) ledger.need(statement);
    ledger.use(values);
    return values;
  }

  /** With `mayBeSkipped`, the variable may also keep what it held. */
  assign(name: string, values: Values, namespace?: HeapObject, { mayBeSkipped = false } = {}): void {
    const { ledger } = this;
    const variables = this.#variablesOf(namespace);
    const variable = variables.get(name) ??
      { slot: EMPTY, isTransient: !!namespace && this.#transient.has(namespace) };
    const slot = { values, setBy: [ledger.entry.statement] };
    variables.set(name, variable);
    this.branches.assign(variable, mayBeSkipped ? joined(variable.slot, slot) : slot);
    if (namespace) ledger.touch(namespace, "changes");
    else ledger.note(subjects.name(name), "sets");
  }

  /** Reads every global, and gives an object that may be any of them. */
  readAll(node: SyntaxNode): Values {
    const { heap, ledger } = this;
    const any = heap.make(node, "opaque", UNKNOWN, "any global");
    const values = this.namesIn().flatMap((name) => this.read(name));
    heap.link(any.shares, values.filter((value) => value !== any && value.form !== "library"));
    // The history holds the values that cells showed, so any statement may have made this one.
    if (!ledger.entry.readsAllGlobals) {
      for (const statement of ledger.entries.keys()) {
        ledger.need(statement);
      }
    }
    ledger.entry.readsAllGlobals = true;
    return [any];
  }

  /** Code that cannot be followed may do anything to any global. */
  runUnseenCode(node: SyntaxNode): Values {
    const any = this.readAll(node);
    this.ledger.mayMutateAll(any);
    this.ledger.act("sets up");
    this.hasUnseenNames = true;
    return any;
  }

  #variablesOf(namespace: HeapObject | undefined): Map<string, Variable> {
    if (!namespace) return this.#globals;
    const variables = this.#others.get(namespace) ?? new Map<string, Variable>();
    this.#others.set(namespace, variables);
    return variables;
  }
}
