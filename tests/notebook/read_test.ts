import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { readNotebook } from "../../lib/source/notebook/read.ts";
import { sourceLines } from "../../lib/source/notebook/source_lines.ts";
import { UserError } from "../../lib/support/errors.ts";
import { notebookJson, Project } from "../support/project.ts";
import { CLEAN, SAVED, SOURCES, TYPES } from "./samples.ts";

for (const [name, content] of Object.entries(SAVED)) {
  Deno.test(`reads like the clean file: ${name}`, () => {
    using project = new Project();
    const { cells, language } = readNotebook(project.write(name, content));
    assert.equal(language, "python");
    assert.deepEqual(
      cells.map((cell) => [cell.type, cell.source, cell.executionCount]),
      SOURCES.map((source, at) => [TYPES[at], source, null]),
    );
  });
}

const nested = (levels: number) =>
  `{"cells": [], "metadata": ${"[".repeat(levels - 1)}${"]".repeat(levels - 1)}}`;
const CONFLICT = "<<<<<<< HEAD\nours\n=======\ntheirs\n>>>>>>> other\n";

const REFUSED: [cause: RegExp, content: string | Uint8Array, name?: string][] = [
  [/is empty/, ""],
  [/is empty/, "\ufeff \r\n"],
  [/is empty/, new Uint8Array(4096)],
  [/merge conflict at line 5/, CLEAN.replace('   "id": "c0",\n', CONFLICT)],
  [/merge conflict at line 1/, CONFLICT.replaceAll("\n", "\r\n")],
  [/merge conflict at line 2/, `# %%\n${CONFLICT}`, "nb.py"],
  [/Git LFS/, "version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 12\n"],
  [/web page/, "\n\n<!DOCTYPE html>\n<html></html>"],
  [/archive/, "PK\x03\x04"],
  [/archive/, Uint8Array.of(0x1f, 0x8b, 8, 0)],
  [/not UTF-8 text at line 2/, Buffer.from("# %%\ncity = 'Málaga'\n", "latin1"), "nb.py"],
  [/UTF-16 without a byte-order mark/, Buffer.from(CLEAN, "utf16le")],
  [/no JSON object/, "404: Not Found"],
  [/no list of cells/, '{"name": "package"}'],
  [/no list of cells/, "[]"],
  [/not valid JSON/, CLEAN.replace('"c1",', '"c1"')],
  [/not valid JSON/, CLEAN + CLEAN],
  [/format 5/, '{"cells": [], "nbformat": 5}'],
  [/its 1st cell is not a JSON object/, '{"cells": [null]}'],
  [/source that is not text/, '{"cells": [{"cell_type": "code", "source": ["a", 1]}]}'],
  [/its 2nd cell looks like code but has the cell_type "Code"/, CLEAN.replace('"code"', '"Code"')],
  [/200 levels/, nested(201)],
  [/200 levels/, nested(100_000)],
  [/50,000/, `{"cells": [${Array(50_001).fill('{"cell_type": "raw"}')}]}`],
  [/50,000/, "# %%\n".repeat(50_001), "nb.py"],
];

const refusal = (cause: RegExp) => (error: unknown) => {
  assert.ok(error instanceof UserError && error.exitCode === 2 && error.nextStep, String(error));
  assert.match(error.message, cause);
  return true;
};

Deno.test("what is no notebook is refused with its cause", () => {
  using project = new Project();
  for (const [cause, content, name = "nb.ipynb"] of REFUSED) {
    assert.throws(() => readNotebook(project.write(name, content)), refusal(cause));
  }
  assert.throws(() => readNotebook(project.path("typo.ipynb")), refusal(/does not exist/));
  assert.throws(() => readNotebook(project.dir), refusal(/is a folder/));
  Deno.truncateSync(project.path("nb.ipynb"), 513 * 2 ** 20);
  assert.throws(() => readNotebook(project.path("nb.ipynb")), refusal(/512 MiB/));
  assert.deepEqual(readNotebook(project.write("nb.ipynb", nested(200))).cells, []);
});

Deno.test("a file is called cut off wherever it was cut", () => {
  using project = new Project();
  for (
    const name of [
      "numbers.ipynb",
      "escaped.ipynb",
      "one line.ipynb",
      "byte-order mark.ipynb",
      "utf-16.ipynb",
    ]
  ) {
    const bytes = Deno.readFileSync(project.write(name, SAVED[name]));
    for (let length = 4; length < bytes.length - 2; length++) {
      assert.throws(
        () => readNotebook(project.write("nb.ipynb", bytes.subarray(0, length))),
        refusal(/is cut off/),
        `${name}, ${length}`,
      );
    }
  }
});

Deno.test("text that only looks like damage is read", () => {
  using project = new Project();
  const sources = [CONFLICT, "[".repeat(300), "NaN", "<html>", "\ufffd"];
  assert.deepEqual(readNotebook(project.notebook(sources)).cells.map((cell) => cell.source), sources);
});

Deno.test("a marker counts only between statements", () => {
  using project = new Project();
  const cells = [
    'text = """\n# %%\n"""',
    "def f():\n    a = 1\n# %%\n    return a",
    "values = [\n# %%\n    1,\n]",
  ];
  const { format, cells: read } = readNotebook(project.write("nb.py", cells.join("\n# %%\n")));
  assert.deepEqual([format, read.map((cell) => cell.source)], ["percent", cells]);
  assert.equal(readNotebook(project.write("nb.py", "x = 1\n")).format, "script");
});

Deno.test("the language is found wherever the file names it", () => {
  using project = new Project();
  for (
    const [metadata, language] of [
      [{ kernelspec: { name: "ir", language: "R" } }, "r"],
      [{ kernelspec: { name: "ir" } }, "r"],
      [{ kernelspec: { name: "julia-1.10" } }, "julia"],
      [{ kernelspec: { name: "conda-env-py" }, language_info: { name: "python3" } }, "python"],
    ]
  ) {
    assert.equal(
      readNotebook(project.write("nb.ipynb", JSON.stringify({ ...notebookJson([]), metadata }))).language,
      language,
    );
  }
});

Deno.test("each line of a source is traced to its line of the file", () => {
  using project = new Project();
  for (const [name, content] of Object.entries(SAVED).filter(([, content]) => typeof content === "string")) {
    const [, [, total], [price]] = sourceLines(readNotebook(project.write(name, content)));
    const lines = project.read(name).split("\n");
    assert.ok(lines[total - 1].includes("total =") && lines[price - 1].includes("price ="), name);
  }
});
