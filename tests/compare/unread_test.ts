import assert from "node:assert/strict";
import { compare } from "../../lib/lock/compare/compare.ts";
import { outcomesOf } from "../../lib/lock/trial/verification.ts";
import { Blobs } from "../../lib/running/record/blobs.ts";
import { captured, verifyScript } from "../proof/scenes.ts";

const SCRIPT = String.raw`import collections, PIL.Image, matplotlib.pyplot as plt
class Broken(collections.OrderedDict):
    __hash__ = object.__hash__
    def items(self): raise ValueError('no items today')
fit = {'auc': 0.9, 'notes': Broken()}
hashed = [Broken()]
keyed = {Broken(): 1}
closed = PIL.Image.new('L', (1, 1)); closed.close()
fine = [1, iter([]), closed]; del closed
plt.title(r'$\nosuchcommand$');`;

Deno.test("what raises when it is read or drawn is no pass, unless it is ignored", async () => {
  const toml = "[outputs.hashed]\ndigest = true\n";
  using project = await captured([SCRIPT], [], { "nbproof.toml": toml });
  const { json } = await verifyScript(project, SCRIPT, 1, "--json");
  assert.deepEqual([json.verdict, json.reason], [
    "inconclusive",
    "fit['notes'] could not be read: ValueError: no items today",
  ]);
  assert.deepEqual(outcomesOf(json).map(({ unread }) => unread), [
    "fit['notes']",
    "hashed[0]",
    "keyed",
    undefined,
    "figure_1",
  ]);
  assert.match(json.figures[0].detail, /could not be drawn: ValueError.*nosuchcommand/);

  const advised = json.next_steps[1].split("\n").slice(1).join("\n");
  const others = ["hashed[0]", "keyed", "figure_1"].map((path) => `[outputs."${path}"]\nignore = true`);
  project.write("nbproof.toml", [toml, advised, ...others].join("\n"));
  await verifyScript(project, SCRIPT, 0);
  await verifyScript(project, SCRIPT.replace("0.9", "0.8"), 1);
});

Deno.test("an older reference that could not read a value does not pass it", async () => {
  const run = (node: object) => {
    const outputs = [{ name: "df", role: "variable", data: { text: JSON.stringify(node) }, blobs: [] }];
    return { recording: { outputs }, blobs: new Blobs([]) } as never;
  };
  const { compared } = await compare(
    run({ kind: "opaque", type: "DataFrame", why: "opaque" }),
    run({ kind: "table", type: "DataFrame", rows: 0, columns: [], index: [], details: {} }),
    { format: 2 },
  );
  assert.equal(compared[0].outcome.status, "inconclusive");
});

Deno.test("a figure that changes between runs must still be drawn", async () => {
  const run = (data: object | null) => {
    const outputs = [{ name: "figure_1", role: "figure", data, blobs: [], unstable: { "": "type" } }];
    return { recording: { outputs }, blobs: new Blobs([]) } as never;
  };
  const { compared } = await compare(run({ text: "pixels" }), run(null));
  assert.equal(compared[0].outcome.status, "inconclusive");
});
