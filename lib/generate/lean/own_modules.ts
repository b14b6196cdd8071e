import { resolve } from "node:path";
import { dottedName } from "../../source/program/expressions.ts";
import type { Graph, Statement } from "../../source/program/graph.ts";
import { exists } from "../../support/paths.ts";
import { importedRoots } from "../code/imports.ts";
import type { RunFacts } from "../facts.ts";

/** The project's own modules that the code imports, and that the run loaded. By their path below `src/`. */
export function ownModules(
  graph: Graph,
  facts: RunFacts,
  cwd: string,
): Map<string, { from: string; text: string }> {
  const loaded = facts.inputs.filter((path) =>
    path.endsWith(".py") && !facts.outputs.includes(path) && exists(resolve(cwd, path))
  );
  const found = new Map<string, { from: string; text: string }>();
  const roots = new Set(graph.cells.flatMap(({ imports }) => [...imports]));
  for (const root of roots) {
    for (const path of loaded) {
      const place = new RegExp(`(?<=^|/)${root}(?:\\.py|/.*)$`).exec(path)?.[0];
      if (!place || found.has(place)) continue;
      const from = resolve(cwd, path);
      const text = Deno.readTextFileSync(from).replaceAll("\r\n", "\n");
      found.set(place, { from, text });
      importedRoots(text).forEach((other) => roots.add(other));
    }
  }
  return found;
}

/** The statements that only extend `sys.path`. */
export function pathStatements({ mutations, bindings, resolved }: Graph): Set<Statement> {
  const binding = new Set([...bindings.values()].flat().map(({ statement }) => statement));
  return new Set(
    mutations.filter(({ node, via }) => !via && /^sys\.path\b/.test(dottedName(resolved, node)))
      .map(({ statement }) => statement).filter((statement) => !binding.has(statement)),
  );
}
