import type { SyntaxNode } from "../../source/program/syntax_node.ts";
import type { Edit } from "./text.ts";

export function replace(node: SyntaxNode, text: string): Edit {
  return { start: node.start, end: node.end, text };
}

/** What separates a statement from a new neighbour: a line end, unless it shares its line as in `if a: b`. */
function separator(statement: SyntaxNode): string {
  const before = statement.code.slice(
    statement.code.lastIndexOf("\n", statement.start - 1) + 1,
    statement.start,
  );
  return before.trim() ? "; " : `\n${before}`;
}

export function insertBefore(statement: SyntaxNode, code: string): Edit {
  return { start: statement.start, end: statement.start, text: code + separator(statement) };
}

export function insertAfter(statement: SyntaxNode, code: string): Edit {
  const between = separator(statement);
  const trailingComment = between === "; "
    ? ""
    : statement.code.slice(statement.end).match(/^[ \t]*#.*/)?.[0];
  const at = statement.end + (trailingComment?.length ?? 0);
  return { start: at, end: at, text: between + code };
}

export function remove(statement: SyntaxNode): Edit {
  const { code, start, end, parent } = statement;
  const lineStart = code.lastIndexOf("\n", start - 1) + 1;
  const rest = code.slice(end).match(/^[ \t]*(\n+|$)/)?.[0];
  const isNeeded = parent?.type === "block" && parent.last === statement;
  if (isNeeded || rest === undefined || separator(statement) === "; ") return replace(statement, "pass");
  return { start: lineStart, end: end + rest.length, text: "" };
}
