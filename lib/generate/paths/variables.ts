// Where a variable's value comes from and where it goes, as far as that is certain.
import { keywordArgument, positionalArguments } from "../../source/program/expressions.ts";
import type { Binding, Graph, SyntaxNode } from "../../source/program/mod.ts";
import { parametersOf } from "../../source/program/walk/scope.ts";
import { remembered } from "../../source/program/remembered.ts";
import { groupBy, unique } from "../../support/collections.ts";

const SCOPE = /^(function_definition|lambda|\w+_comprehension|generator_expression)$/;
const LOOP = /^for_(statement|in_clause)$/;

/** One way in which a variable gets a value: all of an expression, or each of its items. */
export interface Source {
  node: SyntaxNode;
  isItems: boolean;
}

export class Variables {
  readonly #readsAt;
  readonly #bindings: Binding[];

  constructor(private readonly graph: Graph, private readonly results: string[]) {
    this.#readsAt = groupBy(graph.reads, ({ node }) => node);
    this.#bindings = [...graph.bindings.values()].flat();
  }

  /** Undefined if any of them is unknown. */
  sourcesOf(name: SyntaxNode): Source[] | undefined {
    const scope = scopeOf(name);
    const sources = scope
      ? mentionsIn(scope, name.name).filter(isStore).flatMap((store) => this.#sourcesOfLocal(store, scope))
      : this.#bindingsSeenBy(name).map(sourceOfBinding);
    const known = sources.flatMap((source) => source ?? []);
    return known.length && known.length === sources.length ? known : undefined;
  }

  isGlobal(name: SyntaxNode): boolean {
    return !scopeOf(name);
  }

  /** The reads that may see what is assigned to `target`, or undefined if the value is one of the results. */
  readsOf(target: SyntaxNode): SyntaxNode[] | undefined {
    const scope = scopeOf(target);
    if (scope) return mentionsIn(scope, target.name).filter((name) => !isStore(name));
    const given = target.outer.child("right");
    const own = this.#bindings.filter(({ name, value, itemOf }) =>
      name === target.name && (value ?? itemOf) === given
    );
    const isResult = this.results.includes(target.name) &&
      own.some((binding) => this.graph.final.get(target.name)?.includes(binding));
    if (!own.length || isResult) return undefined;
    const reads = this.graph.reads.filter(({ sources }) => sources.some((source) => own.includes(source)));
    return unique(reads.map(({ node }) => node));
  }

  /** The parameter of one of the notebook's own functions that gets this argument. */
  parameterFor(argument: SyntaxNode, call: SyntaxNode): SyntaxNode | undefined {
    const callee = call.children[0];
    const [binding, ...others] = callee.type === "identifier" ? this.#bindingsSeenBy(callee) : [];
    if (binding?.kind !== "function" || others.length) return undefined;
    const definition = binding.statement.node;
    if (definition.type !== "function_definition") return undefined;
    return parametersOf(definition).find((parameter) =>
      argumentFor(parameter, definition, call) === argument
    );
  }

  #bindingsSeenBy(name: SyntaxNode): Binding[] {
    return unique(this.#readsAt.get(name)?.flatMap(({ sources }) => sources) ?? []);
  }

  #sourcesOfLocal(store: SyntaxNode, scope: SyntaxNode): (Source | undefined)[] {
    const { outer } = store;
    if (outer.type === "assignment" || LOOP.test(outer.type)) {
      const node = outer.child("right");
      return [node && { node, isItems: outer.type !== "assignment" }];
    }
    if (outer.type === "as_pattern_target") return [{ node: outer.outer.children[0], isItems: false }];
    const isPlainFunction = scope.type === "function_definition" && scope.outer.type === "module";
    if (!isPlainFunction || !parametersOf(scope).includes(store)) return [undefined];
    const uses = unique(
      this.graph.reads.filter(({ name }) => name === scope.part("name").name).map(({ node }) => node),
    );
    return uses.map((use) => {
      const node = use.field === "function" && (argumentFor(store, scope, use.outer) ?? outer.child("value"));
      return node ? { node, isItems: false } : undefined;
    });
  }
}

function sourceOfBinding({ value, itemOf, kind, name, statement }: Binding): Source | undefined {
  if (value) return { node: value, isItems: false };
  // Unpacking gives parts of an item.
  if (itemOf?.outer.child("left")?.type === "identifier") return { node: itemOf, isItems: true };
  const opened = kind !== "with" ? [] : statement.node.descendants()
    .filter((node) => node.type === "as_pattern_target" && node.text === name);
  return opened.length === 1 ? { node: opened[0].outer.children[0], isItems: false } : undefined;
}

/** The function or comprehension whose own variable this is. */
function scopeOf(name: SyntaxNode): SyntaxNode | undefined {
  for (let scope = name.parent; scope; scope = scope.parent) {
    if (SCOPE.test(scope.type) && mentionsIn(scope, name.name).some(isStore)) return scope;
  }
}

function mentionsIn(scope: SyntaxNode, name: string): SyntaxNode[] {
  return variablesIn(scope).get(name) ?? [];
}

const variablesIn = remembered((scope: SyntaxNode) => {
  const names = scope.descendants().filter(({ type, field, parent }) =>
    type === "identifier" && field !== "attribute" &&
    !(field === "name" && /^(keyword_argument|function_definition)$/.test(parent?.type ?? ""))
  );
  return groupBy(names, ({ name }) => name);
});

function isStore(name: SyntaxNode): boolean {
  const { outer, field } = name;
  if (/pattern(_list|_target)?$|parameters$/.test(outer.type)) return outer.type !== "as_pattern";
  if (outer.type.endsWith("parameter")) return name === outer.children[0];
  if (outer.type === "named_expression") return field === "name";
  return field === "left" && (/assignment$/.test(outer.type) || LOOP.test(outer.type));
}

function argumentFor(
  parameter: SyntaxNode,
  definition: SyntaxNode,
  call: SyntaxNode,
): SyntaxNode | undefined {
  const given = positionalArguments(call);
  const isByPlace = !given.some(({ type }) => type === "list_splat");
  const at = parametersOf(definition).indexOf(parameter);
  return keywordArgument(call, parameter.name) ?? (isByPlace ? given[at] : undefined);
}
