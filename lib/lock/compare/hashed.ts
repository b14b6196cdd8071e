/**
 * An output that is stored as hashes alone, since its values are private. It is compared in two steps: each part gets
 * its value back from a candidate's part with the same hash, and then the usual comparison runs.
 */
import { type Blobs, keyOf } from "../../running/record/blobs.ts";
import { type Blob, type Data, isScalar, type Node, typeOf } from "../../running/record/node.ts";
import { holdsTree, type Masks, type Output, type PrintedLine } from "../../running/record/recording.ts";
import { sha256 } from "../../support/hash.ts";
import { elementsOf } from "./elements.ts";
import { Exceptions } from "./exceptions.ts";
import { fieldsOf } from "./fields.ts";
import { withEachPart } from "./parts.ts";
import { type MovingFields, movingFieldsIn, PIXELS_MOVE, unmarked } from "./masks.ts";
import type { Outcome } from "./outcome.ts";
import { Place } from "./place.ts";

const PARTS = ["data", "content", "plotted"] as const;
/** After the mask of a packed array, it says that only something among its elements is cut. */
const OPENED = "[";

/** A hash cannot tell a wrong result from rounding noise. */
export const ONLY_A_HASH: Partial<Outcome> = {
  status: "inconclusive",
  passed: null,
  detail: "its hash differs, and its values are private, so they are not here to compare",
  undecided: undefined,
  differences: [],
  difference_count: 0,
  tables: undefined,
};

/** What stands for a part of a name that came from private data. */
export function hashedName(name: string): string {
  return `#${shortHash(name)}`;
}

export function isHashedName(name: string): boolean {
  return /^#[0-9a-f]{16}$/.test(name);
}

export function byHashedName(names: string[]): Map<string, string> {
  return new Map(names.map((name) => [hashedName(name), name]));
}

/** The output with none of its values. New blobs hold hashes only. */
export function hashedOutput(output: Output, blobs: Blobs): Output {
  if (output.hashed) return output;
  const { name, role, cell, data, unstable = {} } = output;
  // Any other mask holds keys or labels, which may be values.
  const plainMasks = Object.entries(unstable).filter(([mask]) => role === "printed" || !unmarked(mask));
  const bare = { name, role, cell, unstable: plainMasks.length ? Object.fromEntries(plainMasks) : undefined };
  if (role === "printed" && data) {
    const moving = movingFieldsIn(unstable);
    const lines = blobs.json<PrintedLine[]>(data).map((
      [text, cell],
      at,
    ) => [hashOfLine(text, moving.get(`${at}`)), cell]);
    const blob = blobs.put(new TextEncoder().encode(JSON.stringify(lines)));
    return { ...bare, data: blob, blobs: [blob], hashed: {} };
  }
  const [content, plotted] = [output.content, output.plotted].map((part) => part && pointerTo(part, blobs));
  const pointers = { data: data && pointerTo(data, blobs), content, plotted };
  const tree = treeOf(output);
  if (!tree || !output.unstable) return { ...bare, ...pointers, blobs: [], hashed: {} };
  const masks = Object.keys(unstable);
  const cuts = new Set<string>();
  const steady = steadyHash(blobs.json(tree), blobs, (cut) => {
    const isCut = cut.endsWith(OPENED) ? masks.some((mask) => mask.startsWith(cut)) : masks.includes(cut);
    if (isCut) cuts.add(shortHash(cut));
    return isCut;
  });
  return { ...bare, ...pointers, blobs: [], hashed: { steady, cuts: [...cuts] } };
}

/** The hashed outputs, with their names and values wherever the candidate has what they are hashes of. */
export function withValuesFrom(outputs: Output[], candidate: Output[], blobs: Blobs): Output[] {
  if (!outputs.some(({ hashed }) => hashed)) return outputs;
  const names = byHashedName(candidate.flatMap(({ name }) => name.split("/")));
  const byHash = new Map<string, Output>();
  for (const other of candidate) {
    for (const part of PARTS) {
      if (other[part]) byHash.set(`${part} ${pointerTo(other[part], blobs).sha256}`, other);
    }
  }
  return outputs.map((given) => {
    if (!given.hashed) return given;
    const output = { ...given, name: given.name.split("/").map((part) => names.get(part) ?? part).join("/") };
    if (output.role === "printed") return withLinesFrom(output, candidate, blobs);
    // Two runs may write other bytes for the same content, or draw other pixels for the same plot.
    const byPlot = output.unstable?.[PIXELS_MOVE] ? ["plotted" as const] : [];
    const equal = ["data" as const, "content" as const, ...byPlot]
      .map((part) => output[part] && byHash.get(`${part} ${keyOf(output[part])}`)).find(Boolean);
    const known = equal ? withValuesOf(output, equal) : output;
    return output.hashed?.steady ? withSteadyPartsFrom(output, candidate, blobs) ?? known : known;
  });
}

