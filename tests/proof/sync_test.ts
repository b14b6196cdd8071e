import assert from "node:assert/strict";
import { accept } from "../../lib/commands/accept.ts";
import { pipeline } from "../../lib/commands/pipeline.ts";
import { sync } from "../../lib/commands/sync.ts";
import { verify } from "../../lib/commands/verify.ts";
import { openReference } from "../../lib/lock/reference/reference.ts";
import { saveReference } from "../../lib/lock/reference/save.ts";
import { Project, PYTHON } from "../support/project.ts";

const CODE = "pkg/src/nb/pipeline.py";
const cells = (count: number, factor: number, ...more: string[]) => [
  "md:# Make the rows",
  `rows = list(range(${count}))\nrows.reverse()`,
  "md:# Sum the rows",
  `total = sum(rows) * ${factor}`,
  ...more,
];

Deno.test("a package follows its notebook, in a fresh clone", async (t) => {
  using project = new Project();
  const edit = (path: string, from: string, to: string) => {
    assert.ok(project.read(path).includes(from), project.read(path));
    project.write(path, project.read(path).replace(from, to));
  };
  const sync = async (code: number, ...flags: string[]) =>
    (await project.nbproof(["sync", "pkg", "--json", ...flags], code)).json;
  const verify = async () => (await project.nbproof(["verify", "-p", `${CODE}:run`])).text;
  project.notebook(cells(12, 55));
  await project.nbproof(["pipeline", "nb.ipynb", "--lean", "-o", "pkg", "--repeat", "1"]);
  edit(CODE, "list(range(12))", "[*range(12)]");
  project.write(CODE, project.read(CODE).replaceAll("\n", "\r\n"));
  project.write("pkg/README.md", "Mine.\n");
  Deno.removeSync(project.path("pkg/Makefile"));
  Deno.removeSync(project.path("pkg/.nbproof-local"), { recursive: true });

  await t.step("the notebook's edits arrive, and the owner's stay", async () => {
    project.notebook(cells(12, 66, "md:# Halve it", "half = total / 2"));
    assert.match(
      await verify(),
      /changed since the package was written \(cells 4 and 6\)\. `nbproof sync pkg`/,
    );
    const { changed_cells, changed_outputs, kept } = await sync(0);
    assert.deepEqual([changed_cells, changed_outputs, kept], [[3, 5], ["total", "half"], [
      "README.md",
      "src/nb/pipeline.py",
    ]]);
    assert.match(project.read(CODE), /\[\*range\(12\)\]\r\n[^]*\* 66\r\n[^]*total \/ 2/);
    assert.equal(project.read("pkg/README.md"), "Mine.\n");
    assert.throws(() => project.read("pkg/Makefile"));
  });

  await t.step("a conflict names the cell and the function, and changes nothing", async () => {
    const files = () =>
      [CODE, "pkg/cells.json", "pkg/tests/reference/manifest.json"].map((path) => project.read(path));
    const before = files();
    project.notebook(cells(13, 77, "md:# Halve it", "half = total / 2"));
    const { text } = await project.nbproof(["sync", "pkg"], 1);
    assert.match(
      text,
      /in make_\w*rows\(\), from cell 2\n.*yours: .*\[\*range\(12\)\]\n.*notebook: .*range\(13\)/,
    );
    project.notebook(["1 / 0"]);
    assert.match((await sync(4)).reason, /does not run/);
    assert.deepEqual(files(), before);
  });

  await t.step(
    "--resolved keeps the owner's lines, and the verdict says whether they are right",
    async () => {
      project.notebook(cells(13, 77, "md:# Halve it", "half = total / 2"));
      assert.equal((await sync(1, "--resolved")).verify.verdict, "differs");
      edit(CODE, "range(12)", "range(13)");
      assert.doesNotMatch(await verify(), /nbproof sync/);
      project.write("pkg/cells.json", "<<<<<<< HEAD");
      assert.match((await project.nbproof(["sync", "pkg"], 2)).text, /no whole cells\.json/);
    },
  );

  await t.step(
    "with no record, as the first release left it, every edit is carried over by hand",
    async () => {
      Deno.removeSync(project.path("pkg/cells.json"));
      project.notebook(cells(13, 88, "md:# Halve it", "half = total / 2"));
      assert.match((await sync(1)).reason, /cannot tell your lines/);
      edit(CODE, "* 77", "* 88");
      assert.deepEqual((await sync(0, "--resolved")).changed_outputs.sort(), ["half", "total"]);
    },
  );
});

Deno.test("sync runs each side once, keeps an accepted fix, and at a conflict leaves every file", async () => {
  using project = new Project();
  const notebook = (first: number, score: number) =>
    project.notebook([
      `total = sum([1, ${first}, 1234])`,
      "import time\nstamp = time.time_ns()",
      "md:# Save",
      `with open('scores.txt', 'w') as file:\n    file.write(str(${score} * 2))`,
    ]);
  const out = project.path("pkg");
  const runs: string[] = [];
  const context = { onProgress: ({ activity, cell }) => cell || runs.push(activity) };
  notebook(-3, 55);
  await pipeline(project.path("nb.ipynb"), { lean: true, out, python: PYTHON, jobs: 1 });
  project.write(CODE, project.read(CODE).replace("-3", "3"));
  await verify({ pipeline: `${project.path(CODE)}:run`, python: PYTHON });
  accept([], { reference: out });

  notebook(-3, 56);
  const synced = await sync(out, { python: PYTHON }, context);
  assert.deepEqual([synced.verdict, synced.changed_outputs], ["equivalent", ["scores.txt"]]);
  assert.deepEqual(runs, ["running the notebook", "running the package"]);
  assert.equal(project.read("scores.txt"), "112");

  project.write("scores.txt", "November");
  notebook(-4, 57);
  const { conflicts } = await sync(out, { python: PYTHON });
  assert.deepEqual(conflicts.map(({ cells }) => cells), [[0]]);
  assert.equal(project.read("scores.txt"), "November");

  // The notebook's own value has changed, so it is locked again.
  project.write(CODE, project.read(CODE).replace(" 3,", " -4,"));
  const again = await sync(out, { python: PYTHON });
  assert.deepEqual([again.verdict, again.changed_outputs.sort()], ["equivalent", ["scores.txt", "total"]]);
});

Deno.test("sync keeps a fix above the edits that an earlier release accepted without a mark", async () => {
  using project = new Project();
  const notebook = (score: number) =>
    project.notebook(["total = sum([1, -3, 1234])", `score = abs(${score})`]);
  const out = project.path("pkg");
  notebook(55);
  await pipeline(project.path("nb.ipynb"), {
    keep: ["total", "score"],
    out,
    python: PYTHON,
    jobs: 1,
    repeat: 1,
  });
  project.write(CODE, project.read(CODE).replace("-3", "3"));
  await verify({ pipeline: `${project.path(CODE)}:run`, python: PYTHON });
  const locked = openReference(accept([], { reference: out }).reference_dir);
  const old = {
    conditions: { ...locked.conditions, format: 2 },
    capture: { ...locked.capture, accepted: undefined },
  };
  saveReference(locked.folder, { ...locked, ...old }, locked.blobs, "");

  notebook(56);
  const synced = await sync(out, { python: PYTHON });
  assert.deepEqual([synced.verdict, synced.changed_outputs], ["equivalent", ["score"]]);
  assert.deepEqual(Object.keys(openReference(locked.folder).capture.accepted), ["total"]);
});
