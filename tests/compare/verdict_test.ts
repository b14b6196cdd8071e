import assert from "node:assert/strict";
import { captured, verifyScript } from "../proof/scenes.ts";
import { judgePairs } from "./pairs.ts";

Deno.test("only the part of a value or a file that moves is left out", async () => {
  const setup = [
    "import datetime, os, pathlib, time, uuid",
    "def new_id(): return uuid.uuid4().hex",
    "def turned(items): return items if os.environ['PYTHONHASHSEED'] == '0' else items[::-1]",
    "def write(path, text): pathlib.Path(path).write_text(text)",
  ].join("\n");
  await judgePairs(setup, [
    {
      value: "[0.91, 0.88, time.time()]",
      wrong: [["0.91", "0.11"], ["0.88", "0.880001"], ["time.time()", "'x'"]],
    },
    { value: "[f'{new_id()} loss {n}' for n in range(20)]", wrong: [["(20)", "(1, 21)"]] },
    {
      value: "write(path, f'made {datetime.date.today()}: 7')",
      ending: "md",
      same: [["today()", "fromordinal(737000)"]],
      wrong: [["7", "8"]],
    },
    { value: "[('a', 0.9), ('b', 0.8), ('t', time.time())]", wrong: [["0.9", "0.1"]] },
    { value: "[0.5, time.perf_counter(), time.time() / 60, 2.5e17]", wrong: [["0.5", "0.6"]] },
    { value: "(1, 2, 3, 4, 5, time.time_ns())", wrong: [["5", "6"]] },
    { value: "[[0.9, time.time()] for _ in range(3)]", wrong: [["0.9", "0.8"]] },
    { value: "[{'loss': 0.5, 'at': time.time()} for _ in range(80)]", wrong: [["0.5", "0.4"]] },
    {
      value: "f'{datetime.datetime.now()} auc 0.75 in {new_id()}'",
      wrong: [["0.75", "0.76"], ["auc", "acc"]],
    },
    {
      value: "{f'run_{new_id()}': [n, time.time()] for n in (1, 2, 3)}",
      wrong: [["3)", "4)"], ["run_", "job_"], [", 3)", ")"]],
    },
    { value: "{uuid.uuid4(): 'a', 'best': 1}", wrong: [["'a'", "'b'"], ["1", "2"]] },
    { value: "turned(['a', 'b', 'c'])", same: [["'a', 'b'", "'b', 'a'"]], wrong: [["'c'", "'d'"]] },
    {
      value: "write(path, f'made {datetime.datetime.now()} with 12 rows\\nmean {0.1 + 0.2} m')",
      ending: "txt",
      same: [["0.1 + 0.2", "0.3"]],
      wrong: [["12", "13"], ["0.1 + 0.2", "0.31"]],
    },
  ]);
});

Deno.test("small is not zero, unless it lies beside what is large", async () => {
  await judgePairs("import numpy as np, pandas as pd, os, time", [
    { value: "pd.Series({'auc': 0.9, 'took': time.time()})", wrong: [["0.9", "0.900001"]] },
    { value: "1e-30", wrong: [["1e-30", "2e-30"], ["1e-30", "0.0"]] },
    { value: "(12.5, 1e-30)", wrong: [["1e-30", "1e-20"]] },
    { value: "[12.5, 1e-17]", same: [["1e-17", "0.0"]], wrong: [["1e-17", "1e-10"]] },
    { value: "np.array([1j, 1e-17])", same: [["1e-17", "0"]], wrong: [["1e-17", "1e-11"]] },
    { value: "pd.DataFrame({'n': [1e6], 'p': [1e-30]})", wrong: [["1e-30", "1e-20"]] },
    {
      value: "pd.DataFrame([('a', 1.5), ('b', 2.5)][::1 if os.environ['PYTHONHASHSEED'] == '0' else -1])",
      same: [["::1 ", "::-1 "]],
      wrong: [["1.5), ('b', 2.5", "2.5), ('b', 1.5"]],
    },
  ]);
});

