import assert from "node:assert/strict";
import { Project, PYTHON } from "../support/project.ts";

const ROWS = Array.from(
  { length: 40 },
  (_, n) =>
    `${n},${n % 7 ? 20 + n : ""},${["basic", "plus"][n % 2]},${n % 5 ? "ok" : "test"},${3 * n + n % 4}\n`,
).join("");

const CLEAN = [
  "import pandas as pd",
  "df = pd.read_csv('customers.csv').merge(pd.read_csv('plans.csv'), on='plan')\ndf = df[df.status == 'ok'].copy()",
  "df['age'] = df.age.fillna(df.age.median())\ndf.to_csv('clean.csv', index=False)",
];
// A line through the points needs no library that is slow to import.
const TRAIN = [
  "import numpy as np\nimport pandas as pd",
  "table = pd.read_csv('clean.csv')\ntrain, test = table[:20], table[20:]",
  "class Line:\n    def fit(self, X, y):\n        self.weights = np.linalg.lstsq(X, y, rcond=None)[0]\n        return self\n" +
  "    def predict(self, X):\n        return X.to_numpy() @ self.weights",
  "model = Line().fit(train[['age', 'price']], train.spend)\nscores = model.predict(test[['age', 'price']])",
];

function customers(): Project {
  return new Project({
    "customers.csv": `id,age,plan,status,spend\n${ROWS}`,
    "plans.csv": "plan,price\nbasic,5\nplus,9\n",
  });
}

Deno.test("two notebooks give a predictor and a contract, and the lock keeps the proof", async (test) => {
  using project = customers();
  project.notebook(CLEAN, "clean.ipynb");
  project.notebook(TRAIN, "train.ipynb");
  const flags = [
    "--predict",
    "scores",
    "--contract",
    "-o",
    "out",
    "--package",
    "shop",
    "--repeat",
    "1",
    "--json",
  ];
  const { json } = await project.nbproof(["pipeline", "clean.ipynb", "train.ipynb", ...flags]);
  assert.deepEqual(
    json.verify.proofs.map(({ kind, passed }: { kind: string; passed: boolean }) => [kind, passed]),
    [["predict", true]],
  );
  const python = (...words: string[]) =>
    project.run([PYTHON, ...words], { env: { PYTHONPATH: project.path("out/src") } });

  await test.step("a file of new rows is scored without the training data", async () => {
    assert.equal((await python("-m", "shop", "--out", "results")).err, "");
    project.write("new/rows.csv", "status,plan,age,id\nok,plus,,001\ntest,plus,30,2\nok,plus,40.5,3\n");
    Deno.renameSync(project.path("customers.csv"), project.path("away.csv"));
    const done = await python(
      "-m",
      "shop",
      "predict",
      "new/rows.csv",
      "--model",
      "results/predictor.joblib",
      "--out",
      "new/scored.csv",
    );
    Deno.renameSync(project.path("away.csv"), project.path("customers.csv"));
    assert.match(done.text, /Scored 2 rows/);
    // 40.5 is the median age of the training rows.
    const [header, gap, dropped, median] = project.read("new/scored.csv").trim().split(/\r?\n/).map((line) =>
      line.split(",").at(-1)
    );
    assert.deepEqual([header, dropped, gap], ["scores", "", median]);
    assert(Number(gap) > 0);
    assert.match(project.read("new/scored.csv"), /^ok,plus,,001,.*\s+test,plus,30,2,/m);
  });

  await test.step("the contract asks for what the code needs, and says what a file lacks", async () => {
    const contract = project.read("out/src/shop/contract.py");
    assert.match(contract, /"plan": pa\.Column\(checks=TEXT, nullable=True, unique=True\)/);
    assert.doesNotMatch(contract, /"id"/);
    project.write("new/plans.csv", "plan,price\nbasic,5\nbasic,6\n");
    const { err } = await python("-m", "shop", "--plans-csv", "new/plans.csv");
    assert.match(
      err,
      /plans\.csv does not meet its contract:\s+The column `plan` must not repeat.*row 2 has 'basic'/,
    );
    assert.doesNotMatch(err, /Traceback/);
  });

  await test.step("an edit that learns from each batch gives the same results, and loses the pass", async () => {
    const path = "out/src/shop/predictor.py";
    project.write(path, project.read(path).replace("fillna(learned.age_median)", "fillna(df.age.median())"));
    const { json } = await project.nbproof(
      ["verify", "--pipeline", "out/src/shop/pipeline.py:run", "--json"],
      1,
    );
    assert.equal(json.verdict, "inconclusive");
    assert.match(json.reason, /fillna\(df\.age\.median\(\)\)` \(predictor\.py, line \d+\)/);
  });
});

Deno.test("a name that the notebook lacks is refused before any run, with a proposal", async () => {
  using project = customers();
  project.notebook([...CLEAN, ...TRAIN]);
  const { text } = await project.nbproof(["pipeline", "nb.ipynb", "--predict", "score"], 2);
  assert.match(text, /pass --predict scores/);
});
