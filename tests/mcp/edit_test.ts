import assert from "node:assert/strict";
import { randomBytes } from "node:crypto";
import { readNotebook } from "../../lib/source/notebook/read.ts";
import { Project } from "../support/project.ts";
import { savedCells, startAgent, until } from "./agent.ts";

const sources = (project: Project, name = "nb.ipynb") =>
  readNotebook(project.path(name)).cells.map(({ source }) => source);

Deno.test("editing", async (t) => {
  using project = new Project();
  await using agent = await startAgent(project, ["--tools", "read,edit"], {
    NBPROOF_PYTHON: "there-is-none",
  });

  await t.step("only an insertion that succeeds makes a notebook", async () => {
    await agent.fail("nb_insert_cell", { cell_index: 3, cell_type: "code", source: "x" });
    await agent.fail("nb_write_cell", { cell_index: 0, source: "x" });
    await agent.fail("clear_outputs");
    await agent.fail("insert_cell", { notebook_path: "notes.txt", index: 0, source: "x" });
    assert.deepEqual([...Deno.readDirSync(project.dir)], []);
    const reply = await agent.call("nb_insert_cell", {
      notebook_path: "new/nb.ipynb",
      cell_index: -1,
      cell_type: "raw",
      source: "x",
    });
    assert.equal(reply, `Inserted cell 0 (raw, id ${savedCells(project, "new/nb.ipynb")[0].id}).`);
  });

  await t.step("cells are named by index or id, under the new names and the older", async () => {
    project.notebook(["a", "md:b", "c"]);
    await agent.call("nb_insert_cell", { cell_id: "c2", cell_type: "code", source: "before\r\nc" });
    await agent.call("insert_cell", { index: 4, source: "last", markdown: true });
    await agent.call("set_cell", { cell_id: "c1", source: "B" });
    await agent.call("set_cell", { index: 3, source: "C", markdown: true });
    await agent.call("delete_cell", { cell_id: "c0" });
    assert.deepEqual(sources(project), ["B", "before\nc", "C", "last"]);
    assert.deepEqual(savedCells(project).map((cell) => [cell.cell_type, "outputs" in cell]), [
      ["markdown", false],
      ["code", true],
      ["markdown", false],
      ["markdown", false],
    ]);
  });

  await t.step("an editor's change is kept, even one of the same length in the same instant", async () => {
    project.notebook(["a = 0", "b = 0"]);
    for (let round = 1; round < 10; round++) {
      await agent.call("nb_write_cell", { cell_index: 0, source: `a = ${round}` });
      project.write("nb.ipynb", project.read("nb.ipynb").replace(`b = ${round - 1}`, `b = ${round}`));
    }
    assert.match(
      await agent.fail("nb_write_cell", { cell_index: 1, source: "mine", expected_source: "b = 8" }),
      /nothing was written/,
    );
    await agent.call("nb_write_cell", { cell_index: 1, source: "mine", expected_source: "b = 9" });
    assert.deepEqual(sources(project), ["a = 9", "mine"]);
  });

  await t.step("a picture in a source survives being read, changed and moved", async () => {
    const picture = `![](data:image/png;base64,${randomBytes(3000).toString("base64")})`;
    project.notebook([`md:old ${picture}`]);
    const read = (await agent.call("nb_read_cell", { cell_index: 0 })).split("\n")[1];
    await agent.call("nb_write_cell", {
      cell_index: 0,
      source: read.replace("old", "new"),
      expected_source: read,
    });
    assert.deepEqual(sources(project), [`new ${picture}`]);
    await agent.call("nb_delete_cell", { cell_index: 0 });
    await agent.call("insert_cell", { index: 0, source: read, markdown: true });
    assert.deepEqual(sources(project), [`old ${picture}`]);
    assert.match(
      await agent.fail("set_cell", { index: 0, source: "<base64 4.0 kB 00000000>" }),
      /has not seen/,
    );
  });

  await t.step("outputs are cleared from one cell or from all", async () => {
    const ran = { source: "1", count: 1, outputs: [{ output_type: "stream", name: "stdout", text: ["1"] }] };
    const clean = Deno.readTextFileSync(project.notebook(["1", "md:text", "1", "1"]));
    project.notebook([ran, "md:text", ran, ran]);
    await agent.call("clear_outputs", { index: 0 });
    assert.deepEqual(savedCells(project).map((cell) => cell.outputs?.length), [0, undefined, 1, 1]);
    assert.equal(
      await agent.call("clear_outputs"),
      "Cleared the outputs of 2 cells.\nNow stale: cells 0, 2, 3.",
    );
    assert.equal(project.read("nb.ipynb"), clean);
  });

  await t.step(
    "a link stays a link, a mode stays, and a broken or read-only file is left alone",
    async () => {
      Deno.chmodSync(project.notebook(["a"], "real.ipynb"), 0o640);
      Deno.symlinkSync("real.ipynb", project.path("link.ipynb"));
      await agent.call("set_cell", { notebook_path: "link.ipynb", index: 0, source: "b" });
      assert.ok(Deno.lstatSync(project.path("link.ipynb")).isSymlink);
      assert.equal(Deno.statSync(project.path("real.ipynb")).mode! & 0o777, 0o640);
      Deno.chmodSync(project.path("real.ipynb"), 0o440);
      assert.match(
        await agent.fail("set_cell", { notebook_path: "real.ipynb", index: 0, source: "c" }),
        /read-only/,
      );
      assert.deepEqual(sources(project, "real.ipynb"), ["b"]);
      project.write("nb.ipynb", '{"cells": [');
      assert.match(await agent.fail("insert_cell", { index: 0, source: "x" }), /cut off/);
      assert.equal(project.read("nb.ipynb"), '{"cells": [');
    },
  );

  await t.step("calls that arrive together keep their order, and two servers lose nothing", async () => {
    project.notebook([]);
    await using other = await startAgent(project, ["--tools", "edit"]);
    await other.call("clear_outputs");
    const numbered = (name: string) => Array.from({ length: 15 }, (_, n) => `${name}${n}`);
    await Promise.all([
      ...numbered("a").map((source) => agent.call("insert_cell", { index: -1, source })),
      ...numbered("b").map((source) => other.call("insert_cell", { index: -1, source })),
    ]);
    for (const name of "ab") {
      assert.deepEqual(sources(project).filter((source) => source[0] === name), numbered(name));
    }
  });
});

Deno.test("a server that is killed in the middle of edits always leaves a whole notebook", async () => {
  using project = new Project();
  const outputs = [{
    output_type: "display_data",
    metadata: {},
    data: { "image/png": randomBytes(1e6).toString("base64") },
  }];
  const whole = Deno.readTextFileSync(project.notebook([{ source: "n = 0", outputs }, "last"]));
  const version = () => {
    const text = project.read("nb.ipynb");
    assert.ok(text.replace(/n = \d+/, "n = 0") === whole, "the notebook is not whole");
    return Number(/n = (\d+)/.exec(text)![1]);
  };
  for (let round = 1; round <= 12; round++) {
    await using agent = await startAgent(project, ["--tools", "edit"]);
    const edits = Array.from(
      { length: 200 },
      (_, n) => agent.call("set_cell", { index: 0, source: `n = ${round * 1000 + n}` }),
    );
    const settled = Promise.allSettled(edits);
    await until(() => version() > round * 1000);
    await new Promise((resolve) => setTimeout(resolve, round));
    Deno.kill(agent.pid, "SIGKILL");
    await settled;
    assert.ok(version() < round * 1000 + 199, "the edits were over before the kill");
  }
});
