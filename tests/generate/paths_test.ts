import assert from "node:assert/strict";
import { pipeline } from "../../lib/commands/pipeline.ts";
import { verify } from "../../lib/commands/verify.ts";
import { exists } from "../../lib/support/paths.ts";
import { Project, PYTHON } from "../support/project.ts";
import { python } from "./draft.ts";

const DATA = {
  "data/plain.txt": "1",
  "data/2026-10.txt": "2",
  "raw/joined.txt": "3",
  "parts/a.txt": "4",
  "parts/b.txt": "5",
  "notebooks/beside.txt": "6",
};

/** Each way to build a path that `run()` can take over. */
const CELLS = [
  "import glob, os\nfrom pathlib import Path\nMONTH = '2026-10'\nRAW = '../raw/'",
  "def number(path):\n    with open(path) as file:\n        return int(file.read())",
  "root = Path.cwd().parent\nplain = int((root / 'data' / 'plain.txt').read_text())",
  "monthly = number('../data/%s.txt' % MONTH) + number(RAW + 'joined.txt') + number('beside.txt')",
  "listed = sum(number(path) for path in sorted(glob.glob(os.path.join('..', 'parts', '*.txt'))))",
  "total = plain + monthly + listed",
  "for name in ('x', 'y'):\n    path = f'../out/{name}.txt'\n    Path(path).write_text(str(total))",
];

function repository(files: Record<string, string>, cells: string[]) {
  const project = new Project({ "nbproof.toml": "", ...files });
  const notebook = project.notebook(cells, "notebooks/nb.ipynb");
  const prove = () =>
    pipeline(notebook, {
      keep: ["total", "*.txt"],
      out: project.path("pkg"),
      python: PYTHON,
      repeat: 1,
      jobs: 1,
    });
  /** A copy of the data, with each number ten times as large. */
  const copyTo = (folder: string) => {
    for (const [name, text] of Object.entries(files)) project.write(`${folder}/${name}`, text && `${text}0`);
  };
  const total = async (cwd: string, keywords = "") =>
    Number(
      (await python(project, ["-c", `from nb.pipeline import run; print(run(${keywords}).total)`], 0, cwd))
        .out,
    );
  return Object.assign(project, { prove, copyTo, total });
}

Deno.test("a lean package takes its paths from its root and its keywords", async (t) => {
  using project = repository({ ...DATA, "out/.keep": "" }, CELLS);
  const { verdict, paths, verify: { notes } } = await project.prove();
  assert.deepEqual(notes, []);
  assert.equal(verdict, "equivalent");
  assert.doesNotMatch(project.read("pkg/src/nb/pipeline.py"), /\.\.\/|works_in|cwd\(/);
  const keywordOf = (file: string) => paths.find(({ path }) => path === file)?.parameter;
  project.copyTo("copy [1]");
  Deno.removeSync(project.path("copy [1]/out"), { recursive: true });

  await t.step(
    "it finds the nearest folder with its inputs, and makes the folders of its outputs",
    async () => {
      assert.deepEqual([await project.total("pkg/src"), await project.total("copy [1]/raw")], [21, 210]);
      assert.deepEqual([project.read("out/x.txt"), project.read("copy [1]/out/y.txt")], ["21", "210"]);
    },
  );

  await t.step("each file has a keyword, and a parameter still picks its file", async () => {
    assert.deepEqual(
      paths.filter(({ role }) => role === "read").map(({ path }) => path).sort(),
      Object.keys(DATA).sort(),
    );
    project.write("data/2026-11.txt", "1002");
    const moved = ["data/plain.txt", "parts"].map((path, at) =>
      `${keywordOf(at ? "parts/a.txt" : path)}='copy [1]/${path}'`
    );
    assert.equal(
      await project.total(".", `MONTH='2026-11', RAW='copy [1]/raw', ${moved}`),
      10 + 1002 + 30 + 6 + 90,
    );
  });

  await t.step("a path that is typed starts at the shell's folder", async () => {
    await python(
      project,
      ["-m", "nb", "--root", "../..", `--${keywordOf("data/plain.txt")}`, "joined.txt"],
      0,
      "copy [1]/raw",
    );
    assert.equal(JSON.parse(project.read("copy [1]/raw/results/results.json")).total, 50);
  });

  await t.step("its trial fails a path that starts at the working directory", async () => {
    const code = project.read("pkg/src/nb/pipeline.py");
    project.write("pkg/src/nb/pipeline.py", `${code}\nopen("beside.txt").close()\n`);
    const tried = await verify({ pipeline: `${project.path("pkg/src/nb/pipeline.py")}:run`, python: PYTHON });
    assert.match(tried.reason, /FileNotFoundError/);
  });
});

Deno.test("code that relies on its folder works there, also once the notebooks are gone", async () => {
  using project = repository({ "data/a_1.txt": "1", "data/b.txt": "2" }, [
    "import glob, os",
    "sizes = [int(path.split('_')[1][0]) * len(path) for path in glob.glob('../data/*_*.txt')]",
    "settings = dict(file=os.environ.get('NO_SUCH_SETTING', '../data/b.txt'))",
    "import linecache\nmore = int(linecache.getline('../extra/c.txt', 1)) if os.path.exists('../extra/c.txt') else 0",
    "total = more + sum(sizes) + int(open(settings['file']).read())\nopen('../seen.txt', 'w').write('1');",
  ]);
  // The data lies on another disk.
  Deno.renameSync(project.path("data"), `${project.home}/disk`);
  Deno.symlinkSync(`${project.home}/disk`, project.path("data"), { type: "dir" });
  const { verdict, paths } = await project.prove();
  assert.deepEqual([verdict, paths.map(({ path }) => path)], ["equivalent", ["data/b.txt", "seen.txt"]]);
  Deno.removeSync(project.path("notebooks"), { recursive: true });
  project.copyTo("copy");
  assert.deepEqual([await project.total("."), await project.total("copy")], [17, 35]);
  assert.equal(await project.total(".", "c_txt='copy/data/b.txt'"), 37);
  const tried = await verify({ pipeline: `${project.path("pkg/src/nb/pipeline.py")}:run`, python: PYTHON });
  assert.equal(tried.verdict, "equivalent");
  assert.ok(!exists(project.path("notebooks")) && !exists(project.path("copy/notebooks")));
});

Deno.test("a package's run gets nothing that a plain Python lacks", async () => {
  using project = repository({ "notebooks/beside.py": "" }, [
    "total = 1 + 2\nopen('a.txt', 'w').write('1');",
  ]);
  await project.prove();
  const path = project.path("pkg/src/nb/pipeline.py");
  const code = project.read("pkg/src/nb/pipeline.py");
  const reasonWith = async (line: string) => {
    project.write("pkg/src/nb/pipeline.py", `${code}\n${line}\n`);
    return (await verify({ pipeline: `${path}:run`, python: PYTHON })).reason;
  };
  assert.match(await reasonWith("display(1)"), /NameError/);
  assert.match(
    await reasonWith(`import os; os.chdir(${JSON.stringify(project.path("notebooks"))}); import beside`),
    /ModuleNotFoundError/,
  );
});
