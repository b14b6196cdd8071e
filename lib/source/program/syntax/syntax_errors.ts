import type { CellText } from "../graph.ts";
import { firstIdentifier, ownNodes, parametersOf } from "../walk/scope.ts";
import type { SyntaxNode } from "../syntax_node.ts";
import type { LogicalLine } from "./logical_lines.ts";

interface Refusal {
  at: number;
  reason: string;
}

const FUNCTIONS = ["function_definition", "lambda"];

const UNFINISHED = /(?:[-=+/|&%<>]|(?<!import\s*)(?<=\S ?)\*|[a-z)\]'"]\.|\s(?:and|or|not|in))$/;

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
  return_statement: (node: SyntaxNode) => !enclosing(node, FUNCTIONS) && "`return` is outside a function",
  yield: (node: SyntaxNode) => !enclosing(node, FUNCTIONS) && "`yield` is outside a function",
  nonlocal_statement: (node: SyntaxNode) =>
    !enclosing(node, [...FUNCTIONS, "class_definition"]) && "`nonlocal` is outside a function",
  break_statement: outsideLoop,
  continue_statement: outsideLoop,
  try_statement: badHandlers,
  string: badString,
  identifier: ({ text }: SyntaxNode) => (text === "async" || text === "await") && `\`${text}\` is a keyword`,
  await: (node: SyntaxNode) =>
    enclosing(node, ["function_definition", "generator_expression"])?.text.startsWith("def") &&
    "`await` is in a function that is not `async`",
  import_from_statement: ({ text }: SyntaxNode) => text.endsWith(",") && "the import ends in a comma",
  wildcard_import: (node: SyntaxNode) => enclosing(node, FUNCTIONS) && "`import *` is inside a function",
  global_statement: lateGlobal,
  delete_statement: ({ children: [target] }: SyntaxNode) =>
    /^(?:call|integer|string)$/.test(target.type) && "`del` needs a name, an item or an attribute",
  for_in_clause: (node: SyntaxNode) =>
    node.childrenOf("right").filter((part) => part.type !== ",").length > 1 &&
    "a generator or its tuple needs parentheses here",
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
  return layoutError(text.python, lines);
}

function layoutError(python: string, lines: LogicalLine[]): Refusal | undefined {
  // 3.12 lets an f-string's field span lines and reuse the quote, which the line scanner cannot follow.
  if (lines.some((line) => line.strings.some(({ prefix, closed }) => !closed && /[ft]/.test(prefix)))) return;
  const unclosed = lines.flatMap((line) => line.strings).find(({ closed }) => !closed);
  if (unclosed) return { at: unclosed.start, reason: "a string is not closed" };
  // The widths of the open blocks, innermost first.
  const open = [0];
  let [expectsBlock, lastIndent] = [false, ""];
  for (const { indent, start: at, codeEnd } of lines) {
    const width = indent.replace(/^.*\f/, "").replace(/ {0,7}\t| {8}/g, " ".repeat(8)).length;
    if (UNFINISHED.test(python.slice(Math.max(at, codeEnd - 12), codeEnd))) {
      return { at: codeEnd, reason: "the line ends in an operator" };
    }
    if (
      width === open[0] && indent.length !== lastIndent.length && !(indent + lastIndent).includes("\f")
    ) {
      return { at, reason: "the indent mixes tabs and spaces" };
    }
    lastIndent = indent;
    if (width > open[0] !== expectsBlock) {
      return { at, reason: expectsBlock ? "an indented block is missing" : "unexpected indent" };
    }
    if (expectsBlock) open.unshift(width);
    while (width < open[0]) open.shift();
    if (width !== open[0]) return { at, reason: "the indent matches no outer block" };
    expectsBlock = python[codeEnd - 1] === ":";
  }
  return expectsBlock
    ? { at: lines[lines.length - 1].start, reason: "an indented block is missing" }
    : undefined;
}

/** The nearest node of these types around `node`, within its function or class. A loop's `else` is outside the loop. */
function enclosing(node: SyntaxNode, types: string[]): SyntaxNode | undefined {
  for (let at = node; at.parent; at = at.parent) {
    if (types.includes(at.parent.type) && at.type !== "else_clause") return at.parent;
    if (at.parent.type.endsWith("_definition") && at.field === "body") return;
  }
}

function outsideLoop(node: SyntaxNode) {
  return !enclosing(node, ["for_statement", "while_statement"]) && `\`${node.text}\` is outside a loop`;
}

function badHandlers({ children }: SyntaxNode): string | undefined {
  const handlers = children.filter((clause) => clause.type === "except_clause");
  if (!handlers.length && children[1]?.type !== "finally_clause") return "`try` has no `except` or `finally`";
  if (handlers.slice(0, -1).some((handler) => !handler.child("value"))) {
    return "a bare `except` is not the last";
  }
  // Python 3.14 takes `except A, B`, but there the second is a class.
  if (handlers.some((handler) => /^[a-z]+$/.test(handler.childrenOf("value")[1]?.text ?? ""))) {
    return "`except E, name` is `except E as name` in Python 3";
  }
}

function badString({ children: [start, ...parts] }: SyntaxNode): string | undefined {
  const prefix = start.text.toLowerCase();
  for (const { text } of parts.filter((part) => part.type === "string_content")) {
    if (prefix.includes("b") && /\P{ASCII}/u.test(text)) return "bytes can hold only ASCII characters";
    const escapes = prefix.includes("r") ? "" : text.replaceAll("\\\\", " ");
    const isCutShort = /\\x(?![\da-fA-F]{2})/.test(escapes) ||
      (!prefix.includes("b") && /\\(?:u(?![\da-fA-F]{4})|U(?![\da-fA-F]{8})|N(?!\{|$))/.test(escapes));
    if (isCutShort) return "a backslash starts a bad escape, so write a Windows path as `r'...'`";
  }
}

function lateGlobal(statement: SyntaxNode): string | undefined {
  const owner = enclosing(statement, FUNCTIONS);
  const body = owner?.child("body");
  if (!owner || !body) return;
  const before = ownNodes(body).filter((node) => node.start < statement.start);
  const assigned = before.filter((node) => node.field === "left" && node.parent?.type.endsWith("assignment"));
  const name = [...parametersOf(owner), ...assigned].find(({ text }) =>
    statement.children.some((declared) => declared.text === text)
  );
  return name && `\`${name.text}\` is local before it is declared \`global\``;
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
  const names = children.flatMap(firstIdentifier).map((name) => name.text);
  if (new Set(names).size < names.length) return "two parameters have the same name";
  if (children.slice(0, -1).some(({ text }) => text.startsWith("**"))) return "a parameter follows `**`";
  for (const { type, text } of children) {
    if (text.startsWith("*")) return;
    if (type === "tuple_pattern") return "Python 3 has no tuple parameters";
    if (type.endsWith("default_parameter")) defaults = true;
    else if (defaults && text !== "/") return "a parameter without a default follows one with a default";
  }
}
