// What a generated predictor costs beside hand-written scoring code, and what its proof adds to a trial.
// deno run -A bench/predict.ts [NBPROOF...]
import { join } from "node:path";
import { selfCommand } from "../lib/support/self.ts";
import { ROOT } from "../scripts/shell.ts";
import { virtualenvWith } from "../scripts/venv.ts";
import { alternate, cpuSecondsOf, describeMachine, printTable, secondsOf } from "./measure.ts";

const ROWS = 100_000;

const ENLARGE = `
import pandas as pd, sys
table = pd.read_csv(sys.argv[1]).sample(int(sys.argv[2]), replace=True, random_state=0)
table.to_csv("data/customers.csv", index=False)`;

// Both score the same rows in turns, and each is timed by the processor.
const COMPARE = `
import statistics, sys, time
import numpy as np, pandas as pd
from churn.pipeline import run

predictor = run().predictor
rows = pd.read_csv("data/customers.csv").drop(columns="churned")
model, scaler = predictor._values["model"], predictor._values["scaler"]
age, bills = rows.age.median(), rows.groupby("plan").monthly_bill.mean()

def by_hand(rows):
    X = pd.DataFrame({
        "months": rows.months, "age": rows.age.fillna(age), "tickets": rows.tickets,
        "overpays": rows.monthly_bill / rows.plan.map(bills),
        "plan_plus": rows.plan == "plus", "plan_pro": rows.plan == "pro",
    })
    return pd.Series(model.predict_proba(scaler.transform(X))[:, 1], rows.index)

assert np.allclose(by_hand(rows), predictor.predict(rows))
times = {by_hand: [], predictor.predict: []}
for _ in range(25):
    for score, seconds in times.items():
        started = time.process_time()
        score(rows)
        seconds.append(time.process_time() - started)
print(*map(statistics.median, times.values()))`;

const nbproof = Deno.args.length ? Deno.args : selfCommand();
const python = await virtualenvWith("examples/requirements.txt");
const cwd = Deno.makeTempDirSync({ prefix: "nbproof-bench-" });
const env = { NBPROOF_PYTHON: python, PYTHONPATH: join(cwd, "with", "src"), OMP_NUM_THREADS: "1" };
const run = (...words: string[]) => ({ words, cwd, env });
try {
  Deno.mkdirSync(join(cwd, "data"));
  Deno.copyFileSync(join(ROOT, "examples", "churn.ipynb"), join(cwd, "churn.ipynb"));
  await secondsOf(run(python, "-c", ENLARGE, join(ROOT, "examples", "data", "customers.csv"), `${ROWS}`));
  const pipeline = (out: string, ...flags: string[]) => () =>
    cpuSecondsOf(
      run(...nbproof, "pipeline", "churn.ipynb", "--keep", "risk", "--force", "--out", out, ...flags),
    );
  const { without, withProof } = await alternate({
    without: pipeline("without"),
    withProof: pipeline("with", "--predict", "risk"),
  }, Number(Deno.env.get("ROUNDS") ?? 3));
  const { stdout } = await new Deno.Command(python, { args: ["-c", COMPARE], cwd, env, stderr: "inherit" })
    .output();
  const [byHand, generated] = new TextDecoder().decode(stdout).split(" ").map(Number);
  console.log(`${describeMachine()}. ${ROWS} rows. All times are the processor's.`);
  printTable([
    ["by hand, ms", "predict, ms", "ratio", "pipeline, s", "with --predict, s", "added, s"],
    [1000 * byHand, 1000 * generated, generated / byHand, without, withProof, withProof - without].map((
      one,
    ) => one.toFixed(2)),
  ]);
} finally {
  Deno.removeSync(cwd, { recursive: true });
}
