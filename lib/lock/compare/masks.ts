import type { Masks } from "../../running/record/recording.ts";

/**
 * A key of `Masks` is the path of a part that is left out. With a marker after the path, less is left out:
 * `<order>` the order of its items, `<key>` an id in its key or name, `<more>` how many lines its cell prints,
 * `<pixels>` a figure's pixels, `<fields 0,4>` those fields of its text, and `<ends 3,2>` all of its text but the
 * first three and the last two fields.
 */
export type Marker = "order" | "key" | "more" | "pixels" | `fields ${string}` | `ends ${string}`;

/** The fields of a text that change between runs. */
export interface MovingFields {
  positions: Set<number>;
  /** Set when their number changes too: how many fields hold at the start and at the end. */
  ends?: [head: number, tail: number];
}

const MARKED = /^(.*)<(order|key|more|pixels|fields|ends)(?: ([\d,]+))?>$/s;

export const NAME_MOVES = marked("", "key");
export const PIXELS_MOVE = marked("", "pixels");

export function marked(mask: string | number, marker: Marker): string {
  return `${mask}<${marker}>`;
}

/** The path in a key of `Masks`. */
export function unmarked(key: string): string {
  return MARKED.exec(key)?.[1] ?? key;
}

/** Whether a key of `Masks` is that path or a part of it. `.score_time` is no part of `.score`. */
export function isAtOrBelow(key: string, path: string): boolean {
  return key.startsWith(path) && (!path || /^($|[.[<])/.test(key.slice(path.length)));
}

/** By path. Each repeat may have added a mask of its own. */
export function movingFieldsIn(masks: Masks): Map<string, MovingFields> {
  const found = new Map<string, MovingFields>();
  for (const key of Object.keys(masks)) {
    const [, path, marker, list] = MARKED.exec(key) ?? [];
    if (!list) continue;
    const numbers = list.split(",").map(Number);
    const { positions, ends } = found.get(path) ?? { positions: new Set<number>() };
    const [head, tail] = ends ?? numbers;
    if (marker === "fields") numbers.forEach((position) => positions.add(position));
    found.set(path, {
      positions,
      ends: marker === "ends" ? [Math.min(head, numbers[0]), Math.min(tail, numbers[1])] : ends,
    });
  }
  return found;
}
