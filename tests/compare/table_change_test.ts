import assert from "node:assert/strict";
import * as fc from "fast-check";
import { compare } from "../../lib/lock/compare/compare.ts";
import { withOrigin } from "../../lib/lock/trial/origins.ts";
import { failuresOf, undecided } from "../../lib/lock/trial/verification.ts";
import { Blobs } from "../../lib/running/record/blobs.ts";
import { causesOf, differenceLine } from "../../lib/tasks/report/wording.ts";
import { captured, verifyScript } from "../proof/scenes.ts";

/** How a CSV file with the `now` rows differs from one with the `was` rows. */
async function outcomeOf(was: unknown[][], now: unknown[][], settings = {}) {
  const [reference, candidate] = [was, now].map((rows) => {
    const outputs = [{ name: "t.csv", role: "file", data: { text: `${rows.join("\n")}\n` }, blobs: [] }];
    return { recording: { outputs }, blobs: new Blobs([]) } as never;
  });
  const { outcome } = (await compare(reference, candidate, settings)).compared[0];
  return { ...outcome, lines: outcome.differences.map(differenceLine) };
}

Deno.test("whatever is removed, added, changed and shuffled, the rows are counted by their key", async () => {
  const fates = fc.array(fc.tuple(fc.constantFrom("same", "same", "removed", "added", "changed"), fc.nat()));
  const counted = fc.asyncProperty(fates, async (edits) => {
    const all = [...edits, ...Array(30).fill(["same", 0])].map(([fate, rank], n) => ({ fate, rank, n }));
    const row = (n: number, more = 0) => [n % 3, `A${n}`, `${n + more}.5`];
    const was = all.filter(({ fate }) => fate !== "added").map(({ n }) => row(n));
    const now = all.filter(({ fate }) => fate !== "removed").sort((a, b) => a.rank - b.rank)
      .map(({ fate, n }) => row(n, fate === "changed" ? 7 : 0));
    const header = ["shop", "order", "price"];
    const { tables, passed } = await outcomeOf([header, ...was], [header, ...now]);
    assert.equal(passed, `${was}` === `${now}`);
    if (passed) return;
    const amounts = ["removed", "added", "changed"].map((one) =>
      all.filter(({ fate }) => fate === one).length
    );
    const [{ removed, added, changed }] = tables;
    // One row in another's place is told more briefly as a change of that row.
    if (tables[0].key.length) assert.deepEqual([removed, added, changed], amounts);
    else assert.equal(amounts[0], amounts[1]);
  });
  await fc.assert(counted, { seed: 1, numRuns: 60 });
});

Deno.test("a key may be two columns, and a table without one is matched by content", async () => {
  const sales = ["n", "s"].flatMap((region) =>
    [1, 2, 3].map((month) => [region === "n" || month < 3, region, `m${month}`, month + 0.5])
  );
  const header = ["open", "region", "month", "sum"];
  const changed = sales.slice(1).with(3, [true, "s", "m2", 5.5]);
  const { lines, tables } = await outcomeOf([header, ...sales], [header, ...changed]);
  assert.deepEqual(lines, [
    "t.csv[region='n', month='m1']: was open='true', sum=1.5, now (absent)",
    "t.csv['sum'][region='s', month='m2']: was 2.5, now 5.5",
  ]);
  assert.deepEqual(tables[0].columns, [{ name: "sum", rows: 1, absolute: 3, relative: 1.2 }]);

  const points = [["x", "y"], [0.5, 1.5], [0.5, 1.5], [2.5, 3.5], [4.5, 5.5]];
  assert.deepEqual((await outcomeOf(points, points.toSpliced(3, 1))).lines, [
    "t.csv[2]: was x=2.5, y=3.5, now (absent)",
  ]);
});

Deno.test("noise and ignored columns are no change, and a new column is told beside the rows", async () => {
  const was = [["id", "v", "name"], ["a", 0.3, "Ada"], ["b", 1.5, "Bo"]];
  const now = [["id", "v", "name", "new"], ["a", 0.1 + 0.2, "Al", 1]];
  const { lines } = await outcomeOf(was, now, { exceptions: [{ glob: "t.csv.name", ignore: true }] });
  assert.deepEqual(lines, [
    "t.csv['new']: was (absent), now object column (1)",
    "t.csv[id='b']: was v=1.5, now (absent)",
  ]);
});

Deno.test("the terminal, the page and accept tell a table, a JSON file and a PDF by what is in them", async () => {
  const script = `import datetime, json, pandas as pd
from matplotlib.backends.backend_pdf import PdfPages
from matplotlib.figure import Figure
sales = pd.DataFrame({'email': [f'p{n}@x.test' for n in range(99)], 'units': range(99)}, index=[f'<A{n}' for n in range(99)])
json.dump({'test': {'auc': 0.6734}, **{f'm{n}': n for n in range(9)}}, open('metrics.json', 'w'))
_figure = Figure((1, 1)); _figure.subplots().plot([1, 4321])
_figure.savefig('one.pdf')
with PdfPages('all.pdf', metadata={'CreationDate': datetime.datetime.now(), 'Title': str(datetime.datetime.now())}) as _pdf:
    _pdf.savefig(_figure)`;
  const toml = '[outputs."sales.email"]\ndigest = true';
  using project = await captured([script], ["--repeat", "2"], { "nbproof.toml": toml });
  const summary = () => project.read(".nbproof/nb/reference/summary.md");
  assert.match(summary(), /test\.auc: 0\.6734/);
  const edit = "\nsales.loc['<A70', 'units'] = 77\nsales = sales.drop('<A12').iloc[::-1]";
  const { out } = await verifyScript(
    project,
    script.replace("6734", "6796").replace("4321", "4322") + edit,
    1,
  );
  await project.nbproof(["report", "-r", "nb.ipynb", "-o", "evidence"]);
  const page = project.read("evidence/report.html");
  for (const text of [out, page.replaceAll("&#39;", "'")]) {
    assert.match(text, /sales: of 99 rows, 1 removed, 1 changed and the order changed; matched by index/);
    assert.match(text, /up to 7 \(10%\)/);
    assert.doesNotMatch(text, /x\.test/);
  }
  assert.match(out, /sales\['units'\]\['<A70'\]: was 70, now 77/);
  for (const name of ["one", "all"]) {
    assert.match(out, new RegExp(`${name}\\.pdf\\[.*was 4321.0, now 4322.0`));
  }
  assert.doesNotMatch(page, /<A70/);
  assert.match((await project.nbproof(["accept"])).out, /\['auc'\]: was 0\.6734, now 0\.6796/);
  assert.match(summary(), /test\.auc: 0\.6796/);
});

Deno.test("among several notebooks, a file of the first comes before a value of the last", () => {
  const parts = [
    { file: "01_clean.ipynb", first: 0, end: 48, writes: ["clean.csv"] },
    { file: "04_report.ipynb", first: 48, end: 60, writes: [] },
  ];
  const [total, file] = [{ name: "total", role: "variable", cell: 55 }, { name: "clean.csv", role: "file" }]
    .map((one) => withOrigin({ ...one, passed: false } as never, { notebook: { parts } } as never));
  const verification = undecided("differs", "", { artifacts: [total], files: [file] });
  assert.deepEqual(failuresOf(verification).map(({ label }) => String(label)), [
    "01_clean",
    "04_report, cell 8",
  ]);
  assert.deepEqual(causesOf(verification), ["The earliest result that differs is clean.csv, from 01_clean."]);
});
