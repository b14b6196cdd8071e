import assert from "node:assert/strict";
import { relative } from "node:path";
import { analyze } from "../../lib/commands/analyze.ts";
import { findNotebooks } from "../../lib/source/notebook/find_notebooks.ts";
import { Project } from "../support/project.ts";
import { analysisOf } from "./support.ts";

const BROKEN = ["md:# Title", "label = 'é'\ntotal = price * 2", "price = 3"];

Deno.test("the JSON of one notebook has its graph, findings and stages", async () => {
  using project = new Project();
  project.notebook(["rows = []", "rows.append(1)", "n = len(rows) + late", "late = 1"]);
  const { json } = await project.nbproof(["analyze", "nb.ipynb", "--json", "--out", "found.json"]);
  assert.deepEqual(json.cells[1], { index: 1, defines: [], reads: ["rows"], mutates: ["rows"] });
  assert.deepEqual(
    json.edges.map(({ from, to, kind }: Record<string, unknown>) => `${from} ${kind} ${to}`),
    ["0 data 1", "0 data 2", "1 mutation 2", "3 forward 2"],
  );
  assert.equal(json.summary.predicts_top_to_bottom_failure, true);
  assert.deepEqual(json.findings[0].cells, [2, 3]);
  assert.deepEqual(json.suggested_artifacts, [{ name: "rows" }, { name: "n" }, { name: "late" }]);
  assert.match(json.next_steps[0], /nbproof repair nb.ipynb/);
  assert.deepEqual(JSON.parse(project.read("found.json")), json);
});

Deno.test("stages follow what cells call, unless a tag says otherwise", async () => {
  const { stages } = await analysisOf([
    "import pandas as pd\ndf = pd.read_csv('a.csv')",
    "clean = df.dropna()",
    "from sklearn.svm import SVC\nmodel = SVC().fit(clean, clean.y)",
    { source: "n = len(clean)", tags: ["stage:report"] },
  ]);
  assert.deepEqual(
    stages.map(({ stage, cells, inputs }) => `${stage} ${cells} ${inputs}`),
    ["load 0 ", "clean 1 df", "train 2 clean", "report 3 clean"],
  );
});

Deno.test("--strict fails on an error that is not ignored, by flag or by nbproof.toml", async () => {
  using project = new Project();
  project.notebook(BROKEN);
  assert.match(
    (await project.nbproof(["analyze", "nb.ipynb", "--strict"], 1)).out,
    /error use_before_def: cell 2/,
  );
  await project.nbproof(["analyze", "nb.ipynb", "--strict", "--ignore", "use_before_def"]);
  project.write("nbproof.toml", "[analyze]\nstrict = true");
  await project.nbproof(["analyze", "."], 1);
  project.write("nbproof.toml", '[analyze]\nstrict = true\nignore = ["use_before_def"]');
  await project.nbproof(["analyze", "."]);
});

Deno.test("a wrong kind, and an --out that is a notebook, are refused", async () => {
  using project = new Project();
  const path = project.notebook(BROKEN);
  const before = project.read("nb.ipynb");
  await assert.rejects(analyze([path], { ignore: ["aliass"] }), /`aliass` is not a kind/);
  await assert.rejects(analyze([project.dir], { out: path }), /names a notebook/);
  assert.equal(project.read("nb.ipynb"), before);
});

Deno.test("SARIF and annotations point at the line of the file, from the repository's root", async () => {
  using project = new Project({ ".git/HEAD": "", "work/b.py": "# %%\nx = 1\n\n# %%\n\ny = missing\n" });
  project.notebook(BROKEN, "work/a, 100%.ipynb");
  const line = project.read("work/a, 100%.ipynb").split("\n").findIndex((text) => text.includes("total =")) +
    1;
  const printed = (format: string) =>
    project.nbproof(["analyze", ".", "--format", format, "--ignore", "no_execution_history"], 0, {
      cwd: "work",
    });
  const [run] = (await printed("sarif")).json.runs;
  assert.deepEqual(
    run.results.map((result: { locations: { physicalLocation: unknown }[] }) =>
      result.locations[0].physicalLocation
    ),
    [
      { artifactLocation: { uri: "work/a%2C%20100%25.ipynb" }, region: { startLine: line } },
      { artifactLocation: { uri: "work/b.py" }, region: { startLine: 6 } },
    ],
  );
  assert.equal(run.tool.driver.rules[run.results[1].ruleIndex].id, "undefined_name");
  assert.deepEqual((await printed("github")).out.trim().split("\n").map((text) => text.split("::")[1]), [
    `error file=work/a%2C 100%25.ipynb,line=${line},title=nbproof use_before_def`,
    "error file=work/b.py,line=6,title=nbproof undefined_name",
  ]);
});

Deno.test("one unreadable file is named, and the others are still analyzed", async () => {
  using project = new Project({ "a.ipynb": "" });
  project.notebook(BROKEN, "b.ipynb");
  const { out } = await project.nbproof(["analyze", "."], 2);
  assert.match(out, /^b\.ipynb:\d+: error use_before_def/m);
  assert.match(out, /a\.ipynb.*empty/);
});

Deno.test("code nested past the limit is refused, and code within it is read", async () => {
  const nested = (depth: number) => analysisOf([`x = ${"[".repeat(depth)}y${"]".repeat(depth)}`]);
  assert.equal((await nested(190)).findings[0].kind, "undefined_name");
  await assert.rejects(nested(201), /cell 1.*200 levels/);
});

Deno.test("a folder's search leaves out checkpoints, environments and what git ignores", () => {
  const kept = ["B.IPYNB", "a.ipynb", "cells.py", "sub/keep.tmp.ipynb", "sub/top.ipynb"];
  const left = [
    ".ipynb_checkpoints/a",
    "env/lib/a",
    "build/a",
    "top",
    "a.tmp",
    "sub/b.tmp",
    "private",
    "._a",
  ];
  using project = new Project({
    ...Object.fromEntries([...kept, ...left.map((name) => `${name}.ipynb`)].map((name) => [name, "# %%\n"])),
    "module.py": "x = 1",
    "env/pyvenv.cfg": "",
    ".git/info/exclude": "private.ipynb",
    ".gitignore": "build/\r\n/top.ipynb\r\n*.tmp.ipynb\r\n",
    "sub/.gitignore": "!keep.tmp.ipynb",
  });
  if (Deno.build.os !== "windows") Deno.symlinkSync(project.dir, project.path("sub/loop"));
  const found = (...paths: string[]) =>
    findNotebooks(paths.map((path) => project.path(path)))
      .map((path) => relative(project.dir, path).replaceAll("\\", "/"));
  assert.deepEqual(found(".", "a.ipynb"), kept);
  assert.deepEqual(found("sub"), kept.slice(3));
  assert.deepEqual(found("build", "top.ipynb"), ["build/a.ipynb", "top.ipynb"]);
});
