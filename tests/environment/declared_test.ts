import assert from "node:assert/strict";
import { declaredFor } from "../../lib/running/environment/declared/mod.ts";
import { usable, withLogins, withoutLogins } from "../../lib/running/environment/indexes.ts";
import { nearestPython } from "../../lib/running/environment/pythons.ts";
import { modulesToInstall } from "../../lib/running/environment/imports.ts";
import { analyzeNotebook } from "../../lib/lock/findings/mod.ts";
import { readNotebook } from "../../lib/source/notebook/read.ts";
import { Project } from "../support/project.ts";

function declared(files: Record<string, string>, ...cells: string[]) {
  using project = new Project(files);
  const notebook = readNotebook(project.notebook(cells, "notebooks/nb.ipynb"));
  const found = declaredFor(notebook, project.path("notebooks"), project.dir);
  return JSON.parse(JSON.stringify(found).replaceAll(project.dir, ""));
}

Deno.test("the nearest source that gives a version wins", () => {
  const { requirements, constraints } = declared(
    {
      "uv.lock": '[[package]]\nname = "b"\nversion = "3"\nsource = { registry = "https://pypi.org/simple" }',
      "pyproject.toml": '[project]\ndependencies = ["a==2", "B[fast]>=1"]',
      "environment.yml":
        "dependencies:\n  - conda-forge::pytorch=1.9=py39\n  - c>=1,<2\n  - gcc\n  - pip:\n    - d==4",
    },
    '# /// script\n# dependencies = ["a==1"]\n# ///',
    '!pip install -q --upgrade b "e>=5" {later} > /dev/null  # quietly',
  );
  assert.deepEqual(requirements, ["a==1", "b", "e>=5", "a", "B[fast]", "d==4"]);
  assert.deepEqual(constraints, ["a==1", "e>=5", "b==3", "d==4", "torch==1.9.*", "c>=1,<2"]);
});

Deno.test("a requirements file is read as pip reads it", () => {
  const found = declared({
    "requirements.txt": "\ufeff-r more/base.txt\r\n--extra-index-url=https://example.invalid/s\r\n-e .\r\n" +
      'a==1 \\\r\n  --hash=sha256:00  # why\r\nb==1; python_version < "3.9"\r\nb==2; python_version >= "3.9"',
    "more/base.txt": "-r ../requirements.txt\n./vendor\ngit+https://example.invalid/c.git#egg=c",
  }, "1");
  assert.deepEqual(found.indexes, ["--extra-index-url https://example.invalid/s"]);
  assert.deepEqual(found.requirements, [
    "file:///more/vendor",
    "git+https://example.invalid/c.git#egg=c",
    "-e file://",
    "a==1",
    'b==1; python_version < "3.9"',
    'b==2; python_version >= "3.9"',
  ]);
});

Deno.test("a dependency with a source of its own is not asked of the index", () => {
  const pyproject = `[project]\ndependencies = ["ours", "member"]
[tool.uv.sources]\nours = { git = "https://example.invalid/o", tag = "v1" }\nmember = { workspace = true }
[tool.poetry.dependencies]\npython = "^3.9"\nnear = { path = "libs/near" }\nfar = "^0.4.1"`;
  assert.deepEqual(declared({ "pyproject.toml": pyproject }, "%pip install ours").requirements, [
    "ours @ git+https://example.invalid/o@v1",
    "near @ file:///libs/near",
    "far>=0.4.1,<0.5",
  ]);
  assert.throws(() => declared({ "pyproject.toml": "[project" }, "1"), /pyproject.toml cannot be read/);
});

Deno.test("the project's own modules are never to be installed, and what they import is", async () => {
  using project = new Project({
    "src/utils.py": "import os, tools\nfrom yaml import load\nfrom . import nothing",
    "src/deep/tools/__init__.py": "def f():\n    import scipy.stats as s",
    "matplotlib/lesson.py": "",
  });
  const notebook = readNotebook(project.notebook([
    "import sys, pathlib\nsys.path.append(str(pathlib.Path.cwd().parent / 'src'))\nimport utils, matplotlib",
    "%%writefile made.py\nx = 1",
    "%load_ext autoreload\n%load_ext watermark\nimport made\nfrom google.colab import drive",
  ], "notebooks/nb.ipynb"));
  const cwd = project.path("notebooks");
  assert.deepEqual(modulesToInstall((await analyzeNotebook(notebook)).graph, cwd, cwd), {
    foreign: ["matplotlib", "scipy", "watermark", "yaml"],
    implied: [],
    own: ["utils", "made", "tools"],
  });
});

