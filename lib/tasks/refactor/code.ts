// A light reading of a package's code, before and after a pass. Names are matched by their spelling alone.

import { loadParser, type SyntaxNode } from "../../source/program/mod.ts";
import { textIfThere } from "../../support/file_system.ts";
import { portableRelative } from "../../support/paths.ts";
import { isGenerated } from "./package.ts";
import { treeOf } from "./tree.ts";

/** The modules of a package, by their paths from its folder of code. */
export type Code = Map<string, SyntaxNode>;

const LITERALS = /^(integer|float|string_content|true|false|none)$/;

export async function codeIn(source: string): Promise<Code> {
  const parse = await loadParser();
  const paths = [...treeOf([source]).keys()].filter((path) => path.endsWith(".py")).sort();
  return new Map(paths.map((path) => [portableRelative(source, path), parse(textIfThere(path) ?? "").tree]));
}

/** Those that hold the notebook's code. */
export function stageModules(code: Code): [name: string, tree: SyntaxNode][] {
  return [...code].filter(([name]) => !isGenerated(name));
}

export function isLiteral(node: SyntaxNode): boolean {
  return LITERALS.test(node.type);
}

/** A literal without what a formatter may change: `1_000.0` is `1000`. */
export function literalOf({ type, text }: SyntaxNode): string {
  const number = /^(integer|float)$/.test(type) ? Number(text.replaceAll("_", "")) : NaN;
  return Number.isNaN(number) ? text : String(number);
}

export function ancestorsOf(node: SyntaxNode): SyntaxNode[] {
  return node.parent ? [node.parent, ...ancestorsOf(node.parent)] : [];
}

export function functionAround(node: SyntaxNode): SyntaxNode | undefined {
  return ancestorsOf(node).find(({ type }) => type === "function_definition");
}

/** By a function's name, in how many places the code that `run()` reaches mentions it. */
export function mentionsOf(code: Code): Map<string, number> {
  const trees = [...code.values()];
  const functions = trees.flatMap((tree) => tree.descendants()).filter(({ type }) =>
    type === "function_definition"
  );
  const nameOf = (definition: SyntaxNode) => definition.part("name").name;
  // Python calls the special methods, and a decorator may keep what it is given.
  const areCalled = functions.filter((one) =>
    /^(run|__\w+__)$/.test(nameOf(one)) || one.outer.type === "decorated_definition"
  );
  const mentions = new Map(areCalled.map((one) => [nameOf(one), 1]));
  const reached = new Set([...trees, ...areCalled]);
  const isOwnCode = ({ type }: SyntaxNode) => type !== "function_definition";
  for (const scope of reached) {
    for (const node of scope.descendants(isOwnCode).filter(isMention)) {
      mentions.set(node.name, (mentions.get(node.name) ?? 0) + 1);
      functions.filter((one) => nameOf(one) === node.name).forEach((one) => reached.add(one));
    }
  }
  return mentions;
}

/** A plain import only makes a name known. */
function isMention(node: SyntaxNode): boolean {
  const isImported = node.parent?.type === "dotted_name" && node.parent.parent?.type !== "aliased_import";
  return node.type === "identifier" && node.field !== "name" && !isImported;
}
