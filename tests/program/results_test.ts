import assert from "node:assert/strict";
import { chooseResults, type SeenOutput } from "../../lib/source/program/mod.ts";
import type { CellSpec } from "../support/project.ts";
import { analysisOf, cellsOf } from "./support.ts";

const DATA = "import time, pandas as pd\ndf = pd.read_csv('a.csv')";

async function chosen(cells: CellSpec[], options: { keep?: string[]; outputs?: SeenOutput[] } = {}) {
  const { graph } = await analysisOf([DATA, ...cells]);
  return chooseResults(graph, options).map(({ name, kind }) => kind === "value" ? name : `${kind} ${name}`);
}

const DEFAULTS: [cells: string, results: string[]][] = [
  ["a = df.x.sum() | b = a * 2 | print(f'{b:.1f}')", ["b"]],
  [
    "df.head() | df.info() | df.shape | df.isna().sum() | df[df.x > 1] | top = df.sample(2) | n = df.x.max()",
    ["n"],
  ],
  ["df.price.mean() | df.price.mean()", ["price_mean", "price_mean_value"]],
  ["print(df.x.mean())", ["printed printed"]],
  ["df.to_csv('out/b.csv') | df.x.plot()", ["file out/b.csv", "figure figure_1"]],
  ["t = time.time() | a = df.x.sum() | took = time.time() - t | print(time.time() - t)", ["a"]],
  ["limit = 5 | a = df.x.sum() | assert a > 0", ["a"]],
  ["a = df.x.sum() | print(a) | a = df.y.sum()", ["printed printed", "a"]],
  ["a = [] | for x in df.x:\n    a.append(x * 2)\n    print(x + 1)", ["a"]],
  ["for c in 'xy':\n    s = df[c].sum()\n    print(c, s)", ["printed printed"]],
  ["old = df.copy() | names = df.columns.tolist() | new = df.copy() | new['y'] = 1", ["new"]],
  ["a, spare = df.x.align(df.y) | b = a.sum()", ["b"]],
  ["a = df.x.sum() | df['y'] = 1", ["a", "df"]],
];

Deno.test("the default results are where the work ends, and never a mere look", async () => {
  for (const [cells, results] of DEFAULTS) assert.deepEqual(await chosen(cellsOf(cells)), results, cells);
});

Deno.test("--keep takes globs for variables, files and figures, and refuses one that matches nothing", async () => {
  const cells = cellsOf(
    "auc_a = df.x.sum() | auc_b = auc_a + 1 | other = df.y.sum() | df.to_csv('out/b.csv') | df.plot()",
  );
  assert.deepEqual(await chosen(cells, { keep: ["auc_*", "b.csv"] }), ["auc_a", "auc_b", "file out/b.csv"]);
  assert.deepEqual(await chosen(cells, { keep: ["figure_?"] }), ["figure figure_1"]);
  await assert.rejects(chosen(cells, { keep: ["other", "auc"] }), /--keep auc matches no/);
});

Deno.test("a `result` tag names what its cell makes or shows", async () => {
  const tagged = (source: string) => ({ source, tags: ["result"] });
  assert.deepEqual(await chosen([tagged("a = df.x.sum()"), "b = a + 1"]), ["a"]);
  assert.deepEqual(await chosen(["a = df.x.sum()", "b = a + 1", tagged("a")]), ["a"]);
  await assert.rejects(chosen([tagged("import os")]), /is tagged `result`, but leaves no/);
});

Deno.test("an output that is left out whole is a result only by name", async () => {
  const outputs: SeenOutput[] = [{ name: "a", role: "variable" }, {
    name: "b",
    role: "variable",
    unstable: true,
  }];
  const cells = cellsOf("a = df.x.sum() | b = id(df)");
  assert.deepEqual(await chosen(cells, { outputs }), ["a"]);
  assert.deepEqual(await chosen(cells, { outputs, keep: ["b"] }), ["b"]);
});
