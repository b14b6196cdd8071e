import type { Masks, PrintedLine } from "../../running/record/recording.ts";
import { groupBy } from "../../support/collections.ts";
import { isChatter } from "../../running/record/printout.ts";
import { fieldsOf, formOf, formOfText } from "./fields.ts";
import { marked, unmarked } from "./masks.ts";
import type { Place } from "./place.ts";
import type { Tally } from "./tally.ts";
import { markerOfMoved, mayHoldToday, movedPositions, Text } from "./texts.ts";

interface Numbered {
  at: number;
  text: string;
}

/** What a second run of the same notebook did not repeat of the first run's lines, or repeated only by chance. */
export function unstableLines(
  [first, second]: PrintedLine[][],
  place: Place,
  tally: Tally,
  now: number,
): Masks {
  const masks: Masks = {};
  const [mine, theirs] = [byCell(first), byCell(second)];
  const isRepeated = (text: string, other: string) =>
    new Text(text, place.hidden).matches(new Text(other, place.hidden), place, tally);
  for (const [cell, lines] of mine) {
    const others = (theirs.get(cell) ?? []).map(({ text }) => text);
    const texts = lines.map(({ text }) => text);
    if (texts.length !== others.length) {
      const holds = linesThatHold(texts, others);
      lines.forEach(({ at }, position) =>
        holds[position] ? masks[marked(at, "more")] = "type" : masks[at] = "nothing"
      );
    } else if (`${texts}` !== `${others}` && `${[...texts].sort()}` === `${[...others].sort()}`) {
      for (const { at } of lines) masks[marked(at, "order")] = "type";
    } else {
      const again = others.map((other, position) =>
        isRepeated(texts[position], other) ? texts[position] : other
      );
      Object.assign(masks, movedFields(lines, again, now));
    }
  }
  for (const cell of theirs.keys()) {
    if (mine.has(cell)) continue;
    const before = first.findLastIndex(([, printedIn]) => (printedIn ?? Infinity) < (cell ?? Infinity));
    masks[marked(Math.max(0, before), "more")] = "type";
  }
  return masks;
}

/** For a cell that printed as many lines in both runs. */
function movedFields(lines: Numbered[], others: string[], now: number): Masks {
  const masks: Masks = {};
  if (lines.every(({ text }, position) => text === others[position] && !mayHoldToday(text, now))) {
    return masks;
  }
  const pairs = lines.map(({ at, text }, position) => ({
    at,
    first: fieldsOf(text),
    second: fieldsOf(others[position]),
    isSame: text === others[position],
  }));
  for (const alike of groupBy(pairs, ({ first }) => formOf(first)).values()) {
    const moved = alike.flatMap(({ first, second }) =>
      first.length === second.length
        ? movedPositions(first, second, now).map((at) => ({ at, field: first[at] }))
        : []
    );
    // Three lines of one form come from a loop, where a field that agrees does so by chance. One long number
    // that moves alone is a timing among results.
    const ofLoop = alike.length < 3 ? [] : [...groupBy(moved, ({ at }) => at)]
      .filter(([, fields]) => fields.length > 1 || fields[0].field.length < 7).map(([at]) => at);
    for (const { at, first, second, isSame } of alike) {
      const marker = markerOfMoved(first, second, now);
      if (marker) masks[marked(at, marker)] = "type";
      else if (!isSame || movedPositions(first, second, now).length) masks[at] = "type";
      if (ofLoop.length && !masks[at] && marker !== `fields ${ofLoop}`) {
        masks[marked(at, `fields ${ofLoop}`)] = "type";
      }
    }
  }
  return masks;
}

/** For a cell that printed more lines in one run. A line holds only if each run printed each line of its form once. */
function linesThatHold(lines: string[], others: string[]): boolean[] {
  const [mine, theirs] = [groupBy(lines, String), groupBy(others, String)];
  const changing = [...lines, ...others].filter((line) =>
    mine.get(line)?.length !== 1 || theirs.get(line)?.length !== 1
  );
  const forms = new Set(changing.map(formOfText));
  return lines.map((line) => !forms.has(formOfText(line)));
}

function byCell(printed: PrintedLine[]): Map<number | null, Numbered[]> {
  const lines = printed.map(([text, cell], at) => ({ at, text, cell })).filter(({ text }) =>
    !isChatter(text)
  );
  return groupBy(lines, ({ cell }) => cell);
}

/** The masks of `before`, on the lines of a later run that stand where its unstable lines stood. */
export function movedMasks(before: PrintedLine[], masks: Masks, now: PrintedLine[]): Masks {
  const keysOf = groupBy(Object.keys(masks), (key) => Number(unmarked(key)));
  const stable = new Set(before.filter((_, at) => !keysOf.has(at)).map(([text]) => text));
  const byForm = new Map([...keysOf.keys()].map((at) => [formOfText(before[at][0]), at]));
  return Object.fromEntries(now.flatMap(([text], at) => {
    const fields = fieldsOf(text);
    const was = before.length === now.length ? at : stable.has(text) ? undefined : byForm.get(formOf(fields));
    return (was === undefined ? [] : keysOf.get(was) ?? []).map((key) => {
      // The positions of fields mean nothing in a line of another length.
      const isLost = key.includes("<fields") && fieldsOf(before[Number(was)][0]).length !== fields.length;
      return [isLost ? `${at}` : key.replace(/^\d+/, `${at}`), masks[key]];
    });
  }));
}
