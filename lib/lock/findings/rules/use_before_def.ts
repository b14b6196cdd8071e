import type { Finding } from "../finding.ts";
import type { Graph } from "../../../source/program/graph.ts";
import { missingNames } from "../../../source/program/missing_names.ts";
import { actor, placeOf } from "./rule.ts";
import { cellLabel } from "../../../source/notebook/cell_names.ts";
import { prose } from "../../../support/prose.ts";

/** A cell reads a name that only later code defines, so a clean run stops with NameError. */
export function* useBeforeDef(graph: Graph): Iterable<Finding> {
  for (const { read, fails, later } of missingNames(graph)) {
    if (!fails || !later) continue;
    const remedy = later.cell === read.cell
      ? `its own line ${later.at.line} defines it. Move that line up.`
      : prose(cellLabel(later.cell), " defines it. Move that cell up.");
    yield {
      kind: "use_before_def",
      severity: "error",
      ...placeOf(read, later.cell),
      names: [read.name],
      message: prose(actor(read), ` reads \`${read.name}\` before `, remedy),
    };
  }
  for (const read of graph.unboundLocals.filter(({ certain }) => certain)) {
    yield {
      kind: "use_before_def",
      severity: "error",
      ...placeOf(read),
      names: [read.name],
      message: prose(
        actor(read),
        ` reads \`${read.name}\` before the function assigns it, which makes it local there. `,
        "Pass it as a parameter, or declare it `global`.",
      ),
    };
  }
}
