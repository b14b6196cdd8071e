import assert from "node:assert/strict";
import { Project } from "../support/project.ts";
import { printed, savedCells, startAgent } from "./agent.ts";

type ToolCall = [tool: string, args?: Record<string, unknown>];

const write = (index: number, source: string): ToolCall => ["nb_write_cell", { index, source }];
const CHAIN = ["a = 1", "other = 5", "b = abs(a) + 1", "print(b * 10)"];

/** After a full run and the calls: the cells that are stale, those that `exec_stale` runs, and what the last prints. */
const CASES: [
  name: string,
  cells: string[],
  calls: ToolCall[],
  stale: number[],
  rerun: number[],
  last: string,
][] = [
  ["an edit", CHAIN, [write(0, "a = 2")], [0, 2, 3], [0, 2, 3], "30"],
  ["an edit that was run", CHAIN, [write(0, "a = 2"), ["exec_cell", { index: 0 }]], [2, 3], [2, 3], "30"],
  ["an edit that was undone", CHAIN, [write(0, "a = 2"), write(0, "a = 1")], [], [], "20"],
  ["a rerun that gives the same", CHAIN, [["exec_cell", { index: 2 }]], [], [], "20"],
  ["an edit that gives the same", CHAIN, [write(0, "a = -1")], [0, 2, 3], [0, 2], "20"],
  [
    "an equal list, of which another name must see a change",
    ["r = [1]", "s = {0: r}", "n = len(r)", "pass", "print(s, n)"],
    [write(0, "r = list([1])"), write(3, "r.append(2)")],
    [0, 1, 2, 3, 4],
    [0, 1, 3, 4],
    "{0: [1, 2]} 1",
  ],
  [
    "a cache over a global",
    ["import functools\n@functools.lru_cache\ndef f(): return k", "k = 1", "print(f())"],
    [write(1, "k = 2")],
    [1, 2],
    [0, 1, 2],
    "2",
  ],
  [
    "a frame that comes out the same, and a result of it that is needed again",
    [
      "import pandas as pd\ndf = pd.DataFrame({'a': [3, 1], 'b': ['x', 'y']}, pd.date_range('2020', periods=2))",
      "totals = df.groupby('b').a.sum().to_dict()",
      "df.sort_values('a', inplace=True)",
      "print(df.a.iloc[0], totals)",
    ],
    [write(2, "df.sort_values('b', inplace=True)")],
    [2, 3],
    [0, 2, 3],
    "3 {'x': 3, 'y': 1}",
  ],
  ["a rename", CHAIN, [["nb_rename", { name: "b", new_name: "c" }], write(3, "print(c)")], [3], [3], "2"],
  [
    "a rename that was undone",
    CHAIN,
    [["nb_rename", { name: "b", new_name: "c" }], ["nb_undo"], write(3, "print(b)")],
    [3],
    [3],
    "2",
  ],
  ["a new cell between", CHAIN, [["insert_cell", { index: 2, source: "a = 3" }]], [2, 3, 4], [2, 3, 4], "40"],
  ["new prose", CHAIN, [["insert_cell", { index: 0, source: "a = 3", markdown: true }]], [], [], "20"],
  ["a deleted rebinding", ["a = 1", "a = 2", "print(a)"], [["delete_cell", { index: 1 }]], [1], [0, 1], "1"],
  ["a later rebinding", ["a = 1", "b = a", "a = 7", "print(a)"], [write(3, "print(a + 1)")], [3], [3], "8"],
  [
    "a global that a function reads",
    ["def f(): return k", "k = 1", "print(f())"],
    [write(1, "k = 2")],
    [1, 2],
    [1, 2],
    "2",
  ],
  [
    "a change in place",
    ["r = []", "r.append(1)", "print(r)"],
    [write(1, "r.append(2)")],
    [1, 2],
    [0, 1, 2],
    "[2]",
  ],
  [
    "an alias",
    ["r = [0]", "s = r", "s[0] = 1", "print(r)"],
    [write(2, "s[0] = 2")],
    [2, 3],
    [0, 1, 2, 3],
    "[2]",
  ],
  [
    "a name fed on itself",
    ["x = 1", "x = x + 1", "print(x)"],
    [write(1, "x = x + 5")],
    [1, 2],
    [0, 1, 2],
    "6",
  ],
  ["a new kernel", CHAIN, [["shutdown_kernel"], write(3, "print(b)")], [3], [0, 2, 3], "2"],
  ["a comment", CHAIN, [write(2, "# why\nb = abs(a) + 1  # one more")], [], [], "20"],
  ["cleared outputs", CHAIN, [["clear_outputs", { index: 3 }]], [3], [3], "20"],
  [
    "a new import, among constants and settings",
    [
      "import os.path, random, sys\nsys.path.append('x')\nrandom.seed(1)\nK = 2\ndef f(): return [K]",
      "x = f(), random.random()",
      "print(os.path.sep, x[0])",
    ],
    [["nb_edit", { edits: [{ op: "replace", cell: 0, old: "sys\n", new: "sys, json, xml.dom\n" }] }]],
    [0],
    [0],
    "/ [2]",
  ],
  ["one constant of two", ["A = 1\nB = 2", "print(A)", "print(B)"], [write(0, "A = 1\nB = 3")], [0, 2], [
    0,
    2,
  ], "3"],
  [
    "a look at an object",
    ["import argparse\no = argparse.Namespace(a=1)", "print(vars(o))", "print(o.a)"],
    [write(1, "print(repr(o))")],
    [1],
    [1],
    "1",
  ],
  ["a cell that ran twice", ["n = [1]", "n = n * 2", "print(n)"], [["exec_cell", { index: 1 }]], [1, 2], [
    0,
    1,
  ], "[1, 1]"],
  [
    "scratch code",
    ["r = [1]", "print(r)"],
    [["run_scratch", { code: "r.append(2)" }], write(1, "print(r * 2)")],
    [1],
    [0, 1],
    "[1, 1]",
  ],
  ["twin cells", ["n = 1", "print(n)", "n = 2", "print(n)"], [write(2, "n = 3")], [2, 3], [2, 3], "3"],
];

