import { dottedName, type Resolved } from "./expressions.ts";
import type { CellFacts, Graph } from "./graph.ts";
import { factOf } from "./library/lookup.ts";
import { type Literal, literalOf } from "./literals.ts";
import type { SyntaxNode } from "./syntax_node.ts";

/** A constant of the notebook that a run may be given another value for. */
export interface Parameter {
  name: string;
  type: Literal["type"];
  /** As JSON has it. */
  default: unknown;
  cell: number;
  /** The range of the value in the cell's source. */
  start: number;
  end: number;
}

/**
 * The literals that the cells tagged `parameters` assign. Without that tag, the literal constants of the opening
 * cells, up to the first that does any work, which nothing rebinds or changes.
 */
export function findParameters({ graph }: { graph: Graph }): Parameter[] {
  const tagged = graph.cells.filter(({ cell }) => cell.tags.includes("parameters"));
  const found = tagged.length
    ? tagged.flatMap(literalsIn)
    : openingCells(graph).flatMap(literalsIn).filter((parameter) => isConstant(parameter, graph));
  return found.filter(({ name }, at) => found.findLastIndex((other) => other.name === name) === at);
}

function openingCells({ cells, bindings, resolved }: Graph): CellFacts[] {
  const binding = new Set([...bindings.values()].flat().map(({ statement }) => statement));
  const working = cells.findIndex(({ statements }) =>
    statements.some((statement) => {
      const { node, escape } = statement;
      if (escape || /^\w*import|_definition$|_magic$/.test(node.type) || assignedLiteral(node)) return false;
      return binding.has(statement) || !preparesSession(resolved, node);
    })
  );
  return working === -1 ? cells : cells.slice(0, working + 1);
}

/** A docstring, a setting such as `plt.rcParams["a"] = 1`, or a call that does no work. */
function preparesSession(resolved: Resolved, statement: SyntaxNode): boolean {
  const [part] = statement.children;
  if (statement.type !== "expression_statement") return false;
  if (part.type !== "call") return part.type === "assignment" || part.type.endsWith("string");
  return !!factOf(dottedName(resolved, part.children[0])).preparesSession;
}

function literalsIn(facts: CellFacts): Parameter[] {
  const { cell, syntax, statements } = facts;
  if (syntax.cellMagics.length || cell.tags.includes("raises-exception")) return [];
  return statements.flatMap(({ node, escape }) => {
    const found = escape ? undefined : assignedLiteral(node);
    if (!found) return [];
    const [start, end] = [found.value.start, found.value.end].map((at) => inSource(at, facts));
    return [{ name: found.name, type: found.type, default: found.json, cell: cell.index, start, end }];
  });
}

function assignedLiteral(statement: SyntaxNode) {
  const assignment = statement.type === "expression_statement" ? statement.children[0] : undefined;
  const [left, value] = [assignment?.child("left"), assignment?.child("right")];
  if (assignment?.type !== "assignment" || left?.type !== "identifier" || !value) return undefined;
  const literal = literalOf(value);
  return literal && { name: left.text.normalize("NFKC"), value, ...literal };
}

function isConstant({ name, type, default: value }: Parameter, graph: Graph): boolean {
  const isEmpty = type === "none" || (typeof value === "object" && !Object.keys(value ?? {}).length);
  return !name.startsWith("_") && !isEmpty && graph.bindings.get(name)?.length === 1 &&
    !graph.mutations.some((mutation) => mutation.name === name) &&
    !graph.deferred.some(({ writes }) => writes.some((write) => write.name === name));
}

/** An offset into the cleaned code, as one into the source. Cleaning changes only the starts of lines. */
export function inSource(offset: number, { syntax: { code }, cell: { source } }: CellFacts): number {
  const line = code.slice(0, offset).split("\n").length;
  const lineEnd = (text: string) => text.split("\n").slice(0, line).join("\n").length;
  return lineEnd(source) - (lineEnd(code) - offset);
}
