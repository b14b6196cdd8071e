import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { randomBytes } from "node:crypto";
import { Project } from "../support/project.ts";
import { startAgent } from "./agent.ts";

const PICTURE = randomBytes(30_000).toString("base64");
const shown = (data: object) => ({ output_type: "display_data", metadata: {}, data });
const stream = (text: string) => ({ output_type: "stream", name: "stdout", text });

Deno.test("reading", async (t) => {
  using project = new Project();
  await using agent = await startAgent(project, ["--tools", "read"], { NBPROOF_PYTHON: "there-is-none" });
  const indicesIn = (text: string) =>
    [...text.matchAll(/^--- cell (\d+)/gm)].map(([, index]) => Number(index));

  await t.step("an overview stays small however long the first lines are", async () => {
    const source = (n: number) =>
      `résultat_${n} = train_the_model(features, labels, epochs=${n}, verbose=True)\nplot()`;
    project.notebook(
      Array.from(
        { length: 41 },
        (_, n) => ({ source: source(n), outputs: n % 3 ? [] : [shown({ "image/png": PICTURE })] }),
      ),
    );
    const overview = await agent.call("nb_overview");
    assert.ok(Buffer.byteLength(overview) < 2000);
    assert.match(overview, /^39 code 2L out:40kB \| résultat_39 = train/m);
    assert.doesNotMatch(await agent.call("nb_overview", { include_output_sizes: false }), /kB/);
    assert.match(
      await agent.call("nb_metadata"),
      /python3 \(python\)[^]*4\.5[^]*41 code[^]*560\.0 kB in 14 cells/,
    );
  });

  await t.step("no reply holds base64 or colour codes, and an image comes when asked for", async () => {
    const wrapped = PICTURE.replace(/.{76}/g, "$&\n");
    project.notebook([`md:![a plot](data:image/png;base64,${PICTURE})`, {
      source: `data = "${PICTURE}"`,
      outputs: [
        shown({ "image/png": wrapped, "text/plain": "<Figure>" }),
        shown({ "text/html": `<img src="data:image/png;base64,${PICTURE}">` }),
        shown({ "application/pdf": PICTURE, "image/jpeg": "not base64!" }),
        stream(wrapped),
        {
          output_type: "error",
          ename: "KeyError",
          evalue: "'k'",
          traceback: ["\x1b[0;31mKeyError\x1b[0m: 'k'"],
        },
      ],
    }]);
    const cells = await agent.call("nb_read_cells", { cell_indices: "0-1", include_outputs: true });
    assert.match(cells, /<Figure> \[image\/png, 40\.5 kB\][^]*KeyError: 'k'/);
    for (
      const text of [
        cells,
        await agent.call("nb_overview"),
        await agent.call("nb_search", { pattern: "data" }),
      ]
    ) {
      assert.doesNotMatch(text, /[A-Za-z0-9+/]{30}/);
      assert.ok(!text.includes("\x1b"));
    }
    const read = (include_images: boolean) =>
      agent.raw("nb_read_cell", { notebook_path: "nb.ipynb", cell_id: "c1", include_images });
    assert.deepEqual((await read(false)).images, []);
    assert.deepEqual((await read(true)).images, [{ type: "image", mimeType: "image/png", data: PICTURE }]);
    assert.match((await read(true)).text, /1 image left out/);
  });

  await t.step("a cut reply keeps both ends, and following its advice gives all the rest", async () => {
    const lines = Array.from({ length: 9000 }, (_, n) => `line ${n} 🙂`);
    project.notebook([
      { source: "short", outputs: [stream(lines.join("\n"))] },
      "also short",
      lines.join("\n"),
    ]);
    const brief = await agent.call("nb_read_cell", { cell_index: 0, include_outputs: true });
    assert.match(brief, /line 0 [^]*max_output_chars=\d+[^]*line 8999/);
    assert.ok(brief.length < 2300);
    let text = await agent.call("nb_read_cells", { cell_indices: "2,1,0" });
    assert.match(text, /line 0 [^]*line 8999[^]*also short/);
    const seen = new Set(text.split("\n"));
    for (let offset; (offset = /offset=(\d+)/.exec(text)?.[1]);) {
      assert.ok(text.length <= 20_000);
      text = await agent.call("nb_read_cells", { cell_indices: "2,1,0", offset });
      for (const line of text.split("\n")) seen.add(line);
    }
    assert.deepEqual(lines.filter((line) => !seen.has(line)), []);
  });

  await t.step("a bad index, id, range or path is an error that says what is there", async () => {
    project.notebook(["a", "md:b", "c"]);
    assert.deepEqual(
      indicesIn(await agent.call("nb_read_cells", { cell_indices: " 2, 0 - 1", cell_type: "code" })),
      [2, 0],
    );
    for (const cell_indices of ["", "0,", "x", "2-1", "-1", "1.5", "0-3", "0-99999999999999999999"]) {
      assert.match(await agent.fail("nb_read_cells", { cell_indices }), /rising range|0 to 2/);
    }
    assert.match(await agent.fail("nb_read_cell", { cell_id: "c9" }), /No cell has the id "c9"/);
    assert.match(
      await agent.fail("nb_read_cell", { cell_id: "c1", cell_index: 0 }),
      /belongs to cell 1, not 0/,
    );
    project.write("nb.ipynb", project.read("nb.ipynb").replace('"c2"', '"c0"'));
    assert.match(await agent.fail("nb_read_cell", { cell_id: "c0" }), /cells 0, 2/);
    assert.match(await agent.fail("list_cells", { notebook_path: "typo.ipynb" }), /does not exist/);
    assert.deepEqual([...Deno.readDirSync(project.dir)].map(({ name }) => name), ["nb.ipynb"]);
  });

  await t.step("a section runs to the next heading of its level or above", async () => {
    project.notebook([
      "md:Report\n======",
      "md:## Part 10 ##",
      "md:## **Part** 1\n```python\n# a comment\n```\n- an item\n---",
      "# no heading",
      "md:### Detail",
      "md:Last words.\n\n<h2 id='x'>Part 2</h2>",
      "x = 1",
      "md:<a name='end'></a>\n# End",
    ]);
    assert.equal(
      await agent.call("nb_headings"),
      "0 # Report\n1 ## Part 10\n2 ## **Part** 1\n4 ### Detail\n5 ## Part 2\n7 # End",
    );
    const section = async (header: string) => indicesIn(await agent.call("nb_read_section", { header }));
    assert.deepEqual(await section("part 1"), [2, 3, 4, 5]);
    assert.deepEqual(await section("## Part 2"), [5, 6]);
    assert.deepEqual(await section("End"), [7]);
    assert.match(
      await agent.call("nb_read_section", { header: "Report", max_cells: 2 }),
      /cell_indices="2-6"/,
    );
    assert.match(await agent.call("nb_read_section", { header: "Part" }), /Other headings match too/);
    assert.match(await agent.fail("nb_read_section", { header: "Results" }), /No heading matches[^]*Detail/);
  });

  await t.step("a search gives lines with context, and no pattern hangs", async () => {
    project.notebook([
      "one\nTwo\nthree\nfour\nfive",
      "md:two",
      `${"a".repeat(50_000)}!`,
      `${"x ".repeat(9000)}needle`,
    ]);
    assert.equal(
      await agent.call("nb_search", { pattern: "^two", cell_type: "code" }),
      "--- cell 0 (code, 1 match)\n1- one\n2: Two\n3- three",
    );
    assert.deepEqual(indicesIn(await agent.call("nb_search", { pattern: "(?<!t)hree|(?<=f)our" })), [0]);
    assert.match(await agent.call("nb_search", { pattern: "needle" }), /^1: …[x ]{100}needle$/m);
    for (const pattern of ["^(a+)+$", "(a|aa)*c", "(.*a){20}b"]) {
      assert.equal(await agent.call("nb_search", { pattern }), "No matches.");
    }
    for (const pattern of ["(", "[a", "a(?=b)", "(a)\\1", "((a{100}){100}){100}"]) {
      assert.match(await agent.fail("nb_search", { pattern }), /not a valid regex/);
    }
  });

  await t.step(
    "a folder search names what it could not read, and skips checkpoints and environments",
    async () => {
      for (const name of ["a.IPYNB", "sub/b.ipynb", ".ipynb_checkpoints/a.ipynb", "env/c.ipynb"]) {
        project
          .notebook(["wanted"], `d/${name}`);
      }
      project.write("d/env/pyvenv.cfg", "");
      project.write("d/cut.ipynb", '{"cells": [');
      const search = (recursive: boolean) =>
        agent.call("nb_search_dir", { directory: "d", pattern: "WANTED", recursive });
      assert.deepEqual((await search(false)).match(/(?<==== ).*/g), ["a.IPYNB"]);
      assert.deepEqual((await search(true)).match(/(?<==== ).*/g), ["a.IPYNB", "sub/b.ipynb"]);
      assert.match(await search(true), /Not searched: .*cut\.ipynb is cut off/);
      assert.match(await agent.fail("nb_search_dir", { directory: "nowhere", pattern: "x" }), /no folder/);
    },
  );

  await t.step("a trace follows the global, not its namesakes", async () => {
    project.notebook([
      "rows = []",
      "def add():\n    rows.append(1)",
      "add()",
      "[rows for rows in 'ab']  # rows",
      "print(rows)\ndel rows",
    ]);
    assert.deepEqual((await agent.call("nb_trace", { name: "rows" })).split("\n"), [
      "cell 0 line 1 defines: rows = []",
      "cell 1 line 2 reads when called: rows.append(1)",
      "cell 2 line 1 changes (in add), reads (in add): add()",
      "cell 4 line 1 reads: print(rows)",
      "cell 4 line 2 deletes, reads: del rows",
    ]);
    assert.match(await agent.call("nb_trace", { name: "other" }), /^No cell defines/);
    assert.match(await agent.fail("nb_trace", { name: "rows.x" }), /not a Python name/);
  });
});
