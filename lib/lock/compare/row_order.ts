import { isScalar, type Node } from "../../running/record/node.ts";
import type { Elements } from "./elements.ts";
import { numberOf } from "./scalars.ts";
import { show } from "./show.ts";

type Key = number | bigint | string;

/** To test a longer list for a mere change of order would slow down every capture that has unstable data. */
const LONGEST_REORDERED = 200_000;

/** The positions of a table's rows, sorted by their content. */
export function rowOrder(columns: Elements[], rows = columns[0].length): number[] {
  const positions = Array.from({ length: rows }, (_, at) => at);
  const exact = columns.map((column) => positions.map((at) => sortKey(column.at(at))));
  // Rounded values are sorted first, so that noise in a float does not change the order.
  const rounded = exact.map((keys) =>
    keys.map((key) =>
      typeof key === "number" && !Number.isInteger(key)
        ? Number(key.toFixed(8)) && Number(key.toPrecision(4))
        : key
    )
  );
  const keys = [...rounded, ...exact];
  return positions.sort((a, b) => {
    for (const column of keys) {
      const [left, right] = [column[a], column[b]];
      const byType = Number(typeof left === "string") - Number(typeof right === "string");
      if (byType || left != right) return byType || (left < right ? -1 : 1);
    }
    return 0;
  });
}

/** Whether two lists of one length hold the very same items in another order. */
export function isReordered(first: Elements, second: Elements): boolean {
  if (first.length > LONGEST_REORDERED) return false;
  const [mine, theirs] = [first, second].map((list) =>
    Array.from({ length: list.length }, (_, at) => JSON.stringify(list.at(at)))
  );
  const moved = mine.find((item, at) => item !== theirs[at]);
  return moved !== undefined && theirs.includes(moved) && mine.sort().join() === theirs.sort().join();
}

function sortKey(node: Node): Key {
  if (!isScalar(node)) return JSON.stringify(node);
  const number = numberOf(node);
  if (number !== undefined && !Number.isNaN(number)) return number;
  return typeof node === "string" ? `'${node}` : show(node, Infinity).replace(/^(None|<NA>|NaT|nan)$/, "");
}
