import type { Context } from "./context.ts";

/** Whether the package's modules start with `from __future__ import annotations`, the one future import that still matters. */
export function postponesAnnotations({ facts, graph }: Pick<Context, "facts" | "graph">): boolean {
  // Before 3.9, `list[str]` cannot be evaluated.
  return /^3\.[78]\./.test(facts?.pythonVersion ?? "") ||
    graph.bindings.get("annotations")?.[0].origin === "__future__.annotations";
}
