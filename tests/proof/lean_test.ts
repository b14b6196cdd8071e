import assert from "node:assert/strict";
import { Project } from "../support/project.ts";
import { captured, verifyScript } from "./scenes.ts";

const CELLS = [
  "rows = list(range(10))\nprint('checking', len(rows))",
  "doubled = [2 * row for row in rows]",
  "auc = sum(doubled) / 100",
  "spread = max(rows) - min(rows)",
];
const REFERENCE = ["-r", "nb-pipeline"];

function rewrite(project, results) {
  project.write("nb-pipeline/src/nb/pipeline.py", `def run():\n    return ${results}\n`);
}

function verify(project, exitCode, ...flags) {
  const target = "nb-pipeline/src/nb/pipeline.py:run";
  return project.nbproof(["verify", "-p", target, ...REFERENCE, "--json", ...flags], exitCode);
}

Deno.test("a lean lock asks for its results alone, and follows a rename on both sides", async () => {
  using project = new Project();
  project.notebook(CELLS);
  await project.nbproof(["capture", "nb.ipynb"]);
  const { json } = await project.nbproof(["pipeline", "nb.ipynb", "--keep", "auc,spr*", "--json"]);
  assert.deepEqual(json.results.map(({ name, why }) => `${name}: ${why}`), [
    "auc: named by --keep",
    "spread: named by --keep",
  ]);
  rewrite(project, "{'holdout_auc': 0.9, 'spread': 9}");
  assert.deepEqual((await verify(project, 1)).json.renamed, { auc: "holdout_auc" });
  const { json: accepted } = await project.nbproof(["accept", "holdout_auc", ...REFERENCE, "--json"]);
  assert.deepEqual(accepted.also_updated, [project.path(".nbproof/nb/reference")]);
  assert.deepEqual((await verify(project, 0)).json.artifacts.map(({ name }) => name), [
    "holdout_auc",
    "spread",
  ]);
  await project.nbproof(["check", "nb.ipynb"]);
  // The next run of the pipeline keeps the results and their names.
  const again = await project.nbproof(["pipeline", "nb.ipynb", "--json"]);
  assert.deepEqual(again.json.results.map(({ name }) => name), ["holdout_auc", "spread"]);
  rewrite(project, "{'holdout_auc': 0.8, 'spread': 9}");
  await verify(project, 1);
});

Deno.test("a result that moves into a tuple stays locked there", async () => {
  using project = await captured(CELLS, ["--keep", "auc,spread"]);
  await verifyScript(project, "scores = (0.9, 9)", 1);
  await project.nbproof(["accept"]);
  await verifyScript(project, "scores = (0.9, 9)", 0);
  await verifyScript(project, "scores = (0.9, 8)", 1);
});

Deno.test("a printed result counts without --strict, beside dropped lines of its form", async () => {
  const cells = ["rows = [2, 4, 9]\nprint('mean:', rows[0])", {
    source: "print('mean:', sum(rows) / 3)",
    tags: ["result"],
  }];
  using project = await captured(cells);
  await verifyScript(project, "print('mean:', 5.0)", 0);
  await verifyScript(project, "print('mean:', 5.5)", 1);
  project.notebook(["md:A new cell", cells[0], { ...cells[1], source: "print('mean:', sum(rows) / 5)" }]);
  await project.nbproof(["check", "nb.ipynb"], 1);
  project.notebook(cells);
  await project.nbproof(["check", "nb.ipynb"], 0);
});

Deno.test("a slice that lacks what only a run shows gives way to more of the notebook", async () => {
  using project = new Project({ "counter.py": "seen = []\ndef note():\n    seen.append(1)\n    return 0\n" });
  project.notebook([
    "import sys\nimport counter",
    "_unused = [f() for f in [sys.modules['counter'].note]]",
    "size = len(counter.seen) + 1",
  ]);
  const { json } = await project.nbproof(["pipeline", "nb.ipynb", "--keep", "size", "--json"]);
  assert.match(project.read("nb-pipeline/src/nb/pipeline.py"), /\.note\]/);
  assert.equal(json.verify.artifacts[0].status, "identical");
});

