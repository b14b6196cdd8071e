import assert from "node:assert/strict";
import { basename } from "node:path";
import { Project } from "../support/project.ts";
import { filesBelow } from "./scenes.ts";

type Entry = { notebook: string; skipped: boolean; verdict: string; updated: boolean; blocks: string[] };

async function check(project: Project, flags: string[], exitCode = 0, env = {}) {
  const { json } = await project.nbproof(["check", ".", "--json", ...flags], exitCode, { env });
  const entries: Entry[] = json.notebooks;
  const named = (which: (entry: Entry) => boolean) =>
    entries.filter(which).map(({ notebook }) => basename(notebook, ".ipynb"));
  return {
    entries,
    ran: named(({ skipped }) => !skipped),
    failed: named(({ verdict }) => verdict !== "equivalent"),
  };
}

async function lock(project: Project, notebooks: Record<string, string>) {
  for (const [name, source] of Object.entries(notebooks)) project.notebook([source], `${name}.ipynb`);
  for (const name of Object.keys(notebooks)) await project.nbproof(["capture", `${name}.ipynb`]);
}

Deno.test("check --changed runs what a change may reach, and all that reads the clock or starts a program", async () => {
  using project = new Project({
    "rates.py": "RATE = 2\n",
    "stamps.py": "import datetime\ndef year():\n    return datetime.date.today().year\n",
    "parts/a.txt": "1",
    "size.txt": "3",
  });
  await lock(project, {
    arrow: "def size():\n    import pyarrow\n    return pyarrow.OSFile('size.txt').read()\nn = len('a')",
    clock: "import stamps\nlate = stamps.year() > 2000",
    folder: "import glob\nparts = len(glob.glob('parts/*.txt'))",
    input: "size = int(open('size.txt').read())",
    module: "import rates\nrate = rates.RATE * 2",
    program: "import os\ncode = os.system('exit 0') + 1",
    same: "total = sum(range(9))",
    variable: "import os\nmode = os.environ.get('RUN_MODE', 'quick').upper()",
  });
  assert.equal((await check(project, ["--changed"])).ran.length, 8);
  project.notebook(["md:Only words are new.", "total = sum(range(9))"], "same.ipynb");
  assert.deepEqual((await check(project, ["--changed", "--junit", "../junit.xml"])).ran, [
    "arrow",
    "clock",
    "program",
  ]);
  assert.equal(project.read("../junit.xml").match(/<skipped /g)?.length, 5);
  for (const [name, text] of [["rates.py", "RATE = 3\n"], ["parts/b.txt", "2"], ["size.txt", "4"]]) {
    project.write(name, text);
  }
  const { ran, failed } = await check(project, ["--changed"], 1, { RUN_MODE: "slow" });
  assert.deepEqual(failed, ["folder", "input", "module", "variable"]);
  assert.ok(!ran.includes("same"));
});

Deno.test("check gives a notebook the file that the one before it is locked to write", async () => {
  using project = new Project();
  const writes = (amount: number) => `open('first.txt', 'w').write(str(${amount} + 1))`;
  await lock(project, {
    c: writes(1),
    b: "open('second.txt', 'w').write(open('first.txt').read() * 2)",
    a: "last = int(open('second.txt').read()) + 1",
  });
  for (const name of ["first.txt", "second.txt"]) Deno.removeSync(project.path(name));
  assert.deepEqual((await check(project, [])).ran, ["a", "b", "c"]);
  assert.throws(() => project.read("first.txt"));

  project.notebook([writes(2)], "c.ipynb");
  const { ran, entries } = await check(project, ["--changed"], 1);
  assert.deepEqual(ran, ["c"]);
  assert.deepEqual(entries[2].blocks.map((path) => basename(path)), ["a.ipynb", "b.ipynb"]);
  assert.ok((await check(project, ["--changed", "--update"])).entries.every(({ updated }) => updated));
  assert.match(project.read(".nbproof/a/reference/summary.md"), /last: 34/);
  assert.throws(() => project.read("first.txt"));
  project.write("first.txt", "3");

  // What lies on disk is stale once only the lock has moved on.
  project.notebook([writes(3)], "c.ipynb");
  await project.nbproof(["check", "c.ipynb"], 1);
  await project.nbproof(["accept", "-r", "c.ipynb"]);
  assert.deepEqual((await check(project, ["--changed"], 1)).failed, ["b"]);
  assert.equal(project.read("first.txt"), "3");
});

Deno.test("check --changed goes by what the run consulted, and not by the words of its code", async () => {
  using project = new Project({ "log.txt": "a", "a.txt": "1", "b.txt": "2", "lib/late.py": "N = 1" });
  Deno.symlinkSync("a.txt", project.path("latest"));
  project.env.APP_MODE = "a";
  const reads = {
    expanded: "os.path.expandvars('$APP_' + 'MODE')",
    link: "open('latest').read()",
    optional: "os.access('more.txt', os.F_OK)",
    scanned: "[value for name, value in os.environ.items() if name.startswith('APP_')]",
    shadowed: "__import__('sys').path.append('lib') or __import__('late').N",
    size: "os.path.getsize('log.txt')",
    words: "len('glob walk exists APP_MODE log.txt')",
  };
  for (const [name, code] of Object.entries(reads)) {
    project.notebook([`import os\nseen = {0: ${code}}`], `${name}.ipynb`);
  }
  await project.nbproof(["capture", "."]);
  await check(project, []);
  project.write("other.py", "");
  assert.deepEqual((await check(project, ["--changed"])).ran, []);
  for (const [name, text] of [["more.txt", ""], ["log.txt", "ab"], ["late.py", "N = 2"]]) {
    project.write(name, text);
  }
  Deno.removeSync(project.path("latest"));
  Deno.symlinkSync("b.txt", project.path("latest"));
  const { ran, failed } = await check(project, ["--changed"], 1, { APP_MODE: "b" });
  assert.deepEqual([ran, failed], [Object.keys(reads).slice(0, -1), Object.keys(reads).slice(0, -1)]);
});

Deno.test("check tests the package too, and still does when its notebook is gone", async () => {
  using project = new Project();
  project.notebook(["total = sum([1, 4321])"]);
  await project.nbproof(["pipeline", "nb.ipynb", "--lean", "-o", "pkg"]);
  const packages = async (exitCode: number): Promise<Entry[]> =>
    (await project.nbproof(["check", ".", "--changed", "--json"], exitCode)).json.packages;
  assert.deepEqual([...await packages(0), ...await packages(0)].map(({ skipped }) => skipped), [false, true]);
  Deno.removeSync(project.path("nb.ipynb"));
  const [module, code] = Object.entries(filesBelow(project.path("pkg/src"))).find(([, text]) =>
    text.includes("4321")
  )!;
  project.write(`pkg/src/${module}`, code.replace("4321", "4322"));
  assert.match((await project.nbproof(["check", "."], 1)).out, /^DIFFERS pkg - [^]*was 4322, now 4323/);
});
