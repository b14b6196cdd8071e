import { calledName, dottedName, keywordArgument, positionalArguments } from "../expressions.ts";
import type { Binding } from "../graph.ts";
import { factOf } from "../library/lookup.ts";
import type { SyntaxNode } from "../syntax_node.ts";
import type { Trace } from "./trace.ts";

type Constant = number | string | null;

const MAX_DEPTH = 12;

const OPERATORS: Record<string, (left: number, right: number) => number | boolean> = {
  "+": (a, b) => a + b,
  "-": (a, b) => a - b,
  "*": (a, b) => a * b,
  "<": (a, b) => a < b,
  "<=": (a, b) => a <= b,
  ">": (a, b) => a > b,
  ">=": (a, b) => a >= b,
};

/** Evaluates conditions and lengths from the notebook's own literals. Gives `undefined` where only a run can tell. */
export class Constants {
  /** Bindings whose object was given to code that may have changed its length. */
  readonly #escaped = new Set<Binding>();
  /** Globals that some function rebinds, whenever it is called. */
  readonly rebound = new Set<string>();

  constructor(readonly trace: Trace) {}

  noteRead(name: SyntaxNode, binding: Binding): void {
    if (!isOnlyLookedAt(name)) this.#escaped.add(binding);
  }

  truth(expression: SyntaxNode, depth = 0): boolean | undefined {
    const node = this.#settled(expression, depth);
    if (node?.type === "not_operator") {
      const inner = this.truth(node.children[0], depth + 1);
      return inner === undefined ? undefined : !inner;
    }
    if (node?.type === "boolean_operator") {
      const [left, operator, right] = node.children;
      const first = this.truth(left, depth + 1);
      return first === (operator.text === "and") ? this.truth(right, depth + 1) : first;
    }
    const value = this.#value(expression, depth);
    const known = value === undefined ? this.length(expression, depth) : value;
    return known === undefined ? undefined : Boolean(known);
  }

