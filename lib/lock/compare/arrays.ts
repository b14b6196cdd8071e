import { keyOf } from "../../running/record/blobs.ts";
import { type ArrayNode, isPackedList, isScalar, type Node } from "../../running/record/node.ts";
import { type Elements, elementsOf, type Listed, type Numbers } from "./elements.ts";
import { largestOf, Tolerance } from "./floats.ts";
import { coordinatesOf, itemPlaces, markChance, movingElements, rowsMoveTogether } from "./items.ts";
import { marked } from "./masks.ts";
import type { Place } from "./place.ts";
import { isReordered, rowOrder } from "./row_order.ts";
import { numberOf } from "./scalars.ts";
import { show } from "./show.ts";
import type { CompareNodes, Tally } from "./tally.ts";

/** A short list may hold a total or a time beside a rate, and must not lend the rate a large `atol`. */
const LARGEST_SCALE_OF_LIST = 1e3;

/** For each side, the positions of its rows in the order in which they are compared. */
export type RowOrders = [reference: number[], candidate: number[]];

export function compareArrays(
  [reference, candidate]: [Listed, Listed],
  place: Place,
  tally: Tally,
  compareNodes: CompareNodes,
  orders?: RowOrders,
): void {
  const shape = shapeOf(reference);
  if (String(shape) !== String(shapeOf(candidate))) return differInShape(reference, candidate, place, tally);
  const [dtype, otherDtype] = [dtypeOf(reference), dtypeOf(candidate)];
  if (tally.checksTypes && dtype !== otherDtype) {
    return tally.differ(
      place.mask,
      () => ({ path: `${place.path}.dtype`, reference: dtype, candidate: otherDtype }),
      "nothing",
    );
  }
  compareCategoryOrder(reference, candidate, place, tally, compareNodes);
  const isPacked = holdsOnlyData(reference) && holdsOnlyData(candidate);
  if (isPacked || shape.includes(0)) tally.compared++;
  if (isPacked && !orders && contentKey(reference) === contentKey(candidate)) return;
  if (isPacked && tally.checksTypes && reference.labels && candidate.labels && !isOrdered(reference)) {
    compareNodes(reference.labels, candidate.labels, place.asOnePart().field("categories"), tally);
  }

  const [left, right] = [elementsOf(reference, tally.blobs), elementsOf(candidate, tally.blobs)];
  const order = marked(place.mask, "order");
  if (!orders && tally.masks[order]) {
    tally.leaveOut(place, { why: "unstable", part: "the order" });
    orders = [rowOrder([left]), rowOrder([right])];
  } else if (
    !orders && tally.rules.now && shape.length === 1 && place.isDivisible && isReordered(left, right)
  ) {
    tally.moved[order] = "type";
    return;
  }
  const isShortData = holdsOnlyData(reference) && shape.length === 1 && !orders && reference.type !== "lines";
  const skipped = isShortData ? movingElements([left, right], place, tally, compareNodes) : [];
  const isSameStorage = isPacked && reference.storage === candidate.storage &&
    reference.dtype === candidate.dtype;
  if (isSameStorage && left.numbers && right.numbers && !orders && !skipped.length) {
    return compareNumbers([left, right], [left.numbers, right.numbers], reference, place, tally);
  }
  // The numbers of an array move together, even when each is an object with fields, as a complex one is.
  const placeOf = itemPlaces(
    reference,
    (isPacked && reference.type !== "lines") || orders ? place.asOnePart() : place,
    tally.masks,
    rowsMoveTogether(reference, candidate, place, tally),
  );
  const scale = skipped.length ? 0 : scaleOf(reference, left);
  for (let at = 0; at < left.length && !tally.hasEnough; at++) {
    const position = orders?.[0][at] ?? at;
    const [mine, theirs] = [left.at(position), right.at(orders?.[1][at] ?? at)];
    if ((isPacked && mine === theirs) || skipped.includes(at)) continue;
    compareNodes(mine, theirs, placeOf(position).scaled(magnitudeOf(mine) === undefined ? 0 : scale), tally);
  }
  if (tally.rules.now && reference.items && candidate.items && reference.type !== "lines") {
    markChance([reference.items, candidate.items], place, placeOf, tally);
  }
}

