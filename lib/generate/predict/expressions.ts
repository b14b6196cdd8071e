// Prints an expression with the rewrites of the path.
import { calledName } from "../../source/program/expressions.ts";
import { type Fact, factOf, type SyntaxNode } from "../../source/program/mod.ts";
import { type Definition, freeNames, passedFor } from "./definitions.ts";
import type { Out, Path } from "./follow/needs.ts";
import { nameFrom } from "./naming.ts";

/** A variable that holds a `Learned`. Code that never mentions it does without. */
export interface Store {
  name: string;
  isMentioned?: boolean;
  keepsSomething?: boolean;
}

/** A statement that must come before the one being printed. */
export interface Before {
  text: string;
  /** It learns a value, so it runs only in training. */
  isLesson: boolean;
}

/** What all the printing of one predictor shares. */
export interface Printing {
  path: Path;
  /** The name of a lesson in its store. It is the same each time that its node is printed. */
  nameOf(node: SyntaxNode, wanted: string): string;
  variableFor(node: SyntaxNode, wanted: string): string;
  /** The moved function that an identifier stands for. */
  movedAt(node: SyntaxNode): Definition | undefined;
  learns(definition: Definition): boolean;
  /** How many calls of it are on the path. */
  callsOf(definition: Definition): number;
  synthetic(owner: SyntaxNode, expression: string): SyntaxNode;
  /** The name of something that the generated code imports. */
  imported(name: "partial" | "Learned"): string;
  /** The keyword by which a function takes its store. */
  keyword: string;
}

export interface RowLoop {
  /** The statements before the loop. */
  befores: Before[];
  /** Whether the loop leaves this value as it is. */
  isConstant(node: SyntaxNode): boolean;
}

export interface Place {
  store: Store;
  isFitting: boolean;
  befores: Before[];
  /** The moved function that the code is in. */
  definition?: Definition;
  rowLoop?: RowLoop;
  /** No rewrite applies. */
  isAsWritten?: boolean;
  /** The code runs only in training, where a frozen variable can go by its own name. */
  keepsNames?: boolean;
  /** Inside a lambda or a comprehension: that, and what tells its runs apart. */
  inner?: { node: SyntaxNode; key: string; outer: Printer };
  freezing?: { print(node: SyntaxNode): string | undefined; names: Record<string, string> };
}

export class Printer implements Out {
  constructor(readonly printing: Printing, readonly place: Place) {}

  get isFitting(): boolean {
    return this.place.isFitting;
  }

  get learned(): string {
    const { store, inner } = this.place;
    store.isMentioned = true;
    if (!inner?.key) return inner?.outer.learned ?? store.name;
    return `${inner.outer.learned}.part("${this.name(inner.node, "each")}", ${inner.key})`;
  }

  text(node: SyntaxNode): string {
    const rewrite = this.place.isAsWritten ? undefined : this.printing.path.rewrites.get(node);
    return rewrite ? rewrite.print(this) : this.inside(node);
  }

  inside(node: SyntaxNode): string {
    const { definition, freezing } = this.place;
    const lifted = definition?.lifted.find(({ nodes }) => nodes.includes(node));
    if (lifted) return lifted.name;
    const callee = node.type === "call" ? this.printing.movedAt(node.children[0]) : undefined;
    if (callee) {
      const list = node.children[1];
      const given = list.type === "argument_list" ? list.children : [list];
      return `${callee.movedName}(${
        [...given.map((one) => this.text(one)), ...this.#bound(node.children[0], callee)].join(", ")
      })`;
    }
    if (node.type !== "identifier") return this.between(node, node.start, node.end);
    const isVariable = node.field !== "attribute" && node.field !== "name";
    if (isVariable && freezing && Object.hasOwn(freezing.names, node.name)) return freezing.names[node.name];
    const moved = this.printing.movedAt(node);
    const bound = moved ? this.#bound(node, moved) : [];
    if (!moved || !bound.length) return moved?.movedName ?? node.text;
    return `${this.printing.imported("partial")}(${[moved.movedName, ...bound].join(", ")})`;
  }

  /** The text of a part of `node`. */
  between(node: SyntaxNode, start: number, end: number): string {
    let [text, at] = ["", start];
    for (const child of node.children.filter((child) => child.start >= start && child.end <= end)) {
      const printed = this.text(child);
      // The braces of a generator are those of the call that it is the only argument of.
      const needsBrackets = child.type === "generator_expression" && !printed.startsWith("(");
      text += node.code.slice(at, child.start) + (needsBrackets ? `(${printed})` : printed);
      at = child.end;
    }
    return text + node.code.slice(at, end);
  }

