import { groupBy, unique } from "../../../support/collections.ts";
import { quoted } from "../../../support/text.ts";
import type { Finding } from "../finding.ts";
import type { Graph } from "../../../source/program/graph.ts";
import { missingNames } from "../../../source/program/missing_names.ts";
import { placeOf } from "./rule.ts";
import { prose } from "../../../support/prose.ts";
import { cellLabel } from "../../../source/notebook/cell_names.ts";

/** Cells read names that no cell defines and that a star import may or may not supply. */
export function* maybeStarImport(graph: Graph): Iterable<Finding> {
  const reads = missingNames(graph).filter(({ wildcard }) => wildcard?.module).map(({ read }) => read);
  if (!reads.length) return;
  const names = [...groupBy(reads, (read) => read.name).keys()];
  const modules = unique(graph.wildcards.flatMap(({ module }) => module ?? []));
  const { cell, via } = reads[0];
  yield {
    kind: "maybe_star_import",
    severity: "warning",
    ...placeOf(reads[0], ...unique(reads.map((read) => read.cell))),
    names,
    message: prose(
      "From ",
      cellLabel(cell),
      via ? `, through \`${via}\`` : "",
      ` on, the notebook reads ${quoted(names)}, which only a star import of ${quoted(modules)} can supply. `,
      "Import by name, so that a missing one shows.",
    ),
  };
}
