import assert from "node:assert/strict";
import { Project } from "../support/project.ts";
import { draft, python, tagged } from "./draft.ts";

const PARAMETERS = tagged("min_size = 2\nrate = 0.5\nout = 'a'\nloud = False\nshape = (1, 2)", "parameters");

Deno.test("the command line runs from any folder, and saves tables, figures and scalars", async () => {
  using project = new Project({ "sizes.csv": "size\n1\n3\n5\n", "elsewhere/.keep": "" });
  await draft(project, [
    PARAMETERS,
    "import pandas as pd, matplotlib.pyplot as plt\ndf = pd.read_csv('sizes.csv')",
    "big = df.query('size >= @min_size')\ntotal, values, nothing = big['size'].sum(), big.to_numpy(), float('nan')",
    "plt.plot(big['size'])",
  ]);
  await python(project, ["-m", "nb", "--min-size", "4", "--out", "saved"], 0, "elsewhere");
  const { total, min_size, nothing } = JSON.parse(project.read("elsewhere/saved/results.json"));
  assert.deepEqual([total, min_size, nothing], [5, 4, "nan"]);
  assert.match(project.read("elsewhere/saved/big.csv"), /^,size\r?\n2,5/);
  assert.match(project.read("elsewhere/saved/size_figure.png"), /^.PNG/);
  assert.match(project.read("elsewhere/saved/values.npy"), /^.NUMPY/);
});

Deno.test("a value arrives as data of its parameter's type, or is refused", async () => {
  using project = new Project();
  await draft(project, [PARAMETERS, "print(repr((rate, out, loud, shape)))"]);
  const given = ["--rate", "1", "--param-out", "'); 1/0 #", "--loud", "True", "--shape", "[3]"];
  assert.equal((await python(project, ["-m", "nb", ...given])).out.trim(), `(1.0, "'); 1/0 #", True, (3,))`);
  assert.match(
    (await python(project, ["-m", "nb", "--min-size", "1.5"], 2)).err,
    /--min-size.*invalid int value: '1.5'/,
  );
  assert.match((await python(project, ["-m", "nb", "--sise", "1"], 2)).err, /unrecognized arguments: --sise/);
});
