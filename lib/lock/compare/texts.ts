import {
  differOnlyInSignOfZero,
  fieldsOf,
  isFloat,
  isNumber,
  isSign,
  isStamp,
  isTimeUnit,
  visibleFields,
} from "./fields.ts";
import { largestOf, Tolerance } from "./floats.ts";
import { marked, type Marker, type MovingFields } from "./masks.ts";
import type { Difference } from "./outcome.ts";
import type { Place } from "./place.ts";
import type { Tally } from "./tally.ts";

type FloatPair = [reference: number, candidate: number];

const DAY_MS = 86_400_000;
/** A row of an array or a frame, as numpy and pandas print it. */
const ALIGNED = /[[\]]| {2}|^ /;
const NO_VALUE = /^(None|NaN|nan|NaT|NA|null)$/;

/** A text as it is compared: field by field, without what `hidden` matches. It is split only when needed. */
export class Text {
  #fields?: [position: number, field: string][];

  constructor(readonly text: string, private readonly hidden: RegExp[], readonly moving?: MovingFields) {}

  /** Each with its position in the whole text, which is what a mask counts. */
  get fields(): [position: number, field: string][] {
    return this.#fields ??= visibleFields(this.text, this.hidden);
  }

  get words(): string[] {
    return this.fields.map(([, field]) => field);
  }

  get hidesSome(): boolean {
    return this.hidden.some((pattern) => this.text.search(pattern) !== -1);
  }

  /** Whether it proves anything. Beside a moving field, mere words may be only its label. */
  get holdsResult(): boolean {
    if (!this.moving) return true;
    const [head, tail] = this.#ends();
    return this.fields.some(([position, field], at) =>
      isNumber(field) && !this.moving?.positions.has(position) &&
      (at < head || at >= this.fields.length - tail)
    );
  }

  /** The floats in which the candidate differs, or undefined if anything else differs that should hold. */
  floatsThatDiffer(candidate: Text, byValue = false): FloatPair[] | undefined {
    if (this.text === candidate.text) return [];
    const [mine, theirs, [head, tail]] = [this.fields, candidate.fields, this.#ends()];
    const added = theirs.length - mine.length;
    if (this.moving?.ends ? theirs.length < head + tail : added) return undefined;
    const floats: FloatPair[] = [];
    const ids = new Map<string, string>();
    let isRespelled = false;
    for (let at = 0; at < mine.length; at++) {
      if (at >= head && at < mine.length - tail) continue;
      const [[position, field], [, other]] = [mine[at], theirs[at < head ? at : at + added]];
      if (this.moving?.positions.has(position)) {
        // An id may change, but all that refers to it must change with it.
        if ((ids.get(field) ?? other) !== other) return undefined;
        if (/^[\da-f-]{5,}$/.test(field) && !isNumber(field)) ids.set(field, other);
      } else if (field !== other && !(byValue && NO_VALUE.test(field) && NO_VALUE.test(other))) {
        const pair = [field, other];
        if (!pair.every(isFloat) && !(byValue && pair.some(isFloat) && pair.every(isNumber))) {
          return undefined;
        }
        if (Number(field) === Number(other) && !differOnlyInSignOfZero(field, other)) isRespelled = true;
        else floats.push([Number(field), Number(other)]);
      }
    }
    if (byValue) return floats;
    // Where floats are aligned, noise in one changes how the others are written. Elsewhere `3.10` for `3.1` is a change.
    if (isRespelled) return floats.length && ALIGNED.test(this.text + candidate.text) ? floats : undefined;
    return floats.length || this.moving || this.hidesSome || candidate.hidesSome ? floats : undefined;
  }

  /** Whether all that should hold is equal, or within the tolerance. */
  matches(candidate: Text, place: Place, tally: Tally): boolean {
    const floats = this.floatsThatDiffer(candidate, tally.rules.byValue);
    return !!floats?.every((pair) => this.tolerance(place, tally).admits(...pair));
  }

  /** A line of three or more floats and no words is taken as a row of an array. */
  tolerance(place: Place, tally: Tally): Tolerance {
    const floats = this.words.filter(isFloat);
    const isRow = floats.length >= 3 && this.words.every((field) => isNumber(field) || isSign(field));
    return new Tolerance(
      place.scaled(isRow ? largestOf(floats.length, (at) => Number(floats[at])) : 0),
      tally,
    );
  }

  /** How many of the visible fields hold at the start and at the end. */
  #ends(): [head: number, tail: number] {
    if (!this.moving?.ends) return [this.fields.length, 0];
    const [[head, tail], { length }] = [this.moving.ends, fieldsOf(this.text)];
    const count = (test: (position: number) => boolean) =>
      this.fields.filter(([position]) => test(position)).length;
    return [count((position) => position < head), count((position) => position >= length - tail)];
  }
}

