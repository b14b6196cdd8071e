// The notebook's functions. One that new rows need moves to `predictor.py`, where the notebook's variables are out of
// reach. So each variable that it reads is "lifted": it becomes a keyword of the function.
import type { SyntaxNode } from "../../source/program/mod.ts";
import { globalUses } from "../../source/program/uses.ts";
import { unique } from "../../support/collections.ts";
import { nameFrom } from "./naming.ts";

export interface Definition {
  /** Its name in the notebook, and in `predictor.py`. */
  name: string;
  movedName: string;
  /** Its place among the top-level statements. */
  at: number;
  code: SyntaxNode;
  /** The same function as a lambda, if all it does is return. */
  asLambda?: SyntaxNode;
  isMovable: boolean;
  /** A call can be followed statement by statement. */
  isFollowable: boolean;
  /** The notebook's variables that it names. */
  globals: string[];
  /** The other functions that it names. */
  uses: Map<string, Definition>;
  lifted: Lifted[];
}

export interface Lifted {
  name: string;
  /** What the notebook passes for it. */
  expression: string;
  /** The code that `name` replaces in the function. */
  nodes: SyntaxNode[];
}

/** `train.age.mean()` for the name `train`: around each of the `free` names, all that does not depend on the function's own. */
export function outerExpressions(code: SyntaxNode, free: SyntaxNode[]): SyntaxNode[] {
  const isOuter = (node: SyntaxNode) =>
    node.descendants().every((one) =>
      one.type !== "identifier" || /^(?:attribute|name)$/.test(one.field ?? "") || free.includes(one)
    );
  const found = free.map((name) => {
    let node = name;
    const isChained = (part: SyntaxNode) =>
      /^(?:attribute|subscript|call)$/.test(part.outer.type) && part.outer.children[0] === part;
    while (node.outer !== code && isChained(node) && isOuter(node.outer)) node = node.outer;
    // A method is called on the frozen object, and is not frozen itself.
    return node !== name && node.type === "attribute" && isChained(node) && node.outer.type === "call"
      ? node.children[0]
      : node;
  });
  return unique(found).filter((node) =>
    !found.some((outer) => outer !== node && outer.start <= node.start && node.end <= outer.end)
  );
}

/** The names in `code` that are not its own. */
export function freeNames(code: SyntaxNode): SyntaxNode[] {
  return globalUses(code).uses.filter(({ action }) => action === "read").map(({ node }) => node);
}

/** Whether a function can stand in another module, given which names mean the same there. */
export function isMovable(code: SyntaxNode, isProvided: (name: string) => boolean): boolean {
  const { start } = code.part("body");
  const readsVariableEarly = freeNames(code).some((node) => node.start < start && !isProvided(node.name));
  return !readsVariableEarly &&
    !code.descendants().some(({ type }) => /^(?:global_statement|async)$/.test(type));
}

export function isFollowable(code: SyntaxNode): boolean {
  const hasSplat = code.part("parameters").descendants().some(({ type }) => type.endsWith("_splat_pattern"));
  return !hasSplat && !code.descendants().some(({ type }) => type === "yield");
}

/** A function that only a library calls runs for each row, so it gets `age_mean` and not the table. */
export function liftedExpressions({ code, globals }: Definition): Lifted[] {
  const lifted = new Map<string, Lifted>();
  const taken = new Set(code.descendants().map(({ text }) => text));
  for (const node of outerExpressions(code, freeNames(code))) {
    if (!freeNames(node).some(({ name }) => globals.includes(name))) continue;
    let name = node.type === "identifier" ? node.name : lifted.get(node.text)?.name ?? nameFrom(node.text);
    while (node.type !== "identifier" && !lifted.has(node.text) && taken.has(name)) name += "_";
    taken.add(name);
    lifted.set(node.text, {
      name,
      expression: node.text,
      nodes: [...lifted.get(node.text)?.nodes ?? [], node],
    });
  }
  return [...lifted.values()];
}

/** What the notebook, or the function `caller`, passes for a lifted variable. */
export function passedFor({ expression }: Lifted, caller: Definition | undefined): string {
  return caller?.lifted.find((own) => own.expression === expression)?.name ?? expression;
}

/** The variables that a function names, and those of the functions that it names. */
export function liftedNames(definition: Definition): Lifted[] {
  const reached = new Set([definition]);
  for (const { uses } of reached) uses.forEach((used) => reached.add(used));
  const isLocal = (name: string) =>
    !definition.globals.includes(name) && definition.code.descendants().some((node) => node.text === name);
  return unique([...reached].flatMap(({ globals }) => globals))
    .map((name) => ({ name: isLocal(name) ? `outer_${name}` : name, expression: name, nodes: [] }));
}
