import assert from "node:assert/strict";
import * as fc from "fast-check";
import { parse } from "smol-toml";
import { withJsonServer } from "../../lib/mcp/setup/json_config.ts";
import { withTomlServer } from "../../lib/mcp/setup/toml_config.ts";
import { shellJoin, shellSplit } from "../../lib/support/text.ts";

const SERVER = { command: "/new", args: ["mcp"] };

Deno.test("a TOML table is appended with the file's own line ends", () => {
  const old = "big = 9007199254740993\r\nday = 2024-01-01\r\n[mcp_servers.other] # mine\r\ncommand = 'x'";
  assert.equal(
    withTomlServer(old, SERVER),
    `${old}\r\n\r\n[mcp_servers.nbproof]\r\ncommand = "/new"\r\nargs = [ "mcp" ]\r\ntool_timeout_sec = 1800\r\n`,
  );
});

Deno.test("an old TOML entry gets the new command, and keeps its flags, keys and comments", () => {
  const config = (command, args) =>
    `[mcp_servers.a]\ncommand = "a"\n[mcp_servers."nbproof"]\nargs = ${args} # why\ncommand = ${command} # how\n` +
    `enabled = false\n[mcp_servers.nbproof.env]\nKEY = "1"\n`;
  assert.equal(
    withTomlServer(config(`'''/old'''`, `[\n  "run]",\n  "mcp", "--tools", "read",\n]`), SERVER),
    config('"/new"', '[ "mcp", "--tools", "read" ]'),
  );
});

Deno.test("a JSON config keeps its comments, indent and other keys", () => {
  const old = '{\n\t// mine\n\t"n": 1.0,\n\t"mcpServers": {\n\t\t"a": {}, // also mine\n\t}\n}\n';
  const entry = JSON.stringify({ type: "stdio", ...SERVER }, null, "\t").replaceAll("\n", "\n\t\t");
  assert.equal(withJsonServer(old, SERVER), old.replace('"a"', `"nbproof": ${entry},\n\t\t"a"`));
  assert.match(withJsonServer("// only this", SERVER), /^\/\/ only this\n\{\n +"mcpServers"/);
});

Deno.test("a JSON config keeps its other entries byte for byte", () => {
  const other = '"other": {"command": "x", "args": ["a",  "b"]}';
  assert.ok(withJsonServer(`{\n  "mcpServers": {\n    ${other}\n  }\n}`, SERVER).includes(other));
  assert.ok(withJsonServer(`{"mcpServers": {${other}}}`, SERVER).includes(other));
});

Deno.test("an old JSON entry gets the new command, and keeps its flags and environment", () => {
  const entry = { command: "/old", args: ["run", "mcp", "--root", "/w"], env: { KEY: "1" } };
  assert.deepEqual(
    JSON.parse(withJsonServer(JSON.stringify({ mcpServers: { nbproof: entry } }), SERVER)).mcpServers.nbproof,
    { command: "/new", args: ["mcp", "--root", "/w"], env: { KEY: "1" } },
  );
});

for (
  const [edit, text, reason] of [
    [withTomlServer, "model = ", /does not parse/],
    [withTomlServer, "mcp_servers = 1", /not a table/],
    [withTomlServer, "mcp_servers = { a = { command = 'x' } }", /not written as/],
    [withTomlServer, "[mcp_servers]\nnbproof = { command = 'x', args = ['mcp'] }", /not written as/],
    [withTomlServer, "[mcp_servers.nbproof]\nurl = 'x'", /something else/],
    [withJsonServer, "[]", /not hold an object/],
    [withJsonServer, "null", /not hold an object/],
    [withJsonServer, '{"mcpServers": []}', /not a table/],
    [withJsonServer, '{"mcpServers": {}, "mcpServers": {}}', /twice/],
    [withJsonServer, "{}\n}", /line 2/],
  ]
) {
  Deno.test(`this config is refused: ${JSON.stringify(text)}`, () =>
    assert.throws(() => edit(text, SERVER), reason));
}

Deno.test("any words survive the command line and both formats, and a second edit changes nothing", () => {
  const word = fc.string({ unit: fc.constantFrom(..."a é'\"\\$&]#\n="), minLength: 1 });
  const property = fc.property(word, fc.array(word), (command, words) => {
    const server = { command, args: [...words, "mcp"] };
    assert.deepEqual(shellSplit(shellJoin(words)), words);
    const readers = [[withTomlServer, (text) => parse(text).mcp_servers], [
      withJsonServer,
      (text) => JSON.parse(text).mcpServers,
    ]];
    for (const [edit, read] of readers) {
      const text = edit(edit("", { command: words.join(), args: [command, "mcp"] }), server);
      assert.deepEqual([read(text).nbproof.command, read(text).nbproof.args], [command, server.args]);
      assert.equal(edit(text, server), text);
    }
  });
  fc.assert(property, { seed: 1, numRuns: 200 });
});
