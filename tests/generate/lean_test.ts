import assert from "node:assert/strict";
import { analyzeNotebook } from "../../lib/lock/findings/mod.ts";
import { type PackageRequest, type SliceLevel, writePackage } from "../../lib/generate/mod.ts";
import { readNotebook } from "../../lib/source/notebook/read.ts";
import { chooseResults } from "../../lib/source/program/mod.ts";
import { type CellSpec, Project } from "../support/project.ts";
import { facts, python, tagged } from "./draft.ts";

type Options = Partial<PackageRequest> & { keep?: string[]; level?: SliceLevel };

async function lean(
  project: Project,
  cells: CellSpec[],
  { keep, level = "tight", ...request }: Options = {},
) {
  const analysis = await analyzeNotebook(readNotebook(project.notebook(cells)));
  const lean = { results: chooseResults(analysis.graph, { keep }), level };
  const place = { out: project.path("pkg"), cwd: project.dir, env: "pip" } as const;
  const written = await writePackage({ analysis, ...place, lean, ...request });
  return { ...written, code: project.read("pkg/src/nb/pipeline.py") };
}

async function returned(project: Project, given = "") {
  return (await python(project, ["-c", `from nb.pipeline import run; print(run(${given}))`])).out.trim();
}

Deno.test("a lean package reads as if a person had moved the cells", async () => {
  using project = new Project();
  const types = new Map<number, Record<string, string>>([
    [1, { path: "str" }],
    [3, { visits: "pandas.DataFrame" }],
    [9, { _: "numpy.float64" }],
  ]);
  const packages = {
    direct: { pandas: "2.2.0", seaborn: "0.13.0", openpyxl: "3.1.0" },
    indirect: { numpy: "2.0.0" },
  };
  const { code, written, lean: summary, stages } = await lean(project, [
    "md:# Visits\nHow long people stay.",
    "import seaborn as sns\nimport pandas as pd\npath = 'visits.xlsx'",
    "md:## 1. Read the visits",
    "visits = pd.read_excel(path)\nvisits.head()",
    "md:## Drop robots\nA robot stays for **no** time.",
    "visits.drop(visits.index[visits.seconds == 0], inplace=True)",
    "md:Here are some rows.\n\nNever fill the gaps with zeros.",
    "visits.sample(3, random_state=0)",
    "md:## Usual stay in 2024",
    "# In seconds.\nvisits.seconds.median()",
  ], { facts: facts({ types, packages }) });
  assert.equal(
    code,
    `"""The pipeline of nb.ipynb.

How long people stay.
"""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from nb.support.project import project_folder


def read_visits(visits_xlsx: Path) -> pd.DataFrame:
    return pd.read_excel(visits_xlsx)


def drop_robots(visits: pd.DataFrame) -> pd.DataFrame:
    """A robot stays for no time.

    Never fill the gaps with zeros.
    """
    visits.drop(visits.index[visits.seconds == 0], inplace=True)
    return visits


def usual_stay(visits: pd.DataFrame) -> np.float64:
    # In seconds.
    return visits.seconds.median()


@dataclass
class Results:
    """What the pipeline computes."""

    visits_seconds_median: np.float64


def run(*, root: Path | str | None = None, path: Path | str = "visits.xlsx") -> Results:
    """Run the pipeline. Paths start at \`root\`."""
    root = project_folder(root)
    visits = read_visits(root / path)
    visits = drop_robots(visits)
    visits_seconds_median = usual_stay(visits)
    return Results(visits_seconds_median=visits_seconds_median)
`,
  );
  assert.deepEqual(
    written.filter((path) => /^src\/nb\/\w+\.py$/.test(path)),
    ["__init__", "__main__", "command", "pipeline"].map((name) => `src/nb/${name}.py`),
  );
  assert.deepEqual(summary, {
    level: "tight",
    dropped_cells: [7],
    lines: { before: 9, after: 6 },
    notes: [],
  });
  assert.deepEqual(stages.map((stage) => stage.function), [
    "read_visits",
    "drop_robots",
    "usual_stay",
  ]);
  assert.match(project.read("pkg/requirements.txt"), /\nnumpy==2.0.0\nopenpyxl==3.1.0\npandas==2.2.0\n$/);
  assert.match(project.read("pkg/constraints.txt"), /seaborn/);
  const map = JSON.parse(project.read("pkg/cells.json")).cells;
  assert.deepEqual(map.map((cell: { function: string }) => cell.function).slice(2), [
    "drop_robots",
    null,
    "usual_stay",
  ]);
});

Deno.test("checks on data that stays are kept, and every other check and write is named", async () => {
  using project = new Project();
  const { code, lean: summary } = await lean(project, [
    "a = list(range(3))\nb = list(range(4))",
    "def check(x):\n    if not x:\n        raise ValueError\ncheck(a)\nn = len(a)\nassert n == 3",
    "assert b\nopen('b.txt', 'w').write(str(b))",
    "total = sum(a)",
  ], { keep: ["total"] });
  assert.match(code, /check\(a\)\n[^]*assert n == 3/);
  assert.deepEqual(summary?.notes.map((note) => String(note).split(",")[0]), [
    "Dropped a check on data that no result needs",
    "Dropped a write to a file that is not a result",
  ]);
});

