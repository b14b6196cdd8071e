import assert from "node:assert/strict";
import { basename } from "node:path";
import { findNotebooks } from "../../lib/source/notebook/find_notebooks.ts";
import { storedForm } from "../../lib/source/notebook/percent.ts";
import { readNotebook } from "../../lib/source/notebook/read.ts";
import { sourceLines } from "../../lib/source/notebook/source_lines.ts";
import { Project } from "../support/project.ts";

const JUPYTEXT = "# ---\n# jupyter:\n#   kernelspec:\n#     name: lab\n# ---\n\n";
const DATABRICKS = "# Databricks notebook source\n";

const STORED: [header: string, marker: string, stored: string, source: string][] = [
  [
    JUPYTEXT,
    "# %%",
    "# ! ls -l \\\n#   data\nif x:\n    # %time f()",
    "! ls -l \\\n  data\nif x:\n    %time f()",
  ],
  [JUPYTEXT, "# %%", "# mkdir out", "mkdir out"],
  [JUPYTEXT, "# %%", '# # %time off\ntext = """\n# !kept\n"""', '# %time off\ntext = """\n# !kept\n"""'],
  [JUPYTEXT, '# %% magic_args="-e" language="bash"', "# ls\n#\n# pwd", "%%bash -e\nls\n\npwd"],
  [JUPYTEXT, '# %% tags=["active-ipynb"]', "# shown = 1", "shown = 1"],
  ["", '# %% {"language": "sh"}', "# ls", "%%sh\nls"],
  ["", "# %%", "# !rm -r data", "# !rm -r data"],
  [DATABRICKS, "", "# MAGIC %run ./shared", "%run -i ./shared"],
  [DATABRICKS, "", "# MAGIC %sh\n# MAGIC ls", "%%sh\nls"],
  [DATABRICKS, "", "# MAGIC %python\n# MAGIC x = 1", "# %python\nx = 1"],
];

Deno.test("code that a Python file keeps in comments is restored, and stored again the same way", () => {
  using project = new Project();
  for (const [header, marker, stored, source] of STORED) {
    const { cells } = readNotebook(project.write("nb.py", `${header}${marker}\n${stored}\n`));
    assert.deepEqual(cells.map((cell) => cell.source), [source]);
    assert.equal(storedForm("code", source, header, marker), stored);
  }
});

const MARKDOWN = {
  "jupytext.md": `---\njupyter:\n  kernelspec:\n    name: lab\n---\n\n# Title\n\n~~~python\nprose\n~~~

\`\`\`python tags=["parameters"]\nn = 1\n\`\`\`\n\n\`\`\`bash\nls\n\`\`\`\n`,
  "myst.md": `---\nkernelspec:\n  name: lab\n---\n\n# Title\n\n\`\`\`python\nprose\n\`\`\`

\`\`\`{code-cell} ipython3\n---\ntags:\n  - parameters\n---\nn = 1\n\`\`\`\n\n\`\`\`\`{code-cell}\n%%bash\nls\n\`\`\`\`\n`,
  "quarto.qmd": `---\njupyter: lab\n---\n\n# Title\n\n\`\`\`python\nprose\n\`\`\`

\`\`\`{python}\n#| tags: [parameters]\nn = 1\n\`\`\`\n\n\`\`\`{bash}\nls\n\`\`\``,
};

for (const [name, text] of Object.entries(MARKDOWN)) {
  Deno.test(`a Markdown notebook is read with either line end: ${name}`, () => {
    using project = new Project();
    for (const saved of [text, text.replaceAll("\n", "\r\n")]) {
      const notebook = readNotebook(project.write(name, saved));
      const [prose, ...code] = notebook.cells;
      assert.match(prose.source, /^# Title[^]*prose\n...$/);
      assert.deepEqual(code.map(({ source, tags }) => [source, tags]), [["n = 1", ["parameters"]], [
        "%%bash\nls",
        [],
      ]]);
      assert.deepEqual([notebook.kernelName, notebook.language], ["lab", "python"]);
      const lines = sourceLines(notebook).map((numbers) => text.split("\n")[numbers.at(-1) - 1]);
      assert.deepEqual(lines.slice(1), ["n = 1", "ls"]);
    }
  });
}

Deno.test("Quarto's options decide whether a cell runs, and may fail", () => {
  using project = new Project({
    "nb.qmd": "```{python}\n#| eval: false\na\n```\n```{python}\n#| error: true\nb\n```",
  });
  const { cells } = readNotebook(project.path("nb.qmd"));
  assert.deepEqual(cells.map(({ tags }) => tags), [["skip-execution"], ["raises-exception"]]);
});

Deno.test("a folder's Markdown counts only where it names Jupyter and has no .ipynb beside it", () => {
  using project = new Project({
    ...MARKDOWN,
    "README.md": "```python\nx\n```",
    "NOTES.md": "# Notes",
    "myst.ipynb": "",
  });
  assert.deepEqual(findNotebooks([project.dir]).map((path) => basename(path)), [
    "jupytext.md",
    "myst.ipynb",
    "quarto.qmd",
  ]);
  assert.throws(() => readNotebook(project.path("NOTES.md")), /no code cell/);
});
