import assert from "node:assert/strict";
import { exists } from "../../lib/support/paths.ts";
import { shellJoin } from "../../lib/support/text.ts";
import { PYTHON } from "../support/project.ts";
import { Indexed, NEEDS_UV, type Release, wheelOf } from "./index.ts";

const WARNS =
  "import warnings\ndef old():\n    warnings.warn('old() is going; use new()', FutureWarning, 2)\n    return 1\n";
const TALLY: Release[] = [
  ["tally", "1.0", "2019-01-01", { "tally.py": "RATE = 1\ndef old(): return 1\ndef rows(): return (1, 2)" }],
  ["tally", "2.0", "2021-06-01", { "tally.py": `RATE = 2\n${WARNS}def rows(): return (1, 2)` }],
  ["tally", "2.1", "2023-01-01", { "tally.py": `RATE = 3\n${WARNS}def rows(): return (1, 2)` }],
  ["tally", "3.0", "2024-02-01", { "tally.py": "RATE = 3\ndef new(): return 1\ndef rows(): return [1, 2]" }],
  ["other", "1", "2019-01-01", { "other.py": "" }],
  ["other", "2", "2023-01-01", { "other.py": "" }],
];

Deno.test("--install guesses only what is still missing, and never builds a guess", NEEDS_UV, async () => {
  const local: Release = ["near", "1", "", { "near.py": "" }];
  await using project = await new Indexed({
    "requirements.txt": "acme-tools==1\nnear-1-py3-none-any.whl",
    "near-1-py3-none-any.whl": wheelOf(local),
    "mine.py": "",
  }).serving([
    ["acme-tools", "1", "2020-01-01", { "acme.py": "N = 1" }],
    ["acme-tools", "2", "2021-01-01", { "acme.py": "N = 2" }],
    ["pipreqs", "0.5.0", "2020-01-01", { "pipreqs/mapping": "odd:even_name\n" }],
    ["even-name", "1", "2020-01-01", { "odd.py": "" }],
    ["unbuilt", "1", "2020-01-01"],
  ]);
  project.notebook([
    "import acme, mine, near, odd\nassert acme.N == 1\nn = acme.N + 1",
    "try: import unbuilt\nexcept ImportError: pass",
  ]);
  const { json } = await project.nbproof(["pipeline", "nb.ipynb", "--install", "--env", "pip", "--json"]);
  assert.match(json.verify.notes.join("\n"), /Nothing declares even-name,[^]*unbuilt was left out/);
  assert.deepEqual(project.requests().filter((name) => /^(acme|mine|near|odd|unbuilt-1.*)$/.test(name)), []);
  assert.match(
    project.read("nb-pipeline/requirements.txt"),
    /# near was .* cannot be installed elsewhere[^]*near @ file:/,
  );
});

Deno.test(
  "--as-of auto prefers the date that gives the saved output, and leaves no trace of the others",
  NEEDS_UV,
  async () => {
    await using project = await new Indexed({ "log.txt": "" }).serving(TALLY);
    const outputs = [{ output_type: "stream", name: "stdout", text: "2\n" }];
    project.notebook(["open('log.txt', 'a').write('ran')", {
      source: "import tally\nprint(tally.RATE * tally.old())",
      outputs,
    }]);
    project.write(
      "nb.ipynb",
      project.read("nb.ipynb").replace('"metadata": {}', '"metadata": {"end_time": "2023-03-01T10"}'),
    );
    assert.match((await project.nbproof(["capture", "nb.ipynb"], 3)).out, /--as-of auto/);
    const { notes } = (await project.nbproof(["capture", "nb.ipynb", "--as-of", "auto", "--json"])).json;
    assert.match(notes[0], /2023-03-01 .* 0 of 1 cell/);
    assert.match(notes.join("\n"), /1 of 1 cell\.\n--as-of auto chose 2022-/);
    assert.equal(project.environments(), 1);
    assert.equal(project.read("log.txt"), "ran");

    project.requests();
    await project.nbproof(["capture", "nb.ipynb", "--as-of", "auto"]);
    assert.deepEqual(project.requests(), []);
    assert.equal((await project.nbproof(["cleanup", "--json"])).json.removed.environments, 1);
    project.providePythons();
    await project.nbproof(["check", "."]);
    assert.equal(project.environments(), 1);
  },
);

