// Works out what path an expression builds, without running it.
import { dottedName, positionalArguments } from "../../source/program/expressions.ts";
import { literalOf, unescaped } from "../../source/program/literals.ts";
import type { SyntaxNode } from "../../source/program/mod.ts";
import type { Parameter } from "../../source/program/parameters.ts";
import { type Hole, isHole, type Part, tidied } from "./template.ts";
import type { NotebookCode } from "./types.ts";
import type { Variables } from "./variables.ts";

/** Variables may be defined by one another in a circle. */
const DEEPEST = 24;

export interface PathValue {
  parts: Part[];
  /** It is a `pathlib` object, and not text. */
  isPath: boolean;
  /** It holds the working directory, so that its parents are the real ones. */
  isResolved?: boolean;
}

const HERE: PathValue = { parts: ["."], isPath: false, isResolved: true };

export class Evaluator {
  readonly #parameters: Map<string, Parameter>;
  readonly #values = new Map<SyntaxNode, PathValue>();
  #depth = 0;

  constructor(private readonly code: NotebookCode, private readonly variables: Variables) {
    // One that is assigned again has another value in `run()` than where it is used.
    const constant = code.parameters.filter(({ name }) => code.graph.bindings.get(name)?.length === 1);
    this.#parameters = new Map(constant.map((parameter) => [parameter.name, parameter]));
  }

  /** What cannot be worked out is one hole. */
  valueOf(node: SyntaxNode): PathValue {
    const value = this.#values.get(node) ?? this.#workedOut(node);
    this.#values.set(node, value);
    return value;
  }

  #workedOut(node: SyntaxNode): PathValue {
    this.#depth++;
    const value = this.#depth < DEEPEST ? this.#built(node) : undefined;
    this.#depth--;
    return value ? { ...value, parts: tidied(value.parts) } : { parts: [this.#hole(node)], isPath: false };
  }

  #built(node: SyntaxNode): PathValue | undefined {
    switch (node.type) {
      case "parenthesized_expression":
        return this.valueOf(node.children[0]);
      case "identifier":
        return this.#variable(node);
      case "string":
        return this.#string(node);
      case "concatenated_string":
        return { parts: node.children.flatMap((one) => this.valueOf(one).parts), isPath: false };
      case "binary_operator":
        return this.#operation(node.part("left"), node.part("operator").text, node.part("right"));
      case "attribute":
        return node.last.text === "parent" ? parentOf(this.valueOf(node.children[0])) : undefined;
      case "subscript":
        return this.#ancestor(node);
      case "call":
        return this.#call(node);
    }
  }

