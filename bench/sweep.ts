// A sweep of the generated package beside a papermill loop, on the same notebook, parameter sets and interpreter.
//
//   deno run -A bench/sweep.ts [--runs 20] [--rounds 3]
import assert from "node:assert/strict";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { selfCommand } from "../lib/support/self.ts";
import { ROOT } from "../scripts/shell.ts";
import { virtualenvWith } from "../scripts/venv.ts";
import { Project } from "../tests/support/project.ts";
import { alternate, describeMachine, printTable, secondsOf } from "./measure.ts";

const CELLS = [
  { source: "alpha = 1.0", tags: ["parameters"] },
  "import matplotlib.pyplot as plt\nfrom sklearn.datasets import load_diabetes\n" +
  "from sklearn.linear_model import Ridge\nfrom sklearn.model_selection import cross_val_score",
  "X, y = load_diabetes(return_X_y=True, as_frame=True)",
  "model = Ridge(alpha=alpha).fit(X, y)",
  "score = cross_val_score(model, X, y).mean()\nprint(f'score {score:.9f}')",
  "plt.barh(X.columns, model.coef_);",
];

/** In one process, which spares papermill its own start for each run. */
const PAPERMILL_LOOP = `
import json, papermill
for name, values in json.load(open("sets.json")).items():
    papermill.execute_notebook("nb.ipynb", f"{name}.ipynb", values, progress_bar=False)
`;

const { values } = parseArgs({ options: { runs: { type: "string" }, rounds: { type: "string" } } });
const [runs, rounds] = [Number(values.runs ?? 20), Number(values.rounds ?? 3)];
const python = await virtualenvWith("bench/requirements-sweep.txt", join(ROOT, ".venv", "sweep"));
const sets = Object.fromEntries(
  Array.from({ length: runs }, (_, at) => [`run${at}`, { alpha: (at + 1) / 20 }]),
);

using project = new Project({ "sets.json": JSON.stringify(sets) });
project.notebook(CELLS);
const env = { ...project.env, NBPROOF_PYTHON: python, PYTHONPATH: project.path("pkg", "src") };
const timed = (...words: string[]) => () => secondsOf({ words, cwd: project.dir, env });
const sweep = [python, "-m", "nb.sweep", "sets.json", "--out", "runs", "--force"];

await timed(...selfCommand(), "pipeline", "nb.ipynb", "--out", "pkg", "--engine", "dask")();
const seconds = await alternate({
  "papermill loop": timed(python, "-c", PAPERMILL_LOOP),
  "sweep, one run at a time": timed(...sweep, "--jobs", "1"),
  "sweep, one run a core": timed(...sweep),
}, rounds);

for (const name of Object.keys(sets)) {
  const { score } = JSON.parse(project.read(`runs/${name}/results.json`));
  assert.ok(
    project.read(`${name}.ipynb`).includes(`score ${score.toFixed(9)}`),
    `${name} gave another score`,
  );
}
console.log(`${runs} runs, median of ${rounds}, on ${describeMachine()}\n`);
printTable([
  ["", "seconds", "of papermill's time"],
  ...Object.entries(seconds).map((
    [name, time],
  ) => [name, time.toFixed(1), (time / seconds["papermill loop"]).toFixed(2)]),
]);
