import assert from "node:assert/strict";
import { Project, PYTHON } from "../support/project.ts";
import { captured, filesBelow, verifyScript } from "./scenes.ts";

const FAILURES: [source: string, ename: string, hint: RegExp][] = [
  ["input()", "StdinNotImplementedError", /input\(\)/],
  ["import os; os._exit(0)", "PythonDied", /crash/],
  ["import sys; sys.exit(3)", "SystemExit", /skip-execution/],
  ["import yaml_not_here.part", "ModuleNotFoundError", /install .*yaml_not_here/],
  ["open('gone.csv')", "FileNotFoundError", /--cwd/],
  ["y + 1", "NameError", /nbproof repair/],
];

Deno.test("a cell that cannot finish is named with a hint, and the old reference stays", async () => {
  using project = await captured(["x = 1"]);
  const before = filesBelow(project.path(".nbproof"));
  for (const [source, ename, hint] of FAILURES) {
    project.notebook(["x = 2", source, "y = 2"]);
    const { execution } = (await project.nbproof(["capture", "nb.ipynb", "--json"], 3)).json;
    assert.deepEqual([execution.failed_cell.index, execution.failed_cell.ename, execution.cells_run], [
      1,
      ename,
      1,
    ]);
    assert.match(execution.hint, hint);
  }
  project.notebook(["while True: pass"]);
  assert.match(
    (await project.nbproof(["capture", "nb.ipynb", "--timeout", "0.5"], 3)).out,
    /\| while True: pass\n.*Timeout/,
  );
  assert.deepEqual(filesBelow(project.path(".nbproof")), before);
});

Deno.test("bad usage is refused with its cause before anything runs", async () => {
  using project = new Project({ "mine/thesis.txt": "years of work" });
  project.notebook([{ source: "size = 2", tags: ["parameters"] }, "open('ran', 'w')"]);
  project.write("r.ipynb", project.read("nb.ipynb").replace('"language": "python"', '"language": "R"'));
  const refusals: [string[], RegExp][] = [
    [["capture", "r.ipynb"], /written in R/],
    [["capture", "nb.ipynb", "-o", "mine"], /holds other files/],
    [["capture", "nb.ipynb", "--python", "./nope"], /no Python at/],
    [["capture", "nb.ipynb", "--param", "sise=3"], /no parameter `sise`/],
    [["capture", "nb.ipynb", "--param", "size=2.5"], /`size` must be a whole number/],
  ];
  for (const [args, cause] of refusals) assert.match((await project.nbproof(args, 2)).err, cause);
  project.write("nbproof.toml", "[outputs.x]\nrtoll = 1");
  assert.match((await project.nbproof(["capture", "nb.ipynb"], 2)).err, /unknown key `rtoll`/);
  assert.deepEqual(Object.keys(filesBelow(project.dir)).sort(), [
    "mine/thesis.txt",
    "nb.ipynb",
    "nbproof.toml",
    "r.ipynb",
  ]);
});

Deno.test("a saved error may be raised again, and its type is locked", async () => {
  using project = new Project();
  const outputs = [{ output_type: "error", ename: "KeyError", evalue: "", traceback: [] }];
  project.notebook(["x = 1", { source: "{}['a']", outputs }, "y = 2"]);
  assert.match((await project.nbproof(["capture", "nb.ipynb"], 3)).out, /--expect-saved-errors/);
  await project.nbproof(["pipeline", "nb.ipynb", "--expect-saved-errors"]);
  project.notebook(["x = 1", { source: "{'a': None}['a']", outputs }, "y = 2"]);
  assert.match((await project.nbproof(["check", "nb.ipynb"], 1)).out, /error_cell_2/);
});

Deno.test("a run's own findings", async () => {
  using project = new Project();
  project.notebook([
    "import numpy as np, time, warnings\na = np.arange(3)\nb = a\nc = a.copy()\nnow = time.time()",
    {
      source: "print('mean', 2.5, object())",
      outputs: [{ output_type: "stream", name: "stdout", text: "mean 2.5 <object object at 0x12345678>\n" }],
    },
    {
      source: "6 * 7",
      outputs: [{
        output_type: "execute_result",
        execution_count: 1,
        metadata: {},
        data: { "text/plain": "41" },
      }],
    },
    "warnings.warn('did not converge', RuntimeWarning)",
  ]);
  const { runtime_findings } =
    (await project.nbproof(["capture", "nb.ipynb", "--repeat", "2", "--json"])).json;
  assert.deepEqual(
    runtime_findings.map(({ kind, cells, names }: Record<string, unknown>) => [kind, cells, names]),
    [
      ["saved_output_changed", [2], []],
      ["shared_object", [0], ["a", "b"]],
      ["identical_artifacts", [0], ["a", "c"]],
      ["unstable_artifact", [0], ["now"]],
      ["unpinned_deps", [], ["numpy"]],
      ["runtime_warning", [3], ["RuntimeWarning"]],
    ],
  );
});