Deno.test("each kind of file gives its versions", () => {
  const cases: [Record<string, string>, string[]][] = [
    [{ "poetry.lock": '[[package]]\nname = "a"\nversion = "1.2"' }, ["a==1.2"]],
    [{ "Pipfile.lock": '{"default": {"a": {"version": "==1.2"}}, "develop": {"b": {"version": "==2"}}}' }, [
      "b==2",
      "a==1.2",
    ]],
    [{ "pylock.toml": '[[packages]]\nname = "a"\nversion = "1.2"' }, ["a==1.2"]],
    [{ ".binder/requirements.txt": "a==1.2" }, ["a==1.2"]],
    [{ "pyproject.toml": '[dependency-groups]\nx = ["a==1", { include-group = "y" }]\ny = ["a==2"]' }, [
      "a==1",
    ]],
    [{ "pyproject.toml": '[project]\ndependencies = ["a>=1"]', "requirements.txt": "a==1.5" }, ["a==1.5"]],
    [{ "pyproject.toml": '[project]\ndependencies = ["a>=2"]', "requirements.txt": "a==1.5" }, ["a>=2"]],
    [{
      "requirements.txt": "openssl=1.1.1l=h7_0\na=1.2=py39_0\nb @ file:///tmp/build/80/b_1616161616161/work",
    }, [
      "a==1.2.*",
    ]],
    [{ "environment.yml": "dependencies:\n  - a=1.2=py39_0\n  - jpeg=9d\n  - tzdata=2024a=h0" }, [
      "a==1.2.*",
    ]],
    [{ "setup.py": 'setup(python_requires=">=3", version="1.0", install_requires=["a==1.2", "b"])' }, [
      "a==1.2",
    ]],
    [
      {
        "uv.lock":
          `[[package]]\nname = "a"\nversion = "1"\nsource = { registry = "https://pypi.org/simple" }\nresolution-markers = ["os_name == 'nt'"]`,
      },
      ["a==1 ; ((os_name == 'nt'))"],
    ],
  ];
  for (const [files, constraints] of cases) {
    assert.deepEqual(declared(files, "1").constraints, constraints, JSON.stringify(files));
  }
});

Deno.test("Poetry's ranges, extras and markers become pip's", () => {
  const { requirements, constraints, pythons } = declared({
    "pyproject.toml":
      `[tool.poetry.dependencies]\npython = "~3.9"\na = ">=0.8 <1"\nb = "^1.2 || ^2.0"\nc = "^0.0.3"
d = { version = "1.4", extras = ["x"], python = "<3.11" }\ne = { version = "~2.1", optional = true }\nf = "*"`,
  }, "1");
  assert.deepEqual(requirements, [
    "a>=0.8,<1",
    "b>=1.2,<3",
    "c>=0.0.3,<0.0.4",
    "d[x]==1.4 ; (python_full_version < '3.11')",
    "f",
  ]);
  assert.ok(constraints.includes("e>=2.1,<2.2"));
  assert.equal(nearestPython(12, pythons), "3.9");
});

Deno.test("a flag's value is never a package", () => {
  const { requirements, asOf } = declared(
    { "notebooks/pins.in": "pinned==1" },
    "!uv pip install --prerelease allow --some-new-flag value -U a --exclude-newer 2022-08-01",
    "!pip -q install -qr pins.in --no-cache-dir b && pip install -e .[dev]",
    "get_ipython().system('pip install c')",
  );
  assert.deepEqual(requirements, ["a", "pinned==1", "b", "-e file:///notebooks[dev]", "c"]);
  assert.equal(asOf, "2022-08-01");
});

