import { words } from "../../../support/text.ts";
import type { Binding } from "../graph.ts";
import { remembered } from "../remembered.ts";
import type { SyntaxNode } from "../syntax_node.ts";

/** Any namespace but the notebook's own, which is `undefined`. `module` is an imported file of the project. */
export interface Scope {
  kind: "function" | "class" | "comprehension" | "module";
  parent: Scope | undefined;
  /** Its own names. A class gains them as its body runs. */
  names: Set<string>;
  /** Those that it declares `global`. */
  globals: Set<string>;
  values: Map<string, Binding>;
  /** A module that may hold more names than these. */
  isOpen?: boolean;
}

export const COMPREHENSIONS = words(
  "list_comprehension set_comprehension dictionary_comprehension generator_expression",
);

export const SEQUENCES = words(`pattern_list tuple_pattern list_pattern expression_list tuple list
  parenthesized_expression as_pattern_target list_splat_pattern list_splat`);

const OWN_SCOPE = words("function_definition class_definition lambda");

export function newScope(
  kind: Scope["kind"],
  parent: Scope | undefined,
  names: Iterable<string> = [],
): Scope {
  return { kind, parent, names: new Set(names), globals: new Set(), values: new Map() };
}

/** The scope in which code in `scope` finds `name`. */
export function ownerOf(scope: Scope | undefined, name: string): Scope | undefined {
  let global = false;
  for (let at = scope; at; at = at.parent) {
    if (at.kind === "module") return at;
    if (at.kind === "class" && at !== scope) continue;
    global ||= at.globals.has(name);
    if (!global && at.names.has(name)) return at;
  }
}

/** The nodes of `body` that run in its own scope. */
export function ownNodes(body: SyntaxNode): SyntaxNode[] {
  return body.descendants((node) => !OWN_SCOPE.has(node.type));
}

const localsOf = remembered((code: SyntaxNode) => {
  const nodes = ownNodes(code.child("body") ?? code);
  const declared = (type: string) =>
    new Set(nodes.flatMap((node) => node.type === type ? node.children.map((name) => name.name) : []));
  const nonlocal = declared("nonlocal_statement");
  const bound = [...parametersOf(code), ...typeParametersOf(code), ...nodes.flatMap(namesBoundBy)];
  const names = new Set(bound.map((name) => name.name).filter((name) => !nonlocal.has(name)));
  return { names, globals: declared("global_statement") };
});

/** A scope for one call of a function or lambda, or for other code that runs as a function's body. */
export function functionScope(code: SyntaxNode, parent: Scope | undefined): Scope {
  return { kind: "function", parent, values: new Map(), ...localsOf(code) };
}

/** Whether `owner` is the scope of the very function that `name` is in, and nothing else can assign it. */
export function isOwnVariable(name: SyntaxNode, owner: Scope): boolean {
  let code = name.parent;
  while (code && !OWN_SCOPE.has(code.type)) code = code.parent;
  return !!code && localsOf(code).names === owner.names && !typeParametersOf(code).length &&
    !/\bnonlocal\b/.test(code.text);
}

export function parametersOf(code: SyntaxNode): SyntaxNode[] {
  return code.child("parameters")?.children.flatMap(firstIdentifier) ?? [];
}

/** The default of a parameter, by the parameter's name. */
export function defaultOf(parameter: SyntaxNode): SyntaxNode | undefined {
  return parameter.outer.child("value");
}

export function typeParametersOf(definition: SyntaxNode): SyntaxNode[] {
  return definition.child("type_parameters")?.children.flatMap(firstIdentifier) ?? [];
}

export function firstIdentifier(node: SyntaxNode | undefined): SyntaxNode[] {
  return !node ? [] : node.type === "identifier" ? [node] : firstIdentifier(node.children[0]);
}

/** The plain names in the target of an assignment, `for`, `with` or `del`. */
export function targetNames(target: SyntaxNode): SyntaxNode[] {
  if (target.type === "identifier") return [target];
  return SEQUENCES.has(target.type) ? target.children.flatMap(targetNames) : [];
}

/** The names that a `case` pattern captures. */
export function captures(pattern: SyntaxNode): SyntaxNode[] {
  return pattern.descendants().filter((node) => {
    if (node.type !== "identifier" || node.text === "_") return false;
    const parent = node.outer;
    if (parent.type !== "dotted_name") return parent.type !== "keyword_pattern";
    return parent.children.length === 1 && parent.outer.type !== "class_pattern";
  });
}

function namesBoundBy(node: SyntaxNode): SyntaxNode[] {
  switch (node.type) {
    case "assignment":
    case "augmented_assignment":
    case "for_statement":
      return targetNames(node.part("left"));
    case "as_pattern_target":
    case "delete_statement":
      return node.children.flatMap(targetNames);
    case "named_expression":
    case "function_definition":
    case "class_definition":
      return [node.part("name")];
    case "type_alias_statement":
      return /^type\s+\w/.test(node.text) ? firstIdentifier(node) : [];
    case "import_statement":
    case "import_from_statement":
      return node.childrenOf("name").flatMap((name) => firstIdentifier(name.child("alias") ?? name));
    case "case_clause":
      return node.children.filter((child) => child.type === "case_pattern").flatMap(captures);
    default:
      return [];
  }
}