Deno.test("a secret reaches no file and no terminal, and may differ between machines", async () => {
  const [secret, literal] = ["made-up-9f8e7d6c5b4a", `sk-${"a1".repeat(12)}`];
  const cells = [
    `import os, gzip\nvalue = os.environ['SERVICE_TOKEN']\nother = '${literal}'\nconfig = {'password': 'hunter' + '2222'}`,
    "url = f'https://x.example/?k={value}'\nprint(url, config, other)\nopen('../sent.txt', 'w').write(url)\nrows = [url] * 100\ntotal = 6",
  ];
  using project = new Project();
  project.notebook(cells);
  const { text } = await project.nbproof(["capture", "nb.ipynb"], 0, { env: { SERVICE_TOKEN: secret } });
  project.write("candidate.py", cells.join("\n"));
  const verify = ["verify", "-p", "candidate.py", "-r", "nb.ipynb", "--strict"];
  await project.nbproof(verify, 0, { env: { SERVICE_TOKEN: "another-1a2b3c4d5e" } });
  project.write("candidate.py", `${cells[0]}\nraise ValueError(value)`);
  const failed = await project.nbproof(verify, 3, { env: { SERVICE_TOKEN: secret } });
  const everything = [text, failed.text, ...Object.values(filesBelow(project.path(".nbproof")))].join();
  for (const hidden of [secret, literal, "hunter2222"]) assert.ok(!everything.includes(hidden), hidden);
});

Deno.test("a secret is found wherever it is kept, in the notebook and in its draft", async () => {
  using project = new Project();
  project.notebook([
    "import os\n_password = 'hunter2a'\ndsn = 'host=x pw=' + _password\nboth = os.environ['SLACK_TOKEN'] + os.environ['AWS_ACCESS_KEY_ID']",
    "credentials = ('ann', 'hunter' + '2b')\nsecret_key = b'hunter' + b'2c'\napi_key_prod = 'hunter' + '2d'\nconf = {'db': {'password': 'hunter' + '2e'}}",
    "'x ' + conf['db']['password']",
    "(lambda one: {'a': 'x' + one, 'password': one})('hunter' + '2f')",
    "db_pass = 'hunter' + '2g'\nprint(db_pass)",
    "db_pass = 'hunter' + '2h'",
  ]);
  const env = { SLACK_TOKEN: "hunterxyz", AWS_ACCESS_KEY_ID: "hunter2i" };
  const { text } = await project.nbproof(["capture", "nb.ipynb"], 0, { env });
  assert.doesNotMatch([text, ...Object.values(filesBelow(project.path(".nbproof")))].join(), /hunter/);
  project.write(
    "p.py",
    "def run():\n    _password = 'hunter2a'\n    return {'dsn': 'host=x pw=' + _password}",
  );
  await project.nbproof(["verify", "-p", "p.py:run", "-r", "nb.ipynb", "--artifacts", "dsn"], 0, { env });
});

Deno.test("a request that cannot be undone is made once, and a read as often as needed", async () => {
  // The notebook is its own server, since nbproof's tests have no network permission. The count lies in a hidden folder of the home, which is not rewound.
  const server = `import http.server, os, threading, urllib.request
class _Counter(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        open(os.path.expanduser('~/.requests'), 'a').write(self.command[0])
        self.send_response(204); self.end_headers()
    do_POST = do_GET
_server = http.server.HTTPServer(('127.0.0.1', 0), _Counter)
threading.Thread(target=_server.serve_forever, daemon=True).start()`;
  const request = (method: string) =>
    `code = urllib.request.build_opener(urllib.request.ProxyHandler({})).open(urllib.request.Request(f'http://127.0.0.1:{_server.server_port}', method='${method}'.upper())).status`;
  using project = new Project();
  project.notebook([server, request("post")]);
  const { out } = await project.nbproof(["pipeline", "nb.ipynb"], 1);
  assert.match(out, /INCONCLUSIVE - cell 2 makes an HTTP POST[^]*--allow-side-effects/);
  await project.nbproof(["verify", "-p", "nb-pipeline/src/nb/pipeline.py:run", "-r", "nb.ipynb"], 1);
  project.notebook([server, request("get")]);
  await project.nbproof(["pipeline", "nb.ipynb", "--force"]);
  assert.equal(Deno.readTextFileSync(`${project.home}/.requests`), "PGGG");
  project.notebook([server, request("post"), "code = 0"]);
  assert.match((await project.nbproof(["check", ".", "--update"], 1)).out, /--allow-side-effects/);
  // The last is the package's read, since `check` tests that too.
  assert.equal(Deno.readTextFileSync(`${project.home}/.requests`), "PGGGPG");
});

Deno.test("a parameter's value is data", async () => {
  const value = "'; raise SystemExit(1) #";
  using project = await captured([
    { source: "rate = 0.5\nlabel = 'a'", tags: ["parameters"] },
    "text = label * 2",
  ], ["--param", `label=${value}`, "--param", "rate=2"]);
  await verifyScript(project, `rate = 2.0\nlabel = ${JSON.stringify(value)}\ntext = label * 2`, 0);
  await project.nbproof(["check", "."]);
});

Deno.test("a script is verified with the Python of the notebook's kernelspec", async () => {
  const spec = JSON.stringify({ argv: [PYTHON, "-m", "ipykernel"], language: "python" });
  using project = new Project({ "jupyter/kernels/python3/kernel.json": spec, "p.py": "a = 1" });
  Object.assign(project.env, { NBPROOF_PYTHON: "", JUPYTER_PATH: project.path("jupyter") });
  project.notebook(["a = 1"]);
  await project.nbproof(["capture", "nb.ipynb"]);
  assert.equal((await project.nbproof(["verify", "-p", "p.py", "--json"])).json.python.path, PYTHON);
});
