import assert from "node:assert/strict";
import process from "node:process";
import { cachePath } from "../../lib/running/environment/tools.ts";
import { type CellError, Worker, WorkerDied } from "../../lib/running/python/worker.ts";
import { IS_WINDOWS } from "../../lib/support/paths.ts";
import { Project, PYTHON } from "../support/project.ts";
import echo from "./echo_service.py" with { type: "text" };

function start(project: Project, shell: string) {
  if (shell === "plain") project.write("hidden/IPython.py", "raise ImportError");
  const seen = { stdout: "", stderr: "" };
  const worker = new Worker({
    interpreter: { path: PYTHON, why: "test" },
    service: { module: "echo", sources: { echo } },
    cwd: project.dir,
    env: { ...project.env, PYTHONPATH: project.path("hidden") },
    onText: (stream, text) => seen[stream] += text,
    onEvent: (event) => seen.stdout += `=> ${event.result}\n`,
  });
  const run = (source: string) => worker.request<CellError | null>("cell", { source });
  return { worker, seen, run, [Symbol.asyncDispose]: () => worker.kill() };
}

const CELLS: [source: string, shown: RegExp][] = [
  ["print('é', end=''); 6 * 7", /^é=> 42\n$/],
  ["_ + Out[1];  # quiet", /^$/],
  ["import os; os.write(1, b'\\x1e\\xff'); 'x' * 2000", /^.\ufffd=> 'x{2000}'\n$/],
  ["import asyncio\nawait asyncio.sleep(0, 5)", /^=> 5\n$/],
  ["rest = (7\n% 4)\n%time twice = rest * 2\ntwice", /=> 6\n$/],
  ["def shout(word):\n    lines = !echo {word} $word\n    return lines[0]\nshout('a')", /^=> 'a a'\n$/],
  ["def area(side):\n    %timeit -n1 -r1 side * side\narea(2)", /loop/],
  ["%%writefile made.py\nVALUE = 3", /^/],
  ["%run made.py\n%env MODE=fast\nVALUE, os.environ['MODE']", /=> \(3, 'fast'\)\n$/],
  ["asyncio.get_running_loop().is_running()", /^=> True\n$/],
  [
    "ip = get_ipython()\ntype(ip).__name__, 'zmqshell' in str(type(ip)), 'IPKernelApp' in ip.config",
    /^=> \('ZMQInteractiveShell', True, True\)\n$/,
  ],
  ["%%capture log\nprint('quiet')", /^$/],
  [
    "import pickle\nclass Box: pass\nlog.stdout, type(pickle.loads(pickle.dumps(Box())))",
    /^=> \('quiet\\n', <class '__main__.Box'>\)/,
  ],
];

for (const shell of ["IPython", "plain"]) {
  Deno.test(`the ${shell} shell runs cells as Jupyter does, beside a user's json.py`, async () => {
    using project = new Project({ "json.py": "raise SystemExit" });
    await using python = start(project, shell);
    for (const [source, shown] of CELLS) {
      python.seen.stdout = "";
      assert.equal(await python.run(source), null, source);
      assert.match(python.seen.stdout, shown);
    }
    assert.equal((await python.run("input()"))?.ename, "StdinNotImplementedError");
    assert.equal((await python.run("def ("))?.ename, "SyntaxError");
  });

  Deno.test(`an interrupt stops a cell of the ${shell} shell and keeps its names`, async () => {
    using project = new Project();
    await using python = start(project, shell);
    for (const wait of ["time.sleep(60)", "await asyncio.sleep(60)"]) {
      python.seen.stdout = "";
      const running = python.run(`import asyncio, time\nkept = 1\nprint('begun')\n${wait}`);
      while (!python.seen.stdout) await new Promise((resolve) => setTimeout(resolve, 20));
      python.worker.interrupt();
      assert.match((await running)!.ename, /KeyboardInterrupt|CancelledError/);
      assert.equal(await python.run("assert kept"), null);
    }
  });
}

Deno.test("a crash is reported with its last words, and takes the worker's children along", {
  ignore: IS_WINDOWS,
}, async () => {
  using project = new Project();
  await using python = start(project, "plain");
  await python.run("import os, subprocess\nprint(subprocess.Popen(['sleep', '60']).pid)");
  await assert.rejects(
    python.run("os.write(2, b'last words'); os._exit(7)"),
    new WorkerDied("Python exited with code 7"),
  );
  assert.equal(python.seen.stderr, "last words");
  const state = await project.run(["ps", "-o", "stat=", "-p", python.seen.stdout.trim()]);
  assert.match(state.out, /^(Z.*)?\s*$/);
});

Deno.test("a program that is not Python is refused by name", async () => {
  const worker = new Worker({
    interpreter: { path: process.execPath, why: "from --python" },
    service: { module: "echo", sources: { echo } },
    cwd: ".",
    onText: () => {},
    onEvent: () => {},
  });
  await assert.rejects(worker.request("cell"), /\(from --python\) did not start/);
});

Deno.test("kept bytecode is used only for the same sources, and a damaged file is replaced", async () => {
  using project = new Project();
  const answerOf = async (answer: number) => {
    const source = `class Service:\n    def __init__(self, _): pass\n    def ask(self): return ${answer}`;
    const worker = new Worker({
      interpreter: { path: PYTHON, why: "test" },
      service: { module: "kept", sources: { kept: source } },
      cwd: project.dir,
      onText() {},
      onEvent() {},
    });
    return await worker.request("ask").finally(() => worker.kill());
  };
  assert.equal(await answerOf(1), 1);
  const { name } = [...Deno.readDirSync(cachePath("bytecode"))].find(({ name }) => name.startsWith("kept."))!;
  const path = cachePath("bytecode", name);
  Deno.utimeSync(path, 1, 1);
  assert.equal(await answerOf(1), 1);
  assert.equal(Deno.statSync(path).mtime?.getTime(), 1000);
  assert.equal(await answerOf(2), 2);
  Deno.truncateSync(path, 100);
  assert.equal(await answerOf(2), 2);
  assert.ok(Deno.statSync(path).size > 100);
});
