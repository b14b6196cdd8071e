import assert from "node:assert/strict";
import { entriesOf } from "../../lib/support/file_system.ts";
import { IS_WINDOWS } from "../../lib/support/paths.ts";
import { appears, filesBelow } from "../proof/scenes.ts";
import { COMMAND, Project, PYTHON } from "../support/project.ts";

// The two processes take turns through `fcntl`.
const POSIX = { ignore: IS_WINDOWS };
const SEEDS = [1, 2, 3];
const NAMES = [
  "a.txt",
  "b.txt",
  "data/c.txt",
  "data/d.txt",
  "out.txt",
  "count.txt",
  "new.txt",
  "data/new.txt",
];

/** The two processes take turns at single operations. Of two writes at one instant, nobody can keep both. */
const COMMON = `
import contextlib, fcntl, os, random, sys, time
NAMES = ${JSON.stringify(NAMES)}
HOME = os.path.expanduser('~')
lock = open(HOME + '/.lock', 'a')
@contextlib.contextmanager
def turn():
    fcntl.flock(lock, fcntl.LOCK_EX)
    with contextlib.suppress(OSError):
        yield
    fcntl.flock(lock, fcntl.LOCK_UN)
`;

const CANDIDATE = `${COMMON}
import polars, shutil, subprocess
chance = random.Random(os.environ['SEED'])
def write(name, mode):
    with open(name, mode) as file:
        file.write('by the run')
OPERATIONS = [
    lambda a, b: write(a, 'w'),
    lambda a, b: write(a, 'a'),
    lambda a, b: os.remove(a),
    lambda a, b: os.replace(a, b),
    lambda a, b: os.truncate(a, 1),
    lambda a, b: shutil.copy2(a, b),
    lambda a, b: (shutil.rmtree('data'), os.mkdir('data')),
    lambda a, b: polars.DataFrame({'by the run': [1]}).write_csv(a),
    lambda a, b: os.system(f'echo by the run > {a}'),
    lambda a, b: subprocess.run(['rm', '-f', a]),
    lambda a, b: subprocess.run(['cp', a, b], stderr=subprocess.DEVNULL),
    lambda a, b: os.system('sh opaque.sh'),
]
open(HOME + '/.started', 'w').close()
for _ in range(25):
    with turn():
        chance.choice(OPERATIONS)(*chance.sample(NAMES, 2))
    time.sleep(chance.random() / 50)
`;

/** Saves files as editors do, in place or by renaming, and prints each version. */
const EDITOR = `${COMMON}
chance = random.Random('editor' + os.environ['SEED'])
for number in range(12):
    time.sleep(chance.random() / 20)
    name, text = chance.choice(NAMES), 'edit ' + 'x' * (30 + number)
    with turn():
        target = chance.choice([name, HOME + '/.saving'])
        with open(target, 'w') as file:
            file.write(text)
        os.replace(target, name)
        print(name, text, sep=':')
`;

for (const seed of SEEDS) {
  Deno.test(`no version is lost to a run, another program and a kill (seed ${seed})`, POSIX, async () => {
    const own = { "a.txt": "my a", "b.txt": "my b", "data/c.txt": "my c", "data/d.txt": "my d" };
    using project = new Project({ ...own, "count.txt": "1", "opaque.sh": "echo 1 > a.txt; rm -f b.txt" });
    project.env.SEED = String(seed);
    const notebook =
      "n = int(open('count.txt').read())\nfor name in 'count.txt', 'out.txt': open(name, 'w').write('2')";
    project.notebook([notebook]);
    await project.nbproof(["capture", "nb.ipynb"]);
    project.write("out.txt", "my out");
    project.write("count.txt", "my count");
    project.write("candidate.py", CANDIDATE);
    project.write("idle.py", "n = 1");

    const [program, ...args] = [...COMMAND, "verify", "-r", "nb.ipynb", "-p", "candidate.py"];
    const options = { args, cwd: project.dir, env: project.env, stdout: "null", stderr: "null" } as const;
    const child = new Deno.Command(program, options).spawn();
    await appears(`${project.home}/.started`);
    // Some seeds kill it while the code runs, some while it is undone, and some never.
    const timer = setTimeout(() => child.kill("SIGKILL"), seed * 173 % 700);
    const [edits] = await Promise.all([
      project.run([PYTHON, "-c", EDITOR]),
      child.status.finally(() => clearTimeout(timer)),
    ]);
    assert.equal(edits.code, 0, edits.err);
    const next = () => project.nbproof(["verify", "-r", "nb.ipynb", "-p", "idle.py"], 1);
    const results = await Promise.all([next(), next()]);
    assert.ok(results.filter(({ text }) => text.includes("was killed")).length <= 1);

    const saved = edits.out.trim().split("\n").map((line) => line.split(":"));
    const last = { ...own, "out.txt": "my out", "count.txt": "my count", ...Object.fromEntries(saved) };
    const files = Object.entries(filesBelow(project.dir));
    for (const [name, text] of Object.entries(last)) {
      const isThere = files.some(([path, held]) =>
        held === text &&
        (path === name || (path.startsWith(".nbproof/displaced/") && path.endsWith(`/${name}`)))
      );
      assert.ok(isThere, `${name} has lost "${text}"`);
    }
    assert.deepEqual(entriesOf(project.path(".nbproof/runs")), []);
  });
}
