import assert from "node:assert/strict";
import { analysisOf } from "./support.ts";

const DECLARED = "MONTH = '2026-10'\nREGION = 'north'\nYEAR = 2019\nthreshold = 0.5\nN = 10";

/** Each cell with the parameter that it repeats, if any. */
const CELLS: [cell: string, repeated?: string][] = [
  ["open('model_2026-10.pkl')", "MONTH"],
  ["open(f'{REGION}/sales_2026_10.csv')", "MONTH"],
  ["df[df.day >= '2026-10-01']", "MONTH"],
  ["df[df.region == 'north']", "REGION"],
  ["open('out/north.csv')", "REGION"],
  ["df[df.year == 2019]", "YEAR"],
  ["open('trips_2019.csv')", "YEAR"],
  ["f(threshold=0.5)", "threshold"],
  ["open(f'{MONTH}.csv'), '2026-11', '12026-10', 2026"],
  ["df['north'], 'the north of it', 'northern.csv'"],
  ["if REGION == 'north': pass"],
  ["f(alpha=0.5), range(10), f(random_state=2019)"],
  ["def f():\n    'For 2026-10.'  # 2026-10"],
];

Deno.test("a literal that repeats a parameter is found, and one that is equal by chance is not", async () => {
  for (const [cell, repeated] of CELLS) {
    const { findings } = await analysisOf([{ source: DECLARED, tags: ["parameters"] }, cell]);
    const found = findings.filter(({ kind }) => kind === "repeated_parameter").map((
      { names, cells },
    ) => [names, cells]);
    assert.deepEqual(found, repeated ? [[[repeated], [1, 0]]] : [], cell);
  }
});
