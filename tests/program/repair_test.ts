import assert from "node:assert/strict";
import * as fc from "fast-check";
import { repair } from "../../lib/commands/repair.ts";
import { readNotebook } from "../../lib/source/notebook/read.ts";
import { type CellSpec, Project } from "../support/project.ts";
import { analysisOf, cellsOf } from "./support.ts";

async function repaired(cells: CellSpec[]) {
  using project = new Project();
  const result = await repair(project.notebook(cells), { out: project.path("fixed.ipynb") });
  return { ...result, cells: result.out ? readNotebook(result.out).cells.map((cell) => cell.source) : [] };
}

const ORDERS: [notebook: string, order: number[]][] = [
  ["a = 1 | a", [0, 1]],
  ["c = b + 1 | a = 1 | b = a + 1 | c", [1, 2, 0, 3]],
  ["md:# Title | os.sep | os.name | 1 | import os", [0, 4, 1, 2, 3]],
  ["d['k'] | d = {} | d['k'] = 1", [1, 2, 0]],
  ["a.append(1) | a = [] | len(a)", [1, 0, 2]],
  ["b = a | a = 1 | a = 2 | a", [1, 0, 2, 3]],
  ["a = 1 | b = a + c | a = 2 | c = 1", [0, 3, 1, 2]],
  ["a = 1 | del a | a", [0, 2, 1]],
  ["f() | def f(): return g() | def g(): return k | k = 1", [1, 2, 3, 0]],
  ["def f(): return k | f() | k = 1 | 1", [0, 2, 1, 3]],
  ["x = y | y = x | x = 0", [2, 1, 0]],
  ["n += 1 | n = 0 | n", [1, 0, 2]],
  ["open('f', 'w').write(t) | open('f').read() | 1 | 2 | a = '' | b = a | t = b", [2, 3, 4, 5, 6, 0, 1]],
];

Deno.test("repair finds the closest order that keeps what each cell sees", async () => {
  for (const [notebook, order] of ORDERS) {
    assert.deepEqual((await repaired(cellsOf(notebook))).order, order, notebook);
  }
});

Deno.test("saved execution counts say which definition a cell meant", async () => {
  const cells = [{ source: "b = a", count: 3 }, { source: "a = 1", count: 1 }, { source: "a = 2", count: 2 }];
  assert.deepEqual((await repaired(cells)).order, [1, 2, 0]);
});

Deno.test("repair names what no order can supply, and writes nothing", async () => {
  const rows = [["a + gone | a = 1", "gone"], ["a = b | b = a", "b"], ["x\nx = 1", "x"], [
    "a | a = 1 | )",
    "",
  ]];
  for (const [notebook, missing] of rows) {
    const result = await repaired(cellsOf(notebook));
    assert.deepEqual([result.out, result.missing.join()], [null, missing], notebook);
  }
});

Deno.test("any shuffle of a notebook that runs is repaired", async () => {
  const shuffled = fc.array(fc.array(fc.nat(), { maxLength: 3 }), { minLength: 1, maxLength: 12 }).chain(
    (inputs) => {
      const cells = inputs.map((picks, at) => {
        const value = `[${at ? picks.map((pick) => `v${pick % at}()`) : ""}]`;
        return at % 2 ? `def v${at}(): return ${value}` : `v${at} = ${value}.copy`;
      });
      return fc.shuffledSubarray(cells, { minLength: cells.length });
    },
  );
  await fc.assert(
    fc.asyncProperty(shuffled, async (cells) => {
      const result = await repaired(cells);
      assert.deepEqual(result.cells.toSorted(), cells.toSorted());
      assert.deepEqual(
        (await analysisOf(result.cells)).findings.filter(({ severity }) => severity === "error"),
        [],
      );
    }),
    { seed: 1, numRuns: 60 },
  );
});

Deno.test("repair never writes over the notebook, nor over another file unasked", async () => {
  using project = new Project({ "mine.ipynb": "mine", "nb.py": "# %%\nb = a\n\n# %%\na = 1\n" });
  const path = project.notebook(["a", "a = 1"]);
  await assert.rejects(repair(path, {}), /needs a name/);
  await assert.rejects(repair(path, { out: path, force: true }), /the notebook itself/);
  await assert.rejects(repair(path, { out: project.path("mine.ipynb") }), /exists/);
  await assert.rejects(repair(path, { out: project.path("other.py") }), /must name a \.ipynb/);
  assert.equal(project.read("mine.ipynb"), "mine");
  assert.match((await project.nbproof(["repair", "nb.py", "-o", "fixed.py"])).out, /1 cell moved/);
  assert.equal(project.read("fixed.py"), "# %%\na = 1\n\n# %%\nb = a\n");
  project.notebook(["gone"]);
  assert.match((await project.nbproof(["repair", "nb.ipynb", "-o", "no.ipynb"], 1)).out, /supplies `gone`/);
});
