import { isPython2Name, PYTHON_2_ADVICE } from "../../../running/environment/errors.ts";
import type { Finding } from "../finding.ts";
import type { Graph, Read } from "../../../source/program/graph.ts";
import { missingNames } from "../../../source/program/missing_names.ts";
import { actor, placeOf } from "./rule.ts";
import { cellLabel } from "../../../source/notebook/cell_names.ts";
import { type Prose, prose } from "../../../support/prose.ts";

/** A cell reads a name that no cell gives it, so a clean run stops with NameError. */
export function* undefinedName(graph: Graph): Iterable<Finding> {
  for (const { read, fails, later } of missingNames(graph)) {
    if (!fails || later) continue;
    yield {
      kind: "undefined_name",
      severity: "error",
      ...placeOf(read, read.deletion?.cell),
      names: [read.name],
      message: prose(actor(read), ` reads \`${read.name}\`, `, explanation(graph, read)),
    };
  }
}

function explanation(graph: Graph, { name, deletion, sources }: Read): Prose {
  if (deletion?.node.parent?.type === "as_pattern_target") {
    return prose(
      "which ended with its `except` block in ",
      cellLabel(deletion.cell),
      ". Assign it to another name there.",
    );
  }
  if (deletion) {
    return prose("which ", cellLabel(deletion.cell), " has deleted. Delete it later, or define it again.");
  }
  if (sources.length) {
    return prose(
      "which ",
      cellLabel(sources[0].cell),
      " defines only in a branch that is not taken. Define it there on every path.",
    );
  }
  if (isPython2Name(name)) return `which only Python 2 has. ${PYTHON_2_ADVICE}`;
  if (name === "__file__") return "which a notebook does not have. Use `pathlib.Path.cwd()`.";
  return graph.bindings.has(name)
    ? "which cells update but none defines. Give it a first value."
    : "which no cell defines. Define or import it: the cell that did may have been deleted.";
}
