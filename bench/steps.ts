// What steps save and what they cost, on a notebook with a slow stage and three figures.
//
//   deno run -A bench/steps.ts [--seconds 20] [--megabytes 1000]
import { delimiter, dirname } from "node:path";
import { parseArgs } from "node:util";
import { selfCommand } from "../lib/support/self.ts";
import { virtualenvWith } from "../scripts/venv.ts";
import { Project } from "../tests/support/project.ts";
import { describeMachine, printTable, secondsOf } from "./measure.ts";

const { values } = parseArgs({ options: { seconds: { type: "string" }, megabytes: { type: "string" } } });
const [slow, megabytes] = [Number(values.seconds ?? 20), Number(values.megabytes ?? 1000)];
const python = await virtualenvWith("tests/requirements.txt");

/** The frame is made in one step and used in the slow one, so it passes through the work folder. */
const cellsWith = (rows: number) => [
  "import time\nimport matplotlib.pyplot as plt, numpy as np, pandas as pd",
  `doses = pd.DataFrame(np.random.default_rng(0).random((${rows}, 10)), columns=list('abcdefghij'))`,
  `means = time.sleep(${slow}) or doses.mean()`,
  ...["plot", "plot.bar", "plot.hist"].map((kind, at) =>
    `means.${kind}()\nplt.ylabel('label ${at}')\nplt.show()`
  ),
];

async function packaged(project: Project, rows: number) {
  const env = {
    ...project.env,
    PYTHONPATH: project.path("pkg", "src"),
    PATH: `${dirname(python)}${delimiter}${Deno.env.get("PATH")}`,
    DVC_NO_ANALYTICS: "1",
  };
  const timed = (folder: string, ...words: string[]) => secondsOf({ words, cwd: project.path(folder), env });
  project.notebook(cellsWith(rows));
  await timed(".", "git", "init", "-q");
  await timed(
    ".",
    ...selfCommand(),
    "pipeline",
    "nb.ipynb",
    "-o",
    "pkg",
    "--package",
    "nb",
    "--engine",
    "dvc",
  );
  const listed = await project.run([python, "-m", "nb", "steps", "--json"], { env });
  return { timed, steps: listed.json.steps.map(({ name }: { name: string }) => name) as string[] };
}

async function afterALabel(): Promise<string[]> {
  using project = new Project();
  const { timed, steps } = await packaged(project, 1000);
  await timed(".", python, "-m", "dvc", "init", "-q");
  const full = await timed("pkg", python, "-m", "dvc", "repro");
  const module = `pkg/src/nb/steps/${steps.at(-1)}.py`;
  project.write(module, project.read(module).replace("label 1", "another label"));
  const again = await timed("pkg", python, "-m", "dvc", "repro");
  return [
    "dvc repro after a new label, against the first",
    again.toFixed(1),
    full.toFixed(1),
    (again / full).toFixed(2),
  ];
}

async function withALargeFrame(): Promise<string[]> {
  using project = new Project();
  const { timed, steps } = await packaged(project, megabytes * 12_500);
  const whole = await timed(".", python, "-m", "nb");
  const start = await timed(".", python, "-m", "nb", "steps");
  let apart = 0;
  for (const name of steps) apart += await timed(".", python, "-m", "nb", "step", name);
  const work = apart - (steps.length - 1) * start;
  const label = `${steps.length} steps with ${megabytes} MB, less ${
    start.toFixed(1)
  } s for each further Python, against run()`;
  return [label, work.toFixed(1), whole.toFixed(1), (work / whole).toFixed(2)];
}

console.log(`${describeMachine()}\n`);
printTable([["", "seconds", "against", "ratio"], await afterALabel(), await withALargeFrame()]);
