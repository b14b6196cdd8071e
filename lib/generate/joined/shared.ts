import type { SyntaxNode } from "../../source/program/mod.ts";
import { groupBy } from "../../support/collections.ts";
import { boundName, type Import, importBlock, importsIn, targetOf } from "../code/imports.ts";
import { applyEdits, docstring } from "../code/text.ts";
import type { Part } from "../../source/program/parts.ts";
import type { DraftCode } from "../draft_code.ts";

/** The code of one notebook. */
export interface Module {
  part: Part;
  code: DraftCode;
}

export type Parse = (source: string) => SyntaxNode;

/** A function or class at the top of a module. */
interface Definition {
  path: string;
  name: string;
  node: SyntaxNode;
  /** The imports and the module's other names that it uses. */
  imports: Import[];
  needs: string[];
}

/** The files of the modules. A definition that several of them repeat word for word moves to `shared.py`. */
export function withSharedDefinitions(
  modules: Module[],
  packageName: string,
  parse: Parse,
): Map<string, string> {
  const files = new Map(modules.flatMap(({ code }) => [...code.files]));
  const all = modules.flatMap(({ part, code }) => {
    const path = `src/${packageName}/${part.name}.py`;
    const own = ["run", "Results", ...code.functions.map((stage) => stage.function)];
    return definitionsIn(path, parse(files.get(path) ?? "")).filter(({ name }) => !own.includes(name));
  });
  const shared = repeated(all);
  if (!shared.length) return files;
  const module = `${packageName}.shared`;
  for (const [path, moved] of groupBy(shared.flat(), ({ path }) => path)) {
    const text = files.get(path) ?? "";
    const end = parse(text).children.findLast((node, at) => !at || importsIn(node).length)?.end ?? 0;
    const imported = `\nfrom ${module} import ${moved.map(({ name }) => name).join(", ")}`;
    const removals = moved.map(({ node: { start, end } }) => ({ start, end, text: "" }));
    files.set(path, applyEdits(text, [{ start: end, end, text: imported }, ...removals]));
  }
  const once = shared.map(([first]) => first);
  const head = [
    docstring("What several notebooks define alike."),
    importBlock(once.flatMap(({ imports }) => imports), packageName),
  ];
  return files.set(
    `src/${packageName}/shared.py`,
    `${[...head, ...once.map(({ node }) => node.text)].join("\n\n\n")}\n`,
  );
}

/** Groups of equal definitions, whose names mean the same in each of their modules. */
function repeated(all: Definition[]): Definition[][] {
  const meaningOf = ({ node, imports }: Definition) => `${node.text} ${imports.map(targetOf)}`;
  const alike = [...groupBy(all, meaningOf).values()].filter(({ length }) => length > 1);
  let groups = alike.filter(([{ name }], at) => alike.findIndex(([other]) => other.name === name) === at);
  for (let before = Infinity; groups.length < before;) {
    before = groups.length;
    const moving = groups.flat();
    groups = groups.filter((group) =>
      group.every(({ path, needs }) =>
        needs.every((name) => moving.some((one) => one.path === path && one.name === name))
      )
    );
  }
  return groups;
}

function definitionsIn(path: string, tree: SyntaxNode): Definition[] {
  const imports = tree.children.flatMap(importsIn);
  const nameOf = (node: SyntaxNode) => (node.child("definition") ?? node).child("name")?.text;
  const isDefinition = (node: SyntaxNode) => node.type.endsWith("_definition");
  const bound = tree.children.filter((node) => !importsIn(node).length)
    .flatMap((node) => isDefinition(node) ? nameOf(node) ?? [] : node.children[0]?.child("left")?.text ?? []);
  return tree.children.filter(isDefinition).map((node) => {
    const [name = "", used] = [nameOf(node), namesUsedBy(node)];
    const needs = bound.filter((other) => other !== name && used.has(other));
    return { path, name, node, imports: importsUsedBy(node, imports), needs };
  });
}

export function importsUsedBy(node: SyntaxNode, imports: Import[]): Import[] {
  const used = namesUsedBy(node);
  return imports.filter((one) => one.module === "__future__" || used.has(boundName(one)));
}

function namesUsedBy(node: SyntaxNode): Set<string> {
  return new Set(
    node.descendants(() => true).filter(({ type }) => type === "identifier").map(({ text }) => text),
  );
}
