import type { SyntaxNode } from "./syntax_node.ts";

export interface Literal {
  type: "int" | "float" | "str" | "bool" | "list" | "tuple" | "dict" | "none";
  json: unknown;
}

const ESCAPED: Record<string, string> = {
  "\n": "",
  a: "\x07",
  b: "\b",
  f: "\f",
  n: "\n",
  r: "\r",
  t: "\t",
  v: "\v",
};

/** The value of a Python literal that JSON can carry, or undefined for any other expression. */
export function literalOf(node: SyntaxNode): Literal | undefined {
  switch (node.type) {
    case "true":
    case "false":
      return { type: "bool", json: node.type === "true" };
    case "none":
      return { type: "none", json: null };
    case "integer":
    case "float": {
      const json = Number(node.text.replaceAll("_", ""));
      if (node.type === "float") return Number.isFinite(json) ? { type: "float", json } : undefined;
      return Number.isSafeInteger(json) ? { type: "int", json } : undefined;
    }
    case "unary_operator": {
      const number = node.text[0] === "~" ? undefined : literalOf(node.part("argument"));
      if (typeof number?.json !== "number") return undefined;
      return { type: number.type, json: node.text[0] === "-" ? -number.json : number.json };
    }
    case "string":
    case "concatenated_string": {
      const parts = (node.type === "string" ? [node] : node.children).map(stringOf);
      return parts.includes(undefined) ? undefined : { type: "str", json: parts.join("") };
    }
    case "parenthesized_expression":
      return literalOf(node.children[0]);
    case "list":
    case "tuple":
    case "expression_list": {
      const items = node.children.map(itemOf);
      return items.includes(undefined)
        ? undefined
        : { type: node.type === "list" ? "list" : "tuple", json: items };
    }
    case "dictionary": {
      const pairs = node.children.map((pair) => pair.type === "pair" ? pair.children.map(itemOf) : []);
      const isJson = pairs.every(([key, value]) => typeof key === "string" && value !== undefined);
      return isJson ? { type: "dict", json: Object.fromEntries(pairs) } : undefined;
    }
  }
}

/** Inside a container, JSON would turn a tuple into a list. */
function itemOf(node: SyntaxNode): unknown {
  const literal = literalOf(node);
  return literal?.type === "tuple" ? undefined : literal?.json;
}

function stringOf(string: SyntaxNode): string | undefined {
  const [open] = string.children;
  const text = string.code.slice(open.end, string.end - open.text.replace(/^\w+/, "").length);
  if (/[bft]/i.test(open.text)) return undefined;
  if (/r/i.test(open.text)) return text;
  return text.includes("\\N{") ? undefined : unescaped(text);
}

/** The text of a string whose source is `text`, without its quotes. */
export function unescaped(text: string): string {
  return text.replace(
    /\\(?:(x[\da-fA-F]{2}|u[\da-fA-F]{4}|U00(?:0[\da-fA-F]|10)[\da-fA-F]{4})|([0-7]{1,3})|([\n\\'"abfnrtv]))/g,
    (_, hex, octal, char) =>
      char
        ? ESCAPED[char] ?? char
        : String.fromCodePoint(hex ? parseInt(hex.slice(1), 16) : parseInt(octal, 8)),
  );
}
