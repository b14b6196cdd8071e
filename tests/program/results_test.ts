import assert from "node:assert/strict";
import { chooseResults, mayMatchOutput, type SeenOutput } from "../../lib/source/program/mod.ts";
import type { CellSpec } from "../support/project.ts";
import { analysisOf, cellsOf } from "./support.ts";

const MODEL = "m = SVC() | m.fit(df, df.y)";
const DATA =
  "import joblib, time, pandas as pd\nfrom sklearn.metrics import roc_auc_score\nfrom sklearn.svm import SVC\ndf = pd.read_csv('a.csv')";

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
  [`${MODEL} | auc = round(roc_auc_score(df.y, m.predict(df)), 2) | report = {'auc': auc}`, [
    "m",
    "auc",
    "report",
  ]],
  [`corr = df.corr() | ${MODEL} | acc = m.score(df, df.y) | print(acc)`, ["m", "acc"]],
  [`means = df.mean() | means | ${MODEL} | joblib.dump(m, 'm.pkl')`, ["means", "m", "file m.pkl"]],
  [`m = SVC(C=2).fit(df, df.y) | m.score(df, df.y) | ${MODEL} | acc = m.score(df, df.y)`, ["m", "acc"]],
  [`unused = SVC().fit(df, df.y) | ${MODEL} | acc = m.score(df, df.y)`, ["m", "acc"]],
  [
    "scores = [] | for c in (1, 2):\n    m = SVC(C=c).fit(df, df.y)\n    acc = m.score(df, df.y)\n    scores.append(acc)",
    ["scores"],
  ],
  ["top = 0 | for x in df.x:\n    if x > top:\n        top = x", ["top"]],
  ["total = 0 | last = 0 | for x in df.x:\n    total += x\n    last = x * 2", ["total"]],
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

Deno.test("the code alone rules out only a name that no run could match", async () => {
  const ruledOut = async (cells: string, globs: string) => {
    const { graph } = await analysisOf([DATA, ...cellsOf(cells)]);
    return globs.split(" ").filter((glob) => !mayMatchOutput(graph, glob)).join(" ");
  };
  const cells =
    "auc = df.x.sum() | df.price.mean() | df.to_csv(f'out/{auc}.csv') | df.to_json('b.json') | df.plot()";
  assert.equal(
    await ruledOut(cells, "auc a* aucc price_mean 1.csv out/b.json c.json figure_2 fig*"),
    "aucc c.json",
  );
  assert.equal(await ruledOut("import lib | lib.save(df, 'model')", "model c.json aucc"), "aucc");
  assert.equal(await ruledOut("exec(input())", "aucc"), "");
});
