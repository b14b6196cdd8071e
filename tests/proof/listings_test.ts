import assert from "node:assert/strict";
import { withListings } from "../../lib/lock/project/listings.ts";
import { sorted } from "../../lib/lock/project/order.ts";

function order(uses: Record<string, { lists?: string[]; reads?: string[]; writes?: string[] }>) {
  const [names, all] = [Object.keys(uses), Object.entries(uses)];
  const files = new Map(all.map(([name, { reads = [], writes = [] }]) => [name, { reads, writes }]));
  return sorted(
    names,
    withListings(names, files, new Map(all.map(([name, { lists = [] }]) => [name, lists]))),
  );
}

Deno.test("a notebook that lists a folder runs after one that writes there, unless that one needs it", () => {
  assert.deepEqual(order({ report: { lists: ["/parts"] }, split: { writes: ["/parts/1.txt"] } }), [
    "split",
    "report",
  ]);
  const clean = { lists: ["/data"], writes: ["/data/clean.csv"] };
  assert.deepEqual(order({ model: { reads: ["/data/clean.csv"], writes: ["/data/m.pkl"] }, clean }), [
    "clean",
    "model",
  ]);
  assert.deepEqual(order({ clean, other: { lists: ["/data"], writes: ["/data/o.csv"] } }), [
    "clean",
    "other",
  ]);
});
