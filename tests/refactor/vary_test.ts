import assert from "node:assert/strict";
import * as fc from "fast-check";
import { variedColumn } from "../../lib/tasks/challenge/vary/columns.ts";
import type { Change } from "../../lib/tasks/challenge/vary/data.ts";
import { openInput, PARQUET_SERVICE } from "../../lib/tasks/challenge/vary/inputs.ts";
import { Worker } from "../../lib/running/python/worker.ts";
import { Project, PYTHON } from "../support/project.ts";

const BOTH: Change = { values: true, drop: "last" };

const CASES: [name: string, before: string, after: string, change?: Change][] = [
  [
    "a.csv",
    '\ufeffid,day,shop,price\r\n1,2024-01-01,"a, b",1.50\r\n2,2024-01-02,"a, b",\r\n3,2024-01-03,"a, b",9.50\r\n4,2024-01-04,voilà,2.00\r\n',
    '\ufeffid,day,shop,price\r\n1,2024-01-01,"a, b",1.98\r\n2,2024-01-02,"a, b",\r\n4,2024-01-04,voilà,2.33\r\n',
  ],
  ["b.csv", "zip;rate\n007;1,5\n008;3,5\n", "zip;rate\n007;1,6\n008;3,3\n", { values: true }],
  ["piped.csv", "id|n\n1|3\n2|4\n", "id|n\n1|4\n2|4\n", { values: true }],
  ["column.csv", "n\n3\n4\n5\n", "n\n4\n4\n"],
  ["labels.tsv", "key\tname\na\tx\nb\ty\n", "key\tname\na\ty\nb\tx\n", { values: true }],
  ["grid.txt", "# a note\n1  10\n2  20\n3  30\n", "# a note\n2  20\n2  20\n"],
  ["poem.txt", "one line\nand voilà\nthe end\n", "one line\nand voilà\n"],
  ["words.txt", "a few words", "a few"],
  [
    "settings.json",
    '{"rate": 0.5, "n": 3, "userId": 7, "gap": NaN, "big": 1.0}',
    '{"rate": 0.45, "n": 4, "userId": 7, "gap": NaN, "big": 0.9}',
  ],
  ["rows.json", '{"rows": [{"v": 1}, {"v": 2}, {"v": 3}]}', '{"rows": [{"v": 2}, {"v": 2}]}'],
  ["rows.jsonl", '{"v": 1}\n{"v": 2}\n{"v": 3}\n', '{"v": 2}\n{"v": 3}\n', { values: false, drop: "first" }],
];

for (const [name, before, after, change = BOTH] of CASES) {
  Deno.test(`${name} stays valid when it is varied`, async () => {
    using project = new Project({ [name]: before });
    const input = await openInput(project.path(name), () => assert.fail());
    assert.ok(await input!.write(change, project.path("varied")));
    assert.deepEqual(
      new TextDecoder("utf-8", { ignoreBOM: true }).decode(Deno.readFileSync(project.path("varied"))),
      after,
    );
  });
}

Deno.test("a varied column keeps its type, its range and its order", async () => {
  const columns = fc.tuple(
    fc.array(fc.integer({ min: -9999, max: 9999 }), { minLength: 2 }),
    fc.constantFrom(0, 2),
  );
  await fc.assert(
    fc.property(columns, ([numbers, decimals]) => {
      const texts = numbers.sort((a, b) => a - b).map((value) => (value / 10 ** decimals).toFixed(decimals));
      const varied = variedColumn("amount", texts);
      assert.ok(varied.every((text) => text.includes(".") === decimals > 0));
      assert.ok(varied.every((text) => +text >= +texts[0] && +text <= +texts.at(-1)!));
      assert.deepEqual(varied.toSorted((a, b) => +a - +b), varied);
    }),
    { seed: 1 },
  );
});

Deno.test("Parquet keeps its schema", async () => {
  using project = new Project();
  const python = (code: string) =>
    project.run([PYTHON, "-c", `import pyarrow as pa, pyarrow.parquet as pq\n${code}`]);
  await python(
    "pq.write_table(pa.table({'id': [1, 2, 3], 'n': pa.array([3, 4, 5], 'int8'), 's': list('abc')}), 'a.parquet')",
  );
  const interpreter = { path: PYTHON, why: "" };
  const worker = new Worker({
    interpreter,
    service: PARQUET_SERVICE,
    cwd: project.dir,
    onText() {},
    onEvent() {},
  });
  try {
    await (await openInput(project.path("a.parquet"), () => worker))!.write(BOTH, project.path("b"));
  } finally {
    await worker.kill();
  }
  const { text } = await python("t = pq.ParquetFile('b').read(); print(t.to_pydict(), t['n'].type)");
  assert.equal(text.trim(), "{'id': [1, 2], 'n': [4, 4], 's': ['a', 'b']} int8");
});
