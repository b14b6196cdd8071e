// The names that a predictor's code goes by, and the notebook's functions that move into it.
import type { SyntaxNode } from "../../source/program/mod.ts";
import { globalUses } from "../../source/program/uses.ts";
import { words } from "../../support/text.ts";
import { boundName, type Import } from "../code/imports.ts";
import { functionLines, type Lines, type Scope } from "./blocks.ts";
import { type Definition, freeNames } from "./definitions.ts";
import type { Printing } from "./expressions.ts";
import type { Followed } from "./follow/mod.ts";
import { claimed } from "./naming.ts";
import type { Program } from "./program.ts";

/** What `Learned` has itself. */
const RESERVED = words(
  `fitting once guard part turns fit_transform categories factorize bins per_group mapped rescaled same_columns aligned
  date_format input rows kept split resampled merge concat as_concatenated reloaded hand_over take_over`,
);

export class PredictorPrinting implements Printing {
  readonly keyword: string;
  readonly moved: Definition[];
  /** What the generated code imports, by the name that it goes by. */
  readonly imports = new Map<string, Import>();
  /** The top-level statement that is being printed. */
  at = 0;
  readonly #names = new Map<SyntaxNode, string>();
  readonly #lessons = new Set(RESERVED);
  /** The lesson that last froze each variable at the top level, and the statement that it was for. */
  readonly #frozen = new Map<string, { name: string; at: number }>();
  readonly #variables = new Map<unknown, string>();
  readonly #free = new Map<SyntaxNode, Set<SyntaxNode>>();
  readonly #functions = new Map<Definition, { lines: Lines; learns: boolean }>();
  #within?: Definition;

  constructor(readonly program: Program, readonly path: Followed, readonly packageName: string) {
    this.keyword = claimed("learned", program.taken);
    const moved = new Set(program.definitions.filter((one) => path.marks.has(one)));
    for (const { uses } of moved) uses.forEach((used) => moved.add(used));
    this.moved = program.definitions.filter((one) => moved.has(one));
  }

  get scope(): Scope {
    const turnName = (depth: number) => this.variableFor(`turn ${depth}`, "turn");
    return { printing: this, store: { name: this.keyword }, turnName, depth: 0 };
  }

  readonly synthetic = (owner: SyntaxNode, expression: string) => this.program.synthetic(owner, expression);

  nameOf(node: SyntaxNode, wanted: string): string {
    const name = this.#names.get(node) ?? this.#sameAsBefore(node) ?? claimed(wanted, this.#lessons);
    this.#names.set(node, name);
    if (this.#isTopVariable(node)) this.#frozen.set(node.name, { name, at: this.at });
    return name;
  }

  #isTopVariable(node: SyntaxNode): boolean {
    return node.type === "identifier" && node.statement === this.program.statements[this.at].node &&
      !this.path.marks.has(node);
  }

  /** A variable that nothing has changed since it was frozen is not stored twice. */
  #sameAsBefore(node: SyntaxNode): string | undefined {
    const before = this.#isTopVariable(node) ? this.#frozen.get(node.name) : undefined;
    const { statements } = this.program;
    const mayChange = ({ node: statement, notebook }: (typeof statements)[number]) =>
      notebook !== statements[this.at].notebook || this.path.mutated.get(statement)?.has(node.name) ||
      globalUses(statement).uses.some((use) =>
        use.name === node.name &&
        (use.action !== "read" ||
          use.node.outer.type === "argument_list" && !this.path.statements.has(statement))
      );
    return before && !statements.slice(before.at, this.at).some(mayChange) ? before.name : undefined;
  }

  variableFor(key: unknown, wanted: string): string {
    const name = this.#variables.get(key) ?? claimed(wanted, this.program.taken);
    this.#variables.set(key, name);
    return name;
  }

  movedAt(node: SyntaxNode): Definition | undefined {
    if (node.type !== "identifier" || !this.moved.some(({ name }) => name === node.name)) return undefined;
    let root = node;
    while (root.parent) root = root.parent;
    if (!this.#free.has(root)) this.#free.set(root, new Set(freeNames(root)));
    if (!this.#free.get(root)?.has(node)) return undefined;
    const found = this.#within
      ? this.#within.uses.get(node.name)
      : this.program.definitionFor(node.name, this.at);
    return found && this.moved.includes(found) ? found : undefined;
  }

  learns(definition: Definition): boolean {
    return this.printed(definition).learns;
  }

  printed(definition: Definition): { lines: Lines; learns: boolean } {
    if (!this.#functions.has(definition)) {
      // This answers a function that calls itself.
      this.#functions.set(definition, { lines: [], learns: false });
      const [outer, { scope }] = [this.#within, this];
      this.#within = definition;
      const lines = functionLines(scope, definition);
      this.#functions.set(definition, { lines, learns: !!scope.store.isMentioned });
      this.#within = outer;
    }
    return this.#functions.get(definition)!;
  }

  callsOf({ name }: Definition): number {
    return [...this.path.marks].filter((mark) =>
      (mark as Partial<SyntaxNode>).type === "identifier" && (mark as SyntaxNode).name === name
    ).length;
  }

  imported(member: "partial" | "Learned" | "BasePredictor" | "Any" | "pandas"): string {
    const one: Import = {
      partial: { module: "functools", member },
      Any: { module: "typing", member },
      pandas: { module: "pandas", alias: "pd" },
      Learned: { module: `${this.packageName}.support.learned`, member },
      BasePredictor: { module: `${this.packageName}.support.scoring`, member },
    }[member];
    const own = [...this.program.imports].find(([, known]) =>
      known.module === one.module && known.member === one.member
    );
    const name = own?.[0] ?? this.variableFor(member, boundName(one));
    this.imports.set(name, own?.[1] ?? (name === boundName(one) ? one : { ...one, alias: name }));
    return name;
  }
}