function withValuesOf(output: Output, { data, content, plotted, blobs, unread }: Output): Output {
  return { ...output, data, content, plotted, blobs, unread, hashed: undefined };
}

/** Looks for a value that is the same once the parts that change between runs are cut out. */
function withSteadyPartsFrom(output: Output, candidate: Output[], blobs: Blobs): Output | undefined {
  const alike = candidate.filter((other) => holdsTree(other) === holdsTree(output));
  const namesakes = alike.filter(({ name }) => name === output.name);
  // What is unstable as a whole has no steady part to tell it by.
  for (const other of output.unstable?.[""] ? namesakes : new Set([...namesakes, ...alike])) {
    const { hash, unstable } = cutLike(output, other, blobs);
    if (hash === output.hashed?.steady) return { ...withValuesOf(output, other), unstable };
  }
}

/** Cuts out of `other` what is unstable in a hashed output. Gives the hash of the rest, and the masks of the cuts. */
export function cutLike(output: Output, other: Output, blobs: Blobs): { hash?: string; unstable: Masks } {
  const [tree, unstable] = [treeOf(other), { ...output.unstable }];
  const hash = tree && steadyHash(blobs.json(tree), blobs, (cut) => {
    const isCut = !!output.hashed?.cuts?.includes(shortHash(cut));
    if (isCut && !cut.endsWith(OPENED)) unstable[cut] ??= "type";
    return isCut;
  });
  return { hash, unstable };
}

/** A line that the candidate did not print stays a hash. */
function withLinesFrom(output: Output, candidate: Output[], blobs: Blobs): Output {
  const printed = candidate.find(({ role }) => role === "printed")?.data;
  if (!output.data || !printed) return output;
  const texts = blobs.json<PrintedLine[]>(printed).map(([text]) => text);
  const byHash = new Map(texts.map((text) => [hashOfLine(text), text]));
  const moving = movingFieldsIn(output.unstable ?? {});
  let isWhole = true;
  const lines = blobs.json<PrintedLine[]>(output.data).map(([hash, cell], at) => {
    const fields = moving.get(`${at}`);
    const text = fields ? texts.find((text) => hashOfLine(text, fields) === hash) : byHash.get(hash);
    isWhole &&= text !== undefined || !!output.unstable?.[at];
    return [text ?? hash, cell];
  });
  const data = blobs.put(new TextEncoder().encode(JSON.stringify(lines)));
  return { ...output, data, blobs: [data], hashed: isWhole ? undefined : output.hashed };
}

function hashOfLine(text: string, moving?: MovingFields): string {
  if (!moving) return `#${shortHash(text)}`;
  const fields = fieldsOf(text);
  const [head, tail] = moving.ends ?? [fields.length, 0];
  const holds = (at: number) => !moving.positions.has(at) && (at < head || at >= fields.length - tail);
  return `#${shortHash(fields.filter((field, at) => holds(at) && field.trim()).join(" "))}`;
}

function treeOf(output: Output): Data | undefined {
  return holdsTree(output) ? output.data ?? undefined : output.content;
}

/**
 * The hash of a tree in which each part whose mask `isCut` is only its type. It cannot cut a field out of a text, or
 * an order: those change the hash, and so withhold the pass.
 */
function steadyHash(tree: Node, blobs: Blobs, isCut: (mask: string) => boolean): string {
  const steady = (node: Node, place: Place): Node => {
    if (isCut(place.mask)) return typeOf(node);
    const isPacked = !isScalar(node) && node.kind === "array" && !node.items;
    if (!isPacked || !isCut(place.mask + OPENED)) return withEachPart(node, place, steady);
    const { kind, type, dtype, shape, labels, order, columns } = node;
    const { length, at } = elementsOf(node, blobs);
    const items = Array.from({ length }, (_, position) => {
      if (columns) return steady(at(position), place.item(`${position}`, true));
      return isCut(`${place.mask}[${position}]`) ? null : at(position);
    });
    return { kind, type, dtype, shape, labels, order, storage: "nodes", items };
  };
  return sha256(JSON.stringify(steady(tree, Place.of("", new Exceptions([])))));
}

/** Even a few bytes are named by their hash. */
function pointerTo(data: Data, blobs: Blobs): Blob {
  if ("sha256" in data) return data;
  const bytes = blobs.read(data);
  return { sha256: sha256(bytes), size: bytes.length };
}

function shortHash(text: string): string {
  return sha256(text).slice(0, 16);
}
