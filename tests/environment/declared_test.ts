import assert from "node:assert/strict";
import { declaredFor } from "../../lib/running/environment/declared.ts";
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
      "uv.lock": '[[package]]\nname = "b"\nversion = "3"\nsource = { registry = "x" }',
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
    "far>=0.4.1,==0.4.*",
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
    own: ["utils", "made", "tools"],
  });
});