Deno.test("staleness", async (t) => {
  using project = new Project();
  await using agent = await startAgent(project);
  const marked = async (notebook_path: string) =>
    (await agent.call("nb_overview", { notebook_path })).match(/^\d+(?=[^|]* stale \|)/gm)?.map(Number) ?? [];

  for (const [name, cells, calls, stale, rerun, last] of CASES) {
    await t.step(name, async () => {
      const notebook_path = `${name}.ipynb`;
      const counts = () => savedCells(project, notebook_path).map((cell) => cell.execution_count);
      project.notebook(cells, notebook_path);
      let reply = await agent.call("exec_all", { notebook_path });
      assert.doesNotMatch(reply, /stale/);
      for (const [tool, args] of calls) reply = await agent.call(tool, { notebook_path, ...args });
      assert.deepEqual(/stale.*: (.*)/.exec(reply)?.[1].match(/\d+/g)?.map(Number) ?? [], stale);
      assert.deepEqual(await marked(notebook_path), stale);
      const before = counts();
      await agent.call("exec_stale", { notebook_path });
      const changed = counts().flatMap((count, index) => count === before[index] ? [] : [index]);
      // A new kernel counts from 1 again, so a cell may get the count that it had.
      if (name !== "a new kernel") assert.deepEqual(changed, rerun);
      else assert.deepEqual(counts(), [1, 2, 2, 3]);
      assert.equal(printed(project, notebook_path).at(-1), `${last}\n`);
      assert.deepEqual(await marked(notebook_path), []);
      await agent.call("shutdown_kernel", { notebook_path });
    });
  }

  await t.step("a cell that failed stays stale, and its mending does not load the data again", async () => {
    const notebook_path = project.notebook(["r = [3]", "r = r + nothing", "print(r)"], "failing.ipynb");
    await agent.fail("exec_all", { notebook_path });
    await agent.fail("exec_stale", { notebook_path });
    await agent.call("set_cell", { notebook_path, index: 1, source: "r = r + [4]" });
    assert.match(await agent.call("exec_stale", { notebook_path }), /2 cells run[^]*\[3, 4\]$/);
  });

  await t.step(
    "a later cell's print options and plot style are taken back, and other settings by a restart",
    async () => {
      const show =
        "print(np.array([1 / 3]), pd.Series([1 / 3]).to_string(), plt.figure(), frame.values.size)";
      const notebook_path = project.notebook([
        "import os, numpy as np, pandas as pd, matplotlib.pyplot as plt\nnp.set_printoptions(precision=4)",
        "frame = pd.DataFrame({'a': [1.0]})\nframe['b'] = 2.0",
        show,
        "np.set_printoptions(precision=1)\npd.set_option('display.precision', 1)\nplt.rcParams['figure.dpi'] = 10",
        show,
      ], "settings.ipynb");
      const rerun = async (index: number) => {
        await agent.call("set_cell", {
          notebook_path,
          index,
          source: `${savedCells(project, "settings.ipynb")[index].source.join("")}; pass`,
        });
        return await agent.call("exec_stale", { notebook_path });
      };
      await agent.call("exec_all", { notebook_path });
      const clean = printed(project, "settings.ipynb");
      assert.match(
        await agent.call("exec_cell", { notebook_path, index: 2 }),
        /other values or settings[^]*stale: cell 2\.$/,
      );
      assert.match(await rerun(2), /1 cell run.*\n--- cell 2/);
      assert.match(await rerun(4), /2 cells run.*\nSame output as before: cell 4/);
      await agent.call("run_scratch", { notebook_path, code: "os.chdir('..')" });
      assert.match(await rerun(2), /restarted/);
      assert.deepEqual(printed(project, "settings.ipynb"), clean);
    },
  );

  await t.step("a dry run tells what would run and why, and a reply shows only what changed", async () => {
    const table = "print(*(f'row {n} of the long table: {n == 40 and k}' for n in range(60)), sep='\\n')";
    const cells = [
      "r = [3, 1]",
      "print('slow', sum(r))",
      "r.sort()\nk = r[0]",
      table,
      "print(k > 0)",
      "r.clear()",
    ];
    const notebook_path = project.notebook(cells, "dry.ipynb");
    await agent.call("exec_all", { notebook_path });
    await agent.call("set_cell", { notebook_path, index: 2, source: "r.sort()\nk = r[1]" });
    assert.deepEqual(
      (await agent.call("exec_stale", { notebook_path, dry_run: true })).split("\n").slice(1),
      [
        "cell 0: cell 2 needs its `r` again",
        "cell 2: its code, or a module that it imports, has changed",
        "cells 3-4: only if `k` from cell 2 comes out different",
        "cell 5: only if `r` from cell 2 comes out different",
      ],
    );
    const reply = await agent.call("exec_stale", { notebook_path });
    assert.match(
      reply,
      /4 cells run.*\nSame output as before: cell 4\.\n--- cell 3\nrow 0.*\n.*39 lines.*\nrow 40.*: 3\n.*19 lines.*$/,
    );
  });

  await t.step(
    "the next server knows what is stale, also after an editor's change and a saved error",
    async () => {
      project.write("parts/a", "");
      const cells = [
        "import os\nrate = 2",
        "print(rate)",
        "print(len(os.listdir('parts')))",
        "x = 1",
        "print(x)",
        "print(5)",
      ];
      const notebook_path = project.notebook(cells, "kept.ipynb");
      await agent.call("exec_all", { notebook_path });
      await agent.call("set_cell", { notebook_path, index: 0, source: "import os\nrate = 3" });
      project.write("kept.ipynb", project.read("kept.ipynb").replace("x = 1", "x = 7"));
      project.write("parts/b", "");
      const outputs = [{ output_type: "error", ename: "NameError", evalue: "", traceback: [] }];
      project.notebook([{ source: "print(1)", count: 1, outputs }], "failed.ipynb");
      await using next = await startAgent(project);
      assert.match(await next.call("exec_stale", { notebook_path }), /5 cells run/);
      assert.deepEqual(printed(project, "kept.ipynb"), ["", "3\n", "2\n", "", "7\n", "5\n"]);
      assert.match(await next.call("exec_stale", { notebook_path: "failed.ipynb" }), /1 cell run/);
    },
  );

  await t.step("with_needs runs what one cell needs, and nothing else", async () => {
    const cells = [
      "import random\nrandom.seed(0)",
      "1 / 0",
      "a = random.random()",
      "b = 1",
      "print(round(a, 2))",
    ];
    const notebook_path = project.notebook(cells, "needs.ipynb");
    const run = () => agent.call("exec_cell", { notebook_path, index: 4, with_needs: true });
    assert.match(await run(), /3 cells run[^]*^0\.84$/m);
    assert.match(await run(), /1 cell run[^]*^0\.84$/m);
  });

  await t.step(
    "saved runs count, an editor's edit is seen, and a notebook that never ran has nothing stale",
    async () => {
      project.notebook(CHAIN.map((source, index) => ({ source, count: index + 1 })));
      assert.deepEqual(await marked("nb.ipynb"), []);
      project.write("nb.ipynb", project.read("nb.ipynb").replace(") + 1", ") + 2"));
      assert.deepEqual(await marked("nb.ipynb"), [2, 3]);
      assert.match(await agent.call("exec_stale"), /^30$/m);
      project.notebook(CHAIN, "new.ipynb");
      assert.doesNotMatch(
        await agent.call("set_cell", { notebook_path: "new.ipynb", index: 0, source: "a = 2" }),
        /stale/,
      );
    },
  );
});
