import assert from "node:assert/strict";
import { MergeConflict } from "../../lib/generate/project/conflict.ts";
import { mergeLines } from "../../lib/generate/project/merge_lines.ts";
import { lineHash } from "../../lib/lock/project/package_record.ts";
import { sha256 } from "../../lib/support/hash.ts";
import { exists } from "../../lib/support/paths.ts";
import { Project } from "../support/project.ts";
import { draft, facts, tagged } from "./draft.ts";

const merged = (base: string, yours: string, generated: string) =>
  mergeLines(yours.split(" "), base.split(" ").map(lineHash), generated.split(" "));

Deno.test("an edit survives when its neighbours change or it moves, and a clash is only the lines that differ", () => {
  assert.equal(merged("def body end", "def mine end", "DEF body END").lines.join(" "), "DEF mine END");
  assert.equal(merged("a b c d e", "a mine c d e", "c d e a b").lines.join(" "), "c d e a mine");
  assert.deepEqual(merged("a b c d", "a both mine d", "a both theirs d").clashes, [
    { yoursAt: 2, generatedAt: 2, yours: ["mine"], generated: ["theirs"] },
  ]);
});

Deno.test("a merge stops where the owner's code calls a function that would be gone", async () => {
  using project = new Project({ "report.py": "from nb.pipeline import halve\n", "other.py": "halve = 1\n" });
  const cells = (name: string) => [`def ${name}(x):\n    return x / 2`, `half = ${name}(3)`];
  await draft(project, cells("halve"));
  const conflict = await draft(project, cells("split"), { merge: { isResolved: false } }).catch((error) =>
    error
  );
  assert.ok(conflict instanceof MergeConflict);
  assert.deepEqual(conflict.conflicts.map(({ module, breaks }) => [module, breaks]), [[
    "../report.py",
    "halve",
  ]]);
  project.write("report.py", "from nb.pipeline import run\n");
  await draft(project, cells("split"), { merge: { isResolved: false } });
});

Deno.test("a copied module is never lost, in any clone", async () => {
  using project = new Project({ "helpers.py": "K = 4321\n", "nbproof.toml": "" });
  const results = [{ name: "total", output: "total", kind: "value", cell: 0, why: "" }];
  const write = (source: string, ...inputs: string[]) =>
    draft(project, [source], { lean: { results, level: "tight" }, facts: facts({ inputs }) });
  await write("import helpers\ntotal = helpers.K + 1", "helpers.py");
  Deno.removeSync(project.path("pkg/.nbproof-local"), { recursive: true });
  const { notes } = await write("total = 1 + 1");
  assert.ok(!exists(project.path("pkg/src/helpers.py")));
  assert.equal(Deno.readTextFileSync(/kept as (.*)\.$/.exec(notes[0])![1]), "K = 4321\n");

  await write("import helpers\ntotal = helpers.K + 1", "helpers.py");
  Deno.removeSync(project.path("helpers.py"));
  await write("import helpers\ntotal = helpers.K + 1", "pkg/src/helpers.py");
  await write("total = 1 + 1");
  assert.equal(project.read("pkg/src/helpers.py"), "K = 4321\n");
});

Deno.test("the first release's record still tells its files from the owner's", async () => {
  const hashes = { "README.md": sha256("as written\n"), Makefile: sha256("as written\n") };
  using project = new Project({
    "pkg/README.md": "as written\n",
    "pkg/Makefile": "mine\n",
    "pkg/.nbproof-local/written.json": JSON.stringify({ package: "older", env: "pip", code: [], hashes }),
  });
  const written = await draft(project, [tagged("a = 1 + 1")]);
  assert.deepEqual([written.package, written.kept], ["older", ["Makefile"]]);
  assert.match(project.read("pkg/README.md"), /^# older/);
});

Deno.test("the code is formatted by the repository's own ruff settings", async () => {
  using project = new Project({
    "base.toml": "line-length = 140\n",
    "pyproject.toml": '[tool.ruff]\nextend = "base.toml"\n[tool.ruff.format]\nquote-style = "single"\n',
  });
  const long = `names = sorted([${Array.from({ length: 11 }, (_, n) => `'name${n}'`).join(", ")}])`;
  await draft(project, [long.replaceAll("'", '"')]);
  const code = [...Deno.readDirSync(project.path("pkg/src/nb"))].filter(({ isFile }) => isFile)
    .map(({ name }) => project.read(`pkg/src/nb/${name}`)).join("");
  assert.ok(code.includes(long.slice("names = ".length)), code);
});
