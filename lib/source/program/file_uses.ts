import {
  calledName,
  dottedName,
  keywordArgument,
  positionalArguments,
  type Resolved,
  textOf,
  valueOf,
} from "./expressions.ts";
import type { Call, Graph } from "./graph.ts";
import type { Fact, FileAccess } from "./library/fact.ts";
import { PATH_KEYWORDS } from "./library/files.ts";
import { factOf } from "./library/lookup.ts";
import type { SyntaxNode } from "./syntax_node.ts";

export interface FileUse {
  call: Call;
  access: FileAccess;
  /** The expression in the call that gives the path. For `path.read_text()` it is `path`. */
  argument: SyntaxNode;
  /** The string that the argument stands for, if one literal holds the whole path. It may lie in another cell. */
  literal?: SyntaxNode;
  /** With `{}` for each part that only a run can tell. */
  path: string;
}

/** Each use of a path that the table of library facts knows, in the order of a run. */
export function fileUses(graph: Graph): FileUse[] {
  return graph.calls.flatMap((call) => fileUse(graph.resolved, call) ?? []);
}

export function fileUse(resolved: Resolved, call: Call): FileUse | undefined {
  const given = pathArgument(resolved, call.node, factOf(call.name));
  // In `json.load(file)`, the path was given to `open`.
  if (!given || isOpenFile(resolved, given.argument)) return;
  const value = withoutPathCall(resolved, given.argument);
  const isLiteral = value.type === "string" && value.children.every(({ type }) => type !== "interpolation");
  return { call, ...given, literal: isLiteral ? value : undefined, path: pathOf(resolved, given.argument) };
}

export function isWrite(access: FileAccess): boolean {
  return access === "write" || access === "update";
}

/** The argument of a call that names a file, and what the call does with that file. */
function pathArgument(
  resolved: Resolved,
  call: SyntaxNode,
  { file }: Fact,
): Pick<FileUse, "access" | "argument"> | undefined {
  if (!file) return;
  const given = positionalArguments(call);
  const argument = file.path === "self"
    ? call.children[0].child("object")
    : given[file.path] ?? PATH_KEYWORDS.map((keyword) => keywordArgument(call, keyword)).find(Boolean);
  const mode = keywordArgument(call, "mode") ?? given[file.mode ?? -1];
  return argument && { argument, access: mode ? accessOfMode(textOf(resolved, mode)) : file.access };
}

export function accessOfMode(mode: string): FileAccess {
  if (/^r[^+]*$/.test(mode) && !mode.includes("{}")) return "read";
  return /^[wx]/.test(mode) ? "write" : "update";
}

function isOpenFile(resolved: Resolved, argument: SyntaxNode): boolean {
  const value = valueOf(resolved, argument);
  return value.type === "call" && !!factOf(dottedName(resolved, value.children[0])).advances;
}

/** `"a.csv"` of `Path("a.csv")`. */
function withoutPathCall(resolved: Resolved, expression: SyntaxNode): SyntaxNode {
  const value = valueOf(resolved, expression);
  const parts = value.type === "call" && calledName(value) === "Path" ? positionalArguments(value) : [];
  return parts.length === 1 ? valueOf(resolved, parts[0]) : value;
}

/** With `{}` for each part that only a run can tell. */
export function pathOf(resolved: Resolved, expression: SyntaxNode | undefined, depth = 0): string {
  const node = expression && depth < 8 ? valueOf(resolved, expression) : undefined;
  const parts =
    node?.type === "call" && /^(?:Path|join|abspath|realpath|normpath|str)$/.test(calledName(node))
      ? positionalArguments(node)
      : node?.child("operator")?.text === "/" && [node.children[0], node.children[2]];
  const path = parts
    ? parts.map((part) => pathOf(resolved, part, depth + 1)).join("/")
    : textOf(resolved, node);
  return path.replace(/^\.\//, "");
}
