import type { Blobs } from "../../running/record/blobs.ts";
import { isScalar, type Node } from "../../running/record/node.ts";
import { holdsTree, type Output } from "../../running/record/recording.ts";
import { append } from "../../support/collections.ts";
import { show } from "./show.ts";

/** How deep, and in how large a tuple, dict or dataclass, an output that has moved is looked for. */
const [DEEPEST, LARGEST] = [3, 64];

/** The variable that a path such as `metrics['auc']` starts from. */
export function rootOf(path: string): string {
  return path.replace(/[[.].*/s, "");
}

/** An output, then each of its parts as an output that is named by its path. */
export function withParts(output: Output, blobs: Blobs): Output[] {
  if (!holdsTree(output) || !output.data) return [output];
  return [
    output,
    ...partsOf(blobs.json(output.data), output.name, DEEPEST).map(([name, node]) => {
      const data = { text: JSON.stringify(node) };
      return { ...output, name, data, blobs: blobs.usedBy(data) };
    }),
  ];
}

function partsOf(node: Node, path: string, depth: number): [path: string, part: Node][] {
  if (isScalar(node) || !depth) return [];
  const parts: [string, Node][] = node.kind === "sequence" && !node.set
    ? node.items.map((item, at) => [`${path}[${at}]`, item])
    : node.kind === "mapping" && !node.model
    ? node.entries.map(([key, part]) => [`${path}[${show(key, Infinity)}]`, part])
    : node.kind === "object" && !node.private
    ? Object.entries(node.fields).map(([name, part]) => [`${path}.${name}`, part])
    : [];
  return parts.length > LARGEST
    ? []
    : [...parts, ...parts.flatMap(([inner, part]) => partsOf(part, inner, depth - 1))];
}

export interface Moves {
  /** The place that each missing output has moved to. */
  moved: Map<Output, Output>;
  /** The places that hold a missing output's value, where none of them clearly is its new one. */
  open: Map<Output, Output[]>;
}

interface Match {
  output: Output;
  place: Output;
  fit: number;
}

/** Where each missing output has turned up among those that only the candidate has. `agree` compares two. */
export async function findMoved(
  missing: Output[],
  extra: Output[],
  blobs: Blobs,
  agree: (reference: Output, candidate: Output) => Promise<boolean>,
): Promise<Moves> {
  const moves: Moves = { moved: new Map(), open: new Map() };
  if (!missing.length) return moves;
  const named = extra.filter(({ role }) => role === "variable" || role === "file" || role === "chart");
  const places = named.flatMap((output) => withParts(output, blobs));
  let matches: Match[] = [];
  for (const output of missing) {
    const isCommon = output.data && "text" in output.data && /^(null|true|false)$/.test(output.data.text);
    for (const place of places) {
      const isOfItsSort = output.role === "file"
        ? place.role === "file"
        : holdsTree(output) && holdsTree(place);
      const fit = fitOf(output.name, place.name);
      if (isOfItsSort && (fit || !isCommon) && await agree(output, place)) {
        matches.push({ output, place, fit });
      }
    }
  }
  // Equal values are common, so a match is taken only if it beats every other for its output and for its place.
  const areRivals = (one: Match, other: Match) => one.output === other.output || one.place === other.place;
  const isClear = (one: Match) =>
    matches.every((other) => other === one || other.fit < one.fit || !areRivals(one, other));
  for (let clear: Match | undefined; (clear = matches.find(isClear));) {
    const taken = clear;
    moves.moved.set(taken.output, taken.place);
    matches = matches.filter((other) => !areRivals(taken, other));
  }
  for (const { output, place } of matches) append(moves.open, output, place);
  return moves;
}

/** 2 if the path ends in that very name, as `metrics['auc']` does for `auc`, 1 if it has all its words, or else 0. */
function fitOf(name: string, path: string): number {
  const wordsOf = (text: string): string[] => text.toLowerCase().match(/\p{L}+|\d+/gu) ?? [];
  const lastStep = (text: string) => text.split(/[[./]/).at(-1) ?? "";
  const words = wordsOf(name);
  if (`${wordsOf(lastStep(path))}` === `${words}`) return 2;
  return Number(words.every((word) => wordsOf(path).includes(word)));
}
