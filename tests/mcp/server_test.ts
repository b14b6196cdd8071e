import assert from "node:assert/strict";
import { COMMAND, Project, ROOT } from "../support/project.ts";
import { savedCells, startAgent } from "./agent.ts";

const OLDER = ["list_cells", "read_cell", "insert_cell", "set_cell", "delete_cell"];

Deno.test("the tool list is small, described, documented, and has the older names only on request", async () => {
  using project = new Project();
  await using usual = await startAgent(project);
  await using all = await startAgent(project, ["--tools", "all"]);
  const [{ tools }, { tools: every }] = [await usual.client.listTools(), await all.client.listTools()];
  assert.equal(tools.length, 37);
  assert.ok(JSON.stringify({ tools }).length < 18_000);
  assert.deepEqual(
    every.map(({ name }) => name).filter((name) => !tools.some((tool) => tool.name === name)),
    OLDER,
  );
  const manual = Deno.readTextFileSync(`${ROOT}/docs/mcp.md`);
  for (const { name, description, annotations } of every) {
    assert.ok(description && annotations && manual.includes(`\`${name}\``), name);
  }
  assert.match(usual.client.getInstructions()!, /Do not read or grep an \.ipynb file/);
});

Deno.test("a group that is off is neither listed, advised nor run", async () => {
  using project = new Project();
  const before = Deno.readTextFileSync(project.notebook(["x = 1"]));
  await using agent = await startAgent(project, ["--tools", "read"]);
  assert.ok((await agent.client.listTools()).tools.every(({ annotations }) => annotations?.readOnlyHint));
  assert.doesNotMatch(agent.client.getInstructions()!, /exec|nb_write_cell/);
  assert.match(await agent.call("read_cell", { index: 0 }), /x = 1/);
  assert.match(await agent.fail("delete_cell", { index: 0 }), /edit tools, which are turned off/);
  assert.match(await agent.fail("exec_all"), /add exec/);
  await assert.rejects(agent.raw("nb_nothing"), { code: -32602, message: /Unknown tool: nb_nothing/ });
  assert.equal(project.read("nb.ipynb"), before);
  assert.match((await project.nbproof(["mcp", "--tools", "raed"], 2)).err, /no group of tools named "raed"/);
});

Deno.test("arguments are checked, and the slips that models make are forgiven", async () => {
  using project = new Project();
  project.notebook(["a", "b"]);
  await using agent = await startAgent(project);
  assert.match(
    await agent.call("nb_read_cell", { index: "1", cell_id: null, include_outputs: "true" }),
    /\nb$/,
  );
  for (
    const [args, said] of [
      [{ cell_index: 0.5 }, /cell_index: .*expected int/],
      [{ cell_index: true }, /expected number/],
      [{ cell_index: -1 }, />=0/],
      [{ cell_index: 0, include_output: true }, /no argument "include_output"[^]*include_outputs/],
      [{ cell_index: 0, constructor: 1 }, /no argument/],
      [{ cell_index: 0, index: 1 }, /twice/],
      [{ cell_index: 0, notebook_path: null }, /notebook_path: It is missing/],
      [{ cell_index: 0, notebook_path: "" }, /not a path/],
      [{}, /No cell is named/],
    ] as [Record<string, unknown>, RegExp][]
  ) assert.match(await agent.fail("nb_read_cell", args), said);
});

