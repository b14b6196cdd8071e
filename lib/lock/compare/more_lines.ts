import type { Masks } from "../../running/record/recording.ts";
import { groupBy } from "../../support/collections.ts";
import { formOf, isNumber, isSign } from "./fields.ts";
import { marked } from "./masks.ts";
import type { Tally } from "./tally.ts";
import type { Text } from "./texts.ts";

export interface Line {
  /** Its position in the printout, which is also its mask. */
  at: number;
  cell: number | null;
  text: Text;
  /** Set when the whole line is unstable. */
  keeps?: Masks[string];
  /** The line of the other printout that it was matched with. */
  partner?: Line;
}

/**
 * The candidate's new lines that are results, each with the locked line that tells so: a line in a cell that
 * printed locked lines, a line of a locked line's form with other values, or one more row of a loop.
 */
export function linesThatAddResults(
  reference: Line[],
  candidate: Line[],
  tally: Tally,
  hasText: boolean,
): Map<Line, Line> {
  const mayPrintMore = (line?: Line) =>
    !!line && (line.keeps === "nothing" || !!tally.masks[marked(line.at, "more")]);
  const openCells = new Set(reference.filter(mayPrintMore).map(({ cell }) => cell));
  const locked = hasText ? reference.filter(({ keeps, cell }) => !keeps && !openCells.has(cell)) : [];
  const byForm = new Map(locked.map((line) => [formOf(line.text.words), line]));
  const lockedTexts = new Set(locked.map(({ text }) => text.text));
  const loops = groupBy(locked, (line) => `${line.cell} ${skeletonOf(line)}`);
  const byCell = new Map(
    candidate.flatMap(({ cell, partner }) => partner && cell !== null ? [[cell, partner]] : []),
  );
  const positions = new Map(reference.map((line, position) => [line, position]));

  const results = new Map<Line, Line>();
  for (const { before, lines, after } of gapsIn(candidate)) {
    const [from, to] = [before && positions.get(before), after && positions.get(after)];
    if (reference.slice(from, to === undefined ? to : to + 1).some(mayPrintMore)) continue;
    for (const line of lines) {
      const { text, words } = line.text;
      const continues = (row?: Line) =>
        row && (row.text.text === text || (loops.get(`${row.cell} ${skeletonOf(line)}`)?.length ?? 0) > 1) &&
        hasText && skeletonOf(row) === skeletonOf(line);
      // By value, a new line of words alone may be a heading that a newer library prints.
      const isHeading = tally.rules.byValue && !words.some(isNumber);
      const sameCell = line.cell === null || isHeading ? undefined : byCell.get(line.cell);
      const sameForm = lockedTexts.has(text) ? undefined : byForm.get(formOf(words));
      const witness = sameCell ?? sameForm ?? [before, after].find(continues);
      if (witness && !openCells.has(witness.cell)) results.set(line, witness);
    }
  }
  return results;
}

/** Each run of lines without a partner, and the partners of the lines around it. */
function gapsIn(lines: Line[]): { before?: Line; lines: Line[]; after?: Line }[] {
  const gaps: ReturnType<typeof gapsIn> = [{ lines: [] }];
  for (const line of lines) {
    const last = gaps[gaps.length - 1];
    if (!line.partner) last.lines.push(line);
    else gaps.push({ before: last.after = line.partner, lines: [] });
  }
  return gaps.filter((gap) => gap.lines.length);
}

/** The rows of a loop may differ in words too, such as names. */
function skeletonOf({ text }: Line): string {
  return formOf(text.words.map((field) => isSign(field) || isNumber(field) ? field : "word"));
}
