import assert from "node:assert/strict";
import { writePackage } from "../../lib/generate/mod.ts";
import { analyzeNotebook } from "../../lib/lock/findings/mod.ts";
import { readNotebook } from "../../lib/source/notebook/read.ts";
import { chooseResults } from "../../lib/source/program/mod.ts";
import { type CellSpec, Project } from "../support/project.ts";
import { python, tagged } from "./draft.ts";

/** The lean package's one module, and the statements of its `run()` but the last. */
async function lean(project: Project, cells: CellSpec[], keep?: string[]) {
  const analysis = await analyzeNotebook(readNotebook(project.notebook(cells)));
  const lean = { results: chooseResults(analysis.graph, { keep }), level: "tight" as const };
  const { stages } = await writePackage({
    analysis,
    out: project.path("pkg"),
    cwd: project.dir,
    env: "pip",
    lean,
  });
  const code = project.read("pkg/src/nb/pipeline.py");
  const body = code.slice(code.lastIndexOf('"""\n') + 4, code.lastIndexOf("    return Results"));
  const run = body.replace(/\(\s+/g, "(").replace(/,?\s+\)/g, ")").trim().split(/\n +/);
  return { code, run, names: stages.map((stage) => stage.function) };
}

async function printed(project: Project, expression: string) {
  const code = `from nb.pipeline import run; r = run(); print(${expression})`;
  return (await python(project, ["-W", "error::UserWarning", "-c", code])).out.trim();
}

Deno.test("one cell that reads, computes, draws and writes becomes a function for each", async () => {
  using project = new Project({ "orders.csv": "region,units\nn,1\ns,2\nn,4\n" });
  const { run, code } = await lean(project, [
    "import pandas as pd, matplotlib.pyplot as plt\nMIN_UNITS = 2",
    `df = pd.read_csv('orders.csv')
df = df[df.units >= MIN_UNITS]
plt.figure()
revenue = df.groupby('region').units.sum() * 3
plt.bar(revenue.index, revenue)
plt.title('Revenue by region\\nand whether it grew')
plt.savefig('bars.png')
total = revenue.sum()
revenue.to_csv('revenue.csv')`,
  ]);
  assert.deepEqual(run.slice(1), [
    "orders = load_orders(root / orders_csv)",
    "revenue = compute_revenue(orders, MIN_UNITS)",
    "revenue_by_region_figure = plot_revenue_by_region(revenue)",
    "save_bars_figure(revenue_by_region_figure, root / bars_png)",
    "total = compute_total(revenue)",
    "save_revenue(revenue, root / revenue_csv)",
  ]);
  assert.match(code, /df\.units >= min_units/);
  assert.equal(await printed(project, "r.total, len(r.revenue_by_region_figure.axes[0].patches)"), "18 2");
});

Deno.test("figures that a loop or a helper shows are all returned, each by itself", async () => {
  using project = new Project();
  await lean(project, [
    "import matplotlib.pyplot as plt\ndef draw(n):\n    plt.plot([n])\n    plt.show()",
    "md:# Plot the sizes",
    "for size in range(3):\n    draw(size)",
    "md:# Plot the trend",
    "fig, ax = plt.subplots()",
    "ax.plot([1, 2])\nax.plot([2, 1])\nfig",
  ]);
  const lines = "[len(f.axes[0].lines) for f in [*r.sizes_figures, *r.trend_figures]]";
  assert.equal(await printed(project, lines), "[1, 1, 1, 2]");
});

Deno.test("work among drawing statements stays there if it shares a random stream with them", async () => {
  using project = new Project();
  const drawing = "plt.plot([random.random()])\nroll = random.random()\nplt.plot([random.random()])";
  await lean(project, ["import random, matplotlib.pyplot as plt\nrandom.seed(1)", drawing]);
  const second = "(lambda g: (g.random(), g.random())[1])(__import__('random').Random(1))";
  assert.equal(await printed(project, `r.roll == ${second}`), "True");
});

Deno.test("a split travels as one value, and constants and parameters do not crowd the calls", async () => {
  using project = new Project();
  const { run, code } = await lean(project, [
    tagged("a = 1\nb = 2\nc = 3\nd = 4\ne = 5\nf = 6", "parameters"),
    "def cut(rows):\n    return rows[:2], rows[2:], rows[:1], rows[1:]",
    "scale = 10",
    "X_train, X_test, y_train, y_test = cut(list(range(4)))",
    "md:# Title",
    "md:# Score the model",
    "score = (sum(X_train + X_test + y_train + y_test) + a + b + c + d + e + f) * scale",
  ]);
  assert.deepEqual(run, [
    "settings = Settings(a=a, b=b, c=c, d=d, e=e, f=f)",
    "split = split_train_test()",
    "score = score_model(split, settings)",
  ]);
  assert.match(code, /^SCALE = 10$/m);
  assert.equal(await printed(project, "r.score, run(a=2).score"), "330 340");
});

