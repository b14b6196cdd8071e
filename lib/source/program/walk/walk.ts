import { factOf } from "../library/lookup.ts";
import type { SyntaxNode } from "../syntax_node.ts";
import type { Bound, Listener } from "./listener.ts";
import {
  COMPREHENSIONS,
  firstIdentifier,
  functionScope,
  newScope,
  ownerOf,
  type Scope,
  SEQUENCES,
  targetNames,
  typeParametersOf,
} from "./scope.ts";
import { CONTROL_FLOW } from "./walk_control_flow.ts";

/** Goes through code as Python would run it, with Python's scoping, and tells a listener what happens. */
export class Walker {
  constructor(readonly listener: Listener, readonly scope?: Scope) {}

  within(scope: Scope | undefined): Walker {
    return new Walker(this.listener, scope);
  }

  visit(node: SyntaxNode | undefined): void {
    if (!node) return;
    const visitor = VISITORS.get(node.type);
    if (visitor) visitor(this, node);
    else for (const child of node.children) this.visit(child);
    this.listener.evaluated?.(node);
  }

  visitAll(nodes: SyntaxNode[]): void {
    for (const node of nodes) this.visit(node);
  }

  maybeVisit(node: SyntaxNode | undefined, guarded = false): void {
    if (node) this.listener.branch([() => this.visit(node)], { guarded });
  }

  /** From 3.14 on, Python evaluates an annotation only when asked. */
  visitAnnotation(node: SyntaxNode | undefined): void {
    if (node) this.listener.branch([() => this.visit(node)], { isAnnotation: true });
  }

  assign(target: SyntaxNode, bound: Bound): void {
    if (target.type === "identifier") {
      if (this.scope?.kind === "class") this.scope.names.add(target.name);
      return this.listener.bind(target, ownerOf(this.scope, target.name), bound);
    }
    if (!SEQUENCES.has(target.type)) {
      this.visit(target);
      return this.listener.store?.(target, bound.value);
    }
    const { kind, value, itemOf } = bound;
    if (target.type === "as_pattern_target") return this.assign(target.children[0], bound);
    const paired = value && /^(expression_list|tuple|list)$/.test(value.type) &&
      value.children.length === target.children.length &&
      ![...value.children, ...target.children].some((item) => item.type.includes("splat"));
    target.children.forEach((item, at) =>
      this.assign(item, paired ? { kind, value: value.children[at] } : { kind, itemOf: value ?? itemOf })
    );
  }

  delete(target: SyntaxNode): void {
    if (SEQUENCES.has(target.type)) return target.children.forEach((item) => this.delete(item));
    this.visit(target);
    if (target.type === "identifier") this.listener.unbind(target, ownerOf(this.scope, target.name));
    else this.listener.store?.(target, undefined);
  }

  /** The body of a function, lambda or generator that was made in this scope. */
  visitDeferred(code: SyntaxNode, prepare?: (scope: Scope) => void): void {
    if (code.type === "generator_expression") return this.comprehend(code);
    const scope = functionScope(code, this.scope);
    prepare?.(scope);
    this.within(scope).visit(code.child("body"));
  }

  /** The rest of a comprehension, whose first iterable has been evaluated. */
  comprehend(node: SyntaxNode): void {
    const clauses = node.children.filter((child) => child.field !== "body");
    const names = clauses.flatMap((clause) => clause.childrenOf("left").flatMap(targetNames));
    const inner = this.within(newScope("comprehension", this.scope, names.map((name) => name.name)));
    const from = (at: number): void => {
      const clause = clauses[at];
      if (!clause) return inner.visit(node.child("body"));
      const over = clause.child("right");
      if (at > 0) inner.visit(over ?? clause);
      this.listener.branch([() => {
        if (over) inner.assign(clause.part("left"), { kind: "for", itemOf: over });
        from(at + 1);
      }], { over });
    };
    from(0);
  }
}

function comprehension(walker: Walker, node: SyntaxNode): void {
  walker.visitAll(node.children[1].childrenOf("right"));
  const given = node.outer.type === "argument_list" && node.outer.children[0] === node ? node.outer : node;
  const consumer = given.field === "arguments" ? given.outer.children[0] : undefined;
  const name = consumer?.type === "attribute" ? `?.${consumer.last.text}` : consumer?.text ?? "?";
  const atOnce = node.type !== "generator_expression" || factOf(name).consumes;
  if (!atOnce) return walker.listener.defer(node, walker.scope);
  walker.comprehend(node);
  if (node.type === "generator_expression") walker.listener.consumed?.(node);
}

