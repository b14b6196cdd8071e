// Finds the expressions that calls use as paths.
import { dottedName, positionalArguments } from "../../source/program/expressions.ts";
import { factOf, fileUses, type Graph, type SyntaxNode } from "../../source/program/mod.ts";
import type { Evaluator } from "./evaluate.ts";
import type { Need } from "./flow.ts";

/** `alter` is to move, copy or remove. */
export type Access = "read" | "write" | "list" | "make folder" | "alter";

export interface Taker {
  call: SyntaxNode;
  access: Access;
  need: Need;
  /** The argument is a path whatever it holds. Otherwise it takes a file of the run to show that. */
  isCertain: boolean;
  /** The table has no row for the call, so the argument may be anything. */
  isGuess?: boolean;
}

export function takersIn(graph: Graph, evaluator: Evaluator): Map<SyntaxNode, Taker> {
  const takers = new Map<SyntaxNode, Taker>();
  for (const { call: { node: call, name }, argument, access } of fileUses(graph)) {
    const takesPaths = !!factOf(name).takesPathObjects;
    const need = takesPaths ? "any path" : "text";
    const isCertain = takesPaths || name.startsWith("glob.");
    takers.set(argument, { call, access: access === "update" ? "write" : access, need, isCertain });
  }
  for (
    const call of graph.cells.flatMap(({ syntax }) => syntax.tree.descendants()).filter(({ type }) =>
      type === "call"
    )
  ) {
    for (const [argument, taker] of otherTakers(call, graph, evaluator)) {
      if (!takers.has(argument) || taker.isCertain && !takers.get(argument)?.isCertain) {
        takers.set(argument, taker);
      }
    }
  }
  return takers;
}

/** What the table does not tell from the callee's name. */
function otherTakers(call: SyntaxNode, { resolved }: Graph, evaluator: Evaluator): [SyntaxNode, Taker][] {
  const callee = call.children[0];
  const [name, receiver] = [dottedName(resolved, callee), callee.child("object")];
  if (receiver && evaluator.valueOf(receiver).isPath) {
    const { file, role } = factOf(`pathlib.Path().${callee.last.text}`);
    const writes = callee.last.text === "open" && /^\(\s*(mode\s*=\s*)?['"][wxa]/.test(call.children[1].text);
    const access = writes || file?.access === "update"
      ? "write"
      : file?.access ?? (role === "alters disk" && "alter");
    return access ? [[receiver, { call, access, need: "any path", isCertain: true }]] : [];
  }
  const { role = "unknown", file, altersPaths } = factOf(name);
  if (altersPaths) {
    return positionalArguments(call).slice(0, altersPaths)
      .map((argument) => [argument, { call, access: "alter", need: "text", isCertain: true }]);
  }
  const isImported = !name.startsWith("?") && !/[([]/.test(name);
  if (role !== "unknown" || file || !isImported) return [];
  return call.children[1].children.map((argument) => [
    argument.type === "keyword_argument" ? argument.part("value") : argument,
    { call, access: "read", need: "text", isCertain: false, isGuess: true },
  ]);
}
