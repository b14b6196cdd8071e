import assert from "node:assert/strict";
import { analyzeNotebook } from "../../lib/lock/findings/mod.ts";
import { findParameters } from "../../lib/source/program/parameters.ts";
import { readNotebook } from "../../lib/source/notebook/read.ts";
import { type CellSpec, Project } from "../support/project.ts";
import { draft, python, tagged } from "./draft.ts";

const FOUND: [string, CellSpec[], Record<string, unknown>][] = [
  ["the tagged cell alone", ["a = 1", tagged("b = 2\nc = b * 2\nd = None", "parameters"), "b = 3"], {
    b: 2,
    d: null,
  }],
  [
    "every kind of literal",
    [tagged(
      "a: int = -1_0\nb = 1e-3\nc = 'x\\n' r'\\y'\nd = True\ne = [1, 'a']\nf = 1, 2\ng = {'k': [0x10]}",
      "parameters",
    )],
    { a: -10, b: 0.001, c: "x\n\\y", d: true, e: [1, "a"], f: [1, 2], g: { k: [16] } },
  ],
  ["nothing that JSON would change", [
    tagged("a = b'x'\nb = f'{a}'\nc = {1: 2}\nd = [(1, 2)]\ne = 1j", "parameters"),
  ], {}],
  [
    "the opening constants",
    [
      "import os\n%matplotlib inline",
      "md:# Settings",
      "SIZE = 3",
      "PATH = 'a'\nrows = os.listdir(PATH)",
      "LATE = 1",
    ],
    { SIZE: 3, PATH: "a" },
  ],
  [
    "none that is rebound, changed, empty or private",
    [
      "a = 1\nb = [1]\nc = 0\nd = []\n_e = 1\nf = 5",
      "a += 1\nb.append(2)\ndef g():\n    global c\n    c = 1",
    ],
    { f: 5 },
  ],
];

for (const [name, cells, expected] of FOUND) {
  Deno.test(`parameters: ${name}`, async () => {
    using project = new Project();
    const found = findParameters(await analyzeNotebook(await readNotebook(project.notebook(cells))));
    assert.deepEqual(Object.fromEntries(found.map((one) => [one.name, one.default])), expected);
  });
}

for (const plain of [undefined, "asked for"]) {
  Deno.test(`run() takes typed parameters, in ${plain ? "the plainer form" : "stage functions"}`, async () => {
    using project = new Project();
    await draft(project, [
      "size = 1\nbefore = size",
      tagged("size = 2  # how often\nresults = 'a'\nshape = 1, 2\ntwice = size * 2", "parameters"),
      "def text():\n    return results * twice",
      tagged("first = text()\nresults = results.upper()\nsecond = text()", "stage:train"),
    ], { plain });
    assert.match(
      project.read("pkg/src/nb/pipeline.py"),
      /size: int = 2,[^]*results: str = "a",[^]*shape: tuple = \(1, 2\)/,
    );
    const code =
      "from nb.pipeline import run\nr = run(size=1, results='b'); print(r['before'], r['first'], r['second'], run()['first'])";
    assert.equal((await python(project, ["-c", code])).out.trim(), "1 bb BB aaaa");
  });
}
