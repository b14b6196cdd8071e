import assert from "node:assert/strict";
import { join } from "node:path";
import { exists } from "../../lib/support/paths.ts";
import { identify, isRunning } from "../../lib/support/processes.ts";
import { COMMAND } from "../support/project.ts";
import { HONEST, READ, rewrite, Scene, write } from "./stand_in.ts";

const WRONG = rewrite(`${READ}return dict(amounts=amounts, total=sum(amounts) + 9000)`);
const HANG = `${rewrite(HONEST)}child = subprocess.Popen(['sleep', '60'], start_new_session=True)
(home / 'part').write_text(f'{os.getpid()} {child.pid}'); (home / 'part').rename(home / 'pids')
time.sleep(60)`;
const isPosix = Deno.build.os !== "windows";
const test = (name: string, fn: () => Promise<void>) => Deno.test({ name, ignore: !isPosix, fn });
const stillRunning = (scene: Scene) =>
  Deno.readTextFileSync(join(scene.home, "pids")).split(" ").filter((pid) =>
    isRunning(identify(Number(pid)))
  );

test("without --yes or without the agent, nothing starts", async () => {
  using scene = new Scene([rewrite(HONEST)]);
  const { out } = await scene.nbproof([...scene.args, "--refactor", "--model", "small"]);
  assert.match(
    out,
    /No refactor was applied.*\n.*claude with the model small, for at most 3 passes.*spends money/,
  );
  const { refactor } = await scene.refactor("--agent-command", "no-such-agent --go");
  assert.match(refactor.summary, /No refactor was applied: no-such-agent --go was not found/);
  assert.ok(!exists(join(scene.home, "call0")));
  await scene.nbproof([...scene.args, "--refactor", "--agent-command", "a 'b"], 2);
});

test("a difference is fed back, and the mended pass is kept and stays", async () => {
  const mended = `${
    rewrite("from .sales import read\namounts = read()\nreturn dict(amounts=amounts, total=sum(amounts))")
  }
(pipeline.parent / 'sales.py').write_text('''import csv, pathlib
def read():
    """Reads the sales."""
    return [int(row['amount']) for row in csv.DictReader(open(pathlib.Path(__file__).parents[3] / 'sales.csv'))]
''')
(pipeline.parent / 'load.py').write_text('')
${write("NOTES.md", "done")}
assert subprocess.run(['sh', '.nbproof-local/check.sh']).returncode == 0`;
  using scene = new Scene([
    `${WRONG}assert subprocess.run(['sh', '.nbproof-local/check.sh']).returncode == 1`,
    mended,
  ]);
  const { refactor, verify } = await scene.refactor();
  assert.deepEqual(
    refactor.passes.map(({ verdict }: { verdict: string }) => verdict),
    ["rejected", "kept"],
    refactor.summary,
  );
  assert.match(
    refactor.summary,
    /Applied: claude .* 2 passes, \$0\.50\.\npass 1 \(2 turns, \$0\.25\): rejected/,
  );
  assert.equal(verify.challenge.status, "passed");
  assert.match(scene.call(1).prompt, /total: was 12, now 9012/);
  assert.ok(!scene.call(0).cwd.startsWith(scene.dir));
  assert.match(
    scene.call(0).args.join(" "),
    /--restricted .*--allowedTools Edit\(\.\/src\/\*\*\) Bash\(sh [\w./-]+\) /,
  );
  assert.ok(!exists(scene.path("pkg/NOTES.md")) && !exists(scene.path("pkg/src/shop/load.py")));
  assert.match(scene.read("pkg/README.md"), /sales\.py:read` \| 1 \| Reads the sales\./);
  for (const form of ["md", "html"]) {
    assert.match(scene.read(`pkg/evidence/report.${form}`), /\+# refactored[^]*cannot see/);
  }
  await scene.nbproof(["report", "-r", "pkg"]);
  const before = scene.files("pkg/src");
  await scene.nbproof(scene.args);
  assert.deepEqual(scene.files("pkg/src"), before);
});

test("Codex runs in its sandbox, and its tokens are told", async () => {
  using scene = new Scene([
    "print(json.dumps(dict(type='turn.failed', error=dict(message='no quota')))); sys.exit()",
    "pass",
  ]);
  const { refactor } = await scene.refactor("--agent", "codex");
  assert.match(
    refactor.summary,
    /failed, the agent failed: no quota\npass 2 \(1 turn, 120 tokens.*unchanged/,
  );
  assert.match(scene.call(0).args.join(" "), /^exec --json .*--sandbox workspace-write/);
});

test("an agent that hangs is ended with its children", async () => {
  using scene = new Scene([HANG, rewrite(HONEST)]);
  const { refactor } = await scene.refactor("--agent-timeout", "3");
  assert.match(refactor.summary, /No refactor was applied.*1 pass,[^]*ended after 3 s/);
  assert.deepEqual(stillRunning(scene), []);
  assert.doesNotMatch(scene.read("pkg/src/shop/pipeline.py"), /# refactored/);
});

test("Ctrl-C ends the agent, and the report says that nothing was applied", async () => {
  using scene = new Scene([HANG]);
  const args = [...COMMAND.slice(1), ...scene.args, ...scene.rounds, "--yes"];
  const child = new Deno.Command(COMMAND[0], {
    args,
    cwd: scene.dir,
    env: scene.env,
    stdout: "null",
    stderr: "null",
  }).spawn();
  let hasEnded = false;
  const status = child.status.finally(() => hasEnded = true);
  while (!hasEnded && !exists(join(scene.home, "pids"))) {
    await new Promise((resolve) => setTimeout(resolve, 50));
  }
  const before = scene.files();
  child.kill("SIGINT");
  assert.equal((await status).code, 130);
  assert.deepEqual(stillRunning(scene), []);
  assert.deepEqual(scene.files(), before);
  assert.match(scene.read("pkg/evidence/report.md"), /No refactor was applied/);
});
