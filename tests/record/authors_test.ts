// Whose a change is: the run's is undone and counts, and another program's stays.
import assert from "node:assert/strict";
import { capture } from "../../lib/commands/capture.ts";
import type { Context } from "../../lib/lock/options/context.ts";
import { Claim } from "../../lib/running/record/files/lock.ts";
import { withUndo } from "../../lib/running/record/files/provisional.ts";
import { exists, IS_WINDOWS } from "../../lib/support/paths.ts";
import { appears, captured, filesBelow, userFiles, verifyScript } from "../proof/scenes.ts";
import { COMMAND, Project, PYTHON } from "../support/project.ts";

const POSIX = { ignore: IS_WINDOWS };

/** Code that waits for `meanwhile`, once. The home's hidden files are not watched. */
const PAUSE = `import os, time
_home = os.path.expanduser('~/.')
if os.path.exists(_home + 'pause'):
    open(_home + 'paused', 'w').close()
    while os.path.exists(_home + 'pause'): time.sleep(0.01)`;

async function meanwhile<Done>(project: Project, action: () => unknown, command: () => Promise<Done>) {
  project.write("../home/.pause", "");
  const running = command();
  await Promise.race([appears(`${project.home}/.paused`), running]);
  await action();
  for (const name of [".paused", ".pause"]) Deno.removeSync(`${project.home}/${name}`);
  return await running;
}

const displaced = (project: Project) =>
  Object.entries(filesBelow(project.path(".nbproof/displaced"))).filter(([name]) => name !== ".gitignore")
    .map(([, text]) => text).sort();

Deno.test("what is saved during a run stays, even over the run's own file, and the earlier content is kept", async () => {
  const script =
    `import subprocess\nsubprocess.run('exit 0', shell=True)\nn = len(open('in.txt').read())\nopen('out.txt', 'w').write('run')\n${PAUSE}`;
  using project = await captured([`${script};`], [], { "in.txt": "old" });
  const saved = { "in.txt": "saved input", "out.txt": "saved result", "notes.md": "saved notes" };
  const save = async () => {
    await new Promise((resolve) => setTimeout(resolve, 30));
    Object.entries(saved).forEach(([name, text]) => project.write(name, text));
  };
  const { out } = await meanwhile(project, save, () => verifyScript(project, script, 1));
  assert.deepEqual(userFiles(project), saved);
  assert.deepEqual(displaced(project), ["old", "run"]);
  assert.match(out, /left in place: in\.txt and notes\.md\.\n.*left in place: out\.txt/);
  assert.match(out, /displaced holds 8 B/);
});

Deno.test(
  "a file saved during a capture is not locked, and one that an unknown library writes is",
  POSIX,
  async () => {
    // As far as nbproof can tell, this library writes in native code.
    const library =
      "import ctypes\ndef save(n):\n    c = ctypes.CDLL(None)\n    c.write(c.creat(b'native.bin', 0o644), b'x' * n, n)";
    using project = new Project({ "site-packages/native.py": library, "draft.md": "old" });
    const script = `import sys\nsys.path.append('site-packages')\nimport native\nnative.save(2)\n${PAUSE}`;
    project.notebook([script]);
    const save = () => ["draft.md", "new.md"].forEach((name) => project.write(name, "saved"));
    const { json } = await meanwhile(project, save, () => project.nbproof(["capture", "nb.ipynb", "--json"]));
    assert.deepEqual(json.files_written.map(({ path }: { path: string }) => path), ["native.bin"]);
    assert.match((await verifyScript(project, script.replace("save(2)", "save(3)"), 1)).out, /native\.bin/);
    assert.deepEqual(["native.bin", "draft.md", "new.md"].map((name) => project.read(name)), [
      "xx",
      "saved",
      "saved",
    ]);
  },
);

Deno.test("a reader of a database rolls back nobody's commit, and a writer's is undone", async () => {
  using project = new Project();
  const sql = async (text: string) =>
    (await project.run([
      PYTHON,
      "-c",
      `import sqlite3; print(sqlite3.connect('a.db', isolation_level=None).execute('${text}').fetchall())`,
    ])).out.trim();
  await sql("create table t (x)");
  const script =
    `import sqlite3\n_db = sqlite3.connect('a.db')\nn = len(_db.execute('select * from t, json_each(1)').fetchall())\n${PAUSE}`;
  project.notebook([script]);
  await project.nbproof(["capture", "nb.ipynb"]);
  await meanwhile(project, () => sql("insert into t values (1)"), () => verifyScript(project, script, 0));
  const { out } = await verifyScript(
    project,
    `${script}\nn = 0\n_db.execute('delete from t')\n_db.commit()`,
    1,
  );
  assert.match(out, /a\.db.*overwrote it/);
  assert.equal(await sql("select * from t"), "[(1,)]");
});

