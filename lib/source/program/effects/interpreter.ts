/**
 * Follows a notebook's code with objects in place of values, along every path that any input could take.
 *
 * - `heap.ts` has the objects and their links, and `variables.ts` what each name may hold.
 * - `values.ts` evaluates expressions. `classes.ts` and `library_call.ts` do their share of calls.
 * - This file has names, control flow and the project's own functions and modules.
 * - All of them report to `ledger.ts`, which works out what each statement needs.
 */
import { unique } from "../../../support/collections.ts";
import type { CellSyntax, Graph, Statement } from "../graph.ts";
import type { Fact } from "../library/fact.ts";
import { factOf, isKnownLibrary, libraryOf } from "../library/lookup.ts";
import { SCOPED_MAGICS } from "../syntax/magics.ts";
import type { SyntaxNode } from "../syntax_node.ts";
import { isNeverEmpty } from "../uses.ts";
import { isLazy } from "../walk/callables.ts";
import type { Bound, Branching, Listener } from "../walk/listener.ts";
import { decoratorsOf } from "../walk/methods.ts";
import { isBuiltin, isHistory } from "../walk/provided_names.ts";
import { functionScope, newScope, parametersOf, type Scope } from "../walk/scope.ts";
import { Walker } from "../walk/walk.ts";
import { accessByDecorator, hasLibraryBase, instantiate, membersOf, runSpecialMethods } from "./classes.ts";
import { allOf, anyOf, type Arguments, type Context } from "./context.ts";
import { ANY_KEY, CONSTANT, Heap, HeapObject, isCode, UNKNOWN, type Values } from "./heap.ts";
import { Ledger } from "./ledger.ts";
import { callLibrary } from "./library_call.ts";
import { subjects } from "./subjects.ts";
import { augment, evaluate, itemsOf, store } from "./values.ts";
import { EMPTY, joined, Paths, type Variable } from "./variables.ts";

/** Past these, code is no longer followed, and counts as if it could do anything. */
const [MAX_CALLS_IN_STATEMENT, MAX_CALL_DEPTH, MAX_TURNS] = [1000, 40, 12];

/** A call of one of the project's functions that is under way. */
interface Frame {
  code: SyntaxNode;
  scope?: Scope;
  /** By parameter. A recursive call adds to these. */
  arguments: Set<HeapObject>[];
  returned: Set<HeapObject>;
  isRecursive?: boolean;
}

export class Interpreter implements Listener, Context {
  readonly heap = new Heap();
  readonly ledger = new Ledger();
  readonly paths = new Paths();
  readonly facts = new Map<SyntaxNode, Set<Fact>>();
  readonly calledBack = new Set<HeapObject>();
  readonly globals = new Map<string, Variable>();
  /** The values of each expression when it was last evaluated, and those that each name was bound to. */
  readonly values = new Map<SyntaxNode, Values>();
  /** The libraries whose star imports have run. */
  readonly #starred = new Set<string>();
  readonly #namespaces = new WeakMap<Scope, HeapObject>();
  readonly #variables = new WeakMap<HeapObject, Map<string, Variable>>();
  readonly #modules = new Map<string, HeapObject>();
  readonly #submodules = new Set<string>();
  /** The project's functions that were made attributes of a library's classes, by attribute. */
  readonly #patches = new Map<string, Values>();
  /** The Python inside each magic and shell line, by the integer that stands for that. */
  readonly #embedded = new Map<SyntaxNode, { pieces: SyntaxNode[]; isScoped: boolean }>();
  readonly #frames: Frame[] = [];
  #calls = 0;
  /** Code has run that may have bound any name. */
  #hasUnseenNames = false;

  constructor(readonly graph: Graph) {}

