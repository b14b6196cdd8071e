import assert from "node:assert/strict";
import * as fc from "fast-check";
import { applyBatch, OPERATION } from "../../lib/mcp/batch_edit.ts";
import { NotebookDocument } from "../../lib/source/notebook/document.ts";
import { readNotebook } from "../../lib/source/notebook/read.ts";
import { SAVED } from "../notebook/samples.ts";
import { Project } from "../support/project.ts";
import { printed, savedCells, startAgent } from "./agent.ts";

const sources = (project: Project, name = "nb.ipynb") =>
  readNotebook(project.path(name)).cells.map(({ source }) => source);
const ran = (source: string, text: string) => (
  { source, count: 1, outputs: [{ output_type: "stream", name: "stdout", text: [text] }] }
);

Deno.test("small edits", async (t) => {
  using project = new Project();
  await using agent = await startAgent(project, ["--tools", "read,edit"]);
  const edit = (...edits: object[]) => agent.call("nb_edit", { edits });
  const saveInEditor = (from: string, to: string) =>
    project.write("nb.ipynb", project.read("nb.ipynb").replace(from, to));

  await t.step("a batch takes indices from before it, and replies with those after it", async () => {
    project.notebook(["gone = 0", "a = 1\nb = 2", ran("print(b)", "2"), "md:Notes"]);
    const reply = await edit(
      { op: "delete", cell: 0 },
      { op: "replace", cell: 1, old: "2", new: "$& + 3" },
      { op: "split", cell: "1", line: 2 },
      { op: "move", cell: "c3", to: 0 },
      { op: "move", cell: 2, to: -1 },
      { op: "insert", cell: 2, source: "c = 4" },
      { op: "tag", cell: 2, add: ["result"] },
    );
    assert.deepEqual(sources(project), ["Notes", "a = 1", "b = $& + 3", "c = 4", "print(b)"]);
    assert.equal(printed(project)[4], "2");
    assert.match(reply, /^Deleted the former cell 0\.\n- gone = 0\nReplaced in cell 1, line 2\.\n/);
    assert.match(reply, /Inserted cell 3 \(code, id \w+\)\.\nTags of cell 4: result\./);
    await edit({ op: "merge", cell: 1 }, { op: "retype", cell: 3, cell_type: "raw" });
    assert.deepEqual(savedCells(project).map(({ cell_type }) => cell_type), [
      "markdown",
      "code",
      "raw",
      "code",
    ]);
    assert.equal(sources(project)[1], "a = 1\nb = $& + 3");
  });

  await t.step("a batch with one bad edit writes nothing, and names it", async () => {
    const before = Deno.readTextFileSync(project.notebook(["aaa", "md:a", "md:![](attachment:a.png)", "x"]));
    for (
      const [bad, said] of [
        [{ op: "replace", cell: 0, old: "aa", new: "" }, /more than once/],
        [{ op: "replace", cell: 0, old: "b", new: "" }, /does not hold/],
        [{ op: "replace", cell: 3, old: "x", new: "" }, /earlier edit of this batch removes cell 3/],
        [{ op: "replace", cell: 0, old: "a" }, /new: It is missing/],
        [{ op: "move", cell: 0, to: 9 }, /no cell 9/],
        [{ op: "split", cell: 0, line: 2 }, /has 1 line/],
        [{ op: "merge", cell: 0 }, /one below it is markdown/],
        [{ op: "merge", cell: 1 }, /picture/],
        [{ op: "retype", cell: 2, cell_type: "code" }, /picture/],
        [{ op: "tag", cell: "c9", add: ["a"] }, /No cell has the id/],
        [{ op: "tag", cell: 0, add: ["a,b"] }, /no comma/],
        [{ op: "delete", cell: 0, to: 2 }, /Unrecognized key/],
      ] as const
    ) {
      const reply = await agent.fail("nb_edit", { edits: [{ op: "delete", cell: 3 }, bad] });
      assert.match(reply, said);
      assert.match(reply, /edits[.[]1/);
    }
    assert.equal(project.read("nb.ipynb"), before);
  });

  await t.step("a write or a delete shows what it replaced", async () => {
    project.notebook(["keep = 1\nold = 2", "1\n2\n3\n4\n5\n6"]);
    assert.match(await agent.call("nb_write_cell", { index: 0, source: "keep = 1" }), /\)\.\n- old = 2$/m);
    assert.match(await agent.call("nb_delete_cell", { index: 1 }), /- 4\n- \[… 2 more lines …\]$/m);
  });

  await t.step("undo keeps what an editor saved in other cells, and refuses to lose its change", async () => {
    const before = Deno.readTextFileSync(
      project.notebook([ran("a = 1", "one"), ran("b = 1", "two"), "c = 1"]),
    );
    await edit({ op: "delete", cell: 0 }, { op: "replace", cell: 1, old: "1", new: "2" });
    await agent.call("clear_outputs");
    saveInEditor("c = 1", "c = 9");
    await agent.call("nb_undo");
    saveInEditor("b = 2", "b = 3");
    assert.match(await agent.fail("nb_undo"), /has changed since, so nothing was undone/);
    saveInEditor("b = 3", "b = 2");
    assert.match(await agent.call("nb_undo"), /^Undone/);
    assert.equal(project.read("nb.ipynb"), before.replace("c = 1", "c = 9"));
    assert.match(await agent.fail("nb_undo", { notebook_path: project.notebook([], "b.ipynb") }), /no edit/);
  });

  await t.step("a .py notebook holds its tags as Jupytext does", async () => {
    const notebook_path = project.write("nb.py", "a = 1\n\n# %% Title\nb = 2\n");
    const tag = (tags: object) =>
      agent.call("nb_edit", { notebook_path, edits: [0, 1].map((cell) => ({ op: "tag", cell, ...tags })) });
    await tag({ add: ["x", "y"] });
    await tag({ remove: ["x"] });
    assert.equal(project.read("nb.py"), '# %% tags=["y"]\na = 1\n\n# %% Title tags=["y"]\nb = 2\n');
  });

  await t.step("a rename follows Python's scopes", async () => {
    const cells = [
      "from os import sep as §, path\n§ = {'v': §}  # v",
      "def f(v, w=§):\n    !echo {v}\n    return v, [v for v in w], lambda: v",
      "def g():\n    global §\n    § += 1\n    !echo $§ $vv",
      "class A:\n    v = §\n    u = v\n    def m(self): return §, self.v",
      "  print(f'{§!r:>{§}}', f(v=§), [v for v in §], 'é v')\n  %time del §",
      "%%time\ndf.query('v > @§')",
      "md:v",
    ];
    project.notebook(cells.map((source) => source.replaceAll("§", "v")));
    assert.match(await agent.call("nb_rename", { name: "v", new_name: "value" }), /15 places: cells 0, 1, 2/);
    assert.deepEqual(
      sources(project),
      cells.map((source) => source.replaceAll("§", "value").replace("md:", "")),
    );
    await agent.call("nb_rename", { name: "path", new_name: "paths" });
    assert.match(sources(project)[0], /, path as paths\n/);
  });

  await t.step(
    "a rename that would change the meaning is refused, and one left unfinished says so",
    async () => {
      const before = Deno.readTextFileSync(
        project.notebook([
          "import os.path\na = b = 1",
          "def f(c):\n    return a + c",
          "eval('b')",
          "late = (1",
        ]),
      );
      for (
        const [name, new_name, said] of [
          ["a", "b", /b is taken in cell 0/],
          ["b", "len", /taken by Python/],
          ["b", "class", /not a Python name/],
          ["b", "x y", /not a Python name/],
          ["os", "system", /imports a part/],
          ["nothing", "x", /No cell defines/],
          ["late", "x", /Cell 3 has a syntax error/],
          ["a", "c", /In cell 1, c is a local name/],
        ] as const
      ) assert.match(await agent.fail("nb_rename", { name, new_name }), said);
      assert.equal(project.read("nb.ipynb"), before);
      assert.match(await agent.call("nb_rename", { name: "b", new_name: "d" }), /still names b in cell 2/);
    },
  );
});