Deno.test("scaffold narrows a copy of a whole reference", async () => {
  using project = await captured(CELLS);
  const { json } = await project.nbproof(["scaffold", "nb.ipynb", "--keep", "spread", "--json"]);
  assert.deepEqual(json.dropped_cells, [1, 2]);
  assert.equal((await verify(project, 0, "--strict")).json.counts.compared, 1);
});

Deno.test("constants alone, or a named result that is left out, prove nothing", async () => {
  const script = "import uuid\nSIZE = 5\nprint('size', SIZE)\nrun_id = uuid.uuid4().int";
  using project = await captured([script], ["--repeat", "2"]);
  assert.match(
    (await verifyScript(project, script, 1)).out,
    /INCONCLUSIVE - all that was computed is left out: run_id/,
  );
  const computing = `${script}\narea = len(range(SIZE)) ** 2`;
  project.notebook([computing]);
  await project.nbproof(["capture", "nb.ipynb", "--repeat", "2"]);
  await verifyScript(project, computing, 0);
  await project.nbproof(["capture", "nb.ipynb", "--repeat", "2", "--keep", "area,run_id"]);
  assert.match(
    (await verifyScript(project, computing, 1)).out,
    /a result that was asked for is left out: run_id/,
  );
});

Deno.test("a package's renames are not applied to its notebook", async () => {
  const toml = "[verify]\nrename = ['low=high', 'high=low']\n";
  using project = await captured(["low, high = sorted([2, 1])"], [], { "nbproof.toml": toml });
  await verifyScript(project, "high, low = 1, 2", 0);
  await project.nbproof(["check", "nb.ipynb"]);
});

Deno.test("a notebook's own Timeout is no timeout of ours", async () => {
  using project = new Project();
  project.notebook(["class Timeout(Exception): pass\nraise Timeout('the server is slow')"]);
  const { json } = await project.nbproof(["capture", "nb.ipynb", "--json"], 3);
  assert.equal(json.execution.status, "failed");
  assert.doesNotMatch(json.execution.hint, /--timeout/);
});

Deno.test("--keep takes a file that starts like its notebook, and refuses a misspelt name before any run", async () => {
  using project = new Project();
  project.notebook(
    ["open('ran.txt', 'w').close()", "with open('features.txt', 'w') as f:\n    f.write('7')"],
    "02_features.ipynb",
  );
  project.notebook(["size = int(open('features.txt').read())"], "03_train.ipynb");
  const refused = await project.nbproof(["pipeline", ".", "--keep", "sise", "-o", "pkg"], 2);
  assert.match(refused.text, /--keep sise matches no/);
  assert.throws(() => project.read("ran.txt"));
  const { json } = await project.nbproof([
    "pipeline",
    ".",
    "--keep",
    "features.txt,size",
    "-o",
    "pkg",
    "--json",
  ]);
  assert.deepEqual(json.results.map(({ name }) => name).sort(), ["features.txt", "size"]);
});

Deno.test("a file that changes between runs is still a result, and costs no dropped cell", async () => {
  using project = new Project();
  const noise =
    "import random\nopen('noise.bin', 'wb').write(bytes(8) + random.SystemRandom().randbytes(4000));";
  project.notebook([...CELLS.slice(0, 3), "rows[:2]", noise]);
  const { json } = await project.nbproof(["pipeline", "nb.ipynb", "--lean", "--json"]);
  assert.ok(json.results.some(({ name }) => name === "noise.bin"));
  assert.doesNotMatch(json.verify.notes.join(), /More of the notebook is kept/);
  // It proves nothing, so if it is the only result, what it was made from is locked too.
  project.notebook(["size = sum([1000, 3000])", noise.replace("4000", "size")], "alone.ipynb");
  const alone = await project.nbproof(["pipeline", "alone.ipynb", "--lean", "--json"]);
  assert.deepEqual(alone.json.results.map(({ name }) => name).sort(), ["noise.bin", "size"]);
});