Deno.test(
  "to delete, overwrite or keep what the notebook does not is a difference, and is undone",
  POSIX,
  async () => {
    const files = { "raw/a.txt": "a", "b.txt": "b", "c.txt": "c", "stale.txt": "s", "../outside/d.txt": "d" };
    using project = await captured(["import os\nos.remove('stale.txt')\nx = 1"], [], files);
    Deno.symlinkSync("raw", project.path("latest"));
    const harm =
      "import os\nx = 1\nos.system('rm -r raw latest ../outside; echo > b.txt')\nos.replace('c.txt', 'e.txt')";
    const { json } = await verifyScript(project, harm, 1, "--json");
    assert.deepEqual(
      json.files.filter(({ passed }: { passed: boolean }) => passed === false).map((
        { name }: { name: string },
      ) => name)
        .sort(),
      ["../outside/d.txt", "b.txt", "c.txt", "latest", "raw/a.txt", "stale.txt"],
    );
    assert.deepEqual(
      ["latest/a.txt", "b.txt", "c.txt", "../outside/d.txt"].map((name) => project.read(name)),
      [
        ..."abcd",
      ],
    );
    assert.deepEqual(["e.txt", "stale.txt"].filter((name) => exists(project.path(name))), []);
  },
);

Deno.test("native code counts like Python's, beside the notebook's folder and in a clone", async () => {
  using project = new Project({ "one/.git/HEAD": "", "one/data/in.csv": "a\n1\n" });
  const script = `import duckdb, pathlib, polars as pl
DATA = pathlib.Path.cwd().parent / 'data'
frame = pl.read_csv(f'{DATA}/*.csv')
_db = duckdb.connect(f'{DATA}/db.duckdb')
_db.execute('create table t as select a * 2 from frame')
_db.execute(f"copy t to '{DATA}/out.parquet'");`;
  project.notebook([script], "one/notebooks/nb.ipynb");
  const { json } = await project.nbproof(["capture", "one/notebooks/nb.ipynb", "--json"]);
  assert.deepEqual(json.storage.holds_data_from, ["../data/in.csv"]);
  assert.equal(json.files_written.length, 2);
  Deno.renameSync(project.path("one"), project.path("two"));
  await project.nbproof(["check", "two"]);
  assert.ok(!exists(project.path("two/.nbproof")));
});

Deno.test("a copy that fails stops the run before the write, whatever the code catches", POSIX, async () => {
  using project = await captured(["x = 1"]);
  project.write("big.bin", new Uint8Array(40 << 20));
  const script = `import resource
resource.setrlimit(resource.RLIMIT_FSIZE, (1 << 20, 1 << 20))
try: open('big.bin', 'w')
except BaseException: x = 1`;
  assert.match((await verifyScript(project, script, 3)).text, /No copy of big\.bin could be made/);
  assert.equal(Deno.statSync(project.path("big.bin")).size, 40 << 20);
});

Deno.test(
  "a file too large to copy is named before the run, and outlasts a program that removes it",
  POSIX,
  async () => {
    using project = await captured(["x = 1"], [], { "data/huge.bin": "" });
    Deno.truncateSync(project.path("data/huge.bin"), 1e9);
    const { text } = await verifyScript(project, "import os\nx = 1\nos.system('rm -r data')", 1);
    // A file system that clones needs no warning.
    if (Deno.build.os === "linux") {
      assert.match(text, /Too large to copy before the run: data\/huge\.bin \(1\.0 GB\)/);
    }
    assert.equal(Deno.statSync(project.path("data/huge.bin")).size, 1e9);
  },
);

Deno.test("--force keeps a copy of each file that its owner had changed", async () => {
  using project = new Project();
  project.notebook(["x = 1"]);
  await project.nbproof(["scaffold", "nb.ipynb"]);
  project.write("nb-pipeline/README.md", "mine");
  const { text } = await project.nbproof(["scaffold", "nb.ipynb", "--force"]);
  assert.equal(project.read(/README\.md is kept as (\S+)\./.exec(text)![1]), "mine");
});

Deno.test(
  "a change in place happens once, whether a pool, a Python or any other program makes it",
  POSIX,
  async () => {
    const files = {
      "double.py":
        "def double(path):\n    text = open(path).read()\n    with open(path, 'w') as file:\n        file.write(text * 2)\n" +
        "if __name__ == '__main__':\n    import os, sys\n    assert os.getenv('PYTHONPATH') == 'mine' and 'start-up' not in str(sys.path)\n    double('b.txt')\n    open('in.txt')",
      "double.sh": "cat c.txt c.txt > c.new; mv c.new c.txt",
      "in.txt": "read by a child",
      ...Object.fromEntries([..."abc"].map((name) => [`${name}.txt`, name])),
    };
    using project = new Project(files);
    project.env.PYTHONPATH = "mine";
    project.notebook([
      "import double, joblib, os, sys\n_ = joblib.Parallel(2)([joblib.delayed(double.double)('a.txt')])",
      "!{sys.executable} double.py\n!sh double.sh",
      "sizes = [os.path.getsize(name + '.txt') for name in 'abc']",
    ]);
    const { json } = await project.nbproof(["capture", "nb.ipynb", "--repeat", "2", "--json"]);
    assert.ok(json.artifacts.every(({ stable }: { stable: boolean }) => stable));
    assert.deepEqual([..."abc"].map((name) => project.read(`${name}.txt`)), ["aa", "bb", "cc"]);
    assert.ok(json.storage.holds_data_from.includes("in.txt"));
  },
);

