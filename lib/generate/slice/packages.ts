import { distributionOf } from "../../running/environment/distributions.ts";
import type { Graph } from "../../source/program/graph.ts";
import { slug } from "../../source/program/naming.ts";
import { importedRoots } from "../code/imports.ts";
import type { RunFacts } from "../facts.ts";

/** What only the dropped code imported goes to the constraints, and what the package's `code` imports is direct. */
export function packagesFor(packages: RunFacts["packages"], whole: Graph, code: string[]) {
  const { direct, indirect } = packages;
  const distributions = (modules: string[]) => new Set(modules.map((module) => slug(distributionOf(module))));
  const before = distributions(whole.cells.flatMap(({ imports }) => [...imports]));
  const after = distributions(code.flatMap(importedRoots));
  const isDirect = (name: string) => after.has(slug(name)) || name in direct && !before.has(slug(name));
  const all = Object.entries({ ...indirect, ...direct });
  return {
    ...packages,
    direct: Object.fromEntries(all.filter(([name]) => isDirect(name))),
    indirect: Object.fromEntries(all.filter(([name]) => !isDirect(name))),
  };
}