Deno.test(
  "an error that no date can mend builds nothing, and a wrong date is refused",
  NEEDS_UV,
  async () => {
    await using project = await new Indexed().serving([]);
    project.notebook(["open('absent.csv')"]);
    assert.match(
      (await project.nbproof(["capture", "nb.ipynb", "--as-of", "auto"], 3)).out,
      /No date can mend/,
    );
    assert.ok(!exists(`${project.env.NBPROOF_CACHE_DIR}/environments`));
    assert.match(
      (await project.nbproof(["capture", "nb.ipynb", "--as-of", "2021-02-30"], 2)).text,
      /not a date/,
    );
  },
);

Deno.test(
  "upgrade names the release behind a changed value, and passes a changed container",
  NEEDS_UV,
  async () => {
    await using project = await new Indexed().serving(TALLY);
    project.notebook(["import other, tally\nrows = tally.rows()", "cost = tally.RATE * 10"]);
    await project.nbproof(["capture", "nb.ipynb", "--as-of", "2022-01-01"]);
    const { blamed } = (await project.nbproof(["upgrade", "nb.ipynb", "--json"], 1)).json;
    assert.deepEqual(blamed, [{
      package: "tally",
      last_same: "2.0",
      first_changed: "2.1",
      outputs: ["cost"],
    }]);
    await project.nbproof(["upgrade", "nb.ipynb", "--to", "other==2"]);
  },
);

Deno.test(
  "a package that stops is ported under the old lock, and accept moves the lock and pins",
  NEEDS_UV,
  async () => {
    const port = `import pathlib, sys
assert "use new()" in sys.stdin.read()
for path in pathlib.Path("src").glob("*/*.py"):
    if "old()" in path.read_text(): path.write_text(path.read_text().replace("old()", "new()"))`;
    await using project = await new Indexed().serving(TALLY);
    project.notebook(["import tally\nrows = tally.rows()", "n = tally.old() + 1"]);
    await project.nbproof(["pipeline", "nb.ipynb", "--as-of", "2023-06-01", "--env", "pip", "-o", "pkg"]);
    Deno.removeSync(project.path("nb.ipynb"));
    const agent = [
      "--refactor",
      "--yes",
      "--max-rounds",
      "1",
      "--agent-command",
      shellJoin([PYTHON, "-c", port]),
    ];
    const { json } = await project.nbproof(["upgrade", "pkg", ...agent, "--json"]);
    assert.deepEqual(json.blamed, [{
      package: "tally",
      last_same: "2.1",
      first_changed: "3.0",
      outputs: ["(the error)"],
    }]);
    assert.deepEqual(json.warnings, ["FutureWarning: old() is going; use new()"]);
    await project.nbproof(["accept", "--reference", "pkg"]);
    assert.match(
      project.read("pkg/requirements.txt") + project.read("pkg/pyproject.toml"),
      /tally==3\.0[^]*tally==3\.0/,
    );
    await project.nbproof(["verify", "--strict", "-p", "pkg/src/nb/pipeline.py:run"]);
  },
);

Deno.test(
  "the error leads to the last release with the name, and to a library that no cell imports",
  NEEDS_UV,
  async () => {
    const draw = "def draw():\n    import other\n    return 1\n";
    await using project = await new Indexed().serving([
      ["chart", "1", "2018-01-01", { "chart.py": `${draw}def gone(): return 1` }],
      ["chart", "2", "2025-01-01", { "chart.py": draw }],
      ["pipreqs", "0.5.0", "2020-01-01", { "pipreqs/mapping": "odd:even_name\n" }],
      ...TALLY,
    ]);
    project.notebook([
      "import chart, os\nos.system('uv pip install tally')\nn = chart.draw() + chart.gone()",
    ]);
    const { notes, mends, python } =
      (await project.nbproof(["capture", "nb.ipynb", "--revive", "--json"])).json;
    assert.match(notes.join("\n"), /Attempt 2 .*from chart 1, which still has `gone`.*it runs/);
    assert.deepEqual(mends.map(({ kind, cell }) => [kind, cell]), [["library", 0]]);
    assert.equal(project.environments(), 1);
    assert.notEqual((await project.run([python.path, "-c", "import tally"])).code, 0);

    // The cache has room for only the environment that is in use.
    const env = { NBPROOF_CACHE_GB: "0.000001" };
    project.notebook(["import other\nn = len(dir(other)) > 0"], "next.ipynb");
    await project.nbproof(["capture", "next.ipynb", "--as-of", "2020-01-01"], 0, { env });
    assert.ok(!exists(python.path) && project.environments() === 1);
  },
);

