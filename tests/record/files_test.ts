import assert from "node:assert/strict";
import { Blobs } from "../../lib/running/record/blobs.ts";
import { Guard } from "../../lib/running/record/files/guard.ts";
import { NO_FOOTPRINT } from "../../lib/running/record/recording.ts";
import { exists, IS_WINDOWS } from "../../lib/support/paths.ts";
import { identify, isRunning } from "../../lib/support/processes.ts";
import { COMMAND, Project } from "../support/project.ts";
import { appears, captured, filesBelow, userFiles, verifyScript } from "../proof/scenes.ts";

/** These use a POSIX shell or its signals. */
const POSIX = { ignore: IS_WINDOWS };

Deno.test("the folder ends as after one run, whatever the notebook does to it", POSIX, async () => {
  using project = new Project({
    "work/count.txt": "1",
    "work/old.txt": "old",
    "work/from.txt": "moved",
    "work/log.txt": "a",
  });
  project.notebook([
    "import os, pathlib, sqlite3, subprocess\nn = int(open('count.txt').read())\nopen('count.txt', 'w').write(str(n + 1));",
    "open('log.txt', 'a').write('b')\nos.remove('old.txt')\nos.mkdir('out')\nos.rename('from.txt', 'out/to.txt')",
    "subprocess.run('mkdir made && echo x >> made/child.txt && echo y >> ../outside.txt', shell=True, check=True);",
    "db = sqlite3.connect('../store.db')\ndb.execute('create table t as select 1')\ndb.commit()",
  ], "work/nb.ipynb");
  const { json } = await project.nbproof(["pipeline", "nb.ipynb", "--json", "-o", "../nb-pipeline"], 0, {
    cwd: "work",
  });
  const { "store.db": _, "work/nb.ipynb": __, ...left } = userFiles(project);
  const isKept = ([name]: string[]) => name.startsWith("work/.nbproof/displaced/");
  const kept = Object.entries(left).filter(isKept).map(([, text]) => text);
  assert.deepEqual(kept.sort(), ["*\n", "1", "a", "moved", "old"]);
  assert.deepEqual(Object.fromEntries(Object.entries(left).filter((file) => !isKept(file))), {
    "outside.txt": "y\n",
    "work/count.txt": "2",
    "work/log.txt": "ab",
    "work/made/child.txt": "x\n",
    "work/out/to.txt": "moved",
  });
  assert.deepEqual(json.verify.files.map(({ name }: { name: string }) => name).sort(), [
    "../outside.txt",
    "../store.db",
    "count.txt",
    "log.txt",
    "made/child.txt",
    "out/to.txt",
  ]);
  assert.ok(
    json.findings.some(({ kind, names }: { kind: string; names: string[] }) =>
      kind === "input_overwritten" && names.includes("count.txt")
    ),
  );

  Deno.removeSync(project.path("nb-pipeline/tests/reference/local"), { recursive: true });
  const { out } = await project.nbproof([
    "verify",
    "-p",
    "nb-pipeline/src/nb/pipeline.py:run",
    "-r",
    "nb-pipeline",
  ], 1);
  assert.match(out, /INCONCLUSIVE - the notebook overwrote its own input count.txt/);
  assert.equal(project.read("work/count.txt"), "2");
});

Deno.test("no leftover or cache stands in for a result, also at a second capture", async () => {
  const cells = [
    "import pathlib\ncache = pathlib.Path('cache.txt')\nif not cache.exists():\n    cache.write_text(str(6 * 7))",
    "answer = int(cache.read_text())",
  ];
  using project = await captured(cells);
  await project.nbproof(["capture", "nb.ipynb"]);
  assert.match(
    (await verifyScript(project, cells.join("\n").replace("6 * 7", "6 * 8"), 1)).out,
    /answer: was 42, now 48/,
  );
  assert.match(
    (await verifyScript(project, "import pathlib\ncache = pathlib.Path('cache.txt')\nanswer = 42", 1)).out,
    /cache.txt: the pipeline did not produce it/,
  );
  assert.deepEqual(userFiles(project), { "cache.txt": "42" });
});

