import { append } from "../../support/collections.ts";

export interface Pairing<Item> {
  /** Every item of the reference, in order, with its partner if it has one. */
  pairs: [Item, Item | undefined][];
  /** The candidate's items that nothing was paired with. */
  extra: Item[];
}

/** What an item is known by. Undefined pairs with nothing. */
export type PairKey<Item> = (item: Item) => string | undefined;

export const IN_ORDER = (): string => "";

/** Pairs by the first key, then what is left by the second, and so on. Items with one key pair in order. */
export function pairUp<Item>(reference: Item[], candidate: Item[], keys: PairKey<Item>[]): Pairing<Item> {
  const partners = new Map<number, number>();
  const taken = new Set<number>();
  for (const keyOf of keys) {
    const waiting = new Map<string | undefined, number[]>();
    for (let at = candidate.length - 1; at >= 0; at--) {
      const key = taken.has(at) ? undefined : keyOf(candidate[at]);
      if (key !== undefined) append(waiting, key, at);
    }
    reference.forEach((item, at) => {
      const partner = partners.has(at) ? undefined : waiting.get(keyOf(item))?.pop();
      if (partner === undefined) return;
      partners.set(at, partner);
      taken.add(partner);
    });
  }
  return {
    pairs: reference.map((item, at) => [item, candidate[partners.get(at) ?? -1]]),
    extra: candidate.filter((_, at) => !taken.has(at)),
  };
}
