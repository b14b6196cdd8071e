import assert from "node:assert/strict";
import { type RunFacts, writePackage } from "../../lib/generate/mod.ts";
import { analyzeNotebook } from "../../lib/lock/findings/mod.ts";
import { readNotebook } from "../../lib/source/notebook/read.ts";
import type { NotebookResult } from "../../lib/source/program/mod.ts";
import { joinNotebooks, partAt } from "../../lib/source/program/parts.ts";
import { Project } from "../support/project.ts";
import { facts, python } from "./draft.ts";

/** A lean package of the notebooks, each of which has one result: `<its name>_total`, in its last cell. */
async function packaged(project: Project, notebooks: Record<string, string[]>, seen: Partial<RunFacts> = {}) {
  const joined = joinNotebooks(
    Object.entries(notebooks).map(([name, cells]) => readNotebook(project.notebook(cells, name))),
  );
  const results = joined.parts.map(({ name, file, end }): NotebookResult => (
    {
      name: `${name}_total`,
      output: `${name}.${name}_total`,
      kind: "value",
      cell: end - 1,
      why: "",
      notebook: file,
    }
  ));
  const drawing = joined.cells.filter(({ source }) => source.includes("plt.plot"));
  for (const { index: cell } of drawing) {
    results.push({
      name: "figure_1",
      output: "figure_1",
      kind: "figure",
      cell,
      why: "",
      notebook: partAt(joined.parts, cell)?.file,
    });
  }
  const cwd = project.path(Object.keys(notebooks)[0], "..");
  const request = {
    analysis: await analyzeNotebook(joined),
    out: project.path("pkg"),
    cwd,
    package: "nb",
    env: "pip" as const,
  };
  return writePackage({ ...request, facts: facts(seen), lean: { results, level: "tight" } });
}

async function printed(project: Project, expression: string) {
  const code = `import inspect\nfrom nb.pipeline import run\nr = run()\nprint(${expression})`;
  return (await python(project, ["-c", code])).out.trim().split(/\r?\n/).at(-1);
}

Deno.test("two modules of one name stay two, also where other modules import them", async () => {
  using project = new Project({
    "a/helpers.py": "BY = 2\n",
    "b/helpers.py": "BY = 10\n",
    "b/tools.py": '"""Tools."""\nimport helpers\ndef scale(x):\n    display(x)\n    return x * helpers.BY\n',
  });
  await packaged(project, {
    "a/first.ipynb": ["import helpers", "first_total = abs(helpers.BY)"],
    "b/second.ipynb": ["from helpers import *\nfrom tools import scale", "second_total = scale(BY)"],
  }, { inputs: ["helpers.py", "../b/helpers.py", "../b/tools.py"] });
  for (const folder of ["a", "b"]) Deno.removeSync(project.path(folder), { recursive: true });
  assert.equal(await printed(project, "r.first_total, r.second_total"), "2 100");
});

Deno.test("a parameter is offered only if it reaches every notebook that uses it", async () => {
  using project = new Project();
  await packaged(project, {
    "common.ipynb": ["RATE = 3\nsize = 2", "common_total = abs(RATE)"],
    "use.ipynb": ["%run common.ipynb", "use_total = RATE * 2"],
    "other.ipynb": ["start = 5", "other_total = abs(start)"],
  });
  assert.equal(
    await printed(project, "*inspect.signature(run).parameters, r.use_total, run(start=7).other_total"),
    "root start 6 7",
  );
});

Deno.test("what notebooks repeat is written once, and no figure is drawn among the features", async () => {
  using project = new Project();
  const opening = "import math\ndef side(area):\n    return math.sqrt(area)";
  await packaged(project, {
    "features.ipynb": [
      opening,
      "import matplotlib.pyplot as plt\nplt.plot([side(4)])",
      "features_total = side(9)",
    ],
    "model.ipynb": [opening, "model_total = side(16)"],
  }, { figures: new Map([[1, 1]]), cellsLeavingFigures: new Set([1]) });
  const holding = (text: string) =>
    ["features", "features_plots", "model", "shared"].filter((module) =>
      project.read(`pkg/src/nb/${module}.py`).includes(text)
    );
  assert.deepEqual([holding("def side"), holding("plt.plot")], [["shared"], ["features_plots"]]);
  assert.equal(
    await printed(project, "*(type(value).__name__ for value in vars(r).values())"),
    "float Figure float",
  );
});

Deno.test("a module that git ignores is imported from its place, and never copied", async () => {
  using project = new Project({
    ".gitignore": "creds.py\n",
    "src/creds.py": "TOKEN = 'abc'\n",
    "src/api.py": "from creds import TOKEN\n",
  });
  await project.run(["git", "init", "-q"]);
  const { written } = await packaged(project, {
    "notebooks/first.ipynb": [
      "import sys\nsys.path.append('../src')\nimport api",
      "first_total = len(api.TOKEN)",
    ],
    "notebooks/second.ipynb": ["second_total = abs(1)"],
  }, { inputs: ["../src/api.py", "../src/creds.py"] });
  assert.deepEqual(written.filter((path) => /^src\/\w+\.py/.test(path)), ["src/api.py"]);
  assert.equal(await printed(project, "r.first_total"), "3");
});
