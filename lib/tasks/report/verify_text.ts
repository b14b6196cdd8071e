import type { Outcome } from "../../lock/compare/outcome.ts";
import { challengeLines } from "../../lock/trial/challenge_result.ts";
import type { FailureJson } from "../../lock/trial/failure.ts";
import { failuresOf, outcomesOf, type Verdict, type Verification } from "../../lock/trial/verification.ts";
import { typedPath } from "../../support/paths.ts";
import { count, listed } from "../../support/text.ts";
import { type Colour, paint } from "./colour.ts";
import {
  belowHeading,
  causesOf,
  differenceLine,
  failureHeading,
  largestChange,
  leftOutOf,
  reasonLine,
  tableLine,
  verdictWord,
} from "./wording.ts";
import type { Prose } from "../../support/prose.ts";

const FAILURES_IN_FULL = 6;
const DIFFERENCES_SHOWN = 3;
const COLUMNS_SHOWN = 6;
const NAMES_SHOWN = 12;

export function paintedVerdict(verdict: Verdict): string {
  const colour: Colour = verdict === "equivalent" ? "green" : verdict === "inconclusive" ? "yellow" : "red";
  return paint("bold", paint(colour, verdictWord(verdict)));
}

/** Paragraphs, without the empty ones. */
export function paragraphs(...groups: Prose[][]): string {
  return groups.filter(({ length }) => length).map((lines) => lines.join("\n")).join("\n\n");
}

export function indented(lines: string[]): string[] {
  return lines.flatMap((line) => line.split("\n")).map((line) => line && `  ${line}`);
}

export function pythonLine({ path, why, version }: NonNullable<Verification["python"]>): string {
  return `${typedPath(path)} (${[version, why].filter(Boolean).join(", ")})`;
}

export function verifyText(verification: Verification): string {
  const { python } = verification;
  const [verdict, ...rest] = verdictParagraphs(verification);
  const held = outcomesOf(verification).filter(({ passed }) => passed);
  const names = held.map(({ name, in_part }) => in_part ? `${name} (in part)` : name);
  const holds = titled("Holds", held.length ? [listed(names, NAMES_SHOWN)] : []);
  return paragraphs(verdict, holds, ...rest, python ? [`Python: ${pythonLine(python)}`] : []);
}

/** The verdict, what differs, where to look, and what was left out. */
export function verdictParagraphs(verification: Verification): string[][] {
  const { verdict, error, exceptions, notes, printed } = verification;
  const leftOut = [...leftOutOf(verification)].map(([why, items]) => `${why}: ${listed(items, 6)}`);
  const unprinted = printed?.status === "not_compared"
    ? printed.differences.slice(0, DIFFERENCES_SHOWN).map(differenceLine)
    : [];
  return [
    [`${paintedVerdict(verdict)} - ${reasonLine(verification)}`],
    error ? indented(errorLines(error)) : [],
    titled(verdict === "differs" ? "Changed" : "Undecided", changeLines(verification)),
    titled("Moved, with the same value", movedLines(verification)),
    titled("The same only by value", byValueLines(verification)),
    challengeLines(verification.challenge).map((line, at) => at ? `  ${line}` : line),
    causesOf(verification),
    titled("Left out", [...leftOut, ...indented(unprinted)]),
    titled("Exceptions", exceptions),
    notes.map(String),
  ];
}

function titled(title: string, lines: string[]): string[] {
  return lines.length ? [paint("bold", title), ...indented(lines)] : [];
}

/** What changed, then what only moved. */
export function differenceLines(verification: Verification): string[] {
  return [...changeLines(verification), ...movedLines(verification)];
}

function movedLines(verification: Verification): string[] {
  return outcomesOf(verification).flatMap(({ name, moved_to }) =>
    moved_to ? [`${name} is now ${moved_to}`] : []
  );
}

function byValueLines(verification: Verification): string[] {
  const looks = outcomesOf(verification).flatMap(({ name, by_value }) =>
    by_value ? [{ name, by_value }] : []
  );
  const rest = looks.slice(FAILURES_IN_FULL).map(({ name }) => name);
  return [
    ...looks.slice(0, FAILURES_IN_FULL).map(({ by_value }) => differenceLine(by_value)),
    ...rest.length ? [`also: ${listed(rest, 20)}`] : [],
  ];
}

function changeLines(verification: Verification): string[] {
  const failures = failuresOf(verification).filter(({ moved_to }) => !moved_to);
  const rest = failures.slice(FAILURES_IN_FULL).map(({ name }) => name);
  return [
    ...failures.slice(0, FAILURES_IN_FULL).flatMap((outcome) => [
      failureHeading(outcome),
      ...indented([
        ...outcome.drift?.pixels ? [] : detailLines(outcome),
        ...outcome.diff_image ? [`see ${typedPath(outcome.diff_image)}`] : [],
      ]),
    ]),
    ...rest.length ? [`also: ${listed(rest, 20)}`] : [],
  ];
}

/** A table's examples were chosen to be read together, so none is cut. One field speaks for itself. */
function detailLines({ name, differences, difference_count, tables }: Outcome): string[] {
  if (!tables || difference_count === 1) return differences.slice(0, DIFFERENCES_SHOWN).map(differenceLine);
  const ofTables = tables.flatMap((table) => {
    const columns = table.columns.map((column) =>
      [`${column.name}: ${count(column.rows, "row")}`, largestChange(column)].filter(Boolean).join(", by ")
    );
    const more = columns.length > COLUMNS_SHOWN
      ? [`and ${count(columns.length - COLUMNS_SHOWN, "more column")}`]
      : [];
    return [tableLine(belowHeading(name, table)), ...indented([...columns.slice(0, COLUMNS_SHOWN), ...more])];
  });
  return [...ofTables, ...differences.map((one) => differenceLine(belowHeading(name, one)))];
}

/** IPython's traceback shows the cell's lines. A timeout or a crash has none, so the cell is shown then. */
export function errorLines({ source, ename, evalue, traceback }: FailureJson): string[] {
  if (traceback.some((line) => line.includes(ename))) return traceback;
  return [
    ...source?.split("\n").slice(0, 12).map((line) => `| ${line}`) ?? [],
    ...traceback,
    `${ename}: ${evalue}`,
  ];
}
