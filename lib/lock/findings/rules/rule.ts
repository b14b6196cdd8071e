import type { Cell } from "../../../source/notebook/notebook.ts";
import { unique } from "../../../support/collections.ts";
import type { Finding } from "../finding.ts";
import type { Call, Graph, Site } from "../../../source/program/graph.ts";
import { cellLabel } from "../../../source/notebook/cell_names.ts";
import { type Piece, type Prose, prose } from "../../../support/prose.ts";

/** A query on the graph. It yields a finding for each cell at fault, and `mergeFindings` joins them. */
export type Rule = (graph: Graph) => Iterable<Finding>;

export function placeOf(site: Site, ...related: (Cell | undefined)[]): Pick<Finding, "cells" | "line"> {
  return { cells: unique([site.cell, ...related].flatMap((cell) => cell?.index ?? [])), line: site.at.line };
}

/** The subject of a message: the cell, and the function through which it acts. */
export function actor({ cell, via }: Site): Prose {
  return prose(cellLabel(cell), via ? `, through \`${via}\`,` : "");
}

/** A finding's name in its message. `mergeFindings` may put several there, so the message must read well with those. */
export function named(name: string): Piece {
  return { names: [name] };
}

/** A call as its author wrote it, without what may be data: `np.random.rand()`, `.sample()`. */
export function shownCall({ node }: Call): string {
  const callee = node.children[0];
  const plain = /^[\w.]{1,60}$/.test(callee.text);
  return `\`${plain ? callee.text : `.${callee.child("attribute")?.text ?? ""}`}()\``;
}
