import assert from "node:assert/strict";
import { openProject } from "../../lib/lock/project/project.ts";
import { mendsOf } from "../../lib/lock/reference/locked_notebook.ts";
import { readNotebook } from "../../lib/source/notebook/read.ts";
import { mended } from "../../lib/source/program/mends/mended.ts";
import { exists } from "../../lib/support/paths.ts";
import { Mender } from "../../lib/tasks/revival/mender.ts";
import { Project, PYTHON } from "../support/project.ts";

/** The code of a notebook in `notebooks/`, after runs that missed each of the `missing` paths. Each file holds its own name. */
async function mendedCode(files: string[], code: string, ...missing: string[]) {
  using project = new Project(Object.fromEntries([".git/HEAD", ...files].map((name) => [name, name])));
  const path = project.notebook([code], "notebooks/nb.ipynb");
  const opened = await openProject(path, project.path("reference"), { python: PYTHON }, {});
  const mender = new Mender(opened);
  for (const name of missing) {
    const evalue = `[Errno 2] No such file or directory: '${name}'`;
    const traceback = code.includes("save(") ? [] : ["File x.py:1, in read_csv()"];
    mender.mend({
      kind: "error",
      ename: "FileNotFoundError",
      evalue,
      traceback,
      cell: opened.notebook.cells[0],
    });
  }
  return mended(opened.notebook, mender.mends).cells[0].source;
}

Deno.test("a path is mended however the code spells it, and no other string changes", async () => {
  const cases: [files: string[], code: string, missing: string[], expected: string][] = [
    [
      ["data/a.csv"],
      "r('/Users/x/p/data/a.csv'); w('/Users/x/p/b.csv')",
      ["/Users/x/p/data/a.csv"],
      'r("../data/a.csv"); w("../b.csv")',
    ],
    [["data/a.csv"], "r(r'C:\\p\\data\\a.csv')", ["C:\\\\p\\\\data\\\\a.csv"], 'r("../data/a.csv")'],
    [
      ["data/a.csv"],
      "B = '/home/x/'\nr(B + 'data/a.csv')",
      ["/home/x/data/a.csv"],
      "B = \"../\"\nr(B + 'data/a.csv')",
    ],
    [["a.csv"], "B = '/home/x/'\nr(B + 'raw/a.csv')", ["/home/x/raw/a.csv"], 'B = "../"\nr(B + "a.csv")'],
    [
      ["data/a.csv"],
      "r(os.path.join('data', 'a.csv'))['data']",
      ["data/a.csv"],
      "r(os.path.join(\"../data\", 'a.csv'))['data']",
    ],
    [["it's/a_1.csv"], "r(f'/home/x/a_{n}.csv')", ["/home/x/a_1.csv"], "r(\"../it's/a_\" f'{n}.csv')"],
    [["data/A.csv.gz", "data/b.csv"], "r('../data/A.csv')", ["../data/A.csv"], 'r("../data/A.csv.gz")'],
    [["data/A.csv"], "r('../data/a.csv')", ["../data/a.csv"], 'r("../data/A.csv")'],
    [["may/a.csv", "june/a.csv"], "r('/home/x/may/a.csv')", ["/home/x/may/a.csv"], 'r("../may/a.csv")'],
    [
      ["data/a.csv"],
      "D = '../input/'\nls(D); r(D + 'a.csv')",
      ["../input/"],
      "D = \"../data/\"\nls(D); r(D + 'a.csv')",
    ],
    [
      ["data/a.csv"],
      "walk('/kaggle/input'); r('/kaggle/input/s/a.csv')",
      ["/kaggle/input/s/a.csv"],
      'walk("../data"); r("../data/a.csv")',
    ],
    [["data/a.csv"], "glob('/Users/x/data/*.csv')", [], 'glob("../data/*.csv")'],
    [["data/a.csv"], "%cd /content/drive/MyDrive/p\nr('a.csv')", [], "%cd ../data\nr('a.csv')"],
    [[], "w('/kaggle/working/out.csv')", [], 'w("out.csv")'],
    [[], "r('a.csv')", ["a.csv"], "r('a.csv')"],
  ];
  for (const [files, code, missing, expected] of cases) {
    assert.equal(await mendedCode(files, code, ...missing), expected);
  }
});

Deno.test("a path in a shell line is mended, unless the command could remove a file", async () => {
  const cases: [files: string[], code: string, expected: string][] = [
    [
      ["data/x.zip"],
      "!unzip -q /content/x.zip -d /content/raw > /dev/null",
      "!unzip -q ../data/x.zip -d raw > /dev/null",
    ],
    [["my data/x.tgz"], "! tar -xzf /content/drive/My\\ Drive/x.tgz", "! tar -xzf '../my data/x.tgz'"],
    [["data/a.csv"], '!cp "/kaggle/input/s/a.csv" /kaggle/working', "!cp ../data/a.csv ."],
    [
      ["x.zip", "old/a.csv"],
      "!unzip /content/x.zip\nglob('/content/x/*.csv')",
      '!unzip ../x.zip\nglob("x/*.csv")',
    ],
    [[], "n = !ls /content/*.csv | wc -l", "n = !ls *.csv | wc -l"],
    [[], "!mkdir /content/a && rm -r /content/b", "!mkdir a && rm -r /content/b"],
    [[], "w('/content/a')\n!rm -rf /content/*", 'w("a")\n!rm -rf /content/*'],
  ];
  for (const [files, code, expected] of cases) assert.equal(await mendedCode(files, code), expected);
  for (const write of ["!cp a /content/drive/MyDrive/x.tgz", "!tar czf /content/drive/MyDrive/x.tgz a"]) {
    assert.equal(await mendedCode(["data/x.tgz"], write), write);
  }
});

