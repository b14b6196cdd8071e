import { isInside } from "../../support/paths.ts";
import { blockedBy, type FileUses } from "./order.ts";

/** By notebook, the folders that it listed and the paths that it looked for in vain. */
export type Listings = ReadonlyMap<string, string[]>;

/**
 * Counts a notebook as a reader of what others write where it looked. It may have looked for something else, so this
 * never makes two notebooks need each other: what was really read wins, and then the given `order`.
 */
export function withListings(order: string[], uses: FileUses, listings: Listings): FileUses {
  const all = new Map(
    [...uses].map(([notebook, { reads, writes }]) => [notebook, { reads: [...reads], writes }]),
  );
  const pairs = order.flatMap((reader, at) =>
    order.map((writer, place) => ({ reader, writer, isInOrder: place < at }))
  );
  for (const { reader, writer } of pairs.sort((a, b) => Number(b.isInOrder) - Number(a.isInOrder))) {
    const found = uses.get(writer)?.writes.find((file) =>
      listings.get(reader)?.some((folder) => isInside(folder, file))
    );
    if (found && reader !== writer && !blockedBy(reader, all).includes(writer)) {
      all.get(reader)?.reads.push(found);
    }
  }
  return all;
}
