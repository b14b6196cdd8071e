import { effectsOf } from "./effects/effects.ts";
import type { Graph, Statement } from "./graph.ts";

/** The statements and all that they need, but for those that are `replaced`. */
export function withNeeds(
  graph: Graph,
  statements: Statement[],
  replaced?: ReadonlySet<Statement>,
): Set<Statement> {
  const { byStatement } = effectsOf(graph);
  const found = new Set(statements.filter((one) => !replaced?.has(one)));
  for (const one of found) {
    for (const needed of byStatement.get(one)?.needs ?? []) if (!replaced?.has(needed)) found.add(needed);
  }
  return found;
}