/** Compares two strings. Floats get the tolerance only in the lines of a file. */
export function compareTexts(
  texts: [string, string],
  place: Place,
  tally: Tally,
  describe: () => Difference,
): void {
  const moving = tally.movingFields.get(place.mask);
  const [reference, candidate] = [new Text(texts[0], place.hidden, moving), new Text(texts[1], place.hidden)];
  if (reference.hidesSome) tally.leaveOut(place, { why: "ignored", part: "what `mask` matches" });
  if (moving) tally.leaveOut(place, { why: "unstable", part: "a part of the text" });
  if (!moving || reference.holdsResult) tally.compared++;
  const { now } = tally.rules;
  if (texts[0] === texts[1]) {
    // A whole variable or a column that holds today's date is more likely to be data than a stamp.
    if (!now || !place.mask || !place.isDivisible || !mayHoldToday(texts[0], now)) return;
    const fields = fieldsOf(texts[0]);
    const moved = movedPositions(fields, fields, now);
    if (moved.length) tally.moved[marked(place.mask, `fields ${moved}`)] = "type";
    return;
  }

  const found = moving || place.isLine || place.hidden.length
    ? reference.floatsThatDiffer(candidate)
    : undefined;
  const floats = place.isLine || !found?.length ? found : undefined;
  const tolerance = floats?.length ? reference.tolerance(place, tally) : undefined;
  if (floats && (!now || floats.every((pair) => tolerance?.admits(...pair)))) {
    return floats.forEach((pair) => tolerance?.judge(...pair, describe));
  }
  const marker = now && place.isDivisible && markerOfMoved(fieldsOf(texts[0]), fieldsOf(texts[1]), now);
  tally.differ(marker ? marked(place.mask, marker) : place.unit, describe);
}

/** The marker for the fields that differ between two runs of one code. Undefined if the whole text moves. */
export function markerOfMoved(first: string[], second: string[], now: number): Marker | undefined {
  if (first.length === second.length) {
    const moved = movedPositions(first, second, now);
    const words = first.filter((field) => !isSign(field)).length;
    // Where words change, the few that agree may do so by chance.
    const isChance = moved.length * 2 >= words &&
      moved.some((at) => /^\p{L}+$/u.test(first[at]) && !isTimeUnit(first[at]));
    return moved.length && moved.length < words && !isChance ? `fields ${moved}` : undefined;
  }
  const shortest = Math.min(first.length, second.length);
  let [head, tail] = [0, 0];
  while (head < shortest && first[head] === second[head] && !isToday(first[head], now)) head++;
  while (head + tail < shortest && first.at(-1 - tail) === second.at(-1 - tail)) tail++;
  // A number next to the gap may belong to what moves, and agree by chance.
  if (isNumber(first[head - 1] ?? "")) head--;
  if (tail && isNumber(first[first.length - tail])) tail--;
  const kept = [...first.slice(0, head), ...first.slice(first.length - tail)];
  return kept.some(isNumber) ? `ends ${head},${tail}` : undefined;
}

/** For two texts with as many fields. Today's date moves too. If one duration moves, all do, with their units. */
export function movedPositions(first: string[], second: string[], now: number): number[] {
  const differs = (at: number) => first[at] !== second[at];
  const isDuration = (at: number) => isNumber(first[at] ?? "") && isTimeUnit(first[at + 1] ?? "");
  const isTimed = first.some((_, at) => differs(at) && isDuration(at));
  return [...first.keys()].filter((at) =>
    differs(at) || isToday(first[at], now) || (isTimed && (isDuration(at) || isDuration(at - 1)))
  );
}

/** A quick test, before a text is split into fields. */
export function mayHoldToday(text: string, now: number): boolean {
  const days = [-1, 0, 1].map((day) => new Date(now * 1000 + day * DAY_MS).toISOString().slice(0, 10));
  return new RegExp(days.join("|").replaceAll("-", "[-_/]?")).test(text);
}

/** In any time zone. */
function isToday(field: string, now: number): boolean {
  const [, year, month, day] = /^(20\d\d)[-_/]?(\d\d)[-_/]?(\d\d)/.exec(field) ?? [];
  return !!year && isStamp(field) &&
    Math.abs(Date.parse(`${year}-${month}-${day}T12:00Z`) - now * 1000) < DAY_MS * 1.1;
}
