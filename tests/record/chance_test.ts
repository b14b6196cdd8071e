import assert from "node:assert/strict";
import { captured, verifyScript } from "../proof/scenes.ts";

Deno.test("what comes from unseeded generators is locked", async () => {
  const script = `import random, numpy as np
a = [random.random(), random.Random().random(), np.random.rand(), np.random.default_rng().random()]
random.seed(); np.random.seed(None)
b = [random.random(), np.random.rand(), np.random.default_rng(seed=None).random()]
distinct = len({*a, *b})
assert distinct == 7`;
  using project = await captured([script], ["--repeat", "2"]);
  const { json } = await verifyScript(project, script, 0, "--json");
  assert.deepEqual([json.counts.passed, json.counts.not_counted], [3, {}]);
  await verifyScript(project, script.replace("np.random.rand(), np.r", "1 - np.random.rand(), np.r"), 1);
});

Deno.test("polars and generators built by hand are pinned, and seeded ones shift nothing", async () => {
  const seeded =
    "import copy, numpy as np, polars as pl\nkept = copy.deepcopy(np.random.RandomState(0)).rand()\n";
  const script = `${seeded}R = np.random
made = [R.Generator(R.PCG64()), R.Generator(R.Philox()), R.default_rng(R.SeedSequence()), R.RandomState(), R.RandomState()]
drawn = [one.uniform() for one in made]
picked = pl.DataFrame({'n': range(99)}).select(pl.col('n').shuffle()).sample(9)
assert len({*drawn}) == 5`;
  using project = await captured([script], ["--repeat", "2"]);
  const { json } = await verifyScript(
    project,
    script.replace("R = np.random", "R = np.random; R.RandomState(1)"),
    0,
    "--json",
  );
  assert.deepEqual([json.counts.passed, json.counts.not_counted], [4, {}]);
  assert.match(json.notes.join(), /does not seed a numpy generator and polars,/);
  project.notebook([`${seeded}pl.set_random_seed(1)\npicked = pl.Series(range(9)).sample(3)`]);
  await project.nbproof(["capture", "nb.ipynb"]);
  assert.doesNotMatch(project.read(".nbproof/nb/reference/manifest.json"), /"pinned"/);
});

Deno.test("a pin stands in for no lost seed, and leaves uuid and secrets alone", async () => {
  const script = `import os, random, secrets, uuid
random.seed(0)
x = random.random()
a, b, c = uuid.uuid4().int, secrets.randbits(64), os.urandom(8)`;
  using project = await captured([script], ["--repeat", "2"]);
  assert.deepEqual((await verifyScript(project, script, 0, "--json")).json.counts.not_counted, {
    unstable: 3,
  });
  assert.match((await verifyScript(project, script.replace("random.seed(0)", ""), 1)).out, /x: was 0.844/);
});

Deno.test("a library that draws as it loads shifts no result", async () => {
  const library = { "site-packages/noisy.py": "import random\nrandom.random()" };
  const script = "import random, sys\nsys.path.append('site-packages')\nimport noisy\nx = random.random()";
  using project = await captured([script], [], library);
  await verifyScript(project, script.replace("import noisy", ""), 0);
});