  /** The keywords that a moved function needs where its call is not followed. What it learns there is not kept. */
  #bound(name: SyntaxNode, moved: Definition): string[] {
    const { synthetic, keyword } = this.printing;
    return [
      ...moved.lifted.map((one) =>
        `${one.name}=${this.text(synthetic(name, passedFor(one, this.place.definition)))}`
      ),
      ...this.printing.learns(moved) ? [`${keyword}=${this.printing.imported("Learned")}()`] : [],
    ];
  }

  call(callee: SyntaxNode, definition: Definition, given: string[]): string {
    const { printing } = this;
    if (!printing.learns(definition)) return `${definition.movedName}(${given.join(", ")})`;
    this.place.store.keepsSomething = true;
    const part = printing.callsOf(definition) > 1 ? `.part("${this.name(callee, definition.name)}")` : "";
    return `${definition.movedName}(${[...given, `${printing.keyword}=${this.learned}${part}`].join(", ")})`;
  }

  asWritten(node: SyntaxNode): string {
    return this.#with({ isAsWritten: true, freezing: undefined }).text(node);
  }

  frozen(node: SyntaxNode): string {
    const { inner, freezing, keepsNames } = this.place;
    const special = freezing?.print(node);
    if (special) return special;
    if (inner && freeNames(node).every((name) => freeNames(inner.node).includes(name))) {
      return inner.outer.frozen(node);
    }
    const isLoopedOver = node.field === "right" && /^for_/.test(node.outer.type);
    const code = this.asWritten(node);
    const value = isLoopedOver ? `list(${code})` : code.includes("\n") ? `(${code})` : code;
    const name = this.name(node, node.text);
    if (inner || node.type !== "identifier" && (mayBeSkipped(node) || isChangedJustBefore(node))) {
      return `${this.learned}.once("${name}", lambda: ${value})`;
    }
    const text = `${this.learned}.${name} = ${value}`;
    // In a loop over rows, training's rows may never take the branch that new rows take.
    const { rowLoop } = this.place;
    const befores = rowLoop?.isConstant(node) ? rowLoop.befores : this.place.befores;
    if (this.isFitting && !befores.some((one) => one.text === text)) befores.push({ text, isLesson: true });
    return keepsNames && node.type === "identifier" ? code : `${this.learned}.${name}`;
  }

  name(node: SyntaxNode, wanted: string): string {
    this.place.store.keepsSomething = true;
    return this.printing.nameOf(
      node,
      /^[a-z_]\w*$/.test(wanted) ? wanted.replace(/^_+/, "") || "value" : nameFrom(wanted),
    );
  }

  variable(node: SyntaxNode): string {
    const text = this.text(node);
    return /[(:]/.test(text) ? this.held(node, text.includes(".groupby(") ? "groups" : "table", text) : text;
  }

  held(node: SyntaxNode, wanted: string, code: string): string {
    if (this.place.inner || mayBeSkipped(node)) return code;
    const name = this.printing.variableFor(node, wanted);
    this.before(`${name} = ${code.includes("\n") ? `(${code})` : code}`);
    return name;
  }

  before(text: string): void {
    const { befores } = this.place;
    if (!befores.some((one) => one.text === text)) befores.push({ text, isLesson: false });
  }

  has(mark: unknown): boolean {
    return this.printing.path.marks.has(mark);
  }

  keyed(node: SyntaxNode, key: string): Out {
    return this.#with({ inner: { node, key, outer: this } });
  }

  freezing(print: (node: SyntaxNode) => string | undefined, names: Record<string, string>): Out {
    return this.#with({ freezing: { print, names } });
  }

  #with(changes: Partial<Place>): Printer {
    return new Printer(this.printing, { ...this.place, ...changes });
  }
}

/** Whether a statement may run without evaluating the node, in the same way for every row. */
function mayBeSkipped(node: SyntaxNode): boolean {
  let isConditional = false;
  for (let part = node; part.parent && part !== node.statement; part = part.parent) {
    if (/^lambda$|_comprehension$|^generator_expression$/.test(part.parent.type)) return false;
    isConditional ||= /^(?:conditional_expression|boolean_operator|elif_clause)$/.test(part.parent.type);
  }
  return isConditional;
}

/** `encoder.categories_`, in the statement that fits `encoder`. */
function isChangedJustBefore(node: SyntaxNode): boolean {
  const names = freeNames(node).map(({ name }) => name);
  return node.statement.descendants(({ type }) => type !== "block").some((call) => {
    const { fits, mutates } = call.type === "call" && call.end <= node.start
      ? factOf(`?.${calledName(call)}`)
      : {} as Fact;
    return (fits || mutates === "self") && names.includes(call.children[0].children[0]?.text);
  });
}
