// The statements that a predictor is made from: those of one notebook, or of several in their order.
import type { SyntaxNode } from "../../source/program/mod.ts";
import { defaultOf, parametersOf } from "../../source/program/walk/scope.ts";
import { globalUses } from "../../source/program/uses.ts";
import { isBuiltin } from "../../source/program/walk/provided_names.ts";
import { unique } from "../../support/collections.ts";
import { boundName, type Import, importsIn, targetOf } from "../code/imports.ts";
import { applyEdits } from "../code/text.ts";
import type { Parse } from "../code/piece.ts";
import {
  type Definition,
  freeNames,
  isFollowable,
  isMovable,
  liftedExpressions,
  liftedNames,
} from "./definitions.ts";
import { claimed } from "./naming.ts";

/** A top-level statement of plain Python. */
export interface Source {
  /** It is alone in its tree, with its comments. */
  node: SyntaxNode;
  /** Which of the notebooks it is in. */
  notebook: number;
  /** The variables whose objects it may change in place. */
  mayMutate?: ReadonlySet<string>;
}

export class Program {
  readonly imports = new Map<string, Import>();
  readonly definitions: Definition[] = [];
  /** Every name in the code, and those that were made up since. */
  readonly taken: Set<string>;
  readonly #synthetic = new Map<SyntaxNode, Map<string, SyntaxNode>>();

  /** `provided` are the imports that the generator adds by itself. */
  constructor(readonly statements: Source[], readonly parse: Parse, provided: Import[] = []) {
    const nodes = statements.flatMap(({ node }) => node.descendants());
    this.taken = new Set(
      nodes.filter(({ type, field }) => type === "identifier" && field !== "attribute").map(({ name }) =>
        name
      ),
    );
    for (const one of [...provided, ...nodes.flatMap(importsIn)]) this.imports.set(boundName(one), one);
    statements.forEach(({ node }, at) => this.#define(node, at));
    for (const definition of this.definitions) this.#link(definition);
    this.#lift();
  }

  originOf(name: string): string | undefined {
    const found = this.imports.get(name);
    return found && targetOf(found);
  }

  /** The function that a name stands for when statement `at` runs. */
  definitionAt(name: string, at: number): Definition | undefined {
    return this.#named(name, at).findLast((one) => one.at <= at);
  }

  /** The same for code that may run later, which can name a function that is defined below it. */
  definitionFor(name: string, at: number): Definition | undefined {
    return this.definitionAt(name, at) ?? this.#named(name, at)[0];
  }

  readonly synthetic = (owner: SyntaxNode, expression: string): SyntaxNode => {
    const known = this.#synthetic.get(owner) ?? new Map<string, SyntaxNode>();
    const node = known.get(expression) ?? this.parse(`(${expression})`).children[0].children[0].children[0];
    this.#synthetic.set(owner, known.set(expression, node));
    return node;
  };

  #named(name: string, at: number): Definition[] {
    const { notebook } = this.statements[at];
    return this.definitions.filter((one) =>
      one.name === name && this.statements[one.at].notebook === notebook
    );
  }

  #isProvided = (name: string) => this.imports.has(name) || isBuiltin(name) && !this.#bindings(name);

  #bindingCounts?: Map<string, number>;

  #bindings(name: string): number {
    if (!this.#bindingCounts) {
      this.#bindingCounts = new Map();
      for (const use of this.statements.flatMap(({ node }) => globalUses(node).uses)) {
        if (use.action === "bind") {
          this.#bindingCounts.set(use.name, (this.#bindingCounts.get(use.name) ?? 0) + 1);
        }
      }
    }
    return this.#bindingCounts.get(name) ?? 0;
  }

  #define(statement: SyntaxNode, at: number): void {
    const code = this.#asFunction(statement);
    if (!code) return;
    const { name } = code.part("name");
    const canMove = code.outer.type === "module" && isMovable(code, this.#isProvided);
    const [only, ...others] = code.part("body").children.filter((one) => one.children[0]?.type !== "string");
    const returned = only?.type === "return_statement" && !others.length ? only.children[0] : undefined;
    const [parameter] = code.part("parameters").children;
    this.definitions.push({
      name,
      movedName: this.#bindings(name) > 1 || name === "fit" ? claimed(name, this.taken) : name,
      at,
      code,
      asLambda: returned && parameter?.type === "identifier"
        ? this.synthetic(code, `lambda ${parameter.text}: (${returned.text})`)
        : undefined,
      isMovable: canMove,
      isFollowable: canMove && isFollowable(code),
      globals: [],
      uses: new Map(),
      lifted: [],
    });
  }

  /** `f = lambda x: ...` counts as a `def`. */
  #asFunction(statement: SyntaxNode): SyntaxNode | undefined {
    const code = statement.child("definition") ?? statement;
    if (code.type === "function_definition") return code === statement ? this.#withLateDefaults(code) : code;
    const [left, right] = ["left", "right"].map((side) => statement.children[0]?.child(side));
    if (left?.type !== "identifier" || right?.type !== "lambda") return undefined;
    return this.parse(
      `def ${left.text}(${right.child("parameters")?.text ?? ""}):\n    return (${right.part("body").text})`,
    ).children[0];
  }

  /** In `def load(path=DATA)`, the default is a variable of the notebook. The body reads it, as it does any other. */
  #withLateDefaults(code: SyntaxNode): SyntaxNode {
    const late = parametersOf(code).flatMap((parameter) => {
      const fallback = defaultOf(parameter);
      const isLate = fallback && freeNames(fallback).some((node) => !this.#isProvided(node.name));
      return isLate ? { name: parameter.name, fallback } : [];
    });
    const first = code.part("body").children.find((one) => one.children[0]?.type !== "string");
    const indent = first && code.code.slice(code.code.lastIndexOf("\n", first.start) + 1, first.start);
    if (!late.length || !first || !indent || indent.trim()) return code;
    const lines = late.map(({ name, fallback }) =>
      `${name} = ${fallback.text} if ${name} is None else ${name}\n${indent}`
    );
    const edits = [
      ...late.map(({ fallback: { start, end } }) => ({ start, end, text: "None" })),
      { start: first.start, end: first.start, text: lines.join("") },
    ];
    return this.parse(applyEdits(code.code, edits)).children[0];
  }

  #link(definition: Definition): void {
    const { code, at } = definition;
    for (
      const name of unique(
        globalUses(code).uses.filter(({ deferredBy }) => deferredBy).map((use) => use.name),
      )
    ) {
      const used = this.definitionFor(name, at);
      if (used?.isMovable) definition.uses.set(name, used);
      else if (!this.#isProvided(name)) definition.globals.push(name);
    }
  }

  #lift(): void {
    const mentions = this.statements.flatMap(({ node }) => freeNames(node));
    const isCalled = (node: SyntaxNode) =>
      node.field === "function" || /\.pipe$/.test(node.parent?.parent?.children[0].text ?? "");
    for (const definition of this.definitions) {
      const isOnlyHandedOver = !definition.uses.size && !this.definitions.some(({ uses }) =>
        uses.has(definition.name)
      ) &&
        !mentions.some((node) => node.name === definition.name && isCalled(node));
      definition.lifted = isOnlyHandedOver ? liftedExpressions(definition) : liftedNames(definition);
    }
  }
}