function assignment(walker: Walker, node: SyntaxNode): void {
  const targets = [];
  let value: SyntaxNode | undefined = node;
  for (; value?.type === "assignment"; value = value.child("right")) targets.push(value.part("left"));
  walker.visit(value);
  if (value) { for (const target of targets) walker.assign(target, { kind: "assignment", value }); }
  if (walker.scope?.kind !== "function") walker.visitAnnotation(node.child("type"));
}

/** The walker for what a definition's type parameters can be seen from. */
function generic(walker: Walker, definition: SyntaxNode): Walker {
  const names = typeParametersOf(definition).map((name) => name.name);
  if (walker.scope?.kind === "class") names.push(...names.length ? walker.scope.names : []);
  return names.length ? walker.within(newScope("function", walker.scope, names)) : walker;
}

function functionDefinition(walker: Walker, node: SyntaxNode): void {
  const parameters = node.child("parameters")?.children ?? [];
  for (const parameter of parameters) walker.visit(parameter.child("value"));
  const annotations = [...parameters.map((parameter) => parameter.child("type")), node.child("return_type")];
  for (const annotation of annotations) generic(walker, node).visitAnnotation(annotation);
  walker.listener.defer(node, walker.scope);
  if (node.type !== "lambda") walker.assign(node.part("name"), { kind: "function", value: node });
}

function importStatement(walker: Walker, node: SyntaxNode): void {
  const from = node.type === "future_import_statement" ? "__future__" : node.child("module_name")?.text ?? "";
  if (node.children.at(-1)?.type === "wildcard_import") walker.listener.importAll?.(from, node, walker.scope);
  for (const imported of node.childrenOf("name")) {
    const alias = imported.child("alias");
    const [name] = firstIdentifier(alias ?? imported);
    const path = alias ? imported.part("name").text : name.text;
    walker.assign(name, { kind: "import", origin: from ? `${from}.${path}` : path });
  }
}

const VISITORS = new Map(Object.entries<(walker: Walker, node: SyntaxNode) => void>({
  ...CONTROL_FLOW,
  ...Object.fromEntries([...COMPREHENSIONS].map((type) => [type, comprehension])),
  identifier: (walker, node) => walker.listener.read(node, ownerOf(walker.scope, node.name)),
  integer: (walker, node) => walker.listener.placeholder?.(node, walker.scope),
  attribute: (walker, node) => walker.visit(node.children[0]),
  member_type: (walker, node) => walker.visit(node.children[0]),
  keyword_argument: (walker, node) => walker.visit(node.child("value")),
  call(walker, node) {
    walker.visitAll(node.children);
    walker.listener.call?.(node);
  },
  assignment,
  augmented_assignment(walker, node) {
    const target = node.part("left");
    walker.visitAll(node.children);
    if (target.type === "identifier") walker.assign(target, { kind: "augmented" });
    else walker.listener.store?.(target, node.child("right"));
  },
  named_expression(walker, node) {
    let scope = walker.scope;
    while (scope?.kind === "comprehension") scope = scope.parent;
    walker.visit(node.child("value"));
    walker.within(scope).assign(node.part("name"), { kind: "assignment", value: node.child("value") });
  },
  delete_statement: (walker, node) => walker.delete(node.children[0]),
  global_statement({ scope }, node) {
    if (scope?.kind === "class") node.children.forEach((name) => scope.globals.add(name.name));
  },
  nonlocal_statement() {},
  type_alias_statement(walker, node) {
    // The grammar also takes `type(x).a = 1` for one.
    if (/^type\s+\w/.test(node.text)) walker.assign(firstIdentifier(node)[0], { kind: "other" });
    else walker.visitAll(node.children);
  },
  function_definition: functionDefinition,
  lambda: functionDefinition,
  class_definition(walker, node) {
    const outer = generic(walker, node);
    outer.visit(node.child("superclasses"));
    outer.within(newScope("class", outer.scope, ["__module__", "__qualname__"])).visit(node.child("body"));
    walker.assign(node.part("name"), { kind: "class", value: node });
  },
  import_statement: importStatement,
  import_from_statement: importStatement,
  future_import_statement: importStatement,
}));
