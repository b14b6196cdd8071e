import { append } from "../../../support/collections.ts";
import type { CellSyntax, Statement } from "../graph.ts";
import { factOf, isKnownLibrary, libraryOf, valueFactOf } from "../library/lookup.ts";
import type { SyntaxNode } from "../syntax_node.ts";
import { isBuiltin, isHistory } from "../walk/provided_names.ts";
import { newScope, type Scope } from "../walk/scope.ts";
import type { Context } from "./context.ts";
import { CONSTANT, HeapObject, UNKNOWN, type Values } from "./heap.ts";
import { subjects } from "./subjects.ts";

/** What imports give, and what they do. */
export class Modules {
  /** The libraries whose star imports have run. */
  readonly starred = new Set<string>();
  readonly #own = new Map<string, HeapObject>();
  readonly #members = new Map<string, HeapObject>();
  /** By top-level name, what statements such as `import a.b` have added to it. */
  readonly #submodules = new Map<string, string[]>();
  /** By submodule, the first statement that loaded it on the way, as `from a.b import c` does. */
  readonly #loadedBy = new Map<string, Statement>();

  constructor(
    readonly context: Context,
    readonly walkFile: (cell: CellSyntax, scope: Scope) => void,
    readonly isInFunction: () => boolean,
  ) {}

  /** What an import binds to `name`. */
  imported(name: SyntaxNode, origin: string): Values {
    const { ledger, variables } = this.context;
    const { statement, outer } = name;
    const from = statement.child("module_name")?.text;
    if (outer.type === "dotted_name" && outer.children.length > 1) {
      append(this.#submodules, name.name, outer.text);
      ledger.touch(subjects.submodule(outer.text), "sets");
      this.#load(outer.text);
    } else this.#noteLoaded(origin);
    const module = from ? this.#load(from) : undefined;
    const own = module?.form === "namespace"
      ? variables.read(origin.slice(module.name.length + 1), module)
      : [];
    return own.length ? own : [this.#load(origin)];
  }

  importAll(name: string, scope: Scope | undefined): void {
    const { variables } = this.context;
    const module = this.#load(name);
    if (module.form !== "namespace") return void this.starred.add(name);
    for (const member of variables.namesIn(module).filter((one) => !one.startsWith("_"))) {
      const values = variables.read(member, module);
      // `__all__` may leave the name out.
      if (values.length) {
        variables.assign(member, values, variables.namespaceOf(scope), { mayBeSkipped: true });
      }
    }
  }

  /** Code that names a module, or takes an attribute of one, needs the imports that loaded its submodules. */
  use(values: Values, node: SyntaxNode): void {
    const { ledger } = this.context;
    for (const { name } of values.filter(({ form }) => form === "library" || form === "namespace")) {
      for (const module of this.#submodules.get(name) ?? []) {
        ledger.touch(subjects.submodule(module), "reads");
      }
      if (valueFactOf(name).tellsOfProcess) ledger.touch(subjects.unknown, "reads", false);
      const isImportedOutright = this.#submodules.get(libraryOf(name))?.some((module) =>
        `${module}.`.startsWith(`${name}.`)
      );
      const isOwner = node.type === "attribute" && node.field === "object";
      if (isOwner && !isImportedOutright) ledger.need(this.#loadedBy.get(name));
    }
  }

  /** What a name holds that the code has not bound. */
  provided(node: SyntaxNode): Values {
    const [{ heap, variables }, { name }] = [this.context, node];
    if (isHistory(name)) return variables.readAll(node);
    if (isBuiltin(name) || factOf(name).role || name === "__import__") return [this.#member(name)];
    if (name.startsWith("__")) return [CONSTANT];
    const starred = [...this.starred].map((module) => this.#member(`${module}.${name}`));
    if (variables.hasUnseenNames) return [...starred, ...variables.readAll(node)];
    return starred.length ? starred : [heap.make(node, "opaque", UNKNOWN)];
  }

  #noteLoaded(origin: string): void {
    if (valueFactOf(origin).loadsItsSubmodules) return;
    const parts = origin.split(".");
    for (let length = 2; length <= parts.length; length++) {
      const module = parts.slice(0, length).join(".");
      if (!this.#loadedBy.has(module)) this.#loadedBy.set(module, this.context.ledger.entry.statement);
    }
  }

  /** An import may be there for its effect, unless the table knows the library or all the code that it runs is followed. */
  #load(name: string): HeapObject {
    const { graph, ledger, variables } = this.context;
    const cells = graph.modules.get(name);
    const isTopLevel = !name.includes(".");
    const isInert = cells
      ? isTopLevel
      : isKnownLibrary(libraryOf(name)) && !factOf(isTopLevel ? `${name}.__init__` : name).importSetsUp;
    // In a function, it counts as a call of unknown effect.
    if (!isInert && this.isInFunction()) ledger.touch(subjects.unknown, "changes", false);
    else if (!isInert) ledger.maySetUp();
    if (!cells) return this.#member(name);
    const known = this.#own.get(name);
    if (known) return known;
    const [scope, module] = [
      newScope("module", undefined),
      new HeapObject("namespace", name, ledger.entry.statement),
    ];
    this.#own.set(name, module);
    variables.open(scope, module);
    for (const cell of cells) this.walkFile(cell, scope);
    return module;
  }

  /** All that is imported from one library shares that library's state. */
  #member(name: string): HeapObject {
    const known = this.#members.get(name);
    if (known) return known;
    const member = new HeapObject("library", name);
    this.#members.set(name, member);
    if (libraryOf(name) !== name) member.shares.add(this.#member(libraryOf(name)));
    return member;
  }
}