/** The order of categories decides how values sort and compare, so it is data and no part of the dtype. */
function compareCategoryOrder(
  reference: Listed,
  candidate: Listed,
  place: Place,
  tally: Tally,
  compareNodes: CompareNodes,
): void {
  if (!isOrdered(reference)) return;
  const categories = place.asOnePart().field("categories");
  if (isOrdered(candidate)) {
    const [mine, theirs] = [reference, candidate].map((one) =>
      one.kind === "array" && (one.labels ?? one.order)
    );
    if (mine && theirs) compareNodes(mine, theirs, categories, tally);
  } else if (tally.rules.byValue) {
    tally.differ(
      place.mask,
      () => ({ path: categories.path, reference: "ordered", candidate: "without an order" }),
    );
  }
}

/** As pandas, Arrow and polars spell it. */
function isOrdered(node: Listed): boolean {
  return node.kind === "array" && /^ordered category$|^dictionary<.*ordered=1>|^Enum/.test(node.dtype);
}

function differInShape(reference: Listed, candidate: Listed, place: Place, tally: Tally): void {
  const keeps = dtypeOf(reference) === dtypeOf(candidate) ? "type" : "nothing";
  tally.differ(
    place.mask,
    () => ({ path: place.path, reference: show(reference), candidate: show(candidate) }),
    keeps,
  );
  const [mine, theirs] = [reference.items, candidate.items];
  if (!mine || !theirs || shapeOf(reference).length !== 1) return;
  const at = (mine.length > theirs.length ? mine : theirs).findIndex((_, at) =>
    JSON.stringify(mine[at]) !== JSON.stringify(theirs[at])
  );
  const item = (items: Node[]) => at < items.length ? show(items[at]) : "(absent)";
  const { path } = reference.type === "lines" ? place.line(at + 1) : place.item(`${at}`, true);
  if (at !== -1) {
    tally.differ(place.mask, () => ({ path, reference: item(mine), candidate: item(theirs) }), keeps);
  }
}

/** The loop that large data goes through, so it makes no node for an element that agrees. */
function compareNumbers(
  [left, right]: [Elements, Elements],
  [mine, theirs]: [Numbers, Numbers],
  array: ArrayNode,
  place: Place,
  tally: Tally,
): void {
  const whole = place.asOnePart();
  const tolerance = array.storage[0] === "f" &&
    new Tolerance(
      whole.scaled(largestOf(mine.length, (at) => mine[at] as number)),
      tally,
      array.storage === "f4",
    );
  let at = 0;
  const describe = () => ({
    path: `${place.path}[${coordinatesOf(at, array.shape)}]`,
    reference: show(left.at(at)),
    candidate: show(right.at(at)),
  });
  for (; at < mine.length && !tally.hasEnough; at++) {
    if (mine[at] === theirs[at]) continue;
    if (tolerance) tolerance.judge(mine[at] as number, theirs[at] as number, describe);
    else tally.differ(whole.unit, describe);
  }
}

/** The largest float of an array, a column or a list of numbers. The items of a tuple or a mixed list stand alone. */
export function scaleOf(list: Listed, elements: Elements): number {
  const largest = () => largestOf(elements.length, (at) => magnitudeOf(elements.at(at)) ?? 0);
  if (list.kind === "array") return /^(f\d|c\d+|json|nodes)$/.test(list.storage) ? largest() : 0;
  const isVector = list.type === "list" &&
    list.items.every((item) => isScalar(item) && numberOf(item) !== undefined);
  return isVector ? Math.min(largest(), LARGEST_SCALE_OF_LIST) : 0;
}

/** Undefined for anything but a float or a complex number. */
function magnitudeOf(node: Node): number | undefined {
  if (isScalar(node)) {
    const number = numberOf(node);
    return typeof number === "number" ? number : undefined;
  }
  if (node.kind !== "object" || node.type !== "complex") return undefined;
  return Math.hypot(...Object.values(node.fields).map((part) => magnitudeOf(part) ?? 0));
}

/** Its elements lie in a blob, so none of them is left out on its own. */
function holdsOnlyData(node: Listed): node is ArrayNode {
  return node.kind === "array" && !node.items && !node.columns;
}

function shapeOf(node: Listed): number[] {
  return node.kind === "array" ? node.shape : [node.items.length];
}

function dtypeOf(node: Listed): string {
  return node.kind === "sequence" || isPackedList(node) ? "object" : node.dtype;
}

function contentKey(array: ArrayNode): string {
  const parts = [array.data, array.offsets, array.missing].map((data) => data && keyOf(data));
  return JSON.stringify([array.dtype, array.storage, parts, array.range, array.labels]);
}