  startStatement(statement: Statement): void {
    this.heap.startStatement(statement);
    this.ledger.start(statement);
    this.#calls = 0;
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

  valuesOf(node: SyntaxNode | undefined): Values {
    return node && this.values.get(node) || [];
  }

  // Names.

  read(node: SyntaxNode, owner: Scope | undefined): void {
    const own = this.readVariable(node.name, owner && this.#namespaceOf(owner));
    const isFromOutside = !own.length && (!owner || owner.kind === "module");
    this.values.set(node, isFromOutside ? this.#provided(node) : own);
  }

  readVariable(name: string, namespace?: HeapObject): Values {
    const { ledger } = this;
    const { values, setBy } = this.#variable(name, namespace).slot;
    if (namespace) ledger.touch(namespace, "reads");
    else if (setBy.some((statement) => statement !== ledger.entry.statement)) {
      ledger.note(subjects.name(name), "reads");
    }
    for (const statement of setBy) ledger.need(statement);
    for (const module of values.some(isCode) ? this.#submodules : []) {
      if (libraryOf(module) === name) ledger.touch(subjects.submodule(module), "reads");
    }
    ledger.use(values);
    return values;
  }

  readAllGlobals(node: SyntaxNode): Values {
    const any = this.heap.make(node, "opaque", UNKNOWN, "any global");
    const values = [...this.globals.keys()].flatMap((name) => this.readVariable(name));
    this.heap.link(any.shares, values.filter((value) => value !== any && value.form !== "library"));
    this.ledger.entry.readsAllGlobals = true;
    // The history holds the values that cells showed, so any statement may have made this one.
    for (const statement of this.ledger.entries.keys()) this.ledger.need(statement);
    return [any];
  }

  /** Code that the graph could not follow may have done anything to any global. */
  runUnseenCode(node: SyntaxNode): void {
    this.ledger.mayMutateAll(this.readAllGlobals(node));
    this.ledger.act("sets up");
    this.#hasUnseenNames = true;
  }

  /** What a name holds that the code has not bound. */
  #provided(node: SyntaxNode): Values {
    const { name } = node;
    if (isHistory(name)) return this.readAllGlobals(node);
    if (name.startsWith("__")) return [CONSTANT];
    if (isBuiltin(name) || factOf(name).role) return [this.#library(name)];
    const starred = [...this.#starred].map((module) => this.#library(`${module}.${name}`));
    if (this.#hasUnseenNames) return [...starred, ...this.readAllGlobals(node)];
    return starred.length ? starred : [this.heap.make(node, "opaque", UNKNOWN)];
  }

  bind(node: SyntaxNode, owner: Scope | undefined, bound: Bound): void {
    const values = this.#boundValues(node, bound);
    this.values.set(node, values);
    this.assign(node.name, values, owner && this.#namespaceOf(owner));
    if (owner?.kind === "class") this.heap.put(this.#classAround(node), node.name, values);
  }

  unbind(node: SyntaxNode, owner: Scope | undefined): void {
    this.assign(node.name, [], owner && this.#namespaceOf(owner));
  }

  assign(name: string, values: Values, namespace?: HeapObject): void {
    const { ledger } = this;
    this.paths.assign(this.#variable(name, namespace), { values, setBy: [ledger.entry.statement] });
    if (namespace) ledger.touch(namespace, "changes");
    else ledger.note(subjects.name(name), "sets");
  }

  #variable(name: string, namespace: HeapObject | undefined): Variable {
    const variables = namespace ? this.#variables.get(namespace) ?? new Map() : this.globals;
    if (namespace) this.#variables.set(namespace, variables);
    const variable = variables.get(name) ?? { slot: EMPTY, isTransient: namespace?.name === "" };
    variables.set(name, variable);
    return variable;
  }

  /** A function's and a module's are made when they run. Any other lasts only while its code does, and has no name. */
  #namespaceOf(scope: Scope): HeapObject {
    const namespace = this.#namespaces.get(scope) ??
      new HeapObject("namespace", "", this.ledger.entry.statement);
    this.#namespaces.set(scope, namespace);
    return namespace;
  }

  #boundValues(node: SyntaxNode, { kind, value, itemOf, origin }: Bound): Values {
    if (origin) return this.#imported(node, origin);
    if (kind === "augmented") return augment(this, node, node.outer.part("right"));
    if (kind === "function" && value) return this.#decorated(value, this.valuesOf(value));
    if (kind === "class" && value) return this.#decorated(value, [this.#defineClass(value)]);
    if (itemOf) return this.#unpacked(node, this.valuesOf(itemOf));
    const values = this.valuesOf(value ?? subjectOfCase(node));
    if (kind === "assignment") return values;
    // `with` and `case` give the object itself, or something that it holds or makes.
    const inner = values.filter(({ form, resume }) =>
      kind !== "with" || form === "instance" || resume && form === "container"
    );
    const parts = [...itemsOf(this, inner, node), ...this.heap.contents(node, inner)];
    return values.length ? unique([...values, ...parts]) : [this.heap.make(node, "opaque", UNKNOWN)];
  }

  #unpacked(target: SyntaxNode, values: Values): Values {
    const { outer: pattern } = target;
    if (target.field === "left") return itemsOf(this, values, target);
    const isFlat = pattern.field === "left" && pattern.outer.type === "assignment" &&
      pattern.children.every(({ type }) => type !== "list_splat_pattern");
    const place = String(pattern.children.indexOf(target));
    if (isFlat) {
      return unique(
        values.flatMap((one) => itemsOf(this, [one], target, one.fields.has(place) ? place : ANY_KEY)),
      );
    }
    const items = itemsOf(this, values, target);
    const parts = unique([
      ...this.heap.contents(target, values),
      ...this.heap.contents(target, items.filter(({ form }) => form === "instance")),
    ]);
    return pattern.type === "list_splat_pattern" ? [this.heap.container(target, parts)] : parts;
  }

  // Expressions and control flow.

  evaluated(node: SyntaxNode): void {
    const values = evaluate(this, node);
    if (!values) return;
    const patched = node.type === "attribute" ? this.#patchedMethods(node) : [];
    this.values.set(node, patched.length ? [...values, ...patched] : values);
  }

  store(target: SyntaxNode, value: SyntaxNode | undefined): void {
    const isAugmented = target.outer.type === "augmented_assignment";
    const stored = value && isAugmented ? augment(this, target, value) : this.valuesOf(value);
    // In `a.x, a.y = pair`, the walk gives no value.
    const source = !value && target.statement.type !== "delete_statement"
      ? unpackedExpression(target)
      : undefined;
    store(this, target, [...stored, ...this.heap.contents(target, this.valuesOf(source))]);
    if (target.type !== "attribute") return;
    const { name } = target.last;
    for (const holder of this.valuesOf(target.children[0])) {
      if (holder.form === "library") this.#patches.set(name, stored.filter(({ code }) => code));
      if (holder.form !== "namespace") continue;
      const variable = this.#variable(name, holder);
      this.paths.assign(
        variable,
        joined(variable.slot, { values: stored, setBy: [this.ledger.entry.statement] }),
      );
    }
  }

  /** After `pd.DataFrame.tidy = tidy`, `df.tidy` is the project's function. */
  #patchedMethods(node: SyntaxNode): Values {
    return (this.#patches.get(node.last.name) ?? []).flatMap((patch) =>
      this.valuesOf(node.children[0]).map((self) =>
        Object.assign(this.heap.make(node, "function", UNKNOWN, `${patch.id} ${self.id}`), {
          code: patch.code && { ...patch.code, self: self.form === "library" ? undefined : self },
        })
      )
    );
  }

  branch(
    paths: (() => void)[],
    { complete, over, loop, condition, interrupted, guarded, managers }: Branching = {},
  ): void {
    if (managers) {
      runSpecialMethods(
        this,
        managers.descendants().flatMap((node) => this.valuesOf(node)),
        managers,
      );
    }
    // A handler starts from any point of the `try` block.
    if (interrupted) return paths.forEach((path) => this.paths.branch([path]));
    const repeated = loop ?? over;
    if (!repeated) return void this.paths.branch(paths, complete && !guarded);
    const turn = () => {
      paths[0]();
      new Walker(this, this.#frames.at(-1)?.scope).visit(condition);
    };
    const isEntered = isNeverEmpty(over) && !!loop && !/\b(?:break|continue)\b/.test(loop.text);
    if (isEntered) this.paths.branch([turn], true);
    this.#repeat(repeated, () => this.paths.branch([turn]));
  }

  /** Runs `step` until neither it nor the heap has anything new. */
  #repeat(loop: SyntaxNode, step: () => boolean): void {
    for (let turn = 0; turn < MAX_TURNS; turn++) {
      const { growth } = this.heap;
      if (!step() && growth === this.heap.growth) return;
    }
    this.runUnseenCode(loop);
  }

  check(): void {
    const { node } = this.ledger.entry.statement;
    // A function's own checks go where the function goes, unless it is called only for them.
    if (!this.#frames.length || node.isExpressionStatement) this.ledger.act("checks");
  }

  leave(statement: SyntaxNode): void {
    const frame = this.#frames.at(-1);
    if (!frame || statement.type !== "return_statement" && statement.type !== "yield") return;
    const values = this.valuesOf(statement.children[0]);
    const delegates = /^yield\s+from\b/.test(statement.text);
    for (const value of delegates ? itemsOf(this, values, statement) : values) frame.returned.add(value);
  }

  placeholder(node: SyntaxNode, scope: Scope | undefined): void {
    const { pieces = [], isScoped } = this.#embedded.get(node) ?? {};
    for (const piece of pieces) new Walker(this, isScoped ? functionScope(piece, scope) : scope).visit(piece);
    const shown = pieces.flatMap((piece) => this.valuesOf(piece.children.at(-1)?.children[0]));
    if (this.#embedded.has(node)) {
      this.values.set(node, [...shown, this.heap.make(node, "opaque", "builtins()")]);
    }
    for (const cell of this.graph.scripts.get(node) ?? []) this.#walkFile(cell, undefined);
  }

  // The project's functions and classes.

  defer(code: SyntaxNode, scope: Scope | undefined): void {
    if (code.type === "generator_expression") {
      const generator = this.#generator(code, this.valuesOf(code.children[1].child("right")), () => {
        this.paths.branch([() => new Walker(this, scope).comprehend(code)]);
        return this.valuesOf(code.child("body"));
      });
      return void this.values.set(code, [generator]);
    }
    const made = this.heap.make(code, "function", UNKNOWN);
    made.code = { node: code, scope };
    for (const name of parametersOf(code)) {
      this.heap.put(made, name.name, this.valuesOf(name.outer.child("value")));
    }
    if (scope?.kind === "function" || scope?.kind === "module") {
      this.heap.link(made.keeps, [this.#namespaceOf(scope)]);
    }
    this.values.set(code, [made]);
  }

  consumed(code: SyntaxNode): void {
    this.values.set(code, [this.heap.container(code, this.valuesOf(code.child("body")))]);
  }

  /** An object that runs `body` now, in case it is used at once, and again whenever a later statement uses it. */
  #generator(node: SyntaxNode, sources: Values, body: () => Values): HeapObject {
    const generator = this.heap.container(node, [], "generator");
    let isRunning = false;
    generator.advances = true;
    generator.resume = () => {
      if (isRunning) return;
      isRunning = true;
      this.heap.put(generator, ANY_KEY, body());
      isRunning = false;
    };
    this.heap.link(generator.keeps, sources);
    generator.resume();
    return generator;
  }

  #classAround(member: SyntaxNode): HeapObject {
    let node = member.outer.type === "class_definition" ? member.outer.outer : member.outer;
    while (node.parent && node.type !== "class_definition") node = node.parent;
    return this.heap.make(node, "class", UNKNOWN);
  }

  #defineClass(node: SyntaxNode): HeapObject {
    const type = this.heap.make(node, "class", UNKNOWN);
    const bases = node.child("superclasses")?.children.flatMap((base) => this.valuesOf(base)) ?? [];
    type.classes = unique([...type.classes, ...bases]);
    // A base or a metaclass may register its subclasses, and `__subclasses__()` finds them in any case.
    const own = bases.filter(({ form }) => form === "class");
    for (const base of own) this.heap.link(base.keeps, [type]);
    this.heap.link(type.keeps, own);
    this.ledger.mutate(own, false);
    const hooks = ["__init_subclass__", "__init__", "__new__"].flatMap((name, at) =>
      own.filter((base) =>
        at === 0 || hasLibraryBase(base) && base.classes.some((one) => one.name === "type")
      )
        .flatMap((base) => membersOf(this, base, name, node))
    );
    this.invoke(hooks, anyOf(node, [type]));
    return type;
  }

  #decorated(definition: SyntaxNode, values: Values): Values {
    return decoratorsOf(definition).filter((one) => accessByDecorator(one) === "plain").reduceRight(
      (inner, decorator) =>
        this.invoke(this.valuesOf(decorator.children[0]), { ...anyOf(decorator, []), positional: [inner] }),
      values,
    );
  }

  invoke(callees: Values, given: Arguments): Values {
    return unique(callees.flatMap((callee) => {
      if (callee.form === "constant" || callee.form === "container") return [];
      if (callee.code) return this.run(callee, given);
      if (callee.form === "class") return instantiate(this, callee, given);
      const methods = callee.form === "instance" ? membersOf(this, callee, "__call__", given.node) : [];
      return methods.length
        ? this.invoke(methods, given)
        : this.#callBuiltin(callee, given) ?? callLibrary(this, callee, given);
    }));
  }

  /** The builtins that depend on where they are called. */
  #callBuiltin(callee: HeapObject, given: Arguments): Values | undefined {
    const { name } = callee;
    if (name === "super") {
      const selves = [...this.#frames.at(-1)?.arguments[0] ?? []];
      return [
        ...selves,
        ...selves.filter(hasLibraryBase).map((self) => this.heap.view(given.node, self, UNKNOWN)),
      ];
    }
    if (name === "eval" || name === "exec") {
      return callLibrary(
        this,
        callee,
        anyOf(given.node, [...allOf(given), ...this.readAllGlobals(given.node)]),
      );
    }
    const listsNames = /^(?:globals|locals|vars|dir)$/.test(name) && !allOf(given).length;
    return listsNames ? this.readAllGlobals(given.node) : undefined;
  }

  run(callee: HeapObject, given: Arguments): Values {
    const { node: code, self } = callee.code!;
    const withSelf = self ? { ...given, positional: [[self], ...given.positional] } : given;
    const passed = this.#passed(callee, withSelf);
    if (code.type === "lambda" || !isLazy(code)) return this.#runBody(callee, passed, withSelf);
    return [this.#generator(given.node, passed.flat(), () => {
      this.ledger.use(passed.flat());
      return this.#runBody(callee, passed, withSelf);
    })];
  }

  /** What each parameter may get. */
  #passed(callee: HeapObject, { positional, keywords, spread }: Arguments): Values[] {
    return parametersOf(callee.code!.node).map((parameter, at) => {
      const { name, outer } = parameter;
      if (outer.type.includes("splat")) {
        const rest = outer.type.startsWith("list") ? positional.slice(at) : [...keywords.values()];
        return [this.heap.container(parameter, [...rest.flat(), ...spread])];
      }
      const siblings = callee.code!.node.part("parameters").children;
      const isKeywordOnly = siblings.some((one) => one.text.startsWith("*") && one.start < parameter.start);
      const own = keywords.get(name) ?? (isKeywordOnly ? undefined : positional[at]);
      return own ?? [...spread, ...callee.fields.get(name) ?? []];
    });
  }

  #runBody(callee: HeapObject, passed: Values[], given: Arguments): Values {
    const { node: code, scope } = callee.code!;
    const running = this.#frames.find((frame) => frame.code === code);
    if (running) {
      running.isRecursive = true;
      passed.forEach((values, at) => values.forEach((value) => running.arguments[at].add(value)));
      return [...running.returned];
    }
    if (++this.#calls > MAX_CALLS_IN_STATEMENT || this.#frames.length > MAX_CALL_DEPTH) {
      return this.#giveUp(given);
    }
    const namespace = this.heap.make(code, "namespace", UNKNOWN);
    const frame: Frame = { code, arguments: passed.map((values) => new Set(values)), returned: new Set() };
    const pass = (own: Scope) => {
      this.#namespaces.set(frame.scope = own, namespace);
      parametersOf(code).forEach(({ name }, at) => this.assign(name, [...frame.arguments[at]], namespace));
    };
    const size = () => [frame.returned, ...frame.arguments].reduce((sum, { size }) => sum + size, 0);
    this.#frames.push(frame);
    for (let before = -1; before === -1 || frame.isRecursive && before < size();) {
      before = size();
      this.paths.branch([() => new Walker(this, scope).visitDeferred(code, pass)]);
      if (code.type === "lambda") {
        this.valuesOf(code.child("body")).forEach((value) => frame.returned.add(value));
      }
    }
    this.#frames.pop();
    return frame.returned.size ? [...frame.returned] : [CONSTANT];
  }

  #giveUp(given: Arguments): Values {
    this.runUnseenCode(given.node);
    this.ledger.mayMutateAll(allOf(given));
    return [...allOf(given), ...this.readAllGlobals(given.node)];
  }

  // Imports.

  importAll(module: string, node: SyntaxNode, scope: Scope | undefined): void {
    const found = this.#module(module, node);
    if (found.form !== "namespace") return void this.#starred.add(module);
    for (const name of [...this.#variables.get(found)?.keys() ?? []].filter((one) => !one.startsWith("_"))) {
      const values = this.readVariable(name, found);
      // `__all__` may leave the name out.
      if (values.length) {
        this.paths.branch([() => this.assign(name, values, scope && this.#namespaceOf(scope))]);
      }
    }
  }

  addStarImport(module: string): void {
    this.#starred.add(module);
  }

  #imported(name: SyntaxNode, origin: string): Values {
    const { statement, outer } = name;
    const from = statement.child("module_name")?.text;
    if (from) {
      const module = this.#module(from, name);
      const member = origin.slice(from.length + 1);
      const own = module.form === "namespace" ? this.readVariable(member, module) : [];
      return own.length ? own : [this.#module(origin, name)];
    }
    const isSubmodule = outer.type === "dotted_name" && outer.children.length > 1;
    if (isSubmodule) {
      this.#submodules.add(outer.text);
      this.#module(outer.text, name);
      this.ledger.touch(subjects.submodule(outer.text), "sets");
    }
    return [this.#module(origin, name)];
  }

  /** An import may be there for its effect, unless the table knows the library or all the code that it runs is followed. */
  #module(name: string, node: SyntaxNode): HeapObject {
    const cells = this.graph.modules.get(name);
    const isFollowed = cells && !name.includes(".");
    const isInert = !cells && isKnownLibrary(libraryOf(name)) && !factOf(name).importSetsUp;
    const isInFunction = this.#frames.some(({ scope }) => scope?.kind === "function");
    if (!isFollowed && !isInert) this.ledger.importForEffect(!isInFunction);
    if (!cells) return this.#library(name);
    const known = this.#modules.get(name);
    if (known) return known;
    const [scope, module] = [
      newScope("module", undefined),
      new HeapObject("namespace", name, this.ledger.entry.statement),
    ];
    this.#modules.set(name, module);
    this.#namespaces.set(scope, module);
    this.#frames.push({ code: node, scope, arguments: [], returned: new Set() });
    for (const cell of cells) this.#walkFile(cell, scope);
    this.#frames.pop();
    return module;
  }

  #walkFile(cell: CellSyntax, outer: Scope | undefined): void {
    new Walker(this, this.enterCell(cell, outer)).visit(cell.tree);
  }

  /** All that is imported from one library shares that library's state. */
  #library(name: string): HeapObject {
    const key = `library ${name}`;
    const known = this.#modules.get(key);
    if (known) return known;
    const member = new HeapObject("library", name);
    this.#modules.set(key, member);
    if (libraryOf(name) !== name) member.shares.add(this.#library(libraryOf(name)));
    return member;
  }
}

/** The subject of the `match` statement whose pattern binds a name. */
function subjectOfCase(name: SyntaxNode): SyntaxNode | undefined {
  const clause = name.statement;
  return clause.type === "case_clause" ? clause.outer.outer.child("subject") : undefined;
}

/** The right side of the assignment or loop in whose pattern `target` stands. */
function unpackedExpression(target: SyntaxNode): SyntaxNode | undefined {
  let node = target;
  while (node.parent && node.field !== "left") node = node.parent;
  return node.parent?.child("right");
}