Deno.test("by value, the container makes no difference and the data does", async () => {
  const setup = "import numpy as np, pandas as pd, polars as pl, pyarrow as pa\n" +
    "from sklearn.neighbors import KNeighborsRegressor as Knn\nfrom sklearn.tree import DecisionTreeRegressor as Tree\n" +
    "def having(model, **state): vars(model).update(state); return model\n" +
    "def labelled(frame): frame.attrs['unit'] = 'kg'; return frame";
  const outcomeOf = await judgePairs(setup, [
    {
      value: "pd.DataFrame({'k': ['a', None], 'v': [1, 2]})",
      same: [["pd.", "pl."], ["pd.DataFrame", "pa.table"], ["1, 2", "1.0, 2.0"], [
        "})",
        "}).astype({'k': 'category'})",
      ]],
      wrong: [["1, 2", "'1', '2'"], ["'v'", "'w'"], ["})", "}, index=[5, 6])"]],
    },
    {
      value: "pd.DataFrame({'k': ['a'], 'v': [1]}).set_index('k')",
      same: [["pd.DataFrame({'k': ['a'], 'v': [1]}).set_index('k')", "pl.DataFrame({'k': ['a'], 'v': [1]})"]],
      wrong: [["pd.DataFrame({'k': ['a'], 'v': [1]}).set_index('k')", "pl.DataFrame({'v': [1]})"]],
    },
    {
      value: "pd.Series([1, 2], name='n')",
      same: [["pd.Series([1, 2], name='n')", "pl.Series([1, 2])"], ["pd.Series([1, 2], name='n')", "(1, 2)"]],
    },
    {
      value: "np.array([[1, 2], [3, 4]])",
      same: [["np.array", "list"]],
      wrong: [["np.array([[1, 2], [3, 4]])", "[1, 2, 3, 4]"]],
    },
    {
      value: "pd.to_datetime(['2020-01-01 00:00:01']).as_unit('ns')",
      same: [["'ns'", "'s'"]],
      wrong: [[":01'", ":02'"]],
    },
    {
      value: "pd.DataFrame({'k': ['a']}, dtype=object).dtypes",
      same: [["object", "'string'"]],
      wrong: [["['a']}, dtype=object", "[1]}"]],
    },
    {
      value: "having(Knn(1).fit([[0], [1]], [0.5, 1.5]), _v=1)",
      same: [["_v=1", "_v=2"], ["_v=1", "added=None"]],
      wrong: [["1.5", "2.5"], ["Knn(1)", "Knn(2)"], [".fit([[0], [1]], [0.5, 1.5])", ""]],
    },
    {
      value: "pd.Timedelta('-1.5s')",
      same: [["s')", "s').to_pytimedelta()"], ["s')", "s').to_numpy()"]],
      wrong: [["-", ""]],
    },
    { value: "Tree().fit([[0], [1]], [0.5, 1.5])", wrong: [["1.5", "2.5"]] },
    {
      value: "pd.Series(pd.Categorical(['lo'], ['lo', 'hi'], True))",
      same: [[
        "pd.Series(pd.Categorical(['lo'], ['lo', 'hi'], True))",
        "pl.Series(['lo'], dtype=pl.Enum(['lo', 'hi']))",
      ]],
      wrong: [["'lo', 'hi'", "'hi', 'lo'"], ["True", "False"]],
    },
    { value: "pl.Series(['lo'], dtype=pl.Enum(['lo', 'hi']))", wrong: [["'lo', 'hi'", "'hi', 'lo'"]] },
    { value: "np.array([1234567.89], 'f8')", wrong: [["f8", "f4"]] },
    { value: "np.array([0.5, 3], 'f8')", same: [["f8", "f4"]] },
    { value: "np.array([0.1], 'f4')", same: [["f4", "f8"]] },
    {
      value: "pd.DataFrame({'k': ['a'], 'n': [1]}).to_parquet(path)",
      ending: "parquet",
      same: [
        ["})", "}).astype({'k': 'category', 'n': 'Int8'})"],
        ["})", "}).set_index('k')"],
        [
          "pd.DataFrame({'k': ['a'], 'n': [1]}).to_",
          "pl.DataFrame({'k': ['a'], 'n': [1]}).cast({'k': pl.Categorical}).write_",
        ],
      ],
      wrong: [["})", "}, range(4, 5))"], ["})", "}).pipe(labelled)"], ["'a'", "'b'"]],
    },
    {
      value: "open(path, 'wb', 0).write(b'p,code\\n1e-05,250.10\\n')",
      ending: "csv",
      same: [["1e-05", "0.00001"]],
      wrong: [["250.10", "250.1"]],
    },
  ], ["--by-value"]);
  assert.match(outcomeOf("pa.table").by_value!.candidate, /pyarrow/);
});

Deno.test("a rounding failure gives the lines that admit it, and they do", async () => {
  using project = await captured(["rest = 0.1 + 0.2 - 0.3\nmean = 2.5"]);
  const script = "rest = 0.0\nmean = 2.500001";
  const { json } = await verifyScript(project, script, 1, "--json");
  assert.match(json.next_steps[0], /looks like rounding/);
  project.write("nbproof.toml", json.next_steps[0].split("\n").slice(1).join("\n"));
  assert.match((await verifyScript(project, script, 0)).out, /only within the tolerance: rest and mean/);
  assert.doesNotMatch((await verifyScript(project, "rest = 0.0\nmean = 2.6", 1)).out, /rounding/);
});

Deno.test("a value that was read in part is not called locked, and a dated file is still compared", async () => {
  const cell = "import time\nboth = [1, iter([])]\n_ = open(f'out_{time.time_ns()}.txt', 'w').write('12')";
  using project = await captured([cell], ["--repeat", "2"]);
  assert.match((await verifyScript(project, cell, 0)).out, /1 output locked \(1 file\), 1 in part/);
  await verifyScript(project, cell.replace("12", "13"), 1);
});

Deno.test("every expression that a cell shows is locked, and the package shows it too", async () => {
  const start =
    "from IPython.core.interactiveshell import InteractiveShell\nInteractiveShell.ast_node_interactivity = 'all'";
  using project = await captured([start, "1 + 1\ndisplay('x')\n2 + 2\n3 + 3"]);
  await project.nbproof(["pipeline", "nb.ipynb"]);
  project.notebook([start, "1 + 2\ndisplay('x')\n2 + 2\n3 + 3"]);
  assert.match((await project.nbproof(["check", "nb.ipynb"], 1)).out, /was 2, now 3/);
});
