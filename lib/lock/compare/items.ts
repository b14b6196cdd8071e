/** Which items of a list are unstable on their own, and which only together. */
import { isScalar, type Node, typeOf } from "../../running/record/node.ts";
import type { Masks } from "../../running/record/recording.ts";
import type { Elements, Listed } from "./elements.ts";
import type { Place } from "./place.ts";
import { numberOf } from "./scalars.ts";
import type { CompareNodes, Tally } from "./tally.ts";

/** A list up to this long may be a row of results, where each position has a meaning of its own. */
const SHORT = 16;

/** Gives the place of each item of a list or an array. Where `masks` speak of any item, the items are alike. */
export function itemPlaces(
  list: Listed,
  place: Place,
  masks: Masks = {},
  rowsAreAlike = true,
): (position: number) => Place {
  if (list.type === "lines") return (position) => place.line(position + 1);
  const { type, kind, items = [] } = list;
  const types = new Set(items.map((item) => typeOf(item).replace(/^(int|None)$/, "float")));
  const isRecord = types.size > 1 || (type === "tuple" && items.length <= 4 && items.length > 0);
  const isRow = (item: Node) => !isScalar(item) && item.kind !== "array" && item.kind !== "table";
  const isOfLoop = rowsAreAlike && items.length >= 3 && items.every(isRow);
  const standAlone = isRecord || (kind === "sequence" && !isOfLoop && !speakOfAnyItem(masks, place));
  const alike = items.length > SHORT || !standAlone;
  return (position) =>
    place.item(coordinatesOf(position, list.kind === "array" ? list.shape : [Infinity]), alike);
}

function speakOfAnyItem(masks: Masks, place: Place): boolean {
  const below = Object.keys(masks).filter((mask) => mask.startsWith(`${place.mask}[`));
  return below.length > 0 && below.every((mask) => mask.startsWith(`${place.mask}[*]`));
}

/** A field that moves in two rows of a list may move in each. One row that moves alone is a timing among results. */
export function rowsMoveTogether({ items = [] }: Listed, other: Listed, place: Place, tally: Tally): boolean {
  if (items.length > SHORT || place.mask.includes("[*]")) return true;
  const masks = Object.keys(tally.masks).filter((mask) => mask.startsWith(`${place.mask}[`));
  if (masks.some((mask) => mask.startsWith(`${place.mask}[*]`))) return true;
  if (!tally.rules.now) return !masks.length;
  return items.filter((item, at) => JSON.stringify(item) !== JSON.stringify(other.items?.[at])).length > 1;
}

export function coordinatesOf(position: number, shape: number[]): string {
  return shape.reduceRight((rest: number[], size) => {
    const coordinate = position % size;
    position = Math.floor(position / size);
    return [coordinate, ...rest];
  }, []).join(",") || "()";
}

/** After two runs of one code, marks the items of a short list that agreed by chance, or the list if all move. */
export function markChance(
  runs: [Node[], Node[]],
  place: Place,
  placeOf: (position: number) => Place,
  tally: Tally,
): void {
  if (runs[0].length > SHORT || !runs[0].every(isScalar) || !place.isDivisible) return;
  const masks = runs[0].map((_, at) => placeOf(at).mask);
  const unstable = withChance(runs, [...masks.keys()].filter((at) => tally.moved[masks[at]]));
  for (const at of unstable) tally.moved[masks[at]] ??= "type";
  if (!unstable.length || unstable.length < masks.length) return;
  for (const mask of masks) delete tally.moved[mask];
  tally.moved[place.mask] ??= "type";
}

/**
 * The positions that are left out of a short array or column, such as the row of a time in a table of scores.
 * After two runs of one code, it finds and marks them. If most move, the array is unstable as a whole instead.
 */
export function movingElements(
  [first, second]: [Elements, Elements],
  place: Place,
  tally: Tally,
  compareNodes: CompareNodes,
): number[] {
  if (first.length > SHORT) return [];
  const [positions, maskOf] = [[...Array(first.length).keys()], (at: number) => `${place.mask}[${at}]`];
  let moving = positions.filter((at) => tally.masks[maskOf(at)]);
  if (tally.rules.now) {
    const differs = (at: number) => {
      const scratch = tally.scratch();
      compareNodes(first.at(at), second.at(at), place.asOnePart(), scratch);
      return scratch.differenceCount > 0;
    };
    moving = withChance(
      [positions.map(first.at), positions.map(second.at)],
      positions.filter((at) => moving.includes(at) || differs(at)),
    );
    if (moving.length * 2 > first.length) return [];
    for (const at of moving) tally.moved[maskOf(at)] = "type";
  }
  for (const at of moving) tally.leaveOut(place.item(`${at}`, false), { why: "unstable" });
  return moving;
}

/** The positions that moved, and those whose value is like the values that moved. */
function withChance([first, second]: [Node[], Node[]], moved: number[]): number[] {
  const seen = moved.flatMap((at) => [first[at], second[at]]);
  const numberIn = (item: Node) => (isScalar(item) ? numberOf(item) : undefined) ?? NaN;
  const isChance = (item: Node) =>
    seen.some((other) => JSON.stringify(other) === JSON.stringify(item)) ||
    (moved.length >= 3 && seen.some((one) => numberIn(one) <= numberIn(item)) &&
      seen.some((one) => numberIn(one) >= numberIn(item)));
  return [...first.keys()].filter((at) => moved.includes(at) || isChance(first[at]));
}
