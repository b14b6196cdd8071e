import assert from "node:assert/strict";
import { exists } from "../../lib/support/paths.ts";
import { Project, PYTHON } from "../support/project.ts";
import { isAlive, printed, savedCells, startAgent, until, waitFor } from "./agent.ts";

/** Starts a kernel with CurveZMQ as Jupyter Server does, and runs each line of its stdin there as a person would. */
const JUPYTER = `
import json, os, sys
from jupyter_client import KernelManager
manager = KernelManager(connection_file=sys.argv[1], transport_encryption="required")
manager.start_kernel(env={**os.environ, "JPY_SESSION_NAME": os.path.abspath("nb.ipynb")})
client = manager.client()
client.start_channels()
client.wait_for_ready(60)
for line in sys.stdin:
    client.execute(json.loads(line))
manager.shutdown_kernel(now=True)`;

Deno.test("a person's kernel is shared, and never ended", async (t) => {
  using project = new Project({ "runtime/kernel-junk.json": "{" });
  project.notebook(["print(slow + 1)"]);
  const jupyter = new Deno.Command(PYTHON, {
    args: ["-c", JUPYTER, project.path("runtime/kernel-1.json")],
    cwd: project.dir,
    env: project.env,
    stdin: "piped",
    stderr: "null",
  }).spawn();
  const keyboard = jupyter.stdin.getWriter();
  const type = (code: string) => keyboard.write(new TextEncoder().encode(`${JSON.stringify(code)}\n`));
  const touch = (file: string) => `open('${file}', 'w').close()`;
  const env = { JUPYTER_RUNTIME_DIR: project.path("runtime") };
  await using agent = await startAgent(project, [], env);
  try {
    await type(`slow = 41\n${touch("busy")}\n${waitFor("go")}\nprint('private')\nundisturbed = True`);
    await until(() => exists(project.path("busy")));

    await t.step(
      "it is found while it is busy, and the person's cell is neither stopped nor saved",
      async () => {
        assert.match(await agent.call("attach_kernel"), /^Attached to python[^]*unsaved changes/);
        await agent.call("run_scratch", { code: "pass", block_for: 0.2 });
        await agent.call("interrupt");
        await agent.call("exec_all", { block_for: 0 });
        project.write("go", "");
        assert.match(await agent.call("run_scratch", { code: "undisturbed" }), /^True$/m);
        assert.deepEqual(printed(project), ["42\n"]);
      },
    );

    await t.step("its variables are listed, and an edit warns of the editor", async () => {
      assert.match(
        await agent.call("nb_variables"),
        /^slow: int 41\nundisturbed: bool True\nModules: os, time$/,
      );
      assert.match(await agent.call("set_cell", { index: 0, source: "print(slow + 2)" }), /unsaved changes/);
      assert.match(await agent.call("exec_stale"), /attached[^]*^43$/m);
      assert.match(
        await agent.fail("run_scratch", { code: "time.sleep(99)", timeout: 0.3 }),
        /KeyboardInterrupt/,
      );
    });

    await t.step("a wrong file, or a kernel on another machine, is refused", async () => {
      const real = JSON.parse(project.read("runtime/kernel-1.json"));
      const attach = (fields: object) =>
        agent.fail("attach_kernel", {
          connection_file: project.write("other.json", JSON.stringify({ ...real, ...fields })),
        });
      assert.match(await attach({ ip: "elsewhere.invalid" }), /only on this machine/);
      assert.match(await attach({ shell_port: "x" }), /not a kernel's connection file/);
      assert.match(await attach({ transport: "ipc", ip: project.path("gone") }), /does not answer/);
      const notebook_path = project.notebook([], "sub/nb.ipynb");
      assert.match(
        await agent.fail("attach_kernel", { notebook_path }),
        /No running kernel[^]*%connect_info/,
      );
    });

    await t.step("it outlives shutdown_kernel and the server, and its own end is noticed", async () => {
      const pid = Number(/^\d+$/m.exec(await agent.call("run_scratch", { code: "os.getpid()" }))![0]);
      assert.match(await agent.call("shutdown_kernel"), /goes on/);
      {
        await using other = await startAgent(project, [], env);
        await other.call("attach_kernel", { connection_file: "kernel-1.json" });
      }
      await project.nbproof(["cleanup"]);
      assert.ok(isAlive(pid));
      await agent.call("attach_kernel");
      assert.match(await agent.fail("run_scratch", { code: "os._exit(0)" }), /attached kernel is gone/);
    });
  } finally {
    await keyboard.close();
    await jupyter.status;
  }
});

Deno.test("a kernel of nbproof's own", async (t) => {
  using project = new Project();
  await using agent = await startAgent(project);

  await t.step("listing and watching variables runs none of the user's code", async () => {
    project.notebook([
      `calls = []
class Meta(type):
    def __getattribute__(cls, name): calls.append(name); return type.__getattribute__(cls, name)
class Loud(list):
    def __repr__(self): calls.append("repr")
    def __len__(self): calls.append("len")
    def __reduce_ex__(self, _): calls.append("reduce")
    def __getattr__(self, name): calls.append(name)
import numpy as np
loud, grid, text, huge = Loud(), np.zeros((2, 3)), "é" * 99, 10 ** 9999
nested, numbers = [loud, 1], (n for n in range(3))`,
      "print(calls, next(numbers))",
    ]);
    assert.match(await agent.call("nb_variables"), /No kernel/);
    await agent.call("exec_cell", { index: 0 });
    const listed = await agent.call("nb_variables");
    for (
      const line of [
        "loud: Loud",
        "grid: ndarray (2, 3) float64 0.0, 0.0",
        "nested: list (2) <Loud>, 1",
        "huge: int\n",
      ]
    ) {
      assert.ok(listed.includes(line), listed);
    }
    assert.match(await agent.call("exec_cell", { index: 1 }), /^\[\] 0$/m);
  });

  await t.step("a widget's state is saved with its view, for as long as a cell shows it", async () => {
    const slider = (value: number) => `import ipywidgets\nipywidgets.IntSlider(${value})`;
    const notebook_path = project.notebook([slider(3), slider(4)], "widgets.ipynb");
    const values = () => {
      const { state } = JSON.parse(project.read("widgets.ipynb")).metadata
        .widgets["application/vnd.jupyter.widget-state+json"];
      const shown = savedCells(project, "widgets.ipynb").map(({ outputs = [] }) =>
        state[Object(outputs[0].data?.["application/vnd.jupyter.widget-view+json"]).model_id]
      );
      assert.ok(shown.every((widget) => state[widget.state.layout.replace("IPY_MODEL_", "")]));
      return [Object.keys(state).length, ...shown.map((widget) => widget.state.value)];
    };
    await agent.call("exec_all", { notebook_path });
    assert.deepEqual(values(), [6, 3, 4]);
    await agent.call("shutdown_kernel", { notebook_path });
    await agent.call("set_cell", { notebook_path, index: 1, source: slider(5) });
    await agent.call("exec_stale", { notebook_path });
    assert.deepEqual(values(), [6, 3, 5]);
  });
});
