import assert from "node:assert/strict";
import { delimiter, dirname, join } from "node:path";
import { exists } from "../../lib/support/paths.ts";
import { Project, PYTHON, ROOT } from "../support/project.ts";

const tagged = (source: string, ...tags: string[]) => ({ source, tags });
const env = (project: Project) => ({
  PYTHONPATH: project.path("pkg/src"),
  PATH: `${dirname(PYTHON)}${delimiter}${Deno.env.get("PATH")}`,
  DVC_NO_ANALYTICS: "1",
  DVC_SITE_CACHE_DIR: join(project.home, "dvc"),
});
const python = (project: Project, args: string[], cwd = ".") =>
  project.run([PYTHON, ...args], { env: env(project), cwd });
const cellsOf = (steps: { name: string; cells: number[] }[]) => steps.map(({ cells }) => cells);

Deno.test("steps keep aliases, settings and the random stream, on other data too, and DVC reruns only what changed", async () => {
  using project = new Project({ "data/units.txt": "1 2 3" });
  await project.run(["git", "init", "-q"]);
  const cells = [
    tagged("rate = 2", "parameters"),
    "import random\nrandom.seed(4)",
    tagged(
      "units = [int(word) for word in open('data/units.txt').read().split()]\nheld = {'units': units}",
      "step:load",
    ),
    // This changes nothing on the locked data, so only the code tells that it must stay with the alias.
    tagged("while min(units) < 0:\n    units.remove(min(units))", "step:clean"),
    tagged("total = sum(held['units']) * rate + random.random()", "step:add up"),
    tagged("noisy = total + random.random()", "step:shake"),
    "with open('out.txt', 'w') as file:\n    file.write(f'noisy {noisy}')",
  ];
  project.notebook(cells);
  const made = await project.nbproof([
    "pipeline",
    "nb.ipynb",
    "--keep",
    "noisy,out.txt",
    "--engine",
    "dvc",
    "-o",
    "pkg",
    "--package",
    "nb",
    "--json",
  ]);
  assert.deepEqual(cellsOf(made.json.steps), [[2, 3, 4], [5], [6]]);
  assert.match(
    made.json.verify.notes.join("\n"),
    /load holds all of .*`units` and `held` may hold the same object/,
  );
  const last = made.json.steps[2].name;

  const step = (...args: string[]) => python(project, ["-m", "nb", "step", ...args]);
  assert.match((await step("shake")).err, /^error: Run the step load first/);
  project.write("data/units.txt", "5 -7 3");
  await python(project, ["-m", "nb", "--rate", "3", "--out", "whole"]);
  const whole = project.read("out.txt");
  Deno.removeSync(project.path("out.txt"));
  for (const name of ["load", "shake", last]) assert.equal((await step(name, "--rate", "3")).code, 0);
  assert.equal(project.read("out.txt"), whole);
  assert.match(
    (await step("shake", "--rate", "4")).err,
    /Run the step load again: it ran with another value of rate/,
  );
  await step("load");
  assert.match((await step(last)).err, /Run the step shake again: load has run since/);
  assert.doesNotMatch((await project.run(["git", "status", "--porcelain", "-uall"])).out, /\.steps/);

  const dvc = async (...args: string[]) => {
    const done = await python(project, ["-m", "dvc", ...args], args[0] === "init" ? "." : "pkg");
    assert.equal(done.code, 0, done.text);
    return done.out;
  };
  await dvc("init", "-q");
  await dvc("repro");
  assert.ok("noisy" in JSON.parse(project.read("pkg/work/shake.metrics.json")));
  const module = `pkg/src/nb/steps/${last}.py`;
  project.write(module, project.read(module).replace("noisy {", "with noise {"));
  assert.deepEqual((await dvc("repro")).match(/(?<=Running stage ')\w+/g), [last]);
  assert.match(project.read("out.txt"), /^with noise/);
});

Deno.test("a value that cannot be saved joins its steps, and a step that parts from run() is no pass", async () => {
  using project = new Project();
  project.notebook([
    tagged("numbers = (n + 20 for n in range(1, 3))", "step:open"),
    tagged("count = next(numbers)", "step:ask"),
    tagged("twice = count * 2", "step:double"),
  ]);
  const made = await project.nbproof([
    "pipeline",
    "nb.ipynb",
    "--keep",
    "twice",
    "--steps",
    "-o",
    "pkg",
    "--json",
  ]);
  assert.deepEqual(cellsOf(made.json.steps), [[0, 1], [2]]);

  const module = `pkg/src/${made.json.package}/steps/double.py`;
  project.write(module, project.read(module).replace('"twice": twice', '"twice": twice + 1'));
  const { json } = await project.nbproof([
    "verify",
    "-p",
    `pkg/src/${made.json.package}/pipeline.py:run`,
    "-r",
    "pkg",
    "--json",
  ], 1);
  assert.equal(json.reason, "the steps are not proven: run apart, they give another twice");
});

Deno.test("each value comes back as it was, and a step that fails leaves its last values whole", async () => {
  using project = new Project({ "mine/load/notes.txt": "mine" });
  const script = `
import pathlib, sys
import numpy as np, pandas as pd
from template.support.work import StepError, working

plain = pd.DataFrame({"a": [1.5, None], "b": pd.to_datetime(["2026-01-01", "2026-01-02"])})
values = {
    "plain": plain.assign(n=[1, 2], flag=[True, False]),
    "lists": plain.assign(c=[[1], (2, 3)]),
    "gaps": plain.assign(c=pd.Series(["x", np.nan], dtype=object)),
    "numbered": pd.DataFrame({0: [1], "0": [2]}),
    "daily": pd.DataFrame({"a": [1, 2]}, index=pd.date_range("2026-01-01", periods=2)),
    "sizes": pd.DataFrame({"size": pd.Categorical(["m", "s"], ["s", "m", "l"], ordered=True)}),
    "twice": [np.ones(2)] * 2,
    "X": np.asfortranarray(np.eye(2, dtype="float32")),
    "x": np.ma.masked_equal([1, 2], 2),
}
work = pathlib.Path("work")
with working(work, "first", [], {}, {}) as first:
    for name, value in values.items():
        first.save(name, value)
try:
    with working(work, "first", [], {}, {}) as first:
        first.save("plain", 0)
        raise KeyboardInterrupt
except KeyboardInterrupt:
    pass
with working(work, "second", ["first"], {}, {}) as second:
    for name, value in values.items():
        back = second.load("first", name)
        assert type(back) is type(value) and repr(back) == repr(value), name
        if isinstance(value, pd.DataFrame):
            pd.testing.assert_frame_equal(back, value, check_exact=True)
    one, other = second.load("first", "twice")
    assert one is other
for name, rate in [("low", 1), ("high", 2)]:
    with working(work, name, [], {"rate": rate}, {}):
        pass
try:
    with working(work, "both", ["low", "high"], {}, {}):
        sys.exit("steps with two values of a parameter were mixed")
except StepError:
    pass
chain = [f"link{number}" for number in range(40)]
for at, name in enumerate(chain):
    with working(work, name, chain[:at], {}, {}):
        pass
print(*sorted(path.name for path in work.glob("first/*") if path.suffix in (".npy", ".parquet")))
try:
    with working(pathlib.Path("mine"), "load", [], {}, {}):
        pass
except StepError as error:
    print(error)
`;
  const done = await project.run([PYTHON, "-B", "-c", script], {
    env: { PYTHONPATH: join(ROOT, "lib/generate") },
  });
  assert.match(done.text, /^X\.58\.npy plain\.parquet sizes\.parquet\r?\n.*holds other files/);
  assert.ok(exists(project.path("mine/load/notes.txt")));
});

Deno.test("a change in place reaches later steps under another name, and an engine's parameters keep their types", async () => {
  using project = new Project({ "units.txt": "1 2 3", "params.json": '{"rate": 2, "cuts": [1, 2]}' });
  project.notebook([
    tagged("rate = 2.0\ncuts = [1.0, 2.0]", "parameters"),
    "def tidy(rows):\n    if min(rows) < 0:\n        getattr(rows, 'remove')(min(rows))\n    return len(rows)",
    tagged("data = [int(word) for word in open('units.txt').read().split()]", "step:load"),
    tagged("kept = tidy(data)", "step:clean"),
    tagged("report = f'{data} {kept} {rate} {cuts}'", "step:tell"),
  ]);
  const flags = ["--keep", "report", "--steps", "-o", "pkg", "--package", "nb", "--json"];
  const { json } = await project.nbproof(["pipeline", "nb.ipynb", ...flags]);
  assert.deepEqual(json.steps.map(({ name }) => name), ["load", "clean", "tell"]);
  assert.match(project.read("pkg/src/nb/steps/clean.py"), /work\.load\("load", "units"\)/);
  project.write("units.txt", "5 -7 3");
  for (const { name } of json.steps) {
    await python(project, ["-m", "nb", "step", name, "--params", "params.json"]);
  }
  assert.deepEqual(JSON.parse(project.read(".steps/nb/tell.results/results.json")), {
    report: "[5, 3] 2 2.0 [1.0, 2.0]",
  });
});

Deno.test("DVC reruns a step whose input only a helper module names", async () => {
  using project = new Project({
    "units.txt": "1 2",
    "helper.py": "import fileinput\ndef units(): return ''.join(fileinput.input('units.txt'))",
  });
  project.notebook(["import helper", tagged("size = len(helper.units())", "step:load")]);
  await project.nbproof(["pipeline", "nb.ipynb", "--keep", "size", "--engine", "dvc", "-o", "pkg"]);
  assert.match(project.read("pkg/dvc.yaml"), /always_changed: true|units\.txt/);
});
