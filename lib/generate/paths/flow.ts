// Follows a path forwards, to tell whether the code would notice if it became absolute.
import { calledName, dottedName, positionalArguments } from "../../source/program/expressions.ts";
import { factOf, type Graph, type SyntaxNode } from "../../source/program/mod.ts";
import type { Variables } from "./variables.ts";

/** What a value must be for the code that gets it. With `as it is`, the code may depend on how the path is spelled. */
export type Need = "any path" | "text" | "as it is";

const NEEDS: Need[] = ["any path", "text", "as it is"];

const TAKES_LAST_PART = /^\.(name|stem|suffix|suffixes)$/;
const TAKES_LAST_PART_OF_TEXT = /^\.(endswith\(|split\((['"]\/['"]|os\.sep)\)\[-1\])/;

export class Flow {
  readonly #open = new Set<SyntaxNode>();

  /** `takers` has each expression that a call uses as a path, with the call and what that takes. */
  constructor(
    private readonly graph: Graph,
    private readonly variables: Variables,
    private readonly takers: ReadonlyMap<SyntaxNode, { call: SyntaxNode; need: Need }>,
  ) {}

  needOf(node: SyntaxNode): Need {
    const taker = this.takers.get(node);
    if (taker) {
      const { lists } = factOf(this.#nameOf(taker.call));
      if (lists === "entries") return "as it is";
      // The paths that it lists have the same type, whatever it is given.
      const spoilsItems = lists === "paths" && this.#needOfItems(taker.call) === "as it is";
      return spoilsItems ? "as it is" : taker.need;
    }
    const { outer } = node;
    switch (outer.type) {
      case "parenthesized_expression":
        return this.needOf(outer);
      case "assignment":
        return this.#needOfVariable(outer.part("left"), (read) => this.needOf(read));
      case "default_parameter":
      case "typed_default_parameter":
        return this.#needOfVariable(outer.children[0], (read) => this.needOf(read));
      case "list":
      case "tuple":
        return this.#needOfItems(outer);
      case "list_comprehension":
      case "generator_expression":
        return node.field === "body" ? this.#needOfItems(outer) : "as it is";
      case "binary_operator":
        return node.field === "left" ? this.#needOfStart(outer) : "as it is";
      case "interpolation":
        return this.#needInString(outer);
      case "attribute":
        return this.#needOfReceiver(outer);
      default:
        return this.#needOfArgument(node);
    }
  }

  #nameOf(call: SyntaxNode): string {
    return dottedName(this.graph.resolved, call.children[0]);
  }

  #needOfVariable(target: SyntaxNode, needOf: (read: SyntaxNode) => Need): Need {
    if (this.#open.has(target)) return "any path";
    const reads = target.type === "identifier" ? this.variables.readsOf(target) : undefined;
    this.#open.add(target);
    const need = reads ? strictest(reads.map(needOf)) : "as it is";
    this.#open.delete(target);
    return need;
  }

  #needOfStart(operation: SyntaxNode): Need {
    const operator = operation.part("operator").text;
    if (operator === "/") return this.needOf(operation);
    return operator === "+" ? strictest(["text", this.needOf(operation)]) : "as it is";
  }

  #needInString(interpolation: SyntaxNode): Need {
    const string = interpolation.outer;
    const startsIt = string.children[1] === interpolation && interpolation.children.length === 1;
    const call = callTaking(string);
    const isPrinted = call && this.#nameOf(call) === "print" && !/\bfile\s*=/.test(call.text);
    return isPrinted || startsIt && this.needOf(string) !== "as it is" ? "any path" : "as it is";
  }

  #needOfReceiver(attribute: SyntaxNode): Need {
    const after = attribute.code.slice(attribute.children[0].end, attribute.statement.end);
    if (TAKES_LAST_PART.test(`.${attribute.last.text}`)) return "any path";
    if (TAKES_LAST_PART_OF_TEXT.test(after)) return "text";
    const buildsOn = attribute.field === "function" &&
      /^(with_\w+|joinpath|resolve)$/.test(attribute.last.text);
    return buildsOn ? this.needOf(attribute.outer) : "as it is";
  }

  #needOfArgument(node: SyntaxNode): Need {
    const call = callTaking(node);
    if (!call) return "as it is";
    const name = this.#nameOf(call);
    // A printout that is locked shows the difference in the package's trial, on any input.
    if (name === "os.path.basename" || name === "print" && !/\bfile\s*=/.test(call.text)) return "any path";
    if (factOf(name).extendsPath && positionalArguments(call)[0] === node) {
      return this.needOf(call) === "as it is" ? "as it is" : "any path";
    }
    const parameter = this.variables.parameterFor(node, call);
    return parameter ? this.#needOfVariable(parameter, (read) => this.needOf(read)) : "as it is";
  }

  #needOfItems(node: SyntaxNode): Need {
    const { outer } = node;
    if (/^for_(statement|in_clause)$/.test(outer.type)) {
      return this.#needOfVariable(outer.part("left"), (read) => this.needOf(read));
    }
    if (outer.type === "assignment") {
      return this.#needOfVariable(outer.part("left"), (read) => this.#needOfItems(read));
    }
    if (outer.type === "subscript" && node.field === "value") {
      return outer.last.type === "slice" ? this.#needOfItems(outer) : this.needOf(outer);
    }
    // A generator is the argument list of its call.
    const call = outer.type === "call" ? outer : callTaking(node);
    if (
      call && /^(len|print)$/.test(calledName(call)) ||
      /^(not_operator|if_statement|assert_statement)$/.test(outer.type)
    ) {
      return "any path";
    }
    const passesThem = call && factOf(this.#nameOf(call)).passesItems && !/\bkey\s*=/.test(call.text);
    return passesThem ? this.#needOfItems(call) : "as it is";
  }
}

function strictest(needs: Need[]): Need {
  return NEEDS[Math.max(0, ...needs.map((need) => NEEDS.indexOf(need)))];
}

/** The call that `node` is an argument of. */
export function callTaking(node: SyntaxNode): SyntaxNode | undefined {
  const list = node.parent?.type === "keyword_argument" ? node.parent.parent : node.parent;
  return list?.type === "argument_list" && list.outer.type === "call" ? list.outer : undefined;
}
