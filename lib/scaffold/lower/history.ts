import type { CellFacts } from "../../analysis/graph.ts";
import { replace } from "../code/insert.ts";
import type { Edit } from "../code/text.ts";
import { globalUses } from "../code/uses.ts";

/** How the cells read IPython's output history, if they do: edits that spell `_` and `_3` through `Out`. */
export function historyEdits(cells: readonly CellFacts[]): Map<CellFacts, Edit[]> | undefined {
  const edits = new Map<CellFacts, Edit[]>();
  const own = new Set<string>();
  for (const facts of cells) {
    for (const { name, node, action } of globalUses(facts.syntax.tree).uses) {
      if (action !== "read") own.add(name);
      const text = own.has(name) ? undefined : throughOut(name);
      if (text) edits.set(facts, [...edits.get(facts) ?? [], replace(node, text)]);
    }
  }
  return edits.size ? edits : undefined;
}

function throughOut(name: string): string | undefined {
  if (name === "Out" || name === "_oh") return "Out";
  if (/^_\d+$/.test(name)) return `Out[${name.slice(1)}]`;
  if (/^_{1,3}$/.test(name)) return `Out.latest(${name.length > 1 ? name.length : ""})`;
}
