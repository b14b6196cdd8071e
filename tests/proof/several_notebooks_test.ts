import assert from "node:assert/strict";
import { basename } from "node:path";
import { Scene } from "../refactor/stand_in.ts";
import { Project, PYTHON } from "../support/project.ts";

const OPENING = "import json\nimport random\nSCALE = 2";
const READER = "def numbers(name):\n    return json.load(open(f'../data/{name}.json'))";

/** No name and no literal path gives the order away. */
function threeNotebooks() {
  const project = new Project({ "data/raw.json": "[1, 2, 3]", "nbproof.toml": "" });
  const writing = (name, value) =>
    `with open('../data/' + '${name}'.lower() + '.json', 'w') as file:\n    json.dump(${value}, file)`;
  project.notebook(
    [
      OPENING,
      READER,
      "rows = [SCALE * one + random.random() for one in numbers('raw')]",
      writing("CLEAN", "rows"),
      "total = sum(rows)",
    ],
    "notebooks/c.ipynb",
  );
  project.notebook([
    OPENING,
    READER,
    "total = sum(numbers('clean')) * SCALE + random.random()",
    writing("SUM", "total"),
    "half = total / 2",
  ], "notebooks/b.ipynb");
  project.notebook(
    ["import json", "half = json.load(open('../../data/sum.json')) / 4"],
    "notebooks/more/a.ipynb",
  );
  return project;
}

const names = (paths) => paths.map((path) => basename(path, ".ipynb")).join("");
const orderOf = ({ notebooks }) =>
  notebooks.map(({ path, needs }) => `${names([path])}<${names(needs)}`).join(" ");

Deno.test("a folder becomes one lean package, which passes without the files in between", async () => {
  using project = threeNotebooks();
  project.write("sets.toml", "[large]\nSCALE = 10\n");
  const flags = ["--lean", "-o", "pkg", "--package", "chain", "--params", "sets.toml", "--json"];
  const { json } = await project.nbproof(["pipeline", "notebooks", ...flags]);
  assert.equal(orderOf(json), "c< b<c a<b");
  assert.deepEqual(json.results.filter(({ kind }) => kind === "value").map(({ name }) => name), [
    "total",
    "b_half",
    "a_half",
  ]);
  const unseeded = json.findings.find(({ kind }) => kind === "unseeded_randomness");
  assert.match(unseeded.message, /^c, cell 3 .* Also in b, cell 3\.$/);
  assert.match(project.read("pkg/README.md"), /`b_half` \| value \| b: 5 \|/);
  assert.match(Deno.readTextFileSync(json.card.svg), /c\.ipynb and 2 more notebooks/);
  assert.match(project.read("pkg/src/chain/shared.py"), /def numbers/);
  assert.doesNotMatch(project.read("pkg/src/chain/b.py"), /def numbers/);

  for (const name of ["clean", "sum"]) Deno.removeSync(project.path(`data/${name}.json`));
  const verify = (exitCode, ...more) =>
    project.nbproof(["verify", "-p", "pkg/src/chain/pipeline.py:run", "--json", ...more], exitCode);
  assert.equal((await verify(0, "--challenge")).json.challenge.status, "passed");
  await project.nbproof(["check", "."]);
  project.write("pkg/src/chain/a.py", project.read("pkg/src/chain/a.py").replace("/ 4", "/ 5"));
  assert.deepEqual((await verify(1)).json.artifacts.filter(({ passed }) => !passed).map(({ name }) => name), [
    "a_half",
  ]);
});

Deno.test("a stale file in between does not hide the order", async () => {
  using project = threeNotebooks();
  project.write("data/clean.json", "[0]");
  project.write("data/sum.json", "0");
  const { json } = await project.nbproof(["pipeline", "notebooks", "--json"]);
  assert.equal(orderOf(json), "c< b<c a<b");
  assert.ok(json.verify.artifacts.some(({ name }) => name === "b.total"));
});

