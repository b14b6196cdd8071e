import type { Cell, Notebook } from "../../source/notebook/notebook.ts";
import type { Finding } from "./finding.ts";

const COMMENT = /#\s*nbproof:\s*ignore\b(?:\s*\[([^\]\n]*)\])?/g;
const TAG = /^nbproof-ignore(?::(.+))?$/;

/**
 * Drops the findings that their cell at fault silences, by a comment `# nbproof: ignore[kind, kind:name]`
 * or a tag `nbproof-ignore:kind`. With no kind, the cell silences them all.
 */
export function withoutSilenced(notebook: Notebook, findings: readonly Finding[]): Finding[] {
  return findings.filter(({ kind, cells, names }) => {
    const cell = notebook.cells[cells[0]];
    return !cell ||
      !silencedIn(cell).some((entry) =>
        entry === "*" || entry === kind || names.some((name) => entry === `${kind}:${name}`)
      );
  });
}

function silencedIn(cell: Cell): string[] {
  return [...cell.source.matchAll(COMMENT), ...cell.tags.map((tag) => TAG.exec(tag))]
    .flatMap((match) => match ? (match[1] ?? "*").split(",").map((entry) => entry.trim()) : []);
}
