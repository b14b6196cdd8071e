/**
 * Follows a notebook's code with objects in place of values, along every path that any input could take.
 *
 * - `heap.ts` has the objects and their links. `variables.ts` and `branches.ts` have what each name may hold.
 * - This file hears the walk through the code. It hands expressions to `values.ts`, targets to `bound_values.ts`,
 *   imports to `modules.ts`, and calls to `functions.ts`, `classes.ts` or `library_call.ts`.
 * - All of them report to `ledger.ts`, which works out what each statement needs.
 */
import { unique } from "../../../support/collections.ts";
import type { CellSyntax, Graph, Statement } from "../graph.ts";
import type { Fact } from "../library/fact.ts";
import { factOf } from "../library/lookup.ts";
import { SCOPED_MAGICS } from "../syntax/magics.ts";
import type { SyntaxNode } from "../syntax_node.ts";
import { isNeverEmpty } from "../uses.ts";
import type { Bound, Branching, Listener } from "../walk/listener.ts";
import { functionScope, type Scope } from "../walk/scope.ts";
import { Walker } from "../walk/walk.ts";
import { valuesBoundTo, valuesStoredIn } from "./bound_values.ts";
import {
  boundMethod,
  classAround,
  hasLibraryBase,
  instantiate,
  membersOf,
  runSpecialMethods,
} from "./classes.ts";
import { allOf, anyOf, type Arguments, type Context } from "./context.ts";
import { Functions } from "./functions.ts";
import { BUILTIN, Heap, HeapObject, textOfValues, UNKNOWN, type Values } from "./heap.ts";
import { Ledger } from "./ledger.ts";
import { callLibrary } from "./library_call.ts";
import { Modules } from "./modules.ts";
import { Branches } from "./branches.ts";
import { evaluate, itemsOf, iterate, store } from "./values.ts";
import { Variables } from "./variables.ts";

/** A loop that still makes new links after this many turns counts as if it could do anything. */
const MAX_TURNS = 12;

export class Interpreter implements Listener, Context {
  readonly heap = new Heap();
  readonly ledger = new Ledger();
  readonly branches = new Branches();
  readonly variables = new Variables(this.heap, this.ledger, this.branches);
  readonly facts = new Map<SyntaxNode, Set<Fact>>();
  readonly calledBack = new Set<HeapObject>();
  readonly raised = new HeapObject("opaque", UNKNOWN);
  readonly #functions: Functions = new Functions(this);
  readonly modules: Modules = new Modules(
    this,
    (cell, scope) => this.#walkFile(cell, scope),
    () => !!this.#functions.frame,
  );
  /** The values of each expression when it was last evaluated, and those that each name was bound to. */
  readonly #values = new Map<SyntaxNode, Values>();
  /** The project's functions and classes that were made attributes of a library's classes, by attribute. */
  readonly #patches = new Map<string, Values>();
  /** The decorators that make such an attribute, with its name. */
  readonly #accessors = new Map<HeapObject, string>();
  /** The Python inside each magic and shell line, by the integer that stands for that. */
  readonly #embedded = new Map<SyntaxNode, { pieces: SyntaxNode[]; isScoped: boolean }>();
  /** The scopes of the project's files that are being walked, innermost last. */
  readonly #files: (Scope | undefined)[] = [];

  constructor(readonly graph: Graph) {}

  startStatement(statement: Statement): void {
    this.heap.startStatement(statement);
    this.ledger.start(statement);
    this.#functions.startStatement();
  }