Deno.test("a backup, a change of permissions and a write to a hidden folder are undone", POSIX, async () => {
  using project = await captured(["x = 1"], [], { "a.db": "", "run.sh": "", "../home/.private/x.csv": "x" });
  const script = `import os, shutil, sqlite3
x, source, target = 1, sqlite3.connect(':memory:'), sqlite3.connect('a.db')
source.execute('create table t (x)')
source.backup(target)
assert type(target) is sqlite3.Connection
os.chmod('run.sh', 0o700)
open(os.path.expanduser('~/.private/x.csv'), 'w').close()`;
  const { mode } = Deno.statSync(project.path("run.sh"));
  assert.match((await verifyScript(project, script, 1)).out, /a\.db.*overwrote it/);
  assert.deepEqual([project.read("a.db"), project.read("../home/.private/x.csv")], ["", "x"]);
  assert.equal(Deno.statSync(project.path("run.sh")).mode, mode);
  const tidy = "import shutil\nopen('run.sh', 'w').write('x')\nshutil.rmtree('.nbproof')";
  assert.match((await verifyScript(project, tidy, 3)).text, /the copies lie in that folder/);
  assert.equal(project.read("run.sh"), "");
});

Deno.test("what another program appends to a file that the run has open is kept", async () => {
  using project = await captured(["x = 1"], [], { "app.log": "old\n" });
  const script = `x, log = 1, open('app.log', 'a', newline='')\n${PAUSE}\nlog.write('run\\n')\nlog.close()`;
  const append = () => Deno.writeTextFileSync(project.path("app.log"), "other\n", { append: true });
  await meanwhile(project, append, () => verifyScript(project, script, 1));
  assert.deepEqual([project.read("app.log"), ...displaced(project)], ["old\n", "old\nother\nrun\n"]);
});

Deno.test(
  "after a kill, what the user has done since stays done, and no file keeps a second link",
  POSIX,
  async () => {
    const files = { "d/big.bin": "", "open.txt": "old", "written.txt": "old", "gone.txt": "old" };
    using project = await captured(["x = 1"], [], files);
    Deno.truncateSync(project.path("d/big.bin"), 3e8);
    project.write(
      "killed.py",
      `import os, signal\nos.system('true')\nheld = open('open.txt', 'w')\nopen('written.txt', 'w').write('run')
os.kill(os.getppid(), signal.SIGKILL)\nsignal.pause()`,
    );
    await project.run([...COMMAND, "verify", "-r", "nb.ipynb", "-p", "killed.py"]);
    await new Promise((resolve) => setTimeout(resolve, 500));
    Deno.renameSync(project.path("d"), project.path("renamed"));
    Deno.removeSync(project.path("gone.txt"));
    project.write("open.txt", "mine");
    await verifyScript(project, "x = 1", 0);
    assert.deepEqual(["d", "gone.txt"].filter((name) => exists(project.path(name))), []);
    assert.deepEqual([project.read("open.txt"), project.read("written.txt")], ["mine", "old"]);
    assert.equal(Deno.statSync(project.path("renamed/big.bin")).nlink, 1);
    assert.deepEqual(displaced(project), ["old", "old"]);
  },
);

Deno.test("a run is live for as long as the system holds its lock, whatever its process is called", async () => {
  using project = new Project({ "runs/alone_elsewhere_1_a/lock": "" });
  const lock = Deno.openSync(project.path("runs/alone_elsewhere_1_a/lock"), { write: true });
  lock.lockSync(true);
  let waits = 0;
  const onWait = () => ++waits === 2 && lock.close();
  const { claim, abandoned } = await Claim.take(project.path("runs"), false, { onWait });
  claim.release();
  assert.deepEqual([waits, abandoned], [2, [project.path("runs/alone_elsewhere_1_a")]]);
});

Deno.test("the files of a first run can be taken back at the end of a command, or kept", async () => {
  using project = new Project({ "count.txt": "1", "out.txt": "November" });
  project.notebook([
    "n = int(open('count.txt').read())\nfor name in 'count.txt', 'out.txt', 'new.txt': open(name, 'w').write(str(n + 1))",
  ]);
  const options = { python: PYTHON, repeat: 2, out: project.path("../reference") };
  const run = (stays: boolean) =>
    withUndo({} as Context, async (context) => {
      await capture(project.path("nb.ipynb"), options, context);
      assert.equal(project.read("new.txt"), "2");
    }, () => stays);
  await run(false);
  assert.deepEqual(userFiles(project), { "count.txt": "1", "out.txt": "November" });
  assert.ok(!exists(project.path(".nbproof")));
  await run(true);
  assert.deepEqual([project.read("out.txt"), displaced(project)], ["2", ["1", "November"]]);
});
