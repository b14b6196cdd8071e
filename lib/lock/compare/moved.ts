import type { Blobs } from "../../running/record/blobs.ts";
import { isScalar, type Node } from "../../running/record/node.ts";
import { holdsTree, type Output } from "../../running/record/recording.ts";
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

/** Where each missing output has turned up among those that only the candidate has. `agree` compares two. */
export async function findMoved(
  missing: Output[],
  extra: Output[],
  blobs: Blobs,
  agree: (reference: Output, candidate: Output) => Promise<boolean>,
): Promise<Map<Output, Output>> {
  const moved = new Map<Output, Output>();
  if (!missing.length) return moved;
  const named = extra.filter(({ role }) => role === "variable" || role === "file" || role === "chart");
  const places = named.flatMap((output) => withParts(output, blobs));
  // Equal values are common, so the names that are most alike are paired first.
  const guesses = missing.flatMap((output) =>
    places.filter((place) =>
      output.role === "file" ? place.role === "file" : holdsTree(output) && holdsTree(place)
    )
      .map((place) => ({ output, place, likeness: sharedWords(output.name, place.name) }))
  ).sort((a, b) => b.likeness - a.likeness);
  const taken = new Set<Output>();
  for (const { output, place, likeness } of guesses) {
    const isCommon = output.data && "text" in output.data && /^(null|true|false)$/.test(output.data.text);
    if (moved.has(output) || taken.has(place) || (isCommon && !likeness) || !await agree(output, place)) {
      continue;
    }
    moved.set(output, place);
    taken.add(place);
  }
  return moved;
}

function sharedWords(name: string, other: string): number {
  const [mine, theirs] = [name, other].map((text): string[] =>
    text.toLowerCase().match(/\p{L}+|\d+/gu) ?? []
  );
  return mine.filter((word) => theirs.includes(word)).length;
}