Deno.test("a candidate that fails halfway leaves nothing of its own", async () => {
  const files = { "data.csv": "1", "notes/keep.txt": "mine", "other.csv": "2" };
  using project = await captured(["x = 1"], [], files);
  const vandal =
    "import os, shutil\nopen('data.csv', 'w').write('9')\nshutil.rmtree('notes')\nos.makedirs('a/b')\nopen('a/b/c', 'w')\nos.system('echo 9 > other.csv')\n1 / 0";
  assert.match((await verifyScript(project, vandal, 3)).out, /PIPELINE FAILED - ZeroDivisionError/);
  assert.deepEqual(userFiles(project), files);
  assert.ok(!exists(project.path("a")));
});

const WAITS =
  "import os, time\nopen('out.txt', 'w').write('candidate')\nopen('../pid.part', 'w').write(str(os.getpid()))\nos.rename('../pid.part', '../pid')\ntime.sleep(60)";

async function interrupted(project: Project, signal: Deno.Signal) {
  project.write("candidate.py", WAITS);
  const [program, ...args] = [...COMMAND, "verify", "-p", "candidate.py", "-r", "nb.ipynb"];
  const child = new Deno.Command(program, {
    args,
    cwd: project.dir,
    env: project.env,
    stdout: "null",
    stderr: "null",
  }).spawn();
  await appears(project.path("../pid"));
  const python = identify(Number(project.read("../pid")));
  project.write("edited.md", "saved by an editor meanwhile");
  child.kill(signal);
  const { code } = await child.status;
  while (isRunning(python)) await new Promise((resolve) => setTimeout(resolve, 20));
  return code;
}

Deno.test("Ctrl-C ends Python and puts the files back, but not one that an editor saved", POSIX, async () => {
  using project = await captured(["open('out.txt', 'w').write('notebook')"]);
  assert.equal(await interrupted(project, "SIGINT"), 130);
  assert.deepEqual(userFiles(project), {
    "out.txt": "notebook",
    "edited.md": "saved by an editor meanwhile",
  });
});

Deno.test("after a kill, the next command puts the files back", async () => {
  using project = await captured(["open('out.txt', 'w').write('notebook');"]);
  await interrupted(project, "SIGKILL");
  assert.match(
    (await verifyScript(project, "open('out.txt', 'w').write('notebook')", 0)).out,
    /back in place/,
  );
  assert.equal(project.read("out.txt"), "notebook");
});

Deno.test("native code that overwrites its input does so once, and a dropped write is seen", async () => {
  const cells = [
    "import polars as pl\nname = 't'\ndf = pl.read_csv(f'{name}.csv') * 2",
    "df.write_csv(f'{name}.csv')\ndf.write_parquet(name + '.parquet')",
  ];
  using project = await captured(cells, ["--repeat", "2"], { "t.csv": "a\n1\n" });
  const { json } = await verifyScript(
    project,
    cells.join("\n").replace(/\ndf.write_parquet.*/, ""),
    1,
    "--json",
  );
  assert.deepEqual(json.files.map(({ status }: { status: string }) => status), ["identical", "missing"]);
  assert.equal(project.read("t.csv"), "a\n2\n");
});

Deno.test("--cmd compares files and printed lines", POSIX, async () => {
  using project = await captured(["x = 1\nprint('done')\nopen('r.txt', 'w').write('6\\n');"]);
  const verify = (cmd: string, code: number) =>
    project.nbproof(["verify", "--cmd", cmd, "-r", "nb.ipynb", "--strict"], code);
  await verify("echo 6 > r.txt; echo more; echo done", 0);
  assert.match((await verify("echo 7 > r.txt; echo done", 1)).out, /r.txt\[line 1\]: was '6', now '7'/);
  await verify("exit 5", 3);
  assert.deepEqual(userFiles(project), { "r.txt": "6\n" });
});

