import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import * as fc from "fast-check";
import { NotebookDocument } from "../../lib/source/notebook/document.ts";
import type { CellOutput } from "../../lib/source/notebook/notebook.ts";
import { readNotebook } from "../../lib/source/notebook/read.ts";
import { withCellOrder } from "../../lib/source/notebook/reorder.ts";
import type { Revision } from "../../lib/source/notebook/revision.ts";
import { Project, PYTHON } from "../support/project.ts";
import { CLEAN, SAVED, SOURCES, TYPES } from "./samples.ts";

const OUTPUTS: CellOutput[] = [
  { output_type: "stream", name: "stdout", text: "a\né\n" },
  {
    output_type: "execute_result",
    execution_count: 4,
    data: { "text/plain": "1\n2", "image/png": "AAAA" },
    metadata: {},
  },
  { output_type: "error", ename: "E", evalue: "v", traceback: ["t"] },
];

function opened(path: string) {
  const document = new NotebookDocument(path);
  return (revise: (revision: Revision) => Revision) =>
    document.update((now) => ({ revision: revise(now) })).revision;
}

for (const [name, content] of Object.entries(SAVED)) {
  Deno.test(`an edit changes only its own bytes: ${name}`, () => {
    using project = new Project();
    const path = project.write(name, content);
    const [before, document] = [Buffer.from(Deno.readFileSync(path)), opened(path)];
    document((now) => now.change(new Map([[1, { source: SOURCES[1].replace("* 2", "* 7") }]])));
    const after = Deno.readFileSync(path);
    assert.equal(after.length, before.length);
    assert.deepEqual([...after].filter((byte, at) => byte !== before[at]), ["7".charCodeAt(0)]);
    for (const index of [1, 2, 3]) {
      assert.equal(
        document((now) => now.insert(index, { type: "code", source: "new = 'ü'\n1" })).notebook.cells[index]
          .source,
        "new = 'ü'\n1",
      );
      document((now) => now.remove(index));
      assert.deepEqual(Deno.readFileSync(path), after);
    }
  });
}

Deno.test("a file stays valid for its own format version", async () => {
  using project = new Project();
  const names = ["jupyter.ipynb", "no ids.ipynb", "colab.ipynb", "format 3.ipynb"];
  for (const name of names) {
    const document = opened(project.write(name, SAVED[name]));
    for (const type of ["code", "markdown", "raw"] as const) {
      document((now) => now.insert(3, { type, source: "a\nb" }));
    }
    document((now) =>
      now.change(
        new Map([[0, { type: "code" }], [1, { outputs: OUTPUTS, executionCount: 4 }], [2, {
          outputs: OUTPUTS,
        }]]),
      )
    );
    document((now) => now.change(new Map([[2, { type: "markdown" }]])));
    assert.deepEqual(readNotebook(project.path(name)).cells[1].outputs, OUTPUTS);
  }
  const validate =
    "import json, sys, nbformat\nfor name in sys.argv[1:]: nbformat.validate(json.load(open(name, 'rb')))";
  const { code, err } = await project.run([PYTHON, "-W", "error", "-c", validate, ...names]);
  assert.equal(code, 0, err);
});

Deno.test("any series of edits gives the cells that a list would hold, or is refused and changes nothing", async () => {
  using project = new Project();
  const piece = fc.constantFrom(
    "x = 1",
    "\n",
    '"',
    "\\",
    "é🙂",
    "]},",
    "# %%",
    "    ",
    "%time f()",
    "$&",
    "\u2028",
    "'''",
    "# ",
    "(",
  );
  const source = fc.array(piece, { maxLength: 5 }).map((pieces) => pieces.join(""));
  const cell = fc.record({
    type: fc.constantFrom("code" as const, "markdown" as const, "raw" as const),
    source,
  });
  const edit = fc.tuple(fc.constantFrom("insert", "change", "remove"), fc.nat(), cell);
  const property = fc.property(
    fc.constantFrom(...Object.keys(SAVED), ...Object.keys(SAVED).filter((name) => name.endsWith(".py"))),
    fc.array(edit, { maxLength: 6 }),
    (name, edits) => {
      const path = project.write(name, SAVED[name]);
      const document = opened(path);
      // A Python file has no place for the blank lines around a cell.
      const plain = (
        { type, source }: { type: string; source: string },
      ) => [type, name.endsWith(".py") ? source.trim() : source];
      let model = SOURCES.map((source, at) => ({ type: TYPES[at], source }));
      for (const [kind, place, cell] of edits) {
        const index = place % (model.length + Number(kind === "insert"));
        try {
          if (kind === "insert") {
            [, model] = [document((now) => now.insert(index, cell)), model.toSpliced(index, 0, cell)];
          } else if (!model.length) continue;
          else if (kind === "remove") {
            [, model] = [document((now) => now.remove(index)), model.toSpliced(index, 1)];
          } else {[, model] = [
              document((now) => now.change(new Map([[index, cell]]))),
              model.with(index, cell),
            ];}
        } catch (error) {
          if (!name.endsWith(".py") || (error as Error).name !== "UserError") throw error;
        }
        assert.deepEqual(readNotebook(path).cells.map(plain), model.map(plain));
      }
    },
  );
  await fc.assert(property, { seed: 5, numRuns: Number(Deno.env.get("FUZZ_RUNS") ?? 150) });
});

Deno.test("a cell keeps its identity when another program moves it, with or without ids", () => {
  using project = new Project();
  for (const name of ["jupyter.ipynb", "no ids.ipynb", "repeated ids.ipynb", "percent.py"]) {
    const document = new NotebookDocument(project.write(name, SAVED[name]));
    const { notebook, keys } = document.read();
    project.write(name, withCellOrder(notebook, [2, 0, 1]));
    assert.deepEqual(document.read().keys, [keys[2], keys[0], keys[1]], name);
  }
});

Deno.test("a save that comes between the reading and the writing wins", () => {
  using project = new Project();
  const document = opened(project.write("nb.ipynb", CLEAN));
  let price = 300;
  const removeAfterAnotherSave = (now: Revision) => {
    project.write("nb.ipynb", CLEAN.replace("price = 3", `price = ${++price}`));
    return now.remove(0);
  };
  assert.throws(() => document(removeAfterAnotherSave), /Another program saved/);
  assert.deepEqual([...Deno.readDirSync(project.dir)].map(({ name }) => name), ["nb.ipynb"]);
  assert.match(project.read("nb.ipynb"), /Café[^]*price = 320/);
});

Deno.test("a cell that a Python file keeps in comments stays there when it is edited", () => {
  const saved = '# %% language="bash"\n# ls old\n\n# %% active="ipynb"\n# show(old)\n';
  using project = new Project({ "nb.py": saved });
  opened(project.path("nb.py"))((now) =>
    now.change(
      now.notebook.cells.map(({ index, source }) => [index, { source: source.replace("old", "new") }]),
    )
  );
  assert.equal(project.read("nb.py"), saved.replaceAll("old", "new"));
});
