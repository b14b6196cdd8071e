import type { Finding } from "../finding.ts";
import type { Graph } from "../../../source/program/graph.ts";
import { fatalNames, type MissingName, missingNames } from "../../../source/program/missing_names.ts";
import { actor, named, placeOf } from "./rule.ts";
import { cellLabel } from "../../../source/notebook/cell_names.ts";
import { type Prose, prose } from "../../../support/prose.ts";

/** A name is missing where only a run can tell whether that matters: in a branch, or after `exec`. */
export function* maybeUndefined(graph: Graph): Iterable<Finding> {
  const fatal = fatalNames(graph);
  for (const missing of missingNames(graph)) {
    const { read, later, wildcard } = missing;
    if (fatal.has(read.name) || read.guessed || wildcard?.module) continue;
    if (read.unreachable && (read.sources.length || later)) continue;
    // A loop may read what its last turn bound, and a callback what its cell binds further down.
    if (later?.cell === read.cell && (read.loop || read.via)) continue;
    if (read.via && !wildcard && !graph.bindings.has(read.name)) continue;
    yield {
      kind: "maybe_undefined",
      severity: wildcard ? "info" : "warning",
      ...placeOf(read, later?.cell),
      names: [read.name],
      message: prose(actor(read), " may read ", named(read.name), ", ", explanation(missing)),
    };
  }
}

function explanation({ later, wildcard }: MissingName): Prose {
  if (wildcard) {
    return prose(
      "which only the dynamic code in ",
      cellLabel(wildcard.cell),
      " can have defined. Use a plain assignment or import.",
    );
  }
  return later
    ? prose("which ", cellLabel(later.cell), " defines only later. Move that definition up.")
    : "which nothing defines by then, so that path ends in NameError. Add the definition or remove the code.";
}