  /** Prepares to walk a cell's statements, and gives the scope that they run in. */
  enterCell({ tree, escapes, embedded, cellMagics }: CellSyntax, outer?: Scope): Scope | undefined {
    const byStart = new Map(escapes.map((escape) => [escape.start, escape]));
    for (const node of escapes.length ? tree.descendants() : []) {
      const escape = node.type === "integer" && byStart.get(node.start);
      if (!escape) continue;
      this.#embedded.set(node, {
        pieces: embedded.get(node.start) ?? [],
        isScoped: SCOPED_MAGICS.has(escape.name),
      });
    }
    const scoped = cellMagics.filter(({ body }) => body === "scoped");
    return scoped.flatMap(({ start }) => [...embedded.get(start) ?? [], tree])
      .reduce((parent: Scope | undefined, part) => functionScope(part, parent), outer);
  }

  #walkFile(cell: CellSyntax, scope: Scope | undefined): void {
    this.#files.push(scope);
    this.walker(this.enterCell(cell, scope)).visit(cell.tree);
    this.#files.pop();
  }

  walker(scope: Scope | undefined): Walker {
    return new Walker(this, scope);
  }

  valuesOf(node: SyntaxNode | undefined): Values {
    return node && this.#values.get(node) || [];
  }

  invoke(callees: Values, given: Arguments): Values {
    return unique(callees.flatMap((callee) => {
      if (callee.form === "constant" || callee.form === "container") return [];
      if (callee.code) return this.#functions.run(callee, callee.code, given);
      if (callee.form === "class") return instantiate(this, callee, given);
      const methods = callee.form === "instance" ? membersOf(this, callee, "__call__", given.node) : [];
      return methods.length ? this.invoke(methods, given) : this.#callLibrary(callee, given);
    }));
  }

  /** A few functions depend on where they are called. */
  #callLibrary(callee: HeapObject, given: Arguments): Values {
    if (callee.name === "super") {
      const selves = [...this.#functions.frame?.arguments[0] ?? []];
      return [
        ...selves,
        ...selves.filter(hasLibraryBase).map((self) => this.heap.view(given.node, self, UNKNOWN)),
      ];
    }
    const { globals, addsAttribute } = factOf(callee.name);
    const attribute = this.#accessors.get(callee);
    if (attribute) {
      this.#patches.set(attribute, allOf(given));
      return allOf(given);
    }
    if (addsAttribute) {
      const decorators = callLibrary(this, callee, given);
      for (const decorator of decorators) {
        this.#accessors.set(decorator, textOfValues(given.positional[0] ?? []));
      }
      return decorators;
    }
    if (globals === "lists" && !allOf(given).length) return this.variables.readAll(given.node);
    if (globals !== "runs") return callLibrary(this, callee, given);
    return callLibrary(
      this,
      callee,
      anyOf(given.node, [...allOf(given), ...this.variables.readAll(given.node)]),
    );
  }

  // What the walk reports.

  read(node: SyntaxNode, owner: Scope | undefined): void {
    const own = this.variables.read(node.name, this.variables.namespaceOf(owner));
    const isFromOutside = !own.length && (!owner || owner.kind === "module");
    this.modules.use(own, node);
    this.#values.set(node, isFromOutside ? this.modules.provided(node) : own);
  }

  bind(node: SyntaxNode, owner: Scope | undefined, bound: Bound): void {
    const values = bound.origin
      ? this.modules.imported(node, bound.origin)
      : valuesBoundTo(this, node, bound);
    this.#values.set(node, values);
    this.variables.assign(node.name, values, this.variables.namespaceOf(owner));
    if (owner?.kind === "class") this.heap.put(classAround(this, node), node.name, values);
  }

  unbind(node: SyntaxNode, owner: Scope | undefined): void {
    this.variables.assign(node.name, [], this.variables.namespaceOf(owner));
  }

  importAll(module: string, _: SyntaxNode, scope: Scope | undefined): void {
    this.modules.importAll(module, scope);
  }

  evaluated(node: SyntaxNode): void {
    const values = this.#valuesOfEscape(node) ?? evaluate(this, node);
    if (!values) return;
    this.#values.set(node, values);
    if (node.type !== "attribute") return;
    this.modules.use(values, node);
    // After `pd.DataFrame.tidy = tidy`, `df.tidy` is the project's function.
    const patched = this.#patches.get(node.last.name)?.flatMap((patch) =>
      this.valuesOf(node.children[0]).flatMap((self) => {
        if (self.form === "library") return patch;
        return patch.code ? boundMethod(this, patch, self, node) : this.invoke([patch], anyOf(node, [self]));
      })
    );
    if (patched) this.#values.set(node, [...values, ...patched]);
  }

  store(target: SyntaxNode, value: SyntaxNode | undefined): void {
    const stored = valuesStoredIn(this, target, value);
    store(this, target, stored);
    for (const holder of target.type === "attribute" ? this.valuesOf(target.children[0]) : []) {
      const { name } = target.last;
      if (holder.form === "library") this.#patches.set(name, stored.filter(({ code }) => code));
      if (holder.form === "namespace") this.variables.assign(name, stored, holder, { mayBeSkipped: true });
    }
  }

  defer(code: SyntaxNode, scope: Scope | undefined): void {
    this.#values.set(code, [this.#functions.make(code, scope)]);
  }

  consumed(code: SyntaxNode): void {
    this.#values.set(code, [this.heap.container(code, this.valuesOf(code.child("body")))]);
  }

  branch(paths: (() => void)[], options: Branching = {}): void {
    const { complete, over, loop, condition, interrupted, guarded, managers } = options;
    if (managers) this.#enter(managers);
    if (condition) runSpecialMethods(this, this.valuesOf(condition), condition);
    const repeated = loop ?? over;
    if (repeated) this.#repeat(paths[0], repeated, options);
    // A handler starts from any point of the `try` block.
    else if (interrupted) paths.forEach((path) => this.branches.branch([path]));
    else this.branches.branch(paths, complete && !guarded);
  }

  #enter(managers: SyntaxNode): void {
    const entered = managers.children.flatMap(({ children: [item] }) =>
      this.valuesOf(item?.type === "as_pattern" ? item.children[0] : item)
    );
    runSpecialMethods(this, entered, managers);
    iterate(this, entered);
  }

  /** Follows a loop until a turn brings nothing new. */
  #repeat(body: () => void, node: SyntaxNode, { over, loop, condition }: Branching): void {
    const turn = () => {
      body();
      this.walker(this.#functions.frame?.scope ?? this.#files.at(-1)).visit(condition);
    };
    const runsWholeOnce = isNeverEmpty(over) && !!loop && !/\b(?:break|continue)\b/.test(loop.text);
    if (runsWholeOnce) this.branches.branch([turn], true);
    for (let count = 0; count < MAX_TURNS; count++) {
      const { growth } = this.heap;
      if (!this.branches.branch([turn]) && growth === this.heap.growth) return;
    }
    this.variables.runUnseenCode(node);
  }

  check(): void {
    // A function's own checks go where the function goes, unless it is called only for them.
    const isOwn = !this.#functions.frame && !this.#files.length;
    if (isOwn || this.ledger.entry.statement.node.isExpressionStatement) this.ledger.act("checks");
  }

  leave(statement: SyntaxNode): void {
    if (statement.type === "raise_statement") {
      this.heap.link(this.raised.shares, this.valuesOf(statement.children[0]));
    }
    const { frame } = this.#functions;
    if (!frame || statement.type !== "return_statement" && statement.type !== "yield") return;
    const values = this.valuesOf(statement.children[0]);
    const delegates = /^yield\s+from\b/.test(statement.text);
    if (delegates) iterate(this, values);
    for (const value of delegates ? itemsOf(this, values, statement) : values) frame.returned.add(value);
  }

  placeholder(node: SyntaxNode, scope: Scope | undefined): void {
    for (const cell of this.graph.scripts.get(node) ?? []) this.#walkFile(cell, undefined);
    const escape = this.#embedded.get(node);
    for (const piece of escape?.pieces ?? []) {
      this.walker(escape?.isScoped ? functionScope(piece, scope) : scope).visit(piece);
    }
  }

  /** A magic or a shell line gives what its code gives, or a list of lines. */
  #valuesOfEscape(node: SyntaxNode): Values | undefined {
    const pieces = this.#embedded.get(node)?.pieces;
    const shown = pieces?.flatMap((piece) => this.valuesOf(piece.children.at(-1)?.children[0]));
    return shown && [...shown, this.heap.make(node, "opaque", BUILTIN)];
  }
}