  length(expression: SyntaxNode | undefined, depth = 0): number | undefined {
    const node = expression && this.#settled(expression, depth, true);
    const inner = (part: SyntaxNode | undefined) => this.length(part, depth + 1);
    switch (node?.type) {
      case "list":
      case "tuple":
      case "set":
      case "dictionary":
      case "expression_list":
        return node.children.some((item) => item.type.endsWith("_splat")) ? undefined : node.children.length;
      case "string":
        return (this.#value(node, depth) as string | undefined)?.length;
      case "list_comprehension":
        return node.children.length === 2 ? inner(node.children[1].child("right")) : undefined;
      case "binary_operator": {
        const [left, operator, right] = node.children;
        const [times, once] = [this.#value(right, depth + 1), left.type === "list" && inner(left)];
        return once && operator.text === "*" && typeof times === "number" && times > 0
          ? once * times
          : undefined;
      }
      case "subscript": {
        const isColumn = node.children[1].type === "string" &&
          dottedName(this.trace.resolved, node.children[0]) === "pandas.DataFrame()";
        return isColumn ? inner(node.children[0]) : undefined;
      }
      case "call":
        // An iterator that has a name may be used up.
        return node !== expression && factOf(calledName(node)).advances
          ? undefined
          : this.#lengthOfCall(node, depth + 1);
    }
  }

  #lengthOfCall(call: SyntaxNode, depth: number): number | undefined {
    const [name, given] = [dottedName(this.trace.resolved, call.children[0]), positionalArguments(call)];
    if (name === "range" || name === "numpy.arange") {
      const numbers = given.map((part) => this.#value(part, depth));
      if (given.length < call.children[1].children.length || numbers.some((n) => typeof n !== "number")) {
        return;
      }
      const [start, stop, step = 1] = (numbers.length === 1 ? [0, ...numbers] : numbers) as number[];
      return Math.max(0, Math.ceil((stop - start) / step));
    }
    if (/^numpy\.(?:lin|log)space$/.test(name)) {
      const count = given[2] ?? keywordArgument(call, "num");
      const length = count && this.#value(count, depth);
      return typeof length === "number" ? length : undefined;
    }
    if (name === "zip") {
      const shortest = Math.min(...given.map((part) => this.length(part, depth) ?? NaN));
      return Number.isFinite(shortest) ? shortest : undefined;
    }
    if (name === "pandas.DataFrame" && given[0]?.type === "dictionary") {
      const column = given[0].children[0]?.child("value");
      return column?.type === "string" ? undefined : this.length(column, depth) || undefined;
    }
    const isMethod = factOf(`?.${calledName(call)}`).keepsLength;
    if (!isMethod && factOf(name).keepsLength) return this.length(given[0], depth);
    return isMethod ? this.length(call.children[0].child("object"), depth) : undefined;
  }

  /** As in Python, True is 1. */
  #value(expression: SyntaxNode, depth: number): Constant | undefined {
    const node = this.#settled(expression, depth);
    const inner = (part: SyntaxNode) => this.#value(part, depth + 1);
    switch (node?.type) {
      case "true":
      case "false":
        return Number(node.type === "true");
      case "none":
        return null;
      case "string":
        return /^(['"])([^'"\\]*)\1$/.exec(node.text)?.[2];
      case "integer":
      case "float":
      case "unary_operator":
        return /^-?[\d._]{1,15}$/.test(node.text) ? Number(node.text.replaceAll("_", "")) : undefined;
      case "call": {
        // The lengths of sets and dicts are right only as to being 0, since their items may repeat.
        const [subject] = positionalArguments(node);
        const isList = subject && this.#settled(subject, depth)?.type === "list";
        return isList && dottedName(this.trace.resolved, node) === "len()"
          ? this.length(subject, depth + 1)
          : undefined;
      }
      case "binary_operator":
      case "comparison_operator": {
        const [left, operator, right, ...more] = node.children;
        return more.length ? undefined : applied(operator.text, inner(left), inner(right));
      }
    }
  }

  /** The expression that gave `node` its value in every run. With `whole`, the object must be as it was made. */
  #settled(node: SyntaxNode, depth: number, whole = false): SyntaxNode | undefined {
    if (depth > MAX_DEPTH) return;
    const lastWildcard = this.trace.graph.wildcards.at(-1)?.order ?? -1;
    return this.trace.settledValue(node, (binding) => {
      const isOwn = binding.kind === "parameter" ||
        (binding.kind === "assignment" && !(binding.via && this.trace.isLive(binding)));
      const isImmutable = /^(?:tuple|string)$/.test(binding.value?.type ?? "");
      return isOwn && binding.order > lastWildcard && !this.rebound.has(binding.name) &&
        !(whole && !isImmutable && this.#escaped.has(binding));
    });
  }
}

function applied(
  operator: string,
  left: Constant | undefined,
  right: Constant | undefined,
): number | undefined {
  if (left === undefined || right === undefined) return;
  const equality = right === null ? operator.replace(/^is\s+not$/, "!=").replace(/^is$/, "==") : operator;
  if (equality === "==" || equality === "!=") return Number((left === right) === (equality === "=="));
  if (typeof left !== "number" || typeof right !== "number" || !OPERATORS[operator]) return;
  const result = Number(OPERATORS[operator](left, right));
  return Math.abs(result) <= Number.MAX_SAFE_INTEGER ? result : undefined;
}

function isOnlyLookedAt({ parent, field }: SyntaxNode): boolean {
  if (parent?.type === "argument_list") {
    const callee = parent.outer.children[0];
    const { role, mutates, returns } = factOf(callee.type === "identifier" ? callee.text : "?");
    return !!role && role !== "unknown" && mutates === undefined &&
      (!returns || returns === "items" || returns === "item");
  }
  if (parent?.type === "attribute") {
    const { keepsLength, isGlance, isEager, fits, mutates } = factOf(`?.${parent.last.text}`);
    return !!(keepsLength || isGlance || isEager && !fits && !mutates);
  }
  return field === "condition" ||
    /^(?:for_\w+|subscript|interpolation|expression_statement|\w+_operator)$/.test(parent?.type ?? "") &&
      parent!.type !== "boolean_operator";
}