Deno.test("a file of the same name is not taken when it may be other data", async () => {
  const cases: [files: string[], path: string][] = [
    [["may/a.csv", "june/a.csv"], "/home/x/a.csv"],
    [["data/raw/a.csv"], "../data/clean/a.csv"],
    [["2023/a.csv"], "/home/x/2024/a.csv"],
    [["raw/a.csv", "clean/README"], "../clean/a.csv"],
  ];
  for (const [files, path] of cases) {
    await assert.rejects(
      mendedCode(files, `r('${path}')`, path),
      (error) => error.exitCode === 4 && error.message.includes(files[0]),
    );
  }
});

Deno.test("an output gets a folder, and never the place of a file with its name", async () => {
  const code = await mendedCode(["results/a.csv"], "save('/Users/x/out/a.csv')", "/Users/x/out/a.csv");
  assert.equal(
    code,
    'import pathlib\npathlib.Path("output").mkdir(parents=True, exist_ok=True)\nsave("output/a.csv")',
  );
});

Deno.test("calls to Colab are taken out, unless the notebook has its own way without it", async () => {
  const code =
    "from google.colab import drive, files\ndrive.mount('/d')\nup = files.upload()\nif up['a.csv']:\n    files.download('b')";
  assert.equal(
    await mendedCode([], code),
    `import pathlib\n\nup = {"a.csv": pathlib.Path("a.csv").read_bytes()}\nif up['a.csv']:\n    pass`,
  );
  const own =
    "try:\n    from google.colab import drive\n    drive.mount('/d')\nexcept ImportError:\n    pass";
  assert.equal(await mendedCode([], own), own);
});

Deno.test("nbconvert's export has a cell for each of the notebook's", () => {
  using project = new Project({
    "nb.py":
      "#!/usr/bin/env python\n\n# In[ ]:\n\na = 1\n\n# It's prose.\n\n# In[12]:\n\nb = 2\n\n# In[*]:\n\nc = 3\n",
  });
  assert.deepEqual(readNotebook(project.path("nb.py")).cells.map(({ source }) => source[0]), [
    "#",
    "a",
    "b",
    "c",
  ]);
});

Deno.test("--revive gives a package that has the mends, and a lock that keeps them", async () => {
  using project = new Project({
    ".git/HEAD": "",
    "may/units.txt": "3 4",
    "june/units.txt": "5",
    "data/rate.txt": "2",
    "src/tools.py": "def total(text): return sum(map(int, text.split()))",
  });
  const outputs = [{ output_type: "stream", name: "stdout", text: "14\n" }];
  project.notebook([
    "from google.colab import drive\ndrive.mount('/content/drive')\nimport tools",
    "rate = int(open('/content/drive/MyDrive/rate.txt').read())",
    { source: "total = rate * tools.total(open('/home/ann/units.txt').read())\nprint(total)", outputs },
    "with open('out/total.txt', 'w') as file:\n    file.write(str(total))",
  ], "notebooks/nb.ipynb");
  const saved = project.read("notebooks/nb.ipynb");
  const command = [
    "pipeline",
    "notebooks/nb.ipynb",
    "--keep",
    "total,out/total.txt",
    "-o",
    "pkg",
    "--package",
    "pkg",
    "--jobs",
    "1",
  ];
  assert.match((await project.nbproof([...command, "--revive"], 4)).text, /june.* or may[^]*--map/);
  assert.ok(!exists(project.path("notebooks/out")));

  const { json } = await project.nbproof([...command, "--map", "/home/ann=may", "--json"]);
  assert.deepEqual(json.mends.map(({ kind, cell }) => [kind, cell]), [
    ["path", 2],
    ["colab", 0],
    ["module_path", 0],
    ["path", 1],
    ["folder", 3],
  ]);
  assert.match(
    json.verify.notes.join("\n"),
    /With these paths, the run agrees with the saved text of 1 of 1 cell/,
  );
  assert.equal(project.read("notebooks/nb.ipynb"), saved);
  await project.nbproof(["check", "."]);
  const alone = await project.run([PYTHON, "-c", "from pkg.pipeline import run; print(run().total)"], {
    env: { PYTHONPATH: "pkg/src" },
  });
  assert.match(alone.text, /14\n$/);
});

Deno.test("a mend ends when the missing path is there", () => {
  using project = new Project({ "a.csv": "" });
  const mends = ["a.csv", "b.csv"].map((from) => ({
    kind: "path",
    from,
    to: `data/${from}`,
    wasMissing: true,
  }));
  const lock = { notebook: {}, capture: { mends }, conditions: { cwd: project.dir } };
  assert.deepEqual(mendsOf(lock), [mends[1]]);
});
