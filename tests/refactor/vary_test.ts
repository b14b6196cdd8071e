import assert from "node:assert/strict";
import * as fc from "fast-check";
import { type Change, InputFiles } from "../../lib/tasks/challenge/input_files.ts";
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

/** Runs `body` with a function that varies a file of the project, and gives the name of the result. */
async function varying(
  project: Project,
  body: (vary: (name: string, change: Change) => Promise<string>) => Promise<void>,
) {
  const files = new InputFiles({ path: PYTHON, why: "" }, project.dir);
  try {
    await body(async (name, change) => {
      const input = await files.open(project.path(name));
      return await input!.write(change, project.path(`varied-${name}`)) ? `varied-${name}` : name;
    });
  } finally {
    await files.close();
  }
}

Deno.test("a text file stays valid when it is varied", async () => {
  using project = new Project(Object.fromEntries(CASES));
  const decoder = new TextDecoder("utf-8", { ignoreBOM: true });
  await varying(project, async (vary) => {
    for (const [name, , after, change = BOTH] of CASES) {
      assert.equal(decoder.decode(Deno.readFileSync(project.path(await vary(name, change)))), after, name);
    }
  });
});

Deno.test("a varied column keeps its type, its range and its order", async () => {
  const columns = fc.tuple(
    fc.array(fc.integer({ min: -9999, max: 9999 }), { minLength: 2 }),
    fc.constantFrom(0, 2),
  );
  using project = new Project();
  await varying(project, (vary) =>
    fc.assert(
      fc.asyncProperty(columns, async ([numbers, decimals]) => {
        const texts = numbers.sort((a, b) => a - b).map((value) =>
          (value / 10 ** decimals).toFixed(decimals)
        );
        project.write("a.csv", ["amount", ...texts].join("\n"));
        const varied = project.read(await vary("a.csv", { values: true })).split("\n").slice(1);
        assert.ok(varied.every((text) => text.includes(".") === decimals > 0));
        assert.ok(varied.every((text) => +text >= +texts[0] && +text <= +texts.at(-1)!));
        assert.deepEqual(varied.toSorted((a, b) => +a - +b), varied);
      }),
      { seed: 1 },
    ));
});

Deno.test("Parquet keeps its schema, and a workbook its sheets", async () => {
  using project = new Project();
  const python = (code: string) =>
    project.run([PYTHON, "-c", `import openpyxl, pyarrow as pa, pyarrow.parquet as pq\n${code}`]);
  await python(`
pq.write_table(pa.table({'id': [1, 2, 3], 'n': pa.array([3, 4, 5], 'int8'), 's': list('abc')}), 'a.parquet')
book = openpyxl.Workbook()
for row in [['id', 'n'], [1, 3], [2, 4], [3, 5]]: book.active.append(row)
book.save('a.xlsx')`);
  await varying(project, async (vary) => {
    for (const name of ["a.parquet", "a.xlsx"]) await vary(name, BOTH);
  });
  const { text } = await python(`
t = pq.ParquetFile('varied-a.parquet').read()
print(t.to_pydict(), t['n'].type, [*openpyxl.load_workbook('varied-a.xlsx')['Sheet'].values])`);
  assert.equal(
    text.trim(),
    "{'id': [1, 2], 'n': [4, 4], 's': ['a', 'b']} int8 [('id', 'n'), (1, 4), (2, 4)]",
  );
});