Deno.test("each level keeps more, and the plainer form returns the same class", async () => {
  using project = new Project();
  const cells = ["import gc\na = sum([1]); spare = abs(2)", "on = gc.isenabled()", "late = abs(3)"];
  const kept = [];
  for (const level of ["tight", "cautious", "whole"] as const) {
    const { code } = await lean(project, cells, { keep: ["a"], level });
    kept.push(["spare", "isenabled", "late"].filter((text) => code.includes(text)).length);
  }
  assert.deepEqual(kept, [0, 2, 3]);
  await lean(project, cells, { keep: ["a"], plain: "asked for" });
  assert.equal(await returned(project), "Results(a=1)");
});

Deno.test("a variable that only one branch sets travels with either value of a parameter", async () => {
  using project = new Project();
  await lean(project, [
    tagged("more = True", "parameters"),
    "md:# Start",
    "a = abs(1)",
    "md:# Maybe",
    "if more:\n    a = 2\n    extra = 10",
    "md:# End",
    "total = a + (extra if more else 0)",
  ]);
  assert.equal(await returned(project), "Results(total=12)");
  assert.equal(await returned(project, "more=False"), "Results(total=1)");
});

Deno.test("a shown value is kept as it was shown", async () => {
  using project = new Project();
  await lean(project, ["rows = [[abs(1)]]", "max(rows)", "rows[0].append(2)\nn = sum(rows[0])"]);
  assert.equal(await returned(project), "Results(max_rows=[1], n=3)");
});

Deno.test("headings and prose stay text, and never give a number or a taken name", async () => {
  using project = new Project();
  const titles = ["Step 1", "Step 2", "What happened?", "total", "集計", 'Sum """\\', "run", "Sum"];
  const { stages } = await lean(project, [
    "total = abs(0)",
    ...titles.flatMap((title) => [`md:# ${title}\n"""; raise SystemExit #\\`, "total += 1"]),
  ]);
  assert.equal(new Set(stages.map((stage) => stage.function)).size, titles.length + 1);
  assert.deepEqual(stages.filter((stage) => /\d$|what/.test(stage.function ?? "")), []);
  assert.equal(await returned(project), "Results(total=8)");
});

Deno.test("the command line takes parameters, and saves values", async () => {
  using project = new Project();
  await lean(project, [
    "import matplotlib.pyplot as plt\nsize = 2",
    "plt.plot([size])\nplt.savefig('one.png')",
    "plt.plot([1])\nlines = len(plt.gca().lines) * size",
  ], { keep: ["lines", "one.png"] });
  await python(project, ["-m", "nb", "--size", "5", "--out", "saved"]);
  assert.deepEqual(JSON.parse(project.read("saved/results.json")), { lines: 5 });
});

Deno.test("the project's own modules come along, and no line extends sys.path", async () => {
  using project = new Project({
    "code/tools/rates.py": "from base import ONE\nRATE = ONE + 1\n",
    "code/base.py": "ONE = 1\n",
    "code/plots.py": "",
  });
  const { code, written } = await lean(project, [
    "import os, sys\nwhere = os.path.abspath('code')\nif where not in sys.path:\n    sys.path.append(where)",
    "import plots\nfrom tools.rates import RATE",
    "total = RATE * 3",
  ], { facts: facts({ inputs: ["code/tools/rates.py", "code/base.py", "code/plots.py"] }) });
  assert.doesNotMatch(code, /sys|where/);
  assert.deepEqual(written.filter((path) => /^src\/(?!nb)/.test(path)), [
    "src/base.py",
    "src/tools/rates.py",
  ]);
  assert.equal(await returned(project), "Results(total=6)");
});

Deno.test("a constant that a function reads stands at module level with it", async () => {
  using project = new Project();
  const { code } = await lean(project, [
    "RATE = 2\nSTART = 1",
    "def scale(x):\n    return x * RATE",
    "total = scale(START)",
  ]);
  assert.match(code, /^RATE = 2\n\n\ndef scale\(x\):/m);
  assert.equal(await returned(project, "START=4"), "Results(total=8)");
});

Deno.test("a write to the outside stays, whether the code or the run shows it", async () => {
  using project = new Project();
  const { code } = await lean(project, [
    "import requests, tracker\na = abs(1)\nb = abs(2)",
    "requests.post('https://example.org', json=a)",
    "tracker.log(a)",
    "tracker.peek(abs(a))",
  ], { keep: ["b"], facts: facts({ cellsWritingOutside: new Set([2]) }) });
  assert.deepEqual(["post", "log", "peek"].filter((call) => code.includes(`.${call}(`)), ["post", "log"]);
});

Deno.test("a style sheet in a Markdown cell is no prose", async () => {
  using project = new Project();
  await lean(project, [
    "md:# Sum\nAdd them up.",
    "md:<style>\n.warning { color: red }\n</style>",
    "md:<style>\n.warning { color: blue }\n</style",
    "total = sum([1, 2])",
  ]);
  assert.match(project.read("pkg/src/nb/pipeline.py"), /Add them up\./);
  assert.doesNotMatch(project.read("pkg/src/nb/pipeline.py"), /color/);
});
