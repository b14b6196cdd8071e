import type { CellFacts } from "../../source/program/graph.ts";
import { replace } from "../code/insert.ts";
import type { Edit } from "../code/text.ts";
import { globalUses } from "../../source/program/uses.ts";

/** How the cells read IPython's history, if they do: edits that spell `_` and `_i3` through `Out` and `In`. */
export function historyEdits(cells: readonly CellFacts[]): Map<CellFacts, Edit[]> | undefined {
  const edits = new Map<CellFacts, Edit[]>();
  const own = new Set<string>();
  cells.forEach((facts, at) => {
    for (const { name, node, action } of globalUses(facts.syntax.tree).uses) {
      if (action !== "read") own.add(name);
      const text = own.has(name) ? undefined : throughOut(name) ?? throughIn(name, at + 1);
      if (text) edits.set(facts, [...edits.get(facts) ?? [], replace(node, text)]);
    }
  });
  return edits.size ? edits : undefined;
}

function throughOut(name: string): string | undefined {
  if (name === "Out" || name === "_oh") return "Out";
  if (/^_\d+$/.test(name)) return `Out[${name.slice(1)}]`;
  if (/^_{1,3}$/.test(name)) return `Out.latest(${name.length > 1 ? name.length : ""})`;
}

/** The package's `In` holds every cell from the start. */
function throughIn(name: string, number: number): string | undefined {
  if (name === "In" || name === "_ih") return `In[:${number + 1}]`;
  if (/^_i\d+$/.test(name)) return `In[${name.slice(2)}]`;
  if (/^_i{1,3}$/.test(name)) return `In[${Math.max(0, number - name.length + 1)}]`;
}