Deno.test("undoing any series of edits gives back the bytes, also when cells ran in between", async () => {
  using project = new Project();
  const cell = fc.nat(3);
  const cell_type = fc.constantFrom("code", "markdown", "raw");
  const operation = fc.oneof(
    fc.record({
      op: fc.constant("replace"),
      cell,
      old: fc.constantFrom("price", "é"),
      new: fc.constant("ü\nz"),
    }),
    fc.record({ op: fc.constant("move"), cell, to: cell }),
    fc.record({ op: fc.constant("split"), cell, line: fc.constant(2) }),
    fc.record({ op: fc.constantFrom("merge", "delete"), cell }),
    fc.record({ op: fc.constant("retype"), cell, cell_type }),
    fc.record({ op: fc.constant("tag"), cell, add: fc.subarray(["a", "b"]), remove: fc.subarray(["a"]) }),
    fc.record({ op: fc.constant("insert"), cell, cell_type, source: fc.constant("n = 1\nm = 2") }),
  );
  const batches = fc.array(fc.array(operation, { minLength: 1, maxLength: 3 }), {
    maxLength: 8,
    size: "max",
  });
  const property = fc.property(
    fc.constantFrom(...Object.keys(SAVED)),
    batches,
    fc.boolean(),
    (name, batches, runs) => {
      const path = project.write(name, SAVED[name]);
      const [bytes, document] = [Deno.readFileSync(path), new NotebookDocument(path)];
      const typed = () =>
        document.read().notebook.cells.map(({ id, type, source, tags }) => ({ id, type, source, tags }));
      const history = [];
      for (const batch of batches) {
        const [before, cells] = [document.read(), typed()];
        try {
          document.edit((now) => applyBatch(now, batch.map((one) => OPERATION.parse(one))));
        } catch (error) {
          assert.equal((error as Error).name, "UserError");
          assert.equal(document.read(), before);
        }
        if (document.read().file.text !== before.file.text) history.push(cells);
        const code = runs ? document.read().notebook.cells.filter(({ type }) => type === "code") : [];
        document.update((now) => ({
          revision: now.change(code.map(({ index }) => [index, { executionCount: history.length + 1 }])),
        }));
      }
      for (const cells of history.reverse()) {
        document.undo();
        assert.deepEqual(typed(), cells);
      }
      if (!runs) assert.deepEqual(Deno.readFileSync(path), bytes);
    },
  );
  await fc.assert(property, { seed: 18, numRuns: Number(Deno.env.get("FUZZ_RUNS") ?? 150) });
});