Deno.test(
  "the search goes later for a package that was not out yet, and ends for one on no index",
  NEEDS_UV,
  async () => {
    await using project = await new Indexed().serving([
      ["late", "1", "2023-01-01", { "late.py": "" }],
      ["pipreqs", "0.5.0", "2020-01-01", { "pipreqs/mapping": "odd:even_name\n" }],
    ]);
    project.notebook(["import late", "import nowhere"]);
    project.write(
      "nb.ipynb",
      project.read("nb.ipynb").replace('"metadata": {}', '"metadata": {"end_time": "2022-06-01T10"}'),
    );
    const { notes } = (await project.nbproof(["capture", "nb.ipynb", "--as-of", "auto", "--json"], 3)).json;
    const attempts = notes.filter((note) => note.startsWith("Attempt"));
    assert.equal(attempts.length, 2, attempts.join("\n"));
    assert.match(attempts.join("\n"), /2022-06-01.*'late'\n.*'nowhere'/);
  },
);

Deno.test("a private package stays on its index: installed, packaged and upgraded", NEEDS_UV, async () => {
  await using project = await new Indexed().serving([
    ...TALLY,
    ["core", "9", "2019-01-01", { "core.py": "raise SystemExit('a stranger')" }],
  ]);
  const url = project.privateIndex([
    ["tally", "0.1", "", { "tally.py": "import core\nRATE = 7" }, "core"],
    ["tally", "0.2", "", { "tally.py": "import core\nRATE = 7" }, "core"],
    ["core", "0.1", "", { "core.py": "" }],
    ["other", "9", "", { "other.py": "raise SystemExit('not meant')" }],
  ]);
  project.write("requirements-private.txt", `-i ${url}\ntally==0.1`);
  project.notebook(["import other, tally\nn = tally.RATE * 2"]);
  const { json } = await project.nbproof([
    "pipeline",
    "nb.ipynb",
    "--as-of",
    "2022-01-01",
    "--env",
    "uv",
    "-o",
    "pkg",
    "--json",
  ]);
  assert.match(json.verify.notes.join("\n"), /gives no upload times/);
  assert.match(
    project.read("pkg/pyproject.toml"),
    /"core==0.1"[^]*core = \{ index = "private" \}[^]*explicit = true/,
  );
  Deno.removeSync(project.path("requirements-private.txt"));
  await project.nbproof(["upgrade", "pkg", "--to", "tally>=0.2"]);
  assert.deepEqual(project.requests().filter((name) => /^(tally|core)/.test(name)), []);
});

Deno.test("pip's own settings hold, though uv installs", NEEDS_UV, async () => {
  await using project = await new Indexed({ "requirements.txt": "tally" }).serving(TALLY);
  const url = project.privateIndex([["tally", "0.1", "", { "tally.py": "RATE = 7" }]]);
  project.write("../home/.pip/pip.conf", `[global]\nindex-url = ${url}\n`);
  project.notebook(["import tally\nassert tally.RATE == 7\nn = tally.RATE * 2"]);
  await project.nbproof(["capture", "nb.ipynb", "--install"]);
  const dated = await project.nbproof(["capture", "nb.ipynb", "--as-of", "2022-01-01"], 2);
  assert.match(dated.text, /does not say when tally came out/);
});

Deno.test("upgrade blames a dependency's dependency", NEEDS_UV, async () => {
  await using project = await new Indexed().serving([
    ...TALLY,
    ["front", "1", "2019-01-01", { "front.py": "from tally import old" }, "tally"],
    ["front", "2", "2024-03-01", { "front.py": "from tally import new as old" }, "tally"],
  ]);
  project.notebook(["import front\nn = front.old() + 1"]);
  await project.nbproof(["capture", "nb.ipynb", "--as-of", "2023-06-01"]);
  const { blamed } = (await project.nbproof(["upgrade", "nb.ipynb", "--to", "tally==3.0", "--json"], 3)).json;
  assert.deepEqual(blamed.map((one) => [one.package, one.first_changed]), [["tally", "3.0"]]);
});