Deno.test("an index that is meant for one package is tied to that one", () => {
  const ours = "https://example.invalid/s";
  const cases: [Record<string, string>, string][] = [
    [{
      "uv.lock": `[[package]]\nname = "ours"\nversion = "1"\nsource = { registry = "${ours}" }
[[package]]\nname = "a"\nversion = "1"\nsource = { registry = "https://pypi.org/simple" }`,
    }, "1"],
    [{}, `%pip install Ours -i ${ours}`],
    [{ "requirements-private.txt": `--index-url ${ours}\nours` }, "1"],
    [{
      "pyproject.toml":
        `[tool.uv.sources]\nours = { index = "o" }\n[[tool.uv.index]]\nname = "o"\nurl = "${ours}"\nexplicit = true`,
    }, "1"],
    [{
      "poetry.lock":
        `[[package]]\nname = "ours"\nversion = "1"\nsource = { type = "legacy", url = "${ours}" }`,
    }, "1"],
    [{
      Pipfile:
        `[[source]]\nname = "pypi"\nurl = "https://pypi.org/simple"\n[[source]]\nname = "o"\nurl = "${ours}"
[packages]\nours = { version = "*", index = "o" }`,
    }, "1"],
  ];
  for (const [files, cell] of cases) {
    const { indexes, sources } = declared(files, cell);
    assert.deepEqual({ indexes, sources }, { indexes: [], sources: { ours: `--index-url ${ours}` } });
  }
  // uv asks the extra indexes first, so the public one must not be among them.
  const both = declared({ "requirements.txt": `-i ${ours}\n--extra-index-url https://pypi.org/simple` }, "1");
  assert.deepEqual(both.indexes, [`--extra-index-url ${ours}`]);
});

Deno.test("a conda channel counts as private unless it is known to be public", () => {
  const open = "[defaults, conda-forge/label/dev, 'https://mirror.invalid/anaconda/pkgs/main/']";
  const cases: [Record<string, string>, string, string[]][] = [
    [{ "environment.yml": `channels: ${open}\ndependencies: [bioconda::a]` }, "1", []],
    [{ "environment.yml": "channels: [ours/label/main, 'https://c.invalid/t/ab-12/main']" }, "1", [
      "ours/label/main",
      "https://c.invalid/main",
    ]],
    [{ "environment.yml": "dependencies: [ours/linux-64::a=1]" }, "1", ["ours"]],
    [{ "requirements.txt": "@EXPLICIT\nhttps://c.invalid/ours/noarch/a-1-0.conda#00" }, "1", [
      "https://c.invalid/ours",
    ]],
    [{}, "%conda install -y -c conda-forge --channel=ours a", ["ours"]],
  ];
  for (const [files, cell, channels] of cases) assert.deepEqual(declared(files, cell).channels, channels);
});

Deno.test("an index is recorded without its login, and is not used without what it lacks", () => {
  const known = { indexes: ["--index-url https://me:pw@example.invalid/a1b2c3d4e5f6g7h8/simple"] };
  const recorded = withoutLogins(known);
  assert.deepEqual(recorded, { indexes: ["--index-url https://example.invalid/***/simple"] });
  assert.deepEqual(withLogins(recorded, known).indexes, known.indexes);
  assert.throws(() => usable(recorded), /needs a token/);
  assert.throws(() => usable(declared({}, "!pip install ours -i $NO_SUCH_INDEX")), /NO_SUCH_INDEX/);
});

Deno.test("no way of asking for a private package leaves its bare name to the public index", () => {
  const ours = "https://example.invalid/s";
  for (
    const setting of [
      `%env PIP_INDEX_URL=${ours}\n!`,
      `!pip config set global.index-url ${ours}\n!`,
      `!PIP_INDEX_URL=${ours} `,
    ]
  ) {
    const { requirements, indexes } = declared({}, `${setting}pip install ours`);
    assert.deepEqual([requirements, indexes], [["ours"], [`--index-url ${ours}`]]);
  }
  const workspace = declared({
    "pyproject.toml": `[tool.uv.sources]\nours = { git = "${ours}" }\nmember = { workspace = true }`,
    "notebooks/pyproject.toml": '[project]\ndependencies = ["ours", "member"]',
  }, "1");
  assert.deepEqual(workspace.requirements, [`ours @ git+${ours}`]);
  assert.equal(
    declared({}, "!pip install git+https://{token}@example.invalid/ours.git -r gone.txt").unread.length,
    2,
  );
  const { indexes, sources } = declared({}, "!pip install --no-index -f wheels ours");
  assert.deepEqual([indexes, sources], [[], { ours: "--find-links file:///notebooks/wheels" }]);
});
