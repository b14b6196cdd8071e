import assert from "node:assert/strict";
import { relative } from "node:path";
import { Blobs } from "../../lib/running/record/blobs.ts";
import { NO_FOOTPRINT } from "../../lib/running/record/recording.ts";
import { Run } from "../../lib/running/record/run.ts";
import { readNotebook } from "../../lib/source/notebook/read.ts";
import { hashAhead } from "../../lib/running/record/files/large_inputs.ts";
import { fingerprintOf, knownHashes, sha256, sha256OfFile } from "../../lib/support/hash.ts";
import { isInside } from "../../lib/support/paths.ts";
import { Project, PYTHON } from "../support/project.ts";

async function record(project: Project, cells: string[]) {
  const interpreter = { path: PYTHON, why: "for the test" };
  const ran = await new Run(project.home, true, {
    cwd: project.dir,
    hashSeed: 0,
    parameters: {},
    interpreter,
  })
    .record(
      { kind: "notebook", notebook: readNotebook(project.notebook(cells)) },
      () => Promise.resolve({ wanted: [], onlyWanted: true }),
      { rewind: { footprint: NO_FOOTPRINT, blobs: new Blobs([]) } },
    );
  assert.equal(ran.failure, undefined);
  const named = (paths: Set<string>) =>
    [...paths].filter((path) => isInside(project.dir, path)).map((path) => relative(project.dir, path))
      .sort();
  return { ran, named };
}

Deno.test("the observer sees listings, stats and variables, and tells a size from mere presence", async () => {
  using project = new Project({ "a/1.txt": "", "b/2.txt": "", "c/3.txt": "", "log.txt": "", "flag": "" });
  const { ran, named } = await record(project, [
    "import glob, os, pathlib, pickle\nos.environ['OWN'] = 'x'",
    "glob.glob('a/*'), [*pathlib.Path('b').glob('*')], [entry.stat() for entry in os.scandir('c')]",
    "os.path.getsize('log.txt'), pathlib.Path('flag').exists(), os.path.isdir('later')",
    "os.path.expandvars('$OWN'), os.getenv('NOT_SET_ANYWHERE')",
    "assert pickle.loads(pickle.dumps(os.stat)) is os.stat",
  ]);
  const { names, entries, size, exists, variables, environment } = ran.consulted;
  assert.deepEqual([names, entries, size].map(named), [["a", "b"], ["c"], ["log.txt"]]);
  assert.ok(named(exists).includes("flag"));
  assert.deepEqual(ran.parts[0].lists, ["a", "b", "c", "later"]);
  assert.deepEqual(variables.filter(({ byUser }) => byUser), [
    { name: "OWN", digest: sha256("x"), byUser: true, setByTheRun: true },
    { name: "NOT_SET_ANYWHERE", digest: null, byUser: true, setByTheRun: false },
  ]);
  assert.equal(environment.size, 0);
});

Deno.test("the workers of a pool are observed like the run itself", async () => {
  const work = "import os\ndef double(path):\n    text = open(path).read() + os.getenv('IN_A_WORKER', '')\n" +
    "    with open(path, 'w') as file:\n        file.write(text * 2)\ndef size(path):\n    return len(open(path).read())";
  using project = new Project({ "work.py": work, "a.txt": "a", "b.txt": "b", "c.txt": "c" });
  const { ran } = await record(project, [
    "import joblib, multiprocessing, os, tempfile, work",
    "joblib.Parallel(n_jobs=2)([joblib.delayed(work.double)('a.txt')])",
    "with tempfile.TemporaryDirectory() as folder:\n    open(folder + '/t', 'w').close()\n" +
    "    joblib.Parallel(n_jobs=2)([joblib.delayed(work.double)(folder + '/t')])",
    "for method, name in ('spawn', 'b.txt'), (multiprocessing.get_all_start_methods()[-1], 'c.txt'):\n" +
    "    with multiprocessing.get_context(method).Pool(1) as pool:\n        pool.map(work.size, [name])",
  ]);
  assert.equal(ran.spawned, false);
  assert.deepEqual(ran.recording.inputs.map(({ name }) => name), ["b.txt", "c.txt"]);
  assert.deepEqual(ran.overwrittenInputs, ["a.txt"]);
  assert.deepEqual(ran.recording.footprint.overwritten.map(({ sha256 }) => sha256), [sha256("a")]);
  assert.deepEqual(ran.parts[0].writes, ["a.txt"]);
  assert.ok(ran.consulted.variables.some(({ name, byUser }) => name === "IN_A_WORKER" && byUser));
});

Deno.test("a write through a database driver is a side effect, in a worker too, and a query is none", async () => {
  const driver = "apilevel = '2.0'\nclass Cursor:\n    def execute(self, query): pass\n" +
    "class Connection:\n    def cursor(self): return Cursor()\ndef connect(): return Connection()";
  const work = "def send(sql):\n    import pymysql\n    pymysql.connect().cursor().execute(query=sql)";
  using project = new Project({ "site-packages/pymysql.py": driver, "work.py": work });
  const { ran } = await record(project, [
    "import multiprocessing, sys, work\nsys.path.append('site-packages')",
    "work.send('select replace(a, b, c) from t for update')",
    "work.send('-- tidy\\nwith old as (select 1) delete from t')",
    "with multiprocessing.get_context('spawn').Pool(1) as pool:\n    pool.map(work.send, ['drop table t'])",
    `work.send("/* all */ select 'a; drop table t' from t;")`,
    "work.send('set x = 1; call close_month()')",
  ]);
  assert.deepEqual(ran.recording.effects.map(({ cell }) => cell), [2, 5, undefined]);
  assert.ok(ran.recording.connected);
});

Deno.test("a large input is hashed once, and again when it has changed", async () => {
  using project = new Project({ "big.bin": "" });
  const [path, size] = [project.path("big.bin"), 64 << 20];
  Deno.truncateSync(path, size);
  await new Promise((resolve) => setTimeout(resolve, 1200));
  await hashAhead([path], { path: PYTHON, why: "for the test" });
  const bytes = new Uint8Array(size);
  assert.equal(knownHashes.get(fingerprintOf(path)!), sha256(bytes));
  const { mtime } = Deno.statSync(path);
  Deno.writeFileSync(path, bytes.fill(1, 0, 1));
  Deno.utimeSync(path, mtime!, mtime!);
  assert.equal(sha256OfFile(path), sha256(bytes));
});
