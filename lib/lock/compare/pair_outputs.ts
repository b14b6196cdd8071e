import { type Blobs, keyOf } from "../../running/record/blobs.ts";
import { isErrorName, isNumberedName } from "../../running/record/output_names.ts";
import type { Output, Role } from "../../running/record/recording.ts";
import { withoutIds } from "./fields.ts";
import { NAME_MOVES } from "./masks.ts";
import { rootOf, withParts } from "./moved.ts";
import { IN_ORDER, type Pairing, type PairKey, pairUp } from "./pairing.ts";
import type { Rules } from "./tally.ts";

const byName: PairKey<Output> = ({ name }) => name;
const byContent: PairKey<Output> = ({ data }) => data ? keyOf(data) : undefined;
const byPlotted: PairKey<Output> = ({ plotted }) => plotted && keyOf(plotted);
// Without cell ids, a new `df.head()` cell could be paired in place of a later one with the same source.
const unchangedCell: PairKey<Output> = (output) =>
  output.cell && `${output.cell.id} ${output.cell.source} ${byContent(output)}`;
// Source comes before id alone, since some tools number the ids afresh at every save.
const BY_CELL: PairKey<Output>[] = [
  ({ cell }) => cell?.id && `${cell.id} ${cell.source}`,
  ({ cell }) => cell?.source,
  ({ cell }) => cell?.id,
];

/** Finds each output's partner. `renames` maps a reference's name to a name, or a path in a variable, of the candidate. */
export async function pairOutputs(
  reference: Output[],
  candidate: Output[],
  blobs: Blobs,
  { renames = new Map(), now, byValue }: Rules & { renames?: Map<string, string> },
): Promise<Pairing<Output>> {
  const paths = new Set(renames.values());
  const holders = candidate.filter(({ name }) =>
    [...paths].some((path) => path !== name && rootOf(path) === name)
  );
  const parts = holders.flatMap((holder) => withParts(holder, blobs).slice(1)).filter(({ name }) =>
    paths.has(name)
  );
  const [mine, theirs] = [new Set(reference), new Set([...candidate, ...parts])];
  const partners = new Map<Output, Output>();
  const renamed: PairKey<Output> = (output) => mine.has(output) ? renames.get(output.name) : output.name;
  const unpaired = (roles: Role[], theirRoles = roles) => [
    reference.filter((output) => roles.includes(output.role) && !partners.has(output)),
    [...theirs].filter((output) => theirRoles.includes(output.role)),
  ];
  const join = (pairs: Pairing<Output>["pairs"]) => {
    for (const [output, partner] of pairs) {
      if (!partner) continue;
      partners.set(output, partner);
      theirs.delete(partner);
    }
  };
  const pair = (roles: Role[], theirRoles: Role[], keys: (areAsMany: boolean) => PairKey<Output>[]) => {
    const [left, right] = unpaired(roles, theirRoles);
    join(pairUp(left, right, keys(left.length === right.length)).pairs);
  };
  const ofOneSort = (keyOf: PairKey<Output>): PairKey<Output> => (output) => {
    const key = keyOf(output);
    return key === undefined ? key : `${isErrorName(output.name)} ${key}`;
  };

  // A package returns displayed values as variables. A notebook shows them again.
  pair(["variable", "displayed"], ["variable"], () => [renamed, byName]);
  pair(
    ["displayed"],
    ["displayed"],
    (areAsMany) => [...areAsMany ? [] : [unchangedCell], ...BY_CELL, IN_ORDER].map(ofOneSort),
  );
  pair(
    ["display"],
    ["display"],
    (areAsMany) => areAsMany ? [...BY_CELL, IN_ORDER] : [unchangedCell, ...BY_CELL, byContent, IN_ORDER],
  );
  pair(["displayed"], ["display"], () => [byContent]);
  pair(["chart"], ["chart", "variable"], () => [renamed]);
  const byVariable: PairKey<Output> = ({ name }) => isNumberedName(name) ? undefined : name;
  pair(["chart"], ["chart"], () => [byVariable, byContent, ...BY_CELL, IN_ORDER]);

  // One cell may draw several figures, so the cell alone tells a partner only when no figure was added or dropped.
  pair(
    ["figure"],
    ["figure"],
    (areAsMany) => [...byValue ? [byPlotted] : [], byContent, ...areAsMany ? BY_CELL : []],
  );
  const [figures, drawn] = unpaired(["figure"]);
  const keepsOrder = now || (byValue && figures.length === drawn.length);
  if (!keepsOrder) join(await byResemblance(figures.filter(({ unstable }) => !unstable?.[""]), drawn, blobs));
  pair(["figure"], ["figure"], () => [...BY_CELL, IN_ORDER]);

  const byForm: PairKey<Output> = (output) =>
    now || !mine.has(output) || output.unstable?.[NAME_MOVES] ? withoutIds(output.name) : undefined;
  const byFormAndContent: PairKey<Output> = (output) => byForm(output)?.concat(` ${byContent(output)}`);
  pair(["file"], ["file"], () => [renamed, byName, byFormAndContent, byForm]);
  pair(["printed"], ["printed"], () => [byName]);
  const extra = [...theirs].filter((output) => !holders.includes(output));
  return { pairs: reference.map((output) => [output, partners.get(output)]), extra };
}

/** Pairs the figures that look most alike first, so that a picture of their difference shows what changed. */
async function byResemblance(
  reference: Output[],
  candidate: Output[],
  blobs: Blobs,
): Promise<[Output, Output][]> {
  if (reference.length * candidate.length < 2) return [];
  const { decodePng, thumbnailOf } = await import("./pictures.ts");
  const [mine, theirs] = [reference, candidate].map((figures) =>
    figures.flatMap((figure) =>
      figure.data && (!("sha256" in figure.data) || blobs.pathOf(figure.data))
        ? [{ figure, thumbnail: thumbnailOf(decodePng(blobs.read(figure.data))) }]
        : []
    )
  );
  const distances = mine.flatMap((left) =>
    theirs.map((right) => ({
      pair: [left.figure, right.figure] as [Output, Output],
      distance: left.thumbnail.reduce((sum, ink, at) => sum + Math.abs(ink - right.thumbnail[at]), 0),
    }))
  ).sort((a, b) => a.distance - b.distance);
  const taken = new Set<Output>();
  return distances.map(({ pair }) => pair).filter((pair) =>
    !pair.some((figure) => taken.has(figure)) && pair.every((figure) => taken.add(figure))
  );
}
