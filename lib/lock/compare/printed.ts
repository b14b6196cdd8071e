import { isChatter } from "../../running/record/printout.ts";
import type { PrintedLine } from "../../running/record/recording.ts";
import { sha256 } from "../../support/hash.ts";
import { NO_WORDS } from "./by_value.ts";
import { formOf } from "./fields.ts";
import { marked } from "./masks.ts";
import { type Line, linesThatAddResults } from "./more_lines.ts";
import type { Place } from "./place.ts";
import { show, showTexts } from "./show.ts";
import type { Tally } from "./tally.ts";
import { Text } from "./texts.ts";

const DIGEST = /^<digest [0-9a-f]{32}>$/;
/** After this many differences the verdict is clear, and lines are no longer searched for far ahead. */
const MOST_SEARCHES = 20;
const NEAR = 8;

export interface PrintedExtras {
  /** The cell that printed the first line that differs. */
  cell?: number;
  /** The candidate's lines that the reference lacks, and that are no difference. */
  newLines: string[];
}

/** Line by line, since a package may print more, and in other cells. */
export function digestedLines(lines: PrintedLine[]): PrintedLine[] {
  return lines.map(([text, cell]) => [`<digest ${sha256(text).slice(0, 32)}>`, cell]);
}

/** Each line of the reference must appear in the candidate, in order, but for what is unstable in it. */
export function comparePrinted(
  [reference, candidate]: [PrintedLine[], PrintedLine[]],
  place: Place,
  tally: Tally,
): PrintedExtras {
  const { byValue, strict } = tally.rules;
  const isDigested = reference.every(([text]) => DIGEST.test(text));
  const hidden = isDigested ? [] : [...place.hidden, ...byValue ? NO_WORDS : []];
  // A field that moves changes the width of its column, and so the padding in its cell's other lines.
  const padded = new Set(
    reference.filter((_, at) => tally.movingFields.has(`${at}`)).map(([, cell]) => cell),
  );
  const linesOf = (printed: PrintedLine[], isReference: boolean) =>
    printed.map(([text, cell], at): Line => {
      const moving = isReference ? tally.movingFields.get(`${at}`) : undefined;
      const keeps = isReference
        ? tally.masks[at] ?? tally.masks[""] ?? (moving && isDigested ? "type" : undefined)
        : undefined;
      return {
        at,
        cell,
        keeps,
        text: new Text(
          tally.portable(text),
          isReference && padded.has(cell) ? [...hidden, /\s+/g] : hidden,
          moving,
        ),
      };
    }).filter(({ text }) => !isChatter(text.text) && (!hidden.length || text.fields.length));
  const [mine, theirs] = [
    linesOf(reference, true),
    linesOf(isDigested ? digestedLines(candidate) : candidate, false),
  ];
  if (reference.some(([text]) => new Text(text, place.hidden).hidesSome)) {
    tally.leaveOut(place, { why: "ignored", part: "what `mask` matches" });
  }

  const lacking = matchLines(mine, theirs, place, tally);
  const added = theirs.filter(({ partner }) => !partner);
  const changes = added.length && strict
    ? linesThatAddResults(mine, theirs, tally, !isDigested)
    : new Map<Line, Line>();
  for (const { text } of changes.keys()) {
    tally.differ(
      "",
      () => ({ path: "a new printed line", reference: "(absent)", candidate: show(text.text) }),
    );
  }
  const cells = [...lacking, ...changes.values()].flatMap(({ cell }) => cell ?? []);
  return {
    cell: cells.length ? cells.reduce((a, b) => Math.min(a, b)) : undefined,
    newLines: added.filter((line) => !changes.has(line)).map(({ text }) => text.text),
  };
}

/** Gives each line its partner, and returns the lines of the reference that the candidate did not print. */
function matchLines(reference: Line[], candidate: Line[], place: Place, tally: Tally): Line[] {
  const search = (
    from: number,
    test: (other: Line) => boolean,
    isNear = tally.differenceCount >= MOST_SEARCHES,
  ) => {
    const end = Math.min(candidate.length, isNear ? from + NEAR : Infinity);
    for (let at = from; at < end; at++) if (!candidate[at].partner && test(candidate[at])) return at;
  };
  const known = new Set(reference.map(({ text }) => text.text));
  let [next, startOfShuffled] = [0, 0];
  return reference.filter((line) => {
    const { text, keeps } = line;
    const [path, isShuffled] = [`printed line ${line.at + 1}`, !!tally.masks[marked(line.at, "order")]];
    const part = text.moving ? "a part of the text" : isShuffled ? "the order" : undefined;
    if (keeps || part) {
      tally.leftOut.set(path, { path, why: "unstable", part: keeps ? undefined : part, line: line.at + 1 });
    }
    if (!keeps && text.holdsResult) tally.compared++;
    if (keeps === "nothing") return false;

    const found = keeps
      ? search(next, () => true)
      : (isShuffled ? search(startOfShuffled, (other) => other.text.text === text.text) : undefined) ??
        search(isShuffled ? startOfShuffled : next, (other) => text.matches(other.text, place, tally));
    // What stands in a lacking line's place is a new line of its form, or else the next line if that is new.
    const isNew = (other?: Line) => !!other && !known.has(other.text.text);
    const at = found ?? search(next, (other) =>
      isNew(other) && formOf(other.text.words) === formOf(text.words), true) ??
      (isNew(candidate[next]) ? next : undefined);
    const partner = at === undefined ? undefined : candidate[at];
    if (partner) [line.partner, partner.partner] = [partner, line];
    next = Math.max(next, (at ?? -1) + 1);
    if (!isShuffled) startOfShuffled = next;
    if (partner && keeps) return false;

    const describe = () => {
      const [reference, candidate] = partner
        ? showTexts(text.text, partner.text.text)
        : [show(text.text), "(absent)"];
      return { path, reference, candidate };
    };
    const before = tally.differenceCount;
    const floats = partner && text.floatsThatDiffer(partner.text, tally.rules.byValue);
    if (!floats) tally.differ("", describe);
    floats?.forEach((pair) => text.tolerance(place.line(line.at + 1), tally).judge(...pair, describe));
    return tally.differenceCount > before;
  });
}
