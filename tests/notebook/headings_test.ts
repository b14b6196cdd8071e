import assert from "node:assert/strict";
import { headingsOf } from "../../lib/source/notebook/headings.ts";

const headings = (...sources: string[]) =>
  headingsOf(sources.map((source, index) => ({
    index,
    type: source.startsWith("code:") ? "code" : "markdown",
    source,
    executionCount: null,
    tags: [],
    outputs: [],
  })));

Deno.test("headings are read from Markdown and HTML, and never from code", () => {
  const found = headings(
    "Report\n======",
    "## **Clean** `raw_df` [data](x.html) ##\n```python\n# a comment\n```\n- an item\n---",
    "code:\n# no heading",
    "Last words.\n\n<center><h2 id='x'>Part <b>2</b></h2></center>",
    "<div id='end'></div>\n# a < b & c",
  );
  assert.deepEqual(
    found.map(({ cell, level, plainTitle, followsText }) => [cell.index, level, plainTitle, followsText]),
    [
      [0, 1, "Report", false],
      [1, 2, "Clean raw_df data", false],
      [3, 2, "Part 2", true],
      [4, 1, "a < b & c", false],
    ],
  );
});

Deno.test("a section's prose runs up to the next heading or code cell", () => {
  const found = headings("# A\nDo *not* fill\nunits.", "- one\n- two\n\n## B", "code:", "About the output.");
  assert.deepEqual(found.map(({ prose }) => prose), [["Do not fill units.", "one", "two"], []]);
});

Deno.test("Markdown that is nested without end is still read", () => {
  const found = headings(
    `# A\n${">".repeat(20_000)} x\n\n${"- ".repeat(10_000)}x\n\n${"*_[".repeat(20_000)}\n\n# B`,
  );
  assert.deepEqual(found.map(({ title }) => title), ["A", "B"]);
});
