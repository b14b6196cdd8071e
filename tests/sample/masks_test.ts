import assert from "node:assert/strict";
import { Cutter, type RealData } from "../../lib/tasks/sample/cutter.ts";
import { Project, PYTHON } from "../support/project.ts";

const rows = (amount: number, row: (at: number) => string) =>
  Array.from({ length: amount }, (_, at) => `${row(at)}\n`).join("");

/** Cuts the project's files down into its folder `sample`, and then runs `body`. */
async function cutDown(
  project: Project,
  names: string[],
  request: Omit<RealData, "paths"> & { rows: number },
  body?: (cutter: Cutter) => Promise<void>,
) {
  const cutter = new Cutter({ path: PYTHON, why: "" }, project.dir);
  try {
    await cutter.read({
      ...request,
      paths: Object.fromEntries(names.map((name) => [name, project.path(name)])),
    });
    const { files, tables } = await cutter.cut(request.rows);
    for (const [name, file] of files) project.write(`sample/${name}`, Deno.readFileSync(file));
    await body?.(cutter);
    return tables;
  } finally {
    await cutter.close();
  }
}

async function python(project: Project, code: string) {
  // The threads of these libraries now and then abort Python while it shuts down.
  const done = await project.run([PYTHON, "-c", `${code}\nimport os\nos._exit(0)`]);
  assert.equal(done.code, 0, done.text);
}

const PEOPLE = `name,email,phone,code\n${
  rows(60, (at) => `Zoë Quill${at},guest${at}@hotel.test,+31 6 226401${10 + at},${70000 + at}`)
}Will,will@hotel.test,,\nIsa,,,\nPrice,,,\nOdalys,,,\nCumsum,,,\n李小龙,,,\n`;
const SPELLINGS = [
  "ZOE-QUILL7",
  "zoe\u0308_quill7",
  "Zo\\u00eb Quill7",
  "Zo\\\\u00EB Quill7",
  "Zo\\xc3\\xab Quill7",
  "Zo%C3%AB+Quill7",
  "Zo&euml;&nbsp;Quill7",
  "Zo=C3=AB Quill7",
  "ZoÃ« Quill7",
  "line\\nZoë\\tQuill7",
  "mailtoguest7%40hotel%2Etest",
  "+31622640117",
  "0031 (6) 22 64 01 17",
  "06-22640117",
  "C:\\users\\odalys",
  "我见过李小龙了",
];

Deno.test("a masked value is replaced in a table, and found in a file, in any spelling", async () => {
  const notes = [...SPELLINGS, "patient 70007 called", "Will called", "this is a test"];
  using project = new Project({
    "people.csv": PEOPLE,
    "notes.csv": `price,Odalys\n${notes.map((text) => `70007,${text}\n`).join("")}`,
  });
  const code = "print(notes['price'].cumsum().max())  # It will show.";
  await cutDown(project, ["people.csv", "notes.csv"], {
    rows: 100,
    mask: ["Name", "e-mail", "phone", "code"],
    code,
  }, async (cutter) => {
    const found = async (content: string | Uint8Array, name = "a", origin: "user" | "nbproof" = "user") => {
      project.write("searched", content);
      return (await cutter.search(project.path("searched"), name, origin)).found;
    };
    for (const text of SPELLINGS) assert.ok(await found(`see ${text}.`), text);
    assert.ok(await found("", "out/guest7@hotel.test.txt", "nbproof"));
    assert.equal(await found("df[df.name == 'Will']", "a", "nbproof"), "Will");
    assert.equal(await found(`${code} This is a test of 226401.17 and 70007.`), null);
    assert.ok(await found(`{"base64":"${btoa("guest7@hotel.testguest8")}"}`));
    await python(
      project,
      `
import gzip, zipfile, pyarrow as pa, pyarrow.parquet as pq
secret = "guest7@hotel.test"
open("gzip", "wb").write(gzip.compress(secret.encode("utf-32")))
with zipfile.ZipFile("zip", "w", zipfile.ZIP_DEFLATED) as archive: archive.writestr("a.xml", secret * 9)
pq.write_table(pa.table({"a": [1]}).replace_schema_metadata({"by": secret}), "metadata")
pq.write_table(pa.table({"a": [[secret * 9]]}), "cell", compression="zstd", write_statistics=False)`,
    );
    for (const name of ["gzip", "zip", "metadata", "cell"]) {
      assert.ok(await found(Deno.readFileSync(project.path(name))), name);
    }
    for (const name of ["people.csv", "notes.csv"]) {
      assert.equal((await cutter.search(project.path(`sample/${name}`), name, "user")).found, null);
    }
  });
  const [header, ...lines] = project.read("sample/notes.csv").trim().split("\n");
  assert.match(header, /^price,(?!Odalys)[A-Z][a-z]{5}$/);
  assert.doesNotMatch(lines.join("\n"), /quill|guest|hotel|2264|22 64|odalys|李|Will|patient 70007/i);
  assert.equal(lines.at(-1), "70007,this is a test");
  const [name, email, phone] = project.read("sample/people.csv").split("\n")[8].split(",");
  assert.equal(lines[2], `70007,${name}`);
  assert.equal(lines[10], `70007,mailto${email.replace("@", "%40").replace(".", "%2E")}`);
  assert.equal(lines[11], `70007,${phone.replaceAll(" ", "")}`);
});

