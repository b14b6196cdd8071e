import assert from "node:assert/strict";
import { JupyterWire } from "../../lib/mcp/kernel/jupyter_wire.ts";
import { notebookJson, Project, PYTHON } from "../support/project.ts";
import { isAlive, printed, savedCells, startAgent, until } from "./agent.ts";

function withKernel(project: Project, name: string, argv: string[] | undefined, cells: string[]) {
  const kernelspec = { name, display_name: name, language: "bash" };
  if (argv) {
    project.write(`.venv/share/jupyter/kernels/${name}/kernel.json`, JSON.stringify({ ...kernelspec, argv }));
  }
  return project.write(`${name}.ipynb`, JSON.stringify({ ...notebookJson(cells), metadata: { kernelspec } }));
}

Deno.test("a Bash notebook runs on bash_kernel, over ZeroMQ", async () => {
  using project = new Project();
  const argv = [PYTHON, "-m", "bash_kernel", "-f", "{connection_file}"];
  withKernel(project, "nb", argv, [
    "x=21",
    "echo $((x * 2)) $(basename $PWD)",
    "false",
    "echo begun; sleep 100",
  ]);
  await using agent = await startAgent(project);
  assert.match(await agent.fail("exec_all"), /42 project[^]*Cell 2 raised an error/);
  assert.deepEqual(savedCells(project).map((cell) => cell.execution_count), [1, 2, 3, null]);
  await agent.call("exec_cell", { index: 3, block_for: 0 });
  await until(() => printed(project)[3].includes("begun"));
  await agent.call("interrupt");
  assert.match(await agent.call("run_scratch", { code: "echo kept $x" }), /kept 21/);
  assert.match(await agent.call("set_cell", { index: 0, source: "x=1" }), /stale: cells 0, 2, 3\.$/);
  const kernel = async () => Number(/pid (\d+)/.exec(await agent.call("status"))![1]);
  assert.match(await agent.fail("run_scratch", { code: `kill -9 ${await kernel()}` }), /kernel died/);
  assert.match(await agent.call("run_scratch", { code: "echo fresh $x." }), /fresh \./);
  const pid = await kernel();
  Deno.kill(agent.pid, "SIGKILL");
  await until(() => !isAlive(pid));
});

Deno.test("a kernel that is missing or does not start is named", async () => {
  using project = new Project();
  await using agent = await startAgent(project);
  const run = (name: string, argv?: string[]) =>
    agent.fail("exec_all", { notebook_path: withKernel(project, name, argv, ["1"]) });
  assert.match(await run("missing"), /needs the kernel "missing", which is not installed/);
  assert.match(
    await run("broken", ["sh", "-c", "echo no licence >&2; exit 7"]),
    /did not start: it exited with code 7: no licence/,
  );
});

Deno.test("a message that was changed, or signed with another key, is dropped", () => {
  const wire = new JupyterWire("key");
  const { frames } = wire.pack("stream", { text: "true" });
  const bytes = (frames: string[]) => frames.map((frame) => new TextEncoder().encode(frame));
  assert.deepEqual(wire.unpack(bytes(["route", ...frames]))?.content, { text: "true" });
  assert.equal(wire.unpack(bytes(frames.with(-1, '{"text":"fake"}'))), undefined);
  assert.equal(new JupyterWire("other").unpack(bytes(frames)), undefined);
});
