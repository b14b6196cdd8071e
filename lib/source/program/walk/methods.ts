import { dottedName, type Resolved } from "../expressions.ts";
import { factOf } from "../library/lookup.ts";
import type { SyntaxNode } from "../syntax_node.ts";

type ValueOf = (node: SyntaxNode) => SyntaxNode;

export function decoratorsOf(definition: SyntaxNode): SyntaxNode[] {
  return definition.outer.children.filter((sibling) => sibling.type === "decorator");
}

/** Whether a decorator may have put something else in the place of a function or class. */
export function isReplaced(resolved: Resolved, definition: SyntaxNode): boolean {
  return decoratorsOf(definition).some(({ children: [decorator] }) =>
    !factOf(dottedName(resolved, decorator.child("function") ?? decorator)).keepsCode
  );
}

/** A class, then its bases: the definition of each that has one in the project, else the expression. */
export function lineage(owner: SyntaxNode, valueOf: ValueOf, depth = 0): SyntaxNode[] {
  const bases = owner.type === "class_definition" && depth < 6
    ? owner.child("superclasses")?.children ?? []
    : [];
  return [owner, ...bases.flatMap((base) => lineage(valueOf(base), valueOf, depth + 1))];
}

/** The last definition of a name comes first. */
export function methodsOf(owner: SyntaxNode): SyntaxNode[] {
  const members = owner.type === "class_definition" ? owner.part("body").children : [];
  return members.map((member) => member.child("definition") ?? member)
    .filter((member) => member.type === "function_definition").reverse();
}

/** The method that `name` finds. It is not `sure` when a library's base, a decorator or an assignment may hide it. */
export function lookUp(
  resolved: Resolved,
  classes: SyntaxNode[],
  name: string,
): { code: SyntaxNode; sure: boolean } | undefined {
  const hides = new RegExp(String.raw`^\s*${name}\s*=|\bdef __(?:new|getattribute)__\b|\bmetaclass\s*=`, "m");
  let sure = true;
  for (const owner of classes) {
    sure &&= owner.type === "class_definition" && !isReplaced(resolved, owner) && !hides.test(owner.text);
    const code = methodsOf(owner).find((method) => method.part("name").text === name);
    // With several bases, Python's order is not depth first.
    if (code) return { code, sure };
    sure &&= (owner.child("superclasses")?.children.length ?? 0) < 2;
  }
}
