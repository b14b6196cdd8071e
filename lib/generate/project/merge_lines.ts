// A three-way merge of one file: what was generated last, what the owner has made of it, and what is generated now.
import { diff3Merge, diffIndices } from "node-diff3";
import { lineHash } from "../../lock/project/package_record.ts";

/** Lines that both sides have changed, without those at either end on which they agree. */
export interface Clash {
  /** Where they start in the owner's lines and in the generated ones, from 0. */
  yoursAt: number;
  generatedAt: number;
  yours: string[];
  generated: string[];
}

/** `base` has hashes. Where the two sides clash, the result has the owner's lines. */
export function mergeLines(yours: string[], base: string[], generated: string[]) {
  const texts = new Map([...yours, ...generated].map((line) => [lineHash(line), line]));
  const textOf = (hashes: string[]) => hashes.map((hash) => texts.get(hash) ?? "");
  const mine = yours.map(lineHash);
  const regions = diff3Merge(mine, ...withMovedEdits(mine, base, generated.map(lineHash)));
  const clashes = regions.flatMap(({ conflict }): Clash[] => {
    if (!conflict) return [];
    const { a, aIndex, b, bIndex } = conflict;
    return diffIndices(a, b).map((
      { buffer1: [inYours], buffer1Content, buffer2: [inNew], buffer2Content },
    ) => ({
      yoursAt: aIndex + inYours,
      generatedAt: bIndex + inNew,
      yours: textOf(buffer1Content),
      generated: textOf(buffer2Content),
    }));
  });
  return { lines: textOf(regions.flatMap(({ ok, conflict }) => conflict ? conflict.a : ok)), clashes };
}

/**
 * Makes each of the owner's edits in the base and in the generated lines too, if the lines that it replaced are still
 * there, once. Such an edit is then no conflict, even if its neighbours have changed or it has moved.
 */
function withMovedEdits(yours: string[], base: string[], generated: string[]): [string[], string[]] {
  const [newBase, newGenerated] = [[...base], [...generated]];
  for (
    const { buffer1: [start, length], buffer1Content: old, buffer2Content: edited } of diffIndices(
      base,
      yours,
    ).reverse()
  ) {
    const places = placesOf(old, newGenerated);
    if (!length || places.length !== 1 || placesOf(old, base).length !== 1) continue;
    newBase.splice(start, length, ...edited);
    newGenerated.splice(places[0], length, ...edited);
  }
  return [newBase, newGenerated];
}

function placesOf(part: string[], lines: string[]): number[] {
  return lines.flatMap((_, at) => part.every((line, offset) => lines[at + offset] === line) ? at : []);
}
