import { cellNumbers } from "../../source/notebook/cell_names.ts";
import type { NotebookStart } from "../../source/notebook/notebook.ts";
import { groupBy, unique } from "../../support/collections.ts";
import { type Piece, piecesOf, prose } from "../../support/prose.ts";
import { type Finding, rankFindings } from "./finding.ts";

/** Ranks findings, and makes one of those of one kind about one name, then of those that differ only in the name. */
export function mergeFindings(findings: readonly Finding[], notebooks: NotebookStart[]): Finding[] {
  const byName = groupBy(
    rankFindings(findings),
    (finding) => finding.kind === "parse_error" ? finding : `${finding.kind} ${finding.names[0] ?? ""}`,
  );
  const alike = groupBy(
    [...byName.values()].map((group) => acrossCells(group, notebooks)),
    (finding) =>
      finding.severity === "error" || finding.names.length !== 1
        ? finding
        : JSON.stringify([finding.kind, finding.severity, finding.cells[0], piecesAbout([], finding)]),
  );
  return [...alike.values()].map(acrossNames);
}

function acrossCells(group: Finding[], notebooks: NotebookStart[]): Finding {
  const [first] = group;
  const others = unique(group.flatMap(({ cells }) => cells.slice(0, 1))).filter((cell) =>
    cell !== first.cells[0]
  );
  return {
    ...first,
    cells: unique([...first.cells, ...group.flatMap(({ cells }) => cells)]),
    names: unique(group.flatMap(({ names }) => names)),
    message: others.length
      ? prose(first.message, " Also in ", cellNumbers(others, notebooks), ".")
      : first.message,
  };
}

function acrossNames(group: Finding[]): Finding {
  if (group.length === 1) return group[0];
  const names = group.flatMap((finding) => finding.names);
  const cells = unique(group.flatMap((finding) => finding.cells));
  return { ...group[0], cells, names, message: prose(...piecesAbout(names, group[0])) };
}

/** The finding's message, with these names in place of its own. */
function piecesAbout(names: string[], { message }: Finding): Piece[] {
  return piecesOf(message).map((piece) => typeof piece === "object" && "names" in piece ? { names } : piece);
}
