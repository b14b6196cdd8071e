import { type Cell, cellLabel } from "../../../source/notebook/notebook.ts";
import { unique } from "../../../support/collections.ts";
import type { Finding } from "../finding.ts";
import type { Call, Graph, Site } from "../../../source/program/graph.ts";

/**
 * A query on the graph. It yields a finding for each cell at fault, and `mergeFindings` joins them. So that it can
 * join names too, a message that is not an error's reads as well with several names as with one.
 */
export type Rule = (graph: Graph) => Iterable<Finding>;

export function placeOf(site: Site, ...related: (Cell | undefined)[]): Pick<Finding, "cells" | "line"> {
  return { cells: unique([site.cell, ...related].flatMap((cell) => cell?.index ?? [])), line: site.at.line };
}

/** The subject of a message: the cell, and the function through which it acts. */
export function actor({ cell, via }: Site): string {
  return via ? `${cellLabel(cell)}, through \`${via}\`,` : cellLabel(cell);
}

/** A call as its author wrote it, without what may be data: `np.random.rand()`, `.sample()`. */
export function shownCall({ node }: Call): string {
  const callee = node.children[0];
  const plain = /^[\w.]{1,60}$/.test(callee.text);
  return `\`${plain ? callee.text : `.${callee.child("attribute")?.text ?? ""}`}()\``;
}
