// The fallback for code that finds its variables by name: each stage is a script, and all share one namespace.
import { groupBy } from "../../support/collections.ts";
import type { Context } from "../code/context.ts";
import { quote } from "../code/text.ts";
import type { Lowered } from "../lower/notebook.ts";
import { outlineOf } from "./outline.ts";
import { introductionOf } from "./words/prose.ts";
import { startOfRun } from "./run.ts";
import type { Plan, Stage } from "./types.ts";
import type { Prose } from "../../support/prose.ts";

/** Cells in a row that share a topic are one script. */
export function planScripts(
  lowered: Lowered,
  results: readonly string[],
  plain: Prose,
  context: Context,
): Plan {
  const { names, lean, module } = context;
  const { topics } = outlineOf(context);
  const stages: Stage[] = [];
  for (
    const [cell, statements] of groupBy(
      lowered.pieces.filter(({ isParameter }) => !isParameter),
      ({ cell }) => cell.index,
    )
  ) {
    const topic = topics.get(cell) ?? "load";
    if (stages.at(-1)?.topic !== topic) {
      const again = stages.some((stage) => stage.topic === topic) ? `from_cell_${cell + 1}` : "";
      const name = [module, topic, again].filter(Boolean).join("_");
      stages.push({
        name,
        kind: "computes",
        topic,
        cells: [],
        statements: [],
        inputs: [],
        outputs: [],
        mutates: [],
        deletes: [],
        prose: [],
      });
    }
    stages[stages.length - 1].cells.push(cell);
    stages[stages.length - 1].statements.push(...statements);
  }
  const namespace = names.fresh("namespace");
  const type = names.imported({ module: "typing", member: "Any" });
  const hidden = results.filter((name) => name.startsWith("_")).map(quote);
  return {
    ...startOfRun(lowered, context, { asScripts: true }),
    prose: introductionOf(context.graph.notebook),
    definitions: [],
    stages,
    results: lean ? results.map((name) => ({ name, type, expression: `${namespace}[${quote(name)}]` })) : [],
    moreResults: lean ? [] : [`${names.helper("results_in")}(${[namespace, ...hidden].join(", ")})`],
    scripts: { plain, namespace, given: lowered.given },
  };
}
