import assert from "node:assert/strict";
import { loadParser } from "../../lib/source/program/mod.ts";
import { checksIn, lostChecks } from "../../lib/tasks/refactor/checks.ts";
import { Scene } from "./stand_in.ts";

const DRAFT = `
def run():
    assert (df.price > 0).all(), "a refund"
    assert (other.price > 0).all()
    if len(df) < 1000:
        raise ValueError("too few")
    np.testing.assert_allclose(df.share.sum(), 1)
`;
const SHARED = `
FEWEST = 1_000
def check_prices(table):
    if not (table['price'] > 0).all():
        raise ValueError("No price may be negative.")
def run():
    check_prices(orders)
    check_prices(returns)
    assert not len(orders) < FEWEST
    np.testing.assert_allclose(orders["share"].sum(), 1.0)
`;
const PASSES: [what: string, code: string, lost: number][] = [
  ["renamed, reworded and shared", SHARED, 0],
  ["shared, and called once", SHARED.replace("check_prices(returns)", "pass"), 1],
  ["never called", SHARED.replace(/ {4}check_prices.*\n/g, ""), 2],
  ["another limit", SHARED.replace("1_000", "10"), 1],
  ["another operator", SHARED.replace("> 0", ">= 0"), 2],
  ["turned round", SHARED.replace("assert not", "assert"), 1],
  ["always true", DRAFT.replace('.all(), "a', '.all() or True, "a'), 1],
  ["caught", DRAFT.replace(/np\.testing.*/, "try: $&\n    except AssertionError: pass"), 1],
  ["only warns", DRAFT.replace("raise ValueError", "warn"), 1],
];

Deno.test("a check is known by its condition, under any names", async () => {
  const parse = await loadParser();
  const checks = (code: string) => checksIn(new Map([["pipeline.py", parse(code).tree]]));
  for (const [what, code, lost] of PASSES) {
    assert.equal(lostChecks(checks(DRAFT), checks(code)).length, lost, what);
  }
});

const edit = (pattern: string, text: string) =>
  `import re
for path in pipeline.parent.glob('*.py'):
    path.write_text(re.sub(${JSON.stringify(pattern)}, ${JSON.stringify(text)}, path.read_text()))
`;

Deno.test({
  name: "each pass mends the last, until the checks hold and the lock has the new names",
  ignore: Deno.build.os === "windows",
  async fn() {
    const cells = [
      "import csv\nrows = list(csv.DictReader(open('sales.csv')))\namounts = [int(row['amount']) for row in rows]",
      "assert all(amount > 0 for amount in amounts), 'a refund'\nassert len(amounts) != 77, 'a test file'",
      "t = sum(amounts) * 3\nt",
    ];
    const sales = `amount,email\n${
      Array.from({ length: 40 }, (_, at) => `${at + 1},guest${at}@hotel.test\n`).join("")
    }`;
    using scene = new Scene(
      [
        edit(String.raw`\bt\b`, "revenue") + edit("a refund", "guest7@hotel.test"),
        edit("guest7@hotel.test", "a refund") + edit("amount > 0", "amount >= 0"),
        edit("assert all.*", "if min(amounts) <= 0: raise ValueError('a refund')") + edit("!= 77", "!= 78"),
        `${edit("!= 78", "!= 77")}said = 'Refunds are refused, but should count.'`,
      ],
      cells,
      { "sales.csv": sales, ".gitignore": "sales.csv\n" },
    );
    const { refactor, results, stages } = await scene.refactor("--lean", "--sample", "10", "--mask", "email");
    const reasons = [
      /masked value in \w+\.py/,
      /with a zero in the data/,
      /drops or changes.*!= 77/,
      /equivalent/,
    ];
    reasons.forEach((reason, at) =>
      assert.match(refactor.passes[at]?.reason ?? "", reason, refactor.summary)
    );
    assert.deepEqual(refactor.renamed, [{ from: "t", to: "revenue" }]);
    assert.deepEqual(results.map(({ name }) => name), ["revenue"]);
    assert.match(refactor.summary, /t is now revenue[^]*said: Refunds are refused/);
    assert.match(scene.call(1).prompt, /may gain[^]*amount > 0[^]*work of pass 1/);
    assert.doesNotMatch(scene.call(0).prompt, /sweep/);
    assert.match(scene.read("pkg/README.md"), /`revenue`/);
    const { cells: placed } = JSON.parse(scene.read("pkg/cells.json"));
    assert.match(scene.read(`pkg/${placed[2].module}`), new RegExp(`def ${placed[2].function}[^]*\\* 3`));
    assert.ok(stages.some((stage) => stage.function === placed[2].function));
    const run = ["-p", "pkg/src/shop/pipeline.py:run"];
    await scene.nbproof(["verify", ...run, "-r", "pkg/tests/sample"]);
    await scene.nbproof(["verify", "-p", "nb.ipynb", "-r", "pkg/tests/reference"]);
    scene.notebook([...cells.slice(0, 2), cells[2]].with(0, cells[0].replace("list(", "tuple(")));
    await scene.nbproof(["sync", "pkg"]);
    assert.match(scene.read("pkg/tests/reference/summary.md"), /revenue: 2460/);
  },
});
