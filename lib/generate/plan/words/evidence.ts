// What a group's code says that it is about. Each function gives phrases, best first, and some may be empty.
import { basename } from "node:path";
import { calledName, keywordArgument, positionalArguments } from "../../../source/program/expressions.ts";
import type { SyntaxNode } from "../../../source/program/syntax_node.ts";
import { unique } from "../../../support/collections.ts";
import { joined, meaningOf, objectOf, phrase, phraseOfHeading, phraseOfName, subjectOf } from "./phrases.ts";
import type { Group, Unit } from "../cut/units.ts";

/** Calls that every drawing has, and that say nothing of its kind. */
const FRAMES_A_PLOT =
  /^(plot|figure|subplots?|axes|gca|show|legend|grid|colorbar|title|axis|tight_layout|add_\w+|set\w*|\w(lim|label|ticks))$/;

function callsIn(units: readonly Unit[]): SyntaxNode[] {
  return units.flatMap(({ code }) => code.nodes("call"));
}

/** The words of the first string in some code, with a gap for each part that is computed. */
function textIn(node: SyntaxNode | undefined): string {
  const first = node?.descendants().find(({ type }) => type === "string");
  return first?.children.slice(1, -1).map(({ type, text }) => type === "string_content" ? text : " ").join(
    "",
  ) ?? "";
}

/** The comment that opens the group, if no other follows. */
export function openingComment({ units }: Group): string {
  const [first, ...others] = units.map(({ pieces }) => /^#+ *(.*)/.exec(pieces[0].text)?.[1] ?? "");
  return others.some(Boolean) ? "" : phraseOfHeading(first);
}

/** The texts that a drawing gives to one part of its figure, by a call or by a keyword. */
function labels({ units }: Group, part: string): string[] {
  return callsIn(units).flatMap((call) => {
    const isSetter = [part, `set_${part}`].includes(calledName(call));
    const isOwn = isSetter || calledName(call) !== "legend";
    return isOwn && phrase(textIn(isSetter ? positionalArguments(call)[0] : keywordArgument(call, part))) ||
      [];
  });
}

export function figureTitles(group: Group): string[] {
  return [...labels(group, "suptitle"), ...labels(group, "title").slice(0, 1)].map((title) =>
    title.replace(/^plot_(of_)?/, "")
  );
}

/** `revenue_by_month`, from a drawing's axes. */
export function axisLabels(group: Group): string[] {
  const [[x = ""], [y = ""]] = [["xlabel", "x"], ["ylabel", "y"]].map((parts) =>
    parts.flatMap((part) => labels(group, part)).filter((label) => label.length > 2)
  );
  return [x && y && `${y}_by_${x}`, y, x];
}

/** The columns that the code picks by name. */
export function columnsRead({ units }: Group): string[] {
  return unique(
    units.flatMap(({ code }) => code.nodes("subscript")).map((node) =>
      phrase(textIn(node.child("subscript")))
    ),
  );
}

/** `scatter`, `hist`, `heatmap`. */
export function plotKinds({ units }: Group): string[] {
  const calls = units.flatMap(({ work, code }) => work.draws ? code.nodes("call") : []).filter(({ parent }) =>
    parent?.type !== "argument_list"
  );
  return calls.flatMap((call) => {
    const name = phrase(textIn(keywordArgument(call, "kind"))) || calledName(call);
    return FRAMES_A_PLOT.test(name) || /^(len|range|zip|enumerate)$/.test(name)
      ? []
      : objectOf(phraseOfName(name));
  });
}

/** What the variables that the group assigns for itself stand for. */
export function localMeanings({ units }: Group): string[] {
  return units.flatMap(({ work, code }) => work.draws ? [] : code.assignment?.name ?? []).map(meaningOf)
    .reverse();
}

/** The stems of the files that the statements named before their paths became variables. */
export function fileStems({ units }: Group): string[] {
  const strings = units.flatMap(({ code }) => code.statement?.node.descendants() ?? []).filter(({ type }) =>
    type === "string"
  );
  return [...units.flatMap(({ work }) => work.paths), ...strings.map(textIn)].filter((text) =>
    /\.[a-z]\w{1,7}$/i.test(text)
  )
    .map((path) =>
      phrase(basename(path.replaceAll("\\", "/")).replace(/(\.\w+)+$/, "").replace(/\{\}|[_.-]+/g, " "))
    );
}

/** `iris` for `load_iris()`, and `titanic` for `load_dataset("titanic")`. */
export function dataSets({ units }: Group): string[] {
  return callsIn(units).filter((call) => /^(load|fetch)_/.test(calledName(call)))
    .map((call) => phrase(textIn(positionalArguments(call)[0])) || objectOf(phraseOfName(calledName(call))))
    .flatMap((name) => [name, joined(name, "data")]);
}

/** The classes whose objects the code makes, the last first. */
export function classesMade({ units }: Group): string[] {
  const names = callsIn(units).map(calledName).filter((name) =>
    /^[A-Z]/.test(name) && !/^(DataFrame|Series|Path)$/.test(name)
  );
  return unique(names.map(phraseOfName).reverse());
}

/** What the call that gives a variable its last value is named for. */
export function makerOf({ units }: Group, variable: string): string {
  const value = units.findLast(({ binds }) => binds.has(variable))?.code.node?.children[0]?.child("right");
  return value?.type === "call" ? subjectOf(phraseOfName(calledName(value))) : "";
}

/** The first words that the code prints, or else the functions whose values it prints. */
export function printedLabels({ units }: Group): string[] {
  const printed = callsIn(units).filter((call) => calledName(call) === "print").map((call) =>
    call.children[1]
  );
  const called = printed.flatMap((given) => given.descendants()).filter(({ type }) => type === "call").map(
    calledName,
  );
  return [
    ...printed.map((given) => phrase(textIn(given).split(/[:=]/)[0])),
    ...called.filter((name) => name.includes("_")).map(phraseOfName),
  ];
}

/** The columns that the statements assign: the new ones, and those that they also read. */
export function columnsAssigned({ units }: Group): { added: string[]; changed: string[] } {
  const [added, changed] = [new Set<string>(), new Set<string>()];
  for (const assignment of units.flatMap(({ code }) => code.nodes("assignment"))) {
    const column = textIn(assignment.child("left")?.child("subscript"));
    const isRead = assignment.child("right")?.descendants().some(({ text }) => text === column);
    if (phrase(column)) (isRead ? changed : added).add(phraseOfName(column));
  }
  return { added: [...added], changed: [...changed] };
}