Deno.test("--root holds against .., links and new files", async () => {
  using project = new Project();
  project.notebook(["secret = 1"], "outside.ipynb");
  project.notebook(["y = 1"], "in/nb.ipynb");
  project.notebook(["secret = 1"], "in-not/nb.ipynb");
  Deno.symlinkSync(project.path("outside.ipynb"), project.path("in/link.ipynb"));
  Deno.symlinkSync(project.dir, project.path("in/up"));
  await using agent = await startAgent(project, ["--root", "in"]);
  for (const notebook_path of ["in/nb.ipynb", "nb.ipynb", project.path("in/nb.ipynb")]) {
    assert.match(await agent.call("nb_overview", { notebook_path }), /y = 1/);
  }
  for (
    const path of [
      "outside.ipynb",
      "in/link.ipynb",
      "in/../outside.ipynb",
      "in/up/new.ipynb",
      "in-not/nb.ipynb",
    ]
  ) {
    const notebook_path = `${project.dir}/${path}`;
    assert.match(await agent.fail("insert_cell", { notebook_path, index: 0, source: "" }), /--root/);
  }
  for (const notebook_path of ["in/link.ipynb", "in/up/new.ipynb", "../new.ipynb", "~/new.ipynb"]) {
    assert.match(await agent.fail("insert_cell", { notebook_path, index: 0, source: "" }), /--root/);
  }
  assert.match(await agent.fail("nb_search_dir", { directory: project.dir, pattern: "secret" }), /--root/);
  const found = await agent.call("nb_search_dir", { directory: "in", pattern: "secret", recursive: true });
  assert.match(found, /^No matches in 1 notebook\.\nNot searched: .*link\.ipynb leads outside/);
  assert.equal(savedCells(project, "outside.ipynb").length, 1);
  assert.match((await project.nbproof(["mcp", "--root", "nowhere"], 2)).err, /no folder/);
});

/** The answers to lines that are sent all at once, before stdin closes. */
async function exchange(project: Project, lines: (object | string)[]) {
  const [program, ...args] = [...COMMAND, "mcp"];
  const child = new Deno.Command(program, {
    args,
    cwd: project.dir,
    env: project.env,
    stdin: "piped",
    stdout: "piped",
  }).spawn();
  const text = lines.map((line) =>
    typeof line === "string" ? line : JSON.stringify({ jsonrpc: "2.0", ...line })
  ).join("\r\n");
  const [{ stdout, code }] = await Promise.all([
    child.output(),
    new Blob([text, "\n"]).stream().pipeTo(child.stdin),
  ]);
  assert.equal(code, 0);
  return new TextDecoder().decode(stdout).trim().split("\n").map((line) => JSON.parse(line));
}

const opening = (protocolVersion: string) => [
  {
    id: 1,
    method: "initialize",
    params: { protocolVersion, capabilities: {}, clientInfo: { name: "t", version: "1" } },
  },
  { method: "notifications/initialized" },
];

Deno.test("a client of the newest protocol, which has no handshake, is served too", async () => {
  using project = new Project();
  project.notebook(["x = 1"]);
  const _meta = {
    "io.modelcontextprotocol/protocolVersion": "2026-07-28",
    "io.modelcontextprotocol/clientCapabilities": {},
  };
  const params = { _meta, name: "nb_overview", arguments: { notebook_path: "nb.ipynb" } };
  const [{ result }] = await exchange(project, [{ id: 1, method: "tools/call", params }]);
  assert.match(result.content[0].text, /x = 1/);
});

Deno.test("a line that is no message gets the error of JSON-RPC, and a long one is taken", async () => {
  using project = new Project();
  const source = "é ".repeat(4e6);
  const params = { name: "insert_cell", arguments: { notebook_path: "nb.ipynb", index: 0, source } };
  const answers = await exchange(project, [
    "",
    "{cut",
    ...opening("2025-06-18"),
    '[{"jsonrpc":"2.0","id":7,"method":"ping"}]',
    '{"id":8}',
    {
      id: 2,
      method: "tools/call",
      params,
    },
  ]);
  assert.deepEqual(answers.map(({ id, error }) => `${id} ${error?.code}`).sort(), [
    "1 undefined",
    "2 undefined",
    "8 -32600",
    "null -32600",
    "null -32700",
  ]);
  assert.equal(savedCells(project)[0].source[0], source);
});

Deno.test("a client of the version that has batches gets each batch's answers together", async () => {
  using project = new Project();
  const batch = (...messages: object[]) =>
    JSON.stringify(messages.map((one) => ({ jsonrpc: "2.0", ...one })));
  const cancel = { method: "notifications/cancelled", params: { requestId: 4 } };
  const status = (id: number) => ({ id, method: "tools/call", params: { name: "status" } });
  const lines = [batch({ id: 2, method: "ping" }, status(3), status(4), cancel, {}), batch(cancel), "[]"];
  const answers = await exchange(project, [...opening("2025-03-26"), ...lines]);
  assert.deepEqual(answers.filter(Array.isArray).map((all) => all.map(({ id }) => id)), [[2, 3, null]]);
  assert.equal(answers.find(({ id }) => id === null).error.code, -32600);
});