Deno.test("capture locks each notebook, and names those that a failure blocks", async () => {
  using project = threeNotebooks();
  assert.equal(orderOf((await project.nbproof(["capture", "notebooks", "--json"])).json), "c< b<c a<b");
  await project.nbproof(["check", "."]);

  using broken = new Project();
  broken.notebook(["open('rows.txt', 'w').write(str(1 / 0))"], "first.ipynb");
  broken.notebook(["rows = open('rows.txt').read()"], "after.ipynb");
  broken.notebook(["size = len('alone')"], "other.ipynb");
  const { json } = await broken.nbproof(["capture", ".", "--json"], 3);
  assert.deepEqual(json.notebooks.map(({ reference_dir }) => !!reference_dir), [false, false, true]);
  assert.match(json.notes[0], /first.ipynb fails, and that blocks after.ipynb/);
  assert.match(
    (await broken.nbproof(["pipeline", ".", "-o", "pkg"], 4)).out,
    /first, cell 1 stops with ZeroDivisionError[^]*blocks after.ipynb/,
  );
});

Deno.test("two writers of a file, or a cycle, are refused", async () => {
  using project = new Project({ "x.txt": "1", "y.txt": "2" });
  const copying = (
    from,
    to,
  ) => [`text = open('${from}').read()\nwith open('${to}', 'w') as file:\n    file.write(text + '!')`];
  project.notebook(copying("x.txt", "y.txt"), "a.ipynb");
  project.notebook(copying("y.txt", "x.txt"), "b.ipynb");
  project.notebook(copying("x.txt", "y.txt"), "c.ipynb");
  assert.match(
    (await project.nbproof(["pipeline", "a.ipynb", "b.ipynb", "-o", "pkg"], 2)).err,
    /read each other's files/,
  );
  assert.match((await project.nbproof(["capture", "a.ipynb", "c.ipynb"], 2)).err, /both write y.txt/);
});

Deno.test("a project with its own module is refactored, swept and synced, also where only its sample was cloned", async () => {
  const rows = Array.from({ length: 50 }, (_, at) => at);
  using project = new Scene(
    [
      "step = pipeline.with_name('first.py')\nstep.write_text(step.read_text().replace('scale * twice(', 'twice(scale * '))",
    ],
    [],
    {
      "data/raw.csv": `n\n${rows.join("\n")}\n`,
      "src/tools.py": "def twice(n):\n    return 2 * n\n",
      "sets.toml": "[large]\nSCALE = 10\n",
      "nbproof.toml": "",
    },
  );
  project.notebook([
    "import sys\nsys.path.append('../src')\nfrom tools import twice\nSCALE = 2",
    "total = SCALE * twice(sum(map(int, open('../data/raw.csv').read().split()[1:])))",
    "with open('../data/total.txt', 'w') as file:\n    file.write(str(total))",
  ], "notebooks/first.ipynb");
  project.notebook(["half = int(open('../data/total.txt').read()) / 2"], "notebooks/second.ipynb");
  const flags = "--lean -o pkg --package chain --engine dask --sample 5 --repeat 1 --yes --json".split(" ");
  const { json } = await project.nbproof(["pipeline", "notebooks", ...flags, ...project.rounds]);
  assert.ok(json.refactor.applied, JSON.stringify(json.refactor));

  const sweep = [PYTHON, "-m", "chain.sweep", "../../sets.toml", "--out", "../../swept"];
  const swept = await project.run(sweep, { cwd: "pkg/src" });
  assert.equal(swept.code, 0, swept.text);
  assert.match(project.read("swept/summary.csv"), /large.*12250\.0/);

  Deno.removeSync(project.path("pkg/tests/reference"), { recursive: true });
  project.write("src/tools.py", "def twice(n):\n    return 4 * n\n");
  const verify = ["verify", "-p", "pkg/src/chain/pipeline.py:run", "-r", "pkg/tests/sample"];
  assert.match((await project.nbproof(verify)).out, /\(\.\.\/src\/tools\.py\)\. `nbproof sync pkg`/);
  assert.ok((await project.nbproof(["sync", "pkg", "--json"])).json.kept.includes("src/chain/first.py"));
  assert.match(project.read("pkg/src/tools.py"), /4 \* n/);
  assert.match(project.read("pkg/tests/reference/summary.md"), /4900\.0/);
});