Deno.test("stray quotes and delimiters hide no value from the mask", async () => {
  const email = (at: number) => `guest${at}@hotel.test`;
  const files = {
    "open.tsv": `id\ttitle\temail\n${
      rows(200, (at) => `${at}\t${at % 2 ? '"Weird' : "plain"}\t${email(at)}`)
    }`,
    "paired.tsv": `id\ttitle\temail\n${
      rows(201, (at) => `${at}\t${['"A', "B", 'C"'][at % 3]}\t${email(1000 + at)}`)
    }`,
    "once.csv": `id,title,email\n${
      rows(202, (at) => `${at},${at ? '"a, b"' : '"12 inch'},${email(2000 + at)}`)
    }`,
    "shifted.csv": `id,title,email,n\n${
      rows(203, (at) => `${at},${["a,", "b,", "c,d,", "a,", ""][at % 5]}${email(3000 + at)},1`)
    }`,
    "single.csv": `who,email,n\n${rows(204, (at) => `'Doe, J',${email(4000 + at)},1`)}`,
    "titled.csv": `Report,2020\n\nid,E-mail,n\n${rows(205, (at) => `${at},${email(5000 + at)},1`)}`,
    "broken.csv": `note,email\n${rows(206, (at) => `"one, ""two""\nthree\n\nfour",${email(6000 + at)}`)}`,
  };
  using project = new Project(files);
  const tables = await cutDown(project, Object.keys(files), { rows: 20, mask: ["email"] });
  for (const name of Object.keys(files)) {
    assert.doesNotMatch(project.read(`sample/${name}`), /guest|hotel/, name);
  }
  assert.deepEqual(tables.map(({ of }) => of), [200, 67, 202, 203, 204, 205, 206]);
  assert.match(project.read("sample/open.tsv"), /^\d+\t"Weird\t\w+@\w+\.\w+$/m);
  assert.match(project.read("sample/broken.csv"), /^note,email\n"one, ""two""\nthree\n\nfour",\w+@/);
});

Deno.test("a stand-in is valid for its type", async () => {
  using project = new Project();
  const forms = `
import datetime as dt, ipaddress, uuid, csv, json, urllib.parse
FORMS = ["%Y-%m-%dT%H:%M:%S.%f+05:30", "%Y-%m-%dT%H:%M:%SZ", "%d/%m/%Y", "%m/%d/%y %I:%M %p", "%d %b %Y", "%B %d, %Y", "%Y%m%d", "%H:%M"]`;
  await python(
    project,
    `${forms}
with open("a.csv", "w") as file:
    out = csv.writer(file)
    out.writerow([f"c{at}" for at in range(14)])
    for n in range(300):
        time = dt.datetime(1950, 1, 1) + n * dt.timedelta(days=61, seconds=4321.5)
        out.writerow([*map(time.strftime, FORMS), uuid.uuid4(), f"10.{n % 256}.3.{n // 2}", f"a.b{n}@{'xy'[n % 2] * 4}.com",
            f"https://me.test/u{n}", n % 2 == 0, json.dumps({"n": n, f"user{n}": "x"})])`,
  );
  await cutDown(project, ["a.csv"], { rows: 300, mask: Array.from({ length: 14 }, (_, at) => `c${at}`) });
  await python(
    project,
    `${forms}
real, sample = ([*csv.reader(open(path))][1:] for path in ("a.csv", "sample/a.csv"))
for row in sample:
    [*map(dt.datetime.strptime, row, FORMS)], ipaddress.ip_address(row[9])
    assert uuid.UUID(row[8]).version == 4 and row[11].startswith("https://") and row[12] in ("True", "False")
    assert "n" in json.loads(row[13]) and "user" not in row[13]
assert len({row[10].split("@")[1] for row in sample}) == 2
for at in [0, 1, 2, 3, 4, 5, 6, 8, 9, 10, 11]:
    assert len({row[at] for row in sample} - {row[at] for row in real}) == 300, at`,
  );
});

Deno.test("what is not masked keeps its value and its type, and metadata is masked", async () => {
  using project = new Project();
  await python(
    project,
    `
import datetime as dt, duckdb, openpyxl, pandas as pd, polars as pl
names = [f"Quill{n}" for n in range(100)]
duckdb.sql("""copy (select i, 'Quill' || i as name, uuid() as tag, uuid() as token, interval (i) month + interval 3 second as span,
    date '12000-01-01' + i::int as far, 'infinity'::timestamp as never from range(100) r(i)) to 'duck.parquet'""")
pl.DataFrame({"i": range(100), "name": pl.Series(names, dtype=pl.Categorical), "boss": pl.Series(names, dtype=pl.Enum(names)),
    "size": pl.Series(["s"] * 100, dtype=pl.Enum(["s", "m", "l"])), "far": [dt.date(9999, 12, 31)] * 100,
    "all": pl.Series([[name] for name in names], dtype=pl.List(pl.Categorical))}).write_parquet("polars.parquet")
frame = pd.DataFrame({"i": range(100), "name": pd.Categorical(names, names, ordered=True), "bin": pd.interval_range(0, 100),
    "at": pd.date_range("2020", periods=100, freq="1001ns", tz="Asia/Tokyo"), "month": pd.period_range("2020", periods=100, freq="M")})
frame.attrs["by"] = "Quill7"
frame.to_parquet("pandas.parquet")
book = openpyxl.Workbook()
book.active.title = "For Quill7"
for row in [["name", "text", "far", "span"], *([name, "=1+1", dt.datetime(9999, 12, 31), dt.timedelta(hours=50)] for name in names)]:
    book.active.append(row)
    book.active.cell(book.active.max_row, 2).data_type = "s"
book.active.cell(5000, 1).number_format = "0.0"
book.save("book.xlsx")`,
  );
  const names = ["duck.parquet", "polars.parquet", "pandas.parquet", "book.xlsx"];
  await cutDown(project, names, { rows: 20, mask: ["name", "token"] });
  await python(
    project,
    `
import datetime as dt, duckdb, openpyxl, pandas as pd, polars as pl, pyarrow.parquet as pq
kept = "select i, tag, span, far, never from "
types = [duckdb.sql(f"from '{folder}/duck.parquet'").types for folder in (".", "sample")]
assert types[0] == types[1], types
assert duckdb.sql(f"{kept} 'sample/duck.parquet' intersect {kept} 'duck.parquet'").shape[0] == 20
assert duckdb.sql("select token from 'sample/duck.parquet' except select token from 'duck.parquet'").shape[0] == 20
cut = pl.read_parquet("sample/polars.parquet")
assert cut["name"].dtype == pl.Categorical and cut["size"].dtype == pl.Enum(["s", "m", "l"])
assert cut["boss"].dtype == pl.Enum(cut["name"].to_list()) and cut["far"][0] == dt.date(9999, 12, 31)
real, frame = pd.read_parquet("pandas.parquet"), pd.read_parquet("sample/pandas.parquet")
pd.testing.assert_frame_equal(frame.drop(columns="name"), real.drop(columns="name").loc[frame.i].reset_index(drop=True))
assert frame.name.is_monotonic_increasing and len(frame.name.cat.categories) == 20 and frame.attrs["by"]
sheet = openpyxl.load_workbook("sample/book.xlsx", data_only=True).active
assert sheet.max_row == 21 and [*sheet.values][-1][1:] == ("=1+1", dt.datetime(9999, 12, 31), dt.timedelta(hours=50))
tables = [pq.read_table(f"sample/{name}.parquet") for name in ("polars", "pandas")]
stored = [[table.schema.metadata, [field.metadata for field in table.schema], table.to_string(preview_cols=9)] for table in tables]
assert "Quill" not in repr([stored, sheet.title, cut.rows()])`,
  );
});

Deno.test("a parent keeps its children, and a row the rows of its own table that it refers to", async () => {
  const files = {
    "customers.csv": `id,referrer_id\n${rows(500, (at) => `${at + 1},${at ? Math.ceil(at / 3) : ""}`)}`,
    "orders.csv": `id,customer_id\n${rows(1500, (at) => `${at + 1},${at * 7 % 500 + 1}`)}`,
    "items.csv": `order_id,sku\n${rows(6000, (at) => `${at * 11 % 1500 + 1},s${at % 700}`)}`,
    "products.csv": `sku,cost\n${rows(700, (at) => `s${at},${at}.5`)}`,
    "log.csv": `event,after\n${rows(900, (at) => `e${at},${at ? `e${at - 1}` : ""}`)}`,
  };
  using project = new Project(files);
  await cutDown(project, Object.keys(files), { rows: 100, mask: [] });
  const column = (name: string, at: number) =>
    project.read(`sample/${name}.csv`).trim().split("\n").slice(1).map((line) => line.split(",")[at]);
  const refersTo = (keys: string[], ids: string[]) =>
    assert.deepEqual(keys.filter((key) => key && !ids.includes(key)), []);
  refersTo(column("customers", 1), column("customers", 0));
  refersTo(column("orders", 1), column("customers", 0));
  refersTo(column("items", 0), column("orders", 0));
  refersTo(column("items", 1), column("products", 0));
  refersTo(column("log", 1), column("log", 0));
  assert.equal(column("orders", 0).length, 3 * column("customers", 0).length);
  assert.equal(column("items", 0).length, 4 * column("orders", 0).length);
  for (const name of ["items", "log"]) {
    assert.ok(column(name, 0).length >= 100 && column(name, 0).length <= 400, name);
  }
});
