import type { Node } from "../../running/record/node.ts";
import { withoutIds } from "./fields.ts";
import { marked } from "./masks.ts";
import { type Pairing, pairUp } from "./pairing.ts";
import type { Place } from "./place.ts";
import { show } from "./show.ts";
import type { CompareNodes, Tally } from "./tally.ts";

export type Entry = [key: Node, value: Node];

/** Entries with generated keys are paired by comparing each with each, which is too slow for more than this. */
const MOST_GENERATED = 300;

export interface EntryOptions {
  placeOf(key: Node): Place;
  /** Set when the order of the keys counts: what to call them. */
  orderOf?: string;
}

/** Pairs the keys of a mapping, the fields of an object or the columns of a table, and reports those without a partner. */
export function pairEntries(
  [reference, candidate]: [Entry[], Entry[]],
  place: Place,
  tally: Tally,
  compareNodes: CompareNodes,
  { placeOf, orderOf }: EntryOptions,
): [Node, Node, Place][] {
  const differences = (left: Node, right: Node, at: Place) => {
    const scratch = tally.scratch();
    compareNodes(left, right, at, scratch);
    return scratch.undecided ? Infinity : scratch.differenceCount;
  };
  const { pairs, extra } = pairUp(reference, candidate, [([key]) => JSON.stringify(key)]);
  const generated = pairGenerated({ pairs, extra }, placeOf, tally, differences);
  const lone = ([key, value]: Entry, side: "reference" | "candidate") => {
    const { path, leeway } = placeOf(key);
    // `optional` on a whole output does not make each of its parts optional.
    if (leeway.ignore || (leeway.optional && !place.leeway.optional)) {
      return tally.leaveOut(placeOf(key), { why: "ignored" });
    }
    tally.differ(
      place.mask,
      () => ({ path, reference: "(absent)", candidate: "(absent)", [side]: show(value) }),
    );
  };
  extra.reverse();
  for (const pair of pairs) {
    // A float key may have moved within the tolerance. Both sides are sorted, so its partner is the next one left.
    if (!pair[1] && extra.length && !differences(pair[0][0], extra[extra.length - 1][0], place)) {
      pair[1] = extra.pop();
    }
    if (!pair[1]) lone(pair[0], "reference");
  }
  for (const entry of extra.reverse()) lone(entry, "candidate");

  const paired = pairs.filter((pair): pair is [Entry, Entry] => pair[1] !== undefined);
  if (orderOf) {
    const partners = new Set(paired.map(([, theirs]) => theirs));
    const theirOrder = candidate.filter((entry) => partners.has(entry));
    const at = paired.findIndex(([, theirs], position) => theirs !== theirOrder[position]);
    if (at !== -1) {
      tally.differ(place.mask, () => ({
        path: `${place.path}.${orderOf}[${at}]`,
        reference: show(paired[at][0][0]),
        candidate: show(theirOrder[at][0]),
      }));
    }
  }
  if (!reference.length) tally.compared++;
  return paired.map(([entry, [, theirs]]) => [entry[1], theirs, generated.get(entry) ?? placeOf(entry[0])]);
}

/** Pairs the entries whose keys hold an id that changes between runs, by their values. Gives their places. */
function pairGenerated(
  { pairs, extra }: Pairing<Entry>,
  placeOf: (key: Node) => Place,
  tally: Tally,
  differences: (left: Node, right: Node, at: Place) => number,
): Map<Entry, Place> {
  const places = new Map<Entry, Place>();
  if (!extra.length || extra.length > MOST_GENERATED) return places;
  const formOf = ([key]: Entry) => withoutIds(typeof key === "string" ? key : show(key, Infinity));
  const forms = new Map(extra.map((entry) => [entry, formOf(entry)]));
  for (const pair of pairs.filter(([, partner]) => !partner)) {
    const form = formOf(pair[0]);
    const place = placeOf(form);
    const mask = marked(place.mask, "key");
    if (!form.includes("<id>") || !(tally.rules.now || tally.masks[mask])) continue;
    const [nearest] = extra.filter((entry) => forms.get(entry) === form)
      .map((entry) => ({ entry, distance: differences(pair[0][1], entry[1], place) }))
      .sort((a, b) => a.distance - b.distance);
    if (!nearest) continue;
    [pair[1]] = extra.splice(extra.indexOf(nearest.entry), 1);
    places.set(pair[0], place);
    tally.moved[mask] = "type";
    tally.leaveOut(place, { why: "unstable", part: "the id in its key" });
  }
  return places;
}