  #hole(node: SyntaxNode, format = ""): Hole {
    const names = node.descendants().filter(({ type, field }) =>
      type === "identifier" && field !== "attribute" && field !== "name"
    );
    const parameterOf = (name: SyntaxNode) =>
      this.variables.isGlobal(name) && this.#parameters.get(name.name);
    const isKnown = names.length > 0 && names.every(parameterOf) && !format.includes("{");
    const whole = node.type === "identifier" && !format && parameterOf(node);
    const usual = whole && whole.type === "str" ? String(whole.default) : undefined;
    return { node, format, isKnown, usual };
  }

  /** A variable stands for its value only if that is the same wherever it is worked out. */
  #variable(name: SyntaxNode): PathValue | undefined {
    const isParameter = this.code.parameters.some((one) => one.name === name.name);
    const [source, ...others] = isParameter && this.variables.isGlobal(name)
      ? []
      : this.variables.sourcesOf(name) ?? [];
    if (!source || source.isItems || others.length) return undefined;
    // An argument belongs to the call, where the function's reader would look for it.
    if (source.node.outer.type !== "assignment") return undefined;
    const value = this.valueOf(source.node);
    return value.parts.every((part) => !isHole(part) || part.isKnown) ? value : undefined;
  }

  #string(node: SyntaxNode): PathValue | undefined {
    const prefix = node.children[0].text;
    if (/[bt]/i.test(prefix)) return undefined;
    const parts = node.children.slice(1, -1).flatMap((piece): Part[] => {
      if (piece.type === "string_content") {
        const text = /f/i.test(prefix) ? piece.text.replace(/([{}])\1/g, "$1") : piece.text;
        return [/r/i.test(prefix) ? text : unescaped(text)];
      }
      const [inner] = piece.children;
      return this.#formatted(inner, piece.code.slice(inner.end, piece.end - 1).trim());
    });
    return { parts, isPath: false };
  }

  #formatted(node: SyntaxNode, format: string): Part[] {
    const parts = format ? [this.#hole(node, format)] : this.valueOf(node).parts;
    return parts.map((part) => isHole(part) ? { ...part, isFormatted: true } : part);
  }

  #operation(left: SyntaxNode, operator: string, right: SyntaxNode): PathValue | undefined {
    if (operator === "/") return { ...this.#joined([left, right]), isPath: true };
    const first = this.valueOf(left);
    if (operator === "+") {
      const parts = [...first.parts, ...this.valueOf(right).parts];
      // Two unknown values may be numbers.
      return parts.every((part) => isHole(part) && part.usual === undefined)
        ? undefined
        : { ...first, parts };
    }
    if (operator !== "%") return undefined;
    const given = right.type === "tuple" ? [...right.children] : [right];
    return this.#filled(first, /%(.*?[a-z%])/, (field) => {
      const node = given.shift();
      return node && /^(s|0?\d*d)$/.test(field)
        ? this.#formatted(node, field === "s" ? "" : `:${field}`)
        : undefined;
    });
  }

  /** A literal with each of its fields filled in. */
  #filled(
    pattern: PathValue,
    field: RegExp,
    fill: (field: string) => Part[] | undefined,
  ): PathValue | undefined {
    const [text, ...more] = pattern.parts;
    if (typeof text !== "string" || more.length) return undefined;
    const pieces = text.split(field).map((piece, at) => at % 2 ? fill(piece) : [piece]);
    return pieces.includes(undefined)
      ? undefined
      : { parts: pieces.flatMap((piece) => piece ?? []), isPath: false };
  }

  #joined(nodes: SyntaxNode[]): PathValue {
    const values = nodes.map((node) => this.valueOf(node));
    const from = Math.max(
      0,
      values.findLastIndex(({ parts: [head] }) => typeof head === "string" && /^(\/|\w:)/.test(head)),
    );
    const parts = values.slice(from).filter(({ parts }) => parts.length)
      .flatMap(({ parts }, at) => at ? ["/", ...parts] : parts);
    return { parts: parts.length ? parts : ["."], isPath: false, isResolved: values[from]?.isResolved };
  }

  /** `path.parents[1]` */
  #ancestor(node: SyntaxNode): PathValue | undefined {
    const [list, index] = node.children;
    const steps = index && literalOf(index)?.json;
    if (list.child("attribute")?.text !== "parents" || typeof steps !== "number" || steps < 0) {
      return undefined;
    }
    let value: PathValue | undefined = this.valueOf(list.children[0]);
    for (let step = 0; value && step <= Math.min(steps, DEEPEST); step++) value = parentOf(value);
    return value;
  }

  #call(node: SyntaxNode): PathValue | undefined {
    const [callee, given] = [node.children[0], positionalArguments(node)];
    if (given.some(({ type }) => /splat|generator/.test(type))) return undefined;
    const only = () => given.length === 1 ? this.valueOf(given[0]) : undefined;
    const asText = (value?: PathValue, isResolved = value?.isResolved) =>
      value && { ...value, isPath: false, isResolved };
    switch (dottedName(this.code.graph.resolved, callee)) {
      case "pathlib.Path":
        return { ...this.#joined(given), isPath: true };
      case "os.path.join":
        return this.#joined(given);
      case "os.getcwd":
        return HERE;
      case "pathlib.Path.cwd":
        return { ...HERE, isPath: true };
      case "pathlib.Path.home":
        return { parts: ["~"], isPath: true };
      case "os.path.abspath":
      case "os.path.realpath":
        return asText(only(), true);
      case "os.path.dirname":
        return asText(parentOf(only()));
      case "os.path.expanduser":
      case "os.path.normpath":
      case "os.fspath":
        return asText(only());
      case "str":
        return given.length === 1
          ? { ...asText(only()), parts: this.#formatted(given[0], ""), isPath: false }
          : undefined;
    }
    const receiver = callee.child("object");
    return receiver && this.#method(receiver, callee.last.text, node);
  }

  #method(receiver: SyntaxNode, method: string, call: SyntaxNode): PathValue | undefined {
    if (!/^(format|joinpath|resolve|absolute|expanduser|as_posix)$/.test(method)) return undefined;
    const [value, given] = [this.valueOf(receiver), positionalArguments(call)];
    if (method === "joinpath") return { ...this.#joined([receiver, ...given]), isPath: true };
    if (method !== "format") {
      const isResolved = value.isResolved || /^(resolve|absolute)$/.test(method);
      return value.isPath ? { ...value, isPath: method !== "as_posix", isResolved } : undefined;
    }
    const waiting = [...given];
    return this.#filled(value, /\{(.*?)\}/, (field) => {
      const [, key, format] = /^(\w*)([:!][^{]*|)$/.exec(field) ?? [];
      const named = call.children[1].children.find((one) => one.child("name")?.text === key)?.child("value");
      const node = key === "" ? waiting.shift() : given[Number(key)] ?? named;
      return node && this.#formatted(node, format);
    });
  }
}

/** `Path("..").parent` is not the folder above it. */
function parentOf(value: PathValue | undefined): PathValue | undefined {
  const last = value?.parts.at(-1);
  if (!value || typeof last !== "string" || value.parts.some(isHole)) return undefined;
  const endsInName = !/(^|\/)\.{0,2}$/.test(last);
  return value.isResolved || endsInName ? { ...value, parts: [`${last}/..`] } : undefined;
}
