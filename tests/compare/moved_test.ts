import assert from "node:assert/strict";
import { captured, verifyScript } from "../proof/scenes.ts";

Deno.test("a missing output is found under another name, or inside a tuple, dict or dataclass", async () => {
  using project = await captured([
    "auc, f1, rows, cols, best, done, kept = 0.9, 0.8, 3, 3, [1, 2], True, 5",
    "_ = open('out.txt', 'w').write('x')",
  ]);
  const script = (kept: number) => `
import dataclasses
@dataclasses.dataclass
class Fit:
    params: list
metrics = {'auc': 0.9, 'verbose': True}
scores = (0.1, 0.8)
n_cols, n_rows, fit, kept = 3, 3, Fit([1, 2]), ${kept}
_ = open('report.txt', 'w').write('x')
`;
  const { json } = await verifyScript(project, script(6), 1, "--json");
  assert.deepEqual(json.renamed, {
    auc: "metrics['auc']",
    f1: "scores[1]",
    rows: "n_rows",
    cols: "n_cols",
    best: "fit.params",
    "out.txt": "report.txt",
  });
  assert.equal(json.reason, "2 of 8 outputs changed, and 6 moved to another name");
  const { out } = await verifyScript(project, `${script(5)}done = True`, 1);
  assert.match(
    out,
    /^DIFFERS - no value changed.*\n\nHolds\n {2}done and kept\n\nMoved.*\n {2}auc is now metrics\['auc'\]/,
  );
  const renames = Object.entries(json.renamed).flatMap(([old, now]) => ["--rename", `${old}=${now}`]);
  await verifyScript(project, `${script(5)}done = True`, 0, ...renames);
  await verifyScript(project, `${script(5).replace("0.9", "0.7")}done = True`, 1, ...renames);
});

Deno.test("where several places hold a missing value and none fits best, the user chooses", async () => {
  using project = await captured(["test_score, size, rows = 0.96, 4, 1"]);
  const script = "folds, train_score, mean, a, b, rows = (0.96, 0.5), 0.96, 0.96, 4, 4, 2";
  const { json } = await verifyScript(project, script, 1, "--json");
  assert.deepEqual([json.renamed, json.artifacts[0].may_be], [{}, ["folds[0]", "train_score", "mean"]]);
  const accept = (code: number, ...words: string[]) => project.nbproof(["accept", ...words, "--json"], code);
  assert.deepEqual((await accept(0)).json.remaining, ["test_score", "size"]);
  for (const word of ["test_score", "test_score=rows"]) {
    assert.match((await accept(2, word)).text, /is in folds\[0\], train_score and mean/);
  }
  await accept(0, "test_score=mean", "size=");
  await verifyScript(project, "mean, rows = 0.96, 2", 0);
  await verifyScript(project, script.replace("0.96, 4", "0.5, 4"), 1);
});

Deno.test("a changed figure is paired with the one that it most resembles", async () => {
  const draw = (call: string) => `plt.figure(figsize=(2, 2))\nplt.${call}\nplt.show()`;
  const start = "import matplotlib.pyplot as plt";
  using project = await captured([start, draw("plot([0, 1, 4])"), draw("bar([0, 1], [3, 2])")]);
  const script = [start, ...["pie([1, 2])", "bar([0, 1], [3, 2.2])", "plot([0, 1.2, 4])"].map(draw)].join(
    "\n",
  );
  const { json } = await verifyScript(project, script, 1, "--json");
  assert.deepEqual(json.figures.map(({ paired_with }: Record<string, string>) => paired_with), [
    "figure_3",
    "figure_2",
  ]);
});

Deno.test("a figure with a time in its title is locked by what it plots", async () => {
  const cell =
    "import time, matplotlib.pyplot as plt\nplt.plot([1, 2])\nplt.title(f'took {time.time()} s')\nplt.show()";
  using project = await captured([cell], ["--repeat", "2"]);
  await verifyScript(project, cell, 0);
  await verifyScript(project, cell.replace("1, 2", "1, 3"), 1);
});
