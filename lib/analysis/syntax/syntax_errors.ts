import type { CellText } from "../graph.ts";
import type { SyntaxNode } from "../syntax_node.ts";
import type { LogicalLine } from "./logical_lines.ts";

interface Refusal {
  at: number;
  reason: string;
}

const FUNCTIONS = ["function_definition", "lambda"];

/** By node type, what tree-sitter accepts and no Python 3 does. */
const CHECKS = new Map<string, (node: SyntaxNode) => string | false | undefined>(Object.entries({
  print_statement: (node: SyntaxNode) =>
    /^print\s*(?!(?:if|in|is|or|and|not)\b)[\w'"{]/.test(node.text) &&
    "`print` needs parentheses in Python 3",
  exec_statement: () => "`exec` needs parentheses in Python 3",
  "<>": () => "`<>` is `!=` in Python 3",
  integer: ({ text }: SyntaxNode) =>
    /^0[\d_]*[1-9][\d_]*$|^\d\w*l$/i.test(text) && `\`${text}\` is not a Python 3 number`,
  string_start: ({ text }: SyntaxNode) =>
    !/^(?:[rubft]|r[bft]|[bft]r)?['"]/i.test(text) && `Python 3 has no string that starts with ${text}`,
  raise_statement: (node: SyntaxNode) =>
    node.children[0]?.type === "expression_list" && "`raise E, message` is `raise E(message)` in Python 3",
  return_statement: (node: SyntaxNode) => !isWithin(node, FUNCTIONS) && "`return` is outside a function",
  yield: (node: SyntaxNode) => !isWithin(node, FUNCTIONS) && "`yield` is outside a function",
  nonlocal_statement: (node: SyntaxNode) => !isWithin(node, FUNCTIONS) && "`nonlocal` is outside a function",
  break_statement: outsideLoop,
  continue_statement: outsideLoop,
  try_statement: (node: SyntaxNode) => node.children.length === 1 && "`try` has no `except` or `finally`",
  named_expression: (node: SyntaxNode) =>
    node.parent?.type === "expression_statement" && "`:=` needs parentheses here",
  argument_list: badArguments,
  parameters: badParameters,
  lambda_parameters: badParameters,
}));

/** Why Python would refuse a cell. `brokenAt` is where tree-sitter did. */
export function syntaxError(
  text: CellText,
  lines: LogicalLine[],
  tree: SyntaxNode,
  brokenAt: number | undefined,
): Refusal | undefined {
  if (brokenAt !== undefined) return { at: brokenAt, reason: "invalid syntax" };
  const late = text.escapes.find(({ kind, name }) => kind === "magic" && name.startsWith("%"));
  if (late) return { at: late.start, reason: `\`%${late.name}\` must be the first line of its cell` };
  // `%%timeit` puts its body into a function and a loop.
  const wrapped = text.cellMagics.some((magic) => magic.body === "scoped");
  for (const node of wrapped ? [] : tree.descendants()) {
    const reason = CHECKS.get(node.type)?.(node);
    if (reason) return { at: node.start, reason };
  }
  return indentationError(text.python, lines);
}

function indentationError(python: string, lines: LogicalLine[]): Refusal | undefined {
  // 3.12 lets an f-string's field span lines and reuse the quote, which the line scanner cannot follow.
  if (lines.some((line) => line.strings.some(({ prefix, closed }) => !closed && /[ft]/.test(prefix)))) return;
  const open = [0];
  let expectsBlock = false;
  for (const { indent, start: at, codeEnd } of lines) {
    const width = indent.replace(/^.*\f/, "").replace(/ {0,7}\t| {8}/g, " ".repeat(8)).length;
    if (width > open.at(-1)! !== expectsBlock) {
      return { at, reason: expectsBlock ? "an indented block is missing" : "unexpected indent" };
    }
    if (expectsBlock) open.push(width);
    while (width < open.at(-1)!) open.pop();
    if (width !== open.at(-1)) return { at, reason: "the indent matches no outer block" };
    expectsBlock = python[codeEnd - 1] === ":";
  }
  return expectsBlock ? { at: lines.at(-1)!.start, reason: "an indented block is missing" } : undefined;
}

function isWithin(node: SyntaxNode, types: string[]): boolean {
  for (let at = node.parent; at; at = at.parent) {
    if (types.includes(at.type)) return true;
    if (at.type === "function_definition") return false;
  }
  return false;
}

function outsideLoop(node: SyntaxNode) {
  return !isWithin(node, ["for_statement", "while_statement"]) && `\`${node.text}\` is outside a loop`;
}

function badArguments({ children }: SyntaxNode): string | undefined {
  const keywords = new Set<string>();
  for (const argument of children) {
    if (argument.type === "keyword_argument") {
      const name = argument.children[0].text;
      if (keywords.has(name)) return `the argument \`${name}\` is given twice`;
      keywords.add(name);
    } else if (keywords.size && !argument.type.endsWith("_splat") && !argument.text.startsWith("*")) {
      return "a positional argument follows a keyword argument";
    }
  }
}

function badParameters({ children }: SyntaxNode): string | undefined {
  let defaults = false;
  for (const { type, text } of children) {
    if (text.startsWith("*")) return;
    if (type === "tuple_pattern") return "Python 3 has no tuple parameters";
    if (type.endsWith("default_parameter")) defaults = true;
    else if (defaults && text !== "/") return "a parameter without a default follows one with a default";
  }
}