Deno.test("what joblib's workers write is locked, and is not replaced by a candidate's", async () => {
  const script =
    "import joblib, pathlib\n_ = joblib.Parallel(2)(joblib.delayed(pathlib.Path(f'part{n}.csv').write_text)('a') for n in range(2))";
  using project = await captured([script]);
  assert.match((await verifyScript(project, script.replace("'a'", "'b'"), 1)).out, /part0.csv/);
  assert.deepEqual(userFiles(project), { "part0.csv": "a", "part1.csv": "a" });
});

Deno.test("a text that a shell line appends to gets its line once", POSIX, async () => {
  using project = await captured(["!echo x >> notes.md"], ["--repeat", "2"], { "notes.md": "n\n" });
  assert.equal(project.read("notes.md"), "n\nx\n");
});

Deno.test("files that were never closed end whole, as when a kernel ends", async () => {
  const script = `import gzip, sqlite3, zipfile
log = gzip.open('log.gz', 'wt'); log.write('abc')
_zip = zipfile.ZipFile('all.zip', 'w'); _zip.writestr('a', 'b')
db = sqlite3.connect('store.db'); db.execute('pragma journal_mode=wal'); db.execute('create table t as select 1');`;
  using project = await captured([script]);
  await verifyScript(project, `${script}\nlog.close(); _zip.close(); db.close()`, 0);
});

Deno.test("when setting files aside fails halfway, none is lost", async () => {
  using project = new Project({ "a.txt": "1", "b.txt": "2", "c.txt": "3" });
  const blobs = new Blobs([project.home]);
  const original = (name: string, text: string) => ({ name, ...blobs.put(new TextEncoder().encode(text)) });
  const overwritten = [original("c.txt", "0"), original("a.txt/no folder/x", "0"), original("b.txt", "2")];
  const footprint = { ...NO_FOOTPRINT, overwritten };
  await assert.rejects(Guard.take({ cwd: project.dir }, project.home, { footprint, blobs }));
  assert.deepEqual(filesBelow(project.dir), { "a.txt": "1", "b.txt": "2", "c.txt": "3" });
});

Deno.test("a capture that misses what the last one made says why", async () => {
  using project = await captured(["open('clean.csv', 'w').write('1');"]);
  project.notebook(["text = open('clean.csv').read()"]);
  assert.match((await project.nbproof(["capture", "nb.ipynb"], 3)).text, /clean.csv was set aside/);
});

Deno.test("a second capture that fails halfway leaves the first one's file", async () => {
  using project = await captured(["open('out.txt', 'w').write('whole')"]);
  project.notebook(["open('out.txt', 'w').write('half')\n1 / 0"]);
  await project.nbproof(["capture", "nb.ipynb"], 3);
  assert.equal(project.read("out.txt"), "whole");
});

Deno.test("the programs that Python 3.7 starts for itself keep no value out of git", POSIX, async () => {
  using project = new Project();
  await project.run(["git", "init", "-q"]);
  project.notebook([
    "import os, subprocess, sys\nn = len(os.popen('uname -p 2> /dev/null').read())",
    "subprocess.run([sys.executable, '-c', 'from multiprocessing.semaphore_tracker import main;main(9)']);",
  ]);
  const { out } = await project.nbproof(["capture", "nb.ipynb", "--repeat", "1", "--out", "reference"]);
  assert.doesNotMatch(out, /another program/);
});

Deno.test("a harmless program hides no other on its line", POSIX, async () => {
  using project = await captured(["!uname; sh make"], [], { make: "echo 1 > made.csv" });
  project.write("make", "echo 2 > made.csv");
  assert.match((await project.nbproof(["verify", "-p", "nb.ipynb"], 1)).out, /made\.csv/);
});
