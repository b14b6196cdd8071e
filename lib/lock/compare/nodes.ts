import { AbsentBlob } from "../../running/record/blobs.ts";
import {
  type Digest,
  isScalar,
  type Node,
  type Opaque,
  schemaOf,
  typeOf,
} from "../../running/record/node.ts";
import { sha256 } from "../../support/hash.ts";
import { compareArrays } from "./arrays.ts";
import { withoutContainers } from "./by_value.ts";
import { isListed } from "./elements.ts";
import { type Entry, type EntryOptions, pairEntries } from "./entries.ts";
import { isAtOrBelow, unmarked } from "./masks.ts";
import type { Reason } from "./outcome.ts";
import type { Place } from "./place.ts";
import { compareScalars } from "./scalars.ts";
import { show } from "./show.ts";
import { compareTables } from "./tables.ts";
import type { Tally } from "./tally.ts";

export const ABSENT =
  "its hash differs, and its data is not here to apply the tolerance: blobs over 10 MB are not in git";

/** Walks two values side by side, and notes in the tally what it finds. */
export function compareNodes(reference: Node, candidate: Node, place: Place, tally: Tally): void {
  if (place.leeway.ignore) return tally.leaveOut(place, { why: "ignored" });
  const differ = (left: string, right: string) =>
    tally.differ(place.mask, () => ({ path: place.path, reference: left, candidate: right }), "nothing");
  const keeps = tally.masks[place.mask];
  const opaque = opaqueOf(reference);
  const unread = !keeps && whyUnread(reference, candidate, tally);
  if (unread) return tally.unread(place, unread);
  if (keeps || opaque) {
    const [type, otherType] = [reference, candidate].map((side) => typeToKeep(side, tally));
    if ((keeps ?? "type") === "type" && type !== otherType) return differ(type, otherType);
    return tally.leaveOut(
      place,
      opaque && !keeps ? { why: opaque.why as Reason, type } : { why: "unstable" },
    );
  }
  if (!isScalar(reference) && reference.kind === "digest") {
    return compareDigest(reference, candidate, place, tally);
  }
  try {
    const [mine, theirs] = tally.rules.byValue
      ? withoutContainers([reference, candidate], tally.blobs)
      : [reference, candidate];
    if (isScalar(mine) && isScalar(theirs)) return compareScalars(mine, theirs, place, tally);
    if (areOfOneKind(mine, theirs, tally)) return compareParts(mine, theirs, place, tally);
    const named = (node: Node) =>
      show(node).includes(typeOf(node)) ? show(node) : `${show(node)} (${typeOf(node)})`;
    differ(named(reference), named(candidate));
  } catch (error) {
    if (!(error instanceof AbsentBlob)) throw error;
    tally.cannotDecide(place, ABSENT);
  }
}

function opaqueOf(node: Node): Opaque | undefined {
  return !isScalar(node) && node.kind === "opaque" ? node : undefined;
}

/** What to say of a part that may hold data, if one of the two runs did not read it. */
function whyUnread(reference: Node, candidate: Node, tally: Tally): string | undefined {
  const [mine, theirs] = [opaqueOf(reference), opaqueOf(candidate)];
  if (theirs?.why === "error") return `could not be read: ${theirs.error}`;
  if (mine?.why === "error") return `could not be read at the capture: ${mine.error}`;
  // Before format 3, a part that raised an error was stored as one that holds no data.
  const holdsData = mine?.why === "opaque" && !theirs && mine.type === typeOf(candidate) && !tally.rules.now;
  return holdsData ? "was not read at the capture, and can be now" : undefined;
}

function areOfOneKind(reference: Node, candidate: Node, tally: Tally): boolean {
  const kind = kindOf(reference);
  const isContainer = /^(list|set|mapping)$/.test(kind) || (kind === "table" && !!tally.rules.byValue);
  return kind === kindOf(candidate) &&
    (typeOf(reference) === typeOf(candidate) || (isContainer && !tally.checksTypes));
}

/** Both are of one kind. */
function compareParts(mine: Node, other: Node, place: Place, tally: Tally): void {
  const entries = (sides: [Entry[], Entry[]], options: EntryOptions) => {
    for (const pair of pairEntries(sides, place, tally, compareNodes, options)) compareNodes(...pair, tally);
  };
  if (isScalar(mine)) return;
  if (mine.kind === "table") return compareTables([mine, other as typeof mine], place, tally, compareNodes);
  if (mine.kind === "mapping") {
    const theirs = other as typeof mine;
    const orderOf = mine.ordered && theirs.ordered && "keys";
    return entries([mine.entries, theirs.entries], { placeOf: (key) => place.entry(mine, key), orderOf });
  }
  if (mine.kind === "object") {
    const placeOf = (name: Node) => place.field(name as string);
    return entries([Object.entries(mine.fields), Object.entries((other as typeof mine).fields)], { placeOf });
  }
  if (mine.kind === "sequence" && mine.set) {
    const members = (set: typeof mine) => set.items.map((item): Entry => [item, item]);
    const whole = place.asOnePart();
    return entries([members(mine), members(other as typeof mine)], {
      placeOf: (item) => whole.item(show(item), true),
    });
  }
  if (mine.kind === "array" || mine.kind === "sequence") {
    compareArrays([mine, other as typeof mine], place, tally, compareNodes);
  }
}

export function digestOf(node: Node): Digest {
  return { kind: "digest", type: typeOf(node), schema: schemaOf(node), hash: sha256(JSON.stringify(node)) };
}

function compareDigest(reference: Digest, candidate: Node, place: Place, tally: Tally): void {
  const { schema, hash } = digestOf(candidate);
  // Equal hashes say nothing of a part that neither run could read.
  const hasError = hash === reference.hash && JSON.stringify(candidate).includes('"why":"error"');
  if (hasError) return compareNodes(candidate, candidate, place, tally);
  if (hash === reference.hash) return void tally.compared++;
  if (schema !== reference.schema) {
    return tally.differ(
      place.mask,
      () => ({ path: place.path, reference: reference.schema, candidate: schema }),
    );
  }
  const isAffected = (key: string) =>
    isAtOrBelow(key, place.mask) || (key.endsWith("<order>") && isAtOrBelow(place.mask, unmarked(key)));
  if (Object.keys(tally.masks).some(isAffected)) {
    return tally.cannotDecide(
      place,
      "its hash differs, and under `digest = true` the part of it that changes between runs cannot be left out",
    );
  }
  tally.cannotDecide(place, "its hash differs, and `digest = true` stored no data to apply the tolerance to");
  tally.moved[place.mask] = "type";
}

/** With an array's dtype, and without its size. */
function typeToKeep(node: Node, tally: Tally): string {
  if (tally.rules.byValue && /^(list|table)$/.test(kindOf(node))) return kindOf(node);
  if (!tally.checksTypes) return typeOf(node).replace(/^(int|float\d*)$/, "number");
  return schemaOf(node).replace(/ (of \d+|\([\d, ]*\))$/, "");
}

function kindOf(node: Node): string {
  if (isScalar(node)) return "scalar";
  if (node.kind === "mapping" && node.model) return "model";
  if (/^byte(s|array)$/.test(node.type)) return "bytes";
  return node.kind === "sequence" && node.set ? "set" : isListed(node) ? "list" : node.kind;
}