Deno.test("the notebook's functions stand at module level, though they read variables or are defined again", async () => {
  using project = new Project();
  const { code } = await lean(project, [
    "rows = list(range(3))",
    "def total():\n    return sum(rows)",
    "first = total()",
    "md:# Again",
    "rows = rows + [10]\ndef total():\n    return max(rows)",
    "second = total()",
  ], ["first", "second"]);
  assert.match(code, /^def total\(rows\):\n[^]*^def total_v2\(rows\):/m);
  assert.equal(await printed(project, "r.first, r.second"), "3 10");
});

Deno.test("a heading becomes an order, and only prose that describes the code is kept", async () => {
  using project = new Project();
  const steps = [
    "1. Data cleaning",
    "Step 2: Removing the outliers",
    "Evaluation",
    "Sales by month",
    "Results",
  ];
  const { names, code } = await lean(project, [
    "md:# Start",
    "total = abs(1)",
    ...steps.flatMap((title) => [`md:# ${title}\nLet's see what we get!`, "total = total + 1"]),
    "md:# Rounding\nAmounts are kept in cents. As you can see below, it works.",
    "total = round(total)",
  ]);
  assert.deepEqual(names.slice(1, 5), ["clean_data", "remove_outliers", "evaluate_model", "sales_by_month"]);
  assert.match(code, /"""Amounts are kept in cents."""/);
  assert.doesNotMatch(code, /see/);
});

Deno.test("a notebook that is %run is taken in, so the package needs no notebook", async () => {
  using project = new Project();
  project.notebook(
    ["%matplotlib inline\nimport math", "def side(area):\n    return math.sqrt(area)"],
    "common.ipynb",
  );
  await lean(project, ["%run common.ipynb", "length = side(9)"]);
  Deno.removeSync(project.path("common.ipynb"));
  assert.equal(await printed(project, "r.length"), "3.0");
});

Deno.test("a chart that is only shown is returned", async () => {
  using project = new Project();
  const cells = ["import plotly.express as px", "fig = px.bar(y=[1, 2], title='Sales')\nfig.show()"];
  const analysis = await analyzeNotebook(readNotebook(project.notebook(cells)));
  const results = [{ name: "chart_1", output: "chart_1", kind: "chart" as const, cell: 1, why: "" }];
  await writePackage({
    analysis,
    out: project.path("pkg"),
    cwd: project.dir,
    lean: { results, level: "tight" },
  });
  const code = project.read("pkg/src/nb/pipeline.py");
  assert.match(
    code,
    /def plot_sales\(\) -> Any:\n.*\n {4}return fig\n[^]*Results\(sales_figure=sales_figure\)/,
  );
});

Deno.test("a second run starts afresh, though a class or a default keeps a count", async () => {
  using project = new Project();
  const { code } = await lean(project, [
    "class Tally:\n    counts = {'n': 0}\n    def add(self):\n        self.counts['n'] += 1",
    "def note(item, seen=[0]):\n    seen.append(item)\n    return len(seen)",
    "def first(items=[1, 2]):\n    return items[0]",
    "tally = Tally()\ntally.add()\ntotal = tally.counts['n'] + note(1) + first()",
  ], ["total"]);
  assert.match(code, /^def first\(/m);
  assert.equal(await printed(project, "r.total, run().total"), "4 4");
});

Deno.test("an import stays below code that may prepare it, and moves above a filter of warnings", async () => {
  using project = new Project();
  const { code } = await lean(project, [
    "import warnings\nwarnings.simplefilter('ignore')\nimport numpy\nimport sklearnex",
    "from os import environ as env\nenv['MODE'] = 'fast'\nimport scipy",
    "sklearnex.patch_sklearn()\nfrom numpy import mean",
    "total = mean(numpy.ones(2)) + len(scipy.__version__)",
  ], ["total"]);
  assert.match(code, /^import numpy$/m);
  assert.match(code, /MODE[^]*^ +import scipy$/m);
  assert.match(code, /patch_sklearn\(\)[^]*^ +from numpy import mean$/m);
});
