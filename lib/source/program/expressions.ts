import type { Binding, Graph } from "./graph.ts";
import type { SyntaxNode } from "./syntax_node.ts";

export type Resolved = Graph["resolved"];

/** What an expression is by its imports: `numpy.random.rand`, `requests.Session()`; `?` stands for an unknown part. */
export function dottedName(resolved: Resolved, node: SyntaxNode): string {
  switch (node.type) {
    case "identifier": {
      const binding = resolved.get(node);
      return binding ? binding.origin ?? "?" : node.text;
    }
    case "attribute":
      return `${dottedName(resolved, node.children[0])}.${node.last.text}`;
    case "call":
      return `${dottedName(resolved, node.children[0])}()`;
    case "subscript":
      return `${dottedName(resolved, node.children[0])}[]`;
    case "await":
    case "parenthesized_expression":
      return dottedName(resolved, node.children[0]);
    default:
      return "?";
  }
}

/** The expression that a name stands for, as far as plain assignments tell. */
export function valueOf(resolved: Resolved, node: SyntaxNode): SyntaxNode {
  for (let hops = 0; hops < 20; hops++) {
    const next = node.type === "parenthesized_expression" ? node.children[0] : resolved.get(node)?.value;
    if (!next) break;
    node = next;
  }
  return node;
}

/** `a` of `a.b[0].c`, and with `throughCalls` of `a.b().c`. */
export function rootName(node: SyntaxNode, throughCalls = false): SyntaxNode | undefined {
  while (
    /^(attribute|subscript|parenthesized_expression)$/.test(node.type) || throughCalls && node.type === "call"
  ) {
    node = node.children[0];
  }
  return node.type === "identifier" ? node : undefined;
}

export function rootBinding(resolved: Resolved, node: SyntaxNode, throughCalls = false): Binding | undefined {
  const root = rootName(node, throughCalls);
  return root && resolved.get(root);
}

export function positionalArguments(call: SyntaxNode): SyntaxNode[] {
  const list = call.children[1];
  return list.type === "argument_list"
    ? list.children.filter((item) => !/^(keyword|dictionary_splat)/.test(item.type))
    : [list];
}

export function keywordArgument(call: SyntaxNode, name: string): SyntaxNode | undefined {
  return call.children[1].children.find((item) =>
    item.type === "keyword_argument" && item.children[0].text === name
  )
    ?.child("value");
}

/** `fit` of `model.fit(X)`, `open` of `open(path)`. */
export function calledName(call: SyntaxNode): string {
  const callee = call.children[0];
  return callee.type === "attribute" ? callee.last.text : callee.type === "identifier" ? callee.text : "";
}

/** The text of a string expression, with `{}` for each part that only a run can tell. */
export function textOf(resolved: Resolved, expression: SyntaxNode | undefined): string {
  let budget = 200;
  const text = (part: SyntaxNode | undefined): string => {
    if (!part || budget-- <= 0) return "{}";
    const node = valueOf(resolved, part);
    switch (node.type) {
      case "string_content":
        return node.text;
      case "string":
        return node.children.slice(1, -1).map(text).join("");
      case "concatenated_string":
        return node.children.map(text).join("");
      case "interpolation":
        return text(node.children[0]);
      case "binary_operator":
        if (node.part("operator").text === "+") return text(node.child("left")) + text(node.child("right"));
        return text(node.child("left")).replace(/%(?:\(\w+\))?[-+ #\d.]*[a-z]/gi, "{}");
      case "list":
      case "tuple":
        return node.children.map(text).join(" ");
      case "call":
        if (/^(text|SQL|dedent|str)$/.test(calledName(node))) return text(positionalArguments(node)[0]);
        if (calledName(node) === "format") {
          return text(node.children[0].child("object")).replace(/\{[^{}]*\}/g, "{}");
        }
        return /^(strip|split)$/.test(calledName(node)) ? text(node.children[0].child("object")) : "{}";
      default:
        return "{}";
    }
  };
  return text(expression);
}

/** `textOf` each argument, keywords too. */
export function argumentTexts(resolved: Resolved, call: SyntaxNode): string[] {
  return call.children[1].children.map((given) => textOf(resolved, given.child("value") ?? given));
}

/** The calls that made a value, last first: `connect()` and `create_engine(url)` for `engine.connect()`. */
export function callsBehind(resolved: Resolved, expression: SyntaxNode | undefined): SyntaxNode[] {
  const calls: SyntaxNode[] = [];
  for (let hops = 0; expression && hops < 20; hops++) {
    const node = valueOf(resolved, expression);
    if (node.type === "call") calls.push(node);
    expression = /^(?:call|attribute|subscript|await)$/.test(node.type) ? node.children[0] : undefined;
  }
  return calls;
}
