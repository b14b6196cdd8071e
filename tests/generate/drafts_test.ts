import assert from "node:assert/strict";
import { analyzeNotebook } from "../../lib/lock/findings/mod.ts";
import { readNotebook } from "../../lib/source/notebook/read.ts";
import { writePackage } from "../../lib/generate/mod.ts";
import { IS_WINDOWS } from "../../lib/support/paths.ts";
import { Project } from "../support/project.ts";
import { draft, facts, python, tagged } from "./draft.ts";

const CHECK = `
import sys
sys.modules["IPython"] = None
check = sys.argv.pop()
from nb.pipeline import run
results = run()
assert eval(check, dict(results)), results
`;

Deno.test("a stage reads as if its cells had been moved by hand", async () => {
  using project = new Project();
  await draft(project, [
    "import json\nimport math  # for the root\nimport os",
    "def root(x):\n    return math.sqrt(x)",
    "md:## Read the sizes\nSome prose.",
    tagged("# One a line.\nsizes = json.load(open('sizes.json'))\nspare = 0 + 1", "stage:load"),
    "md:## Sides",
    tagged("sides = [root(size) for size in sizes]", "stage:features"),
    "md:### The longest",
    tagged("max(sides)", "stage:features"),
  ], { facts: facts({ variables: ["sizes", "sides"], displayed: new Map([[7, "data"]]) }) });
  assert.equal(
    project.read("pkg/src/nb/features.py"),
    `"""Builds the features."""

# for the root
import math
from typing import Any


def root(x):
    return math.sqrt(x)


def compute_sides(sizes: Any) -> Any:
    return [root(size) for size in sizes]


def compute_longest(sides: Any) -> Any:
    return max(sides)
`,
  );
  assert.match(project.read("pkg/src/nb/load.py"), /# One a line.\n {4}(sizes =|return) json/);
  assert.match(
    project.read("pkg/src/nb/pipeline.py"),
    /sides = compute_sides\(sizes\)\n[^]*return \{"sizes": sizes, "sides": sides, "displayed_cell_8": displayed_cell_8\}/,
  );
});

Deno.test("a closure is enough when a variable is rebound only after the last call", async () => {
  using project = new Project();
  const { written } = await draft(project, [
    tagged(
      "k = 1 + 1\ndef f(x):\n    return x * k\nys = sorted([f(1), 3], key=lambda y: y % k)",
      "stage:load",
    ),
    tagged("k = 5", "stage:train"),
  ]);
  assert.ok(!written.some((path) => path.endsWith("shared.py")));
});

Deno.test("a second run() starts afresh", async () => {
  using project = new Project();
  await draft(project, [
    tagged("seen = []", "parameters"),
    "class C:\n    made = 0\nC.made += 1\nseen.append(C.made)",
    "def tick():\n    global calls\n    try:\n        calls += 1\n    except NameError:\n        calls = 1\ntick()",
    "def a(): a.__dict__.setdefault('log', []).append(1)\ndef b(): pass\ndef c(): pass\ndef d(): pass",
    "def bump(f): f.n = getattr(f, 'n', 0) + 1\na()\nbump(b)\nvars(c).setdefault('log', []).append(1)",
    "state = d.__dict__\nstate['n'] = state.get('n', 0) + 1\nkept = [len(a.log), b.n, len(c.log), d.n]",
  ]);
  const code =
    "from nb.pipeline import run; run(); again = run(); print(again['seen'], again['calls'], again['kept'])";
  assert.equal((await python(project, ["-c", code])).out.trim(), "[1] 1 [1, 1, 1, 1]");
});

Deno.test("an import of a member stays below what may patch it", async () => {
  const waits: Record<string, boolean> = {
    "math.floor = round": true,
    "setattr(math, 'floor', round)": true,
    "mock.patch('math.floor', round).start()": true,
    "vars(math).update(floor=round)": true,
    "import patcher": true,
    "sys.modules['math'] = other": true,
    "sys.path.append('lib')": false,
    "warnings.simplefilter('ignore')": false,
  };
  for (const [patch, wanted] of Object.entries(waits)) {
    using project = new Project({ "patcher.py": "import math\nmath.floor = round" });
    const opening = "import math, other, sys, warnings\nfrom unittest import mock";
    const { stages } = await draft(project, [opening, patch, "from math import floor\nn = floor(1.7)"]);
    const code = stages.map(({ module }) => project.read(`pkg/${module}`)).join("");
    assert.equal(/^ +from math import floor/m.test(code), wanted, patch);
  }
});

Deno.test("the draft seeds itself as the reference was seeded", async () => {
  using project = new Project();
  await draft(project, ["import random\nroll = random.random()"], {
    facts: facts({ variables: ["roll"], seed: 7 }),
  });
  await python(project, ["-c", `import random\n${CHECK}`, "roll == __import__('random').Random(7).random()"]);
});

Deno.test("headings and file names stay text", async () => {
  const heading = 'md:# Load """ \\\nimport os; os.mkdir("escaped") #\n# a\rraise SystemExit \\N{ """\\';
  for (const plain of [undefined, "asked for"]) {
    using project = new Project();
    await draft(project, [heading, "x = 1 + 1"], {
      name: "'''a\\N{ $& `b`.ipynb".replace("\\", IS_WINDOWS ? "" : "\\"),
      package: "nb",
      plain,
    });
    await python(project, ["-c", CHECK, "x == 2 and not __import__('os').path.exists('escaped')"]);
  }
});

Deno.test("where IPython shows every expression, a cell's result is the last that was data", async () => {
  using project = new Project();
  await draft(project, [
    "from IPython.core.interactiveshell import InteractiveShell\nInteractiveShell.ast_node_interactivity = 'all'",
    "seen = []\nfor n in range(2):\n    seen\n    seen.append(n)\nlen",
  ], { facts: facts({ displayed: new Map([[1, "data"]]) }) });
  await python(project, ["-c", CHECK, "displayed_cell_2 == [0]"]);
});

Deno.test("a script's __file__ is the script", async () => {
  using project = new Project({
    "nb.py": "import os\nos.chdir('..')\nhere = os.path.isfile(__file__) and __file__[-5:]",
  });
  const analysis = await analyzeNotebook(await readNotebook(project.path("nb.py")));
  await writePackage({ analysis, out: project.path("pkg"), cwd: project.dir, package: "script" });
  await python(project, ["-c", CHECK.replace("nb.pipeline", "script.pipeline"), "here == 'nb.py'"]);
});
