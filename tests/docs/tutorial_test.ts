import assert from "node:assert/strict";
import { join } from "node:path";
import { escapeRegExp } from "../../lib/support/text.ts";
import { COMMAND, Project, PYTHON, ROOT } from "../support/project.ts";

const CODE = "orders-pipeline/src/orders/pipeline.py";

/** Runs a line of the tutorial. `cat` and `rm` are done here, since Windows lacks them. */
function replay(project, line) {
  const [program, ...words] = line.split(" ");
  if (program === "cat") return { code: 0, out: `${project.read(words[0]).trimEnd()}\n` };
  if (program === "rm") {
    Deno.removeSync(project.path(words[0]));
    return { code: 0, out: "" };
  }
  // In place of `pip install -e`, which would change the tests' own Python.
  const env = line.startsWith("python -m orders") ? { PYTHONPATH: project.path("orders-pipeline/src") } : {};
  return project.run([...{ nbproof: COMMAND, python: [PYTHON] }[program], ...words], { env });
}

/** A line of `...` stands for any lines, and `...` in a line for the rest of it. */
function patternOf(shown) {
  const lines = shown.split("\n").slice(0, -1).map((line) =>
    line === "..." ? "(?:.*\\n)*" : `${line.split("...").map(escapeRegExp).join(".*")}\\n`
  );
  return new RegExp(`^${lines.join("")}$`);
}

Deno.test("the tutorial does what it shows", async () => {
  const files = ["orders.ipynb", "data/sales.csv", "july/data/sales.csv"].map((
    name,
  ) => [name, Deno.readFileSync(join(ROOT, "examples", name))]);
  using project = new Project(Object.fromEntries(files));
  await project.run(["git", "init", "-q"]);
  const page = Deno.readTextFileSync(join(ROOT, "docs/tutorial.md"));
  const blocks = [...page.matchAll(/^```(\w+)\n([^]*?)^```/gm)];
  assert.ok(blocks.length > 6);
  for (const [, kind, text] of blocks) {
    if (kind === "python") assert.ok(project.read(CODE).includes(text), text);
    if (kind === "diff") {
      const [before, after] = text.split("\n").map((line) => line.slice(1));
      assert.ok(project.read(CODE).includes(before), before);
      project.write(CODE, project.read(CODE).replace(before, after));
    }
    for (const [, line, shown] of kind === "console" ? text.matchAll(/^\$ (.*)\n((?:(?!\$ ).*\n)*)/gm) : []) {
      const { code, out } = await replay(project, line);
      assert.match(out.replaceAll("\r\n", "\n"), patternOf(shown), `${line}\n${out}`);
      assert.equal(code, shown.startsWith("DIFFERS") ? 1 : 0, line);
    }
  }
  assert.match(project.read(".github/workflows/orders.yml"), /NBPROOF_REPOSITORY/);
});
