import { cellNumbers } from "../../source/notebook/notebook.ts";
import { groupBy, unique } from "../../support/collections.ts";
import { quoted } from "../../support/text.ts";
import { type Finding, rankFindings } from "./finding.ts";

/** Ranks findings, and makes one of those of one kind about one name, then of those that differ only in the name. */
export function mergeFindings(findings: readonly Finding[]): Finding[] {
  const byName = groupBy(
    rankFindings(findings),
    (finding) => finding.kind === "parse_error" ? finding : `${finding.kind} ${finding.names[0] ?? ""}`,
  );
  const byText = groupBy(
    [...byName.values()].map(acrossCells),
    (finding) =>
      finding.severity === "error" || finding.names.length !== 1
        ? finding
        : [finding.kind, finding.severity, finding.cells[0], ...aroundName(finding)].join("\0"),
  );
  return [...byText.values()].map(acrossNames);
}

function acrossCells(group: Finding[]): Finding {
  const [first] = group;
  const others = unique(group.flatMap(({ cells }) => cells.slice(0, 1))).filter((cell) =>
    cell !== first.cells[0]
  );
  return {
    ...first,
    cells: unique([...first.cells, ...group.flatMap(({ cells }) => cells)]),
    names: unique(group.flatMap(({ names }) => names)),
    message: others.length ? `${first.message} Also in ${cellNumbers(others)}.` : first.message,
  };
}

function acrossNames(group: Finding[]): Finding {
  if (group.length === 1) return group[0];
  const names = group.flatMap((finding) => finding.names);
  const cells = unique(group.flatMap((finding) => finding.cells));
  return { ...group[0], cells, names, message: aroundName(group[0]).join(quoted(names)) };
}

function aroundName({ message, names }: Finding): string[] {
  return message.split(`\`${names[0]}\``);
}
