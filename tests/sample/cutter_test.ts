import assert from "node:assert/strict";
import { Cutter } from "../../lib/tasks/sample/cutter.ts";
import { Project, PYTHON } from "../support/project.ts";

const MAKE = `
import datetime as dt, json, pandas as pd
people = pd.DataFrame({"id": range(1000, 1600), "Name": [f"Zoë Quill{n}" for n in range(600)],
    "born": [dt.date(1950 + n % 50, 1 + n % 12, 1 + n % 28) for n in range(600)], "plan": ["rare" if n == 431 else "usual" for n in range(600)]})
with open("people.csv", "w", encoding="latin-1", newline="") as file:
    file.write("Export for Zoë Quill5\\r\\n\\r\\n")
    people.to_csv(file, sep=";", index=False, lineterminator="\\r\\n")
visits = pd.DataFrame({"who": pd.array([1000 + n * 7 % 600 for n in range(2000)], "Int16"), "cost": [n / 8 for n in range(2000)]})
visits["doctor"] = pd.Categorical(people.Name[[n % 600 for n in range(2000)]])
visits["born"] = pd.date_range("1990-01-01", periods=2000, tz="UTC")
visits.to_parquet("visits.parquet", compression=None)
with pd.ExcelWriter("book.xlsx") as book:
    people[["Name", "born"]][:300].to_excel(book, sheet_name="all", startrow=1, index=False)
    pd.DataFrame({"rate": [1.5]}).to_excel(book, sheet_name="rates", index=False)
notes = pd.DataFrame({"by": [{"name": f"Ida Nested{n}"} for n in range(700)], "text": [f"Call ZOË QUILL{n % 600}, then Ida Nested3." for n in range(700)]})
notes.to_json("notes.jsonl.gz", orient="records", lines=True)
`;

const CHECK = `
import pandas as pd, sys, re, zipfile, gzip
people = pd.read_csv("people.csv", sep=";", skiprows=2, encoding="latin-1")
visits, book = pd.read_parquet("visits.parquet"), pd.read_excel("book.xlsx", sheet_name=None, header=None)
notes = pd.read_json("notes.jsonl.gz", lines=True)
assert len(visits.merge(people, left_on="who", right_on="id")) == len(visits) >= 30
assert len(people) < 200 and "rare" in set(people.plan) and visits.who.dtype == "Int16"
assert people.id.max() > 1600
assert set(visits.doctor) <= set(people.Name) and len(visits.doctor.cat.categories) == visits.doctor.nunique()
pd.to_datetime(people.born, format="%Y-%m-%d")
assert list(book["all"].iloc[1]) == ["Name", "born"] and book["rates"][0][1] == 1.5
assert all(re.fullmatch(r"Call [A-Z]{3} [A-Z]{5}\\d+, then [A-Z][a-z]{2} \\w+\\.", text) for text in notes.text)
sheets = zipfile.ZipFile("book.xlsx")
stored = [open(name, "rb").read() for name in ("people.csv", "visits.parquet")]
for data in [*stored, gzip.open("notes.jsonl.gz").read(), *map(sheets.read, sheets.namelist())]:
    assert not re.search(rb"(?i)quill|nested", data)
assert stored[0].count(b"\\r\\n") == len(people) + 3
`;

Deno.test("tables of every format are cut down so that they still join, and masked wherever a value turns up", async () => {
  using project = new Project();
  const python = async (code: string, cwd = ".") => {
    const done = await project.run([PYTHON, "-c", code], { cwd });
    assert.equal(done.code, 0, done.text);
  };
  await python(MAKE);
  const names = ["people.csv", "visits.parquet", "book.xlsx", "notes.jsonl.gz"];
  const paths = Object.fromEntries(names.map((name) => [name, project.path(name)]));
  const cutter = new Cutter({ path: PYTHON, why: "" }, project.dir);
  try {
    await cutter.read({
      paths,
      mask: ["name", "born", "id"],
      code: "visits.merge(people, left_on='who', right_on='id')",
    });
    const { files, tables } = await cutter.cut(30);
    assert.deepEqual(tables.map(({ real_columns }) => real_columns), [["plan"], ["cost"], [], ["rate"], [
      "by",
      "text",
    ]]);
    for (const [name, file] of files) project.write(`sample/${name}`, Deno.readFileSync(file));
    await python(CHECK, "sample");
    const again = await cutter.cut(30);
    assert.deepEqual(
      Deno.readFileSync(again.files.get("people.csv")!),
      Deno.readFileSync(files.get("people.csv")!),
    );
    await assert.rejects(
      cutter.read({ paths: { "people.csv": paths["people.csv"] }, mask: ["nmae"] }),
      /No input has a column `nmae`/,
    );
  } finally {
    await cutter.close();
  }
});

Deno.test("a first row that is no header, nested keys, passwords and digested columns are masked too", async () => {
  const rows = (row) => Array.from({ length: 100 }, (_, at) => `${row(at, `real${at}@x.test`)}\n`).join("");
  const files = {
    "people.csv": `email,password,town,code\n${
      rows((at, email) => `${email},realword${at},Realton${at},${String(at).padStart(2, "0")}`)
    }`,
    "visits.csv": rows((at, email) => `${email},${at + 0.5}`),
    "links.jsonl": rows((at) => `{"contacts": {"really${at}@y.test": 1, "count": 1}}`),
  };
  using project = new Project(files);
  const cutter = new Cutter({ path: PYTHON, why: "" }, project.dir);
  try {
    const paths = Object.fromEntries(Object.keys(files).map((name) => [name, project.path(name)]));
    await cutter.read({ paths, mask: ["email", "contacts", "code"], digested: ["town"] });
    const text = [...(await cutter.cut(100)).files.values()].map((file) => Deno.readTextFileSync(file))
      .join();
    assert.doesNotMatch(text, /real(ly|word|ton)?\d/i);
    assert.match(text, /^email,password,town,code\n[^]*"count"/);
  } finally {
    await cutter.close();
  }
});
