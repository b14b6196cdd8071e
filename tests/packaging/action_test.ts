import assert from "node:assert/strict";
import { join } from "node:path";
import { Project, PYTHON, ROOT } from "../support/project.ts";

const ACTION = Deno.readTextFileSync(join(ROOT, "action.yml"));
const SCRIPT = /^ +run: (.+)$/m.exec(ACTION)[1];

/** Runs the Action's step as a runner would, with this Deno in place of the one that npx fetches. */
async function runAction(project: Project, inputs: Record<string, string>) {
  const variables = [...ACTION.matchAll(/(INPUT_\w+): \$\{\{ inputs\.(\w+) \}\}/g)];
  const env = {
    ...Object.fromEntries(variables.map(([, variable, name]) => [variable, inputs[name] ?? ""])),
    GITHUB_ACTION_PATH: ROOT,
    GITHUB_STEP_SUMMARY: project.write("summary", ""),
    GITHUB_OUTPUT: project.write("output", ""),
    RUNNER_TEMP: project.home,
    DENO: Deno.execPath(),
  };
  const done = await project.run(["bash", "-ec", `npx() { "$DENO" "\${@:3}"; }; ${SCRIPT}`], { env });
  const outputs = Object.fromEntries(project.read("output").split("\n").map((line) => line.split("=")));
  const obeyed = done.out.replace(/^::stop-commands::(.+)$[^]*?^::\1::$/gm, "").match(/^\s*::.*/gm) ?? [];
  return {
    code: done.code,
    text: done.text,
    commands: obeyed.map((line) => line.trim()),
    summary: project.read("summary"),
    outputs,
    report: outputs.report ? [...Deno.readDirSync(outputs.report)].map(({ name }) => name) : [],
  };
}

Deno.test("no input is pasted into the Action's script", () => {
  assert.equal(ACTION.match(/^ +(- )?run:/gm).length, 1);
  assert.match(SCRIPT, /^npx [^{]+action\.ts"$/);
});

Deno.test("analyze annotates, summarizes and fails on an error, whatever the file is called", async () => {
  using project = new Project();
  const name = "-$(touch made) a,b.ipynb";
  project.notebook(["print(total)", "total = 1"], name);
  project.notebook(["x = 1"], "fine.ipynb");
  const done = await runAction(project, { paths: `${name}\nfine.ipynb\n` });
  assert.deepEqual([done.code, done.outputs["exit-code"]], [1, "1"], done.text);
  assert.match(done.commands[0], /^::error file=-\$\(touch made\) a%2Cb.ipynb,line=\d+.*total/);
  assert.match(done.summary, /^## nbproof analyze failed[^]*total/);
  assert.ok(done.report.includes("findings.sarif"));
  assert.throws(() => project.read("made"));
  assert.equal((await runAction(project, { args: "--ignore use_before_def" })).code, 0);
});

Deno.test("verify leaves the full report, and a notebook's words are never obeyed", async () => {
  using project = new Project({ "same.py": "total = 3", "wrong.py": "total = 4" });
  project.write("fails.py", "raise ValueError('\\n::warning::mine\\n```')");
  await project.nbproof(["capture", project.notebook(["total = 3"])]);
  const verify = (pipeline) => runAction(project, { command: "verify", reference: "nb.ipynb", pipeline });

  const same = await verify("same.py");
  assert.deepEqual([same.code, same.commands], [0, []], same.text);
  assert.match(same.summary, /EQUIVALENT/);
  const wrong = await verify("wrong.py");
  assert.equal(wrong.code, 1);
  assert.match(wrong.commands[0], /^::error file=wrong.py,.*total/);
  assert.match(
    wrong.summary,
    /<b>DIFFERS<\/b> wrong.py.*<td>total<\/td><td>cell 1<\/td>.*<td>3<\/td><td>4<\/td>/,
  );
  assert.match(Deno.readTextFileSync(join(wrong.outputs.report, "report.md")), /differs/i);
  const fails = await verify("fails.py");
  assert.deepEqual([fails.code, fails.commands.length], [3, 1], fails.text);
  assert.match(fails.summary, /^````text$[^]*::warning::mine[^]*^````$/m);
});

Deno.test("check annotates the notebook that changed, and only that one", async () => {
  using project = new Project();
  for (const name of ["same.ipynb", "a&b.ipynb"]) {
    await project.nbproof(["capture", project.notebook(["n = 1"], name)]);
  }
  project.notebook(["n = 2"], "a&b.ipynb");
  const done = await runAction(project, { command: "check" });
  assert.deepEqual([done.code, done.commands.length], [1, 1], done.text);
  assert.match(done.commands[0], /^::error file=a&b.ipynb,title=nbproof::.+/);
  assert.ok(done.report.includes("junit.xml"));
});

Deno.test("pipeline takes --lean and leaves its report, and upgrade's changed results stay text", async () => {
  using project = new Project({ "word.txt": "plain" });
  project.notebook(["word = open('word.txt').read()", "shout = word.upper()"]);
  const lean = await runAction(project, {
    command: "pipeline",
    paths: "nb.ipynb",
    args: "--lean --repeat 1",
  });
  assert.deepEqual([lean.code, lean.commands], [0, []], lean.text);
  assert.match(lean.summary, /<b>EQUIVALENT<\/b> nb.ipynb[^]*Results\n +shout/);
  assert.ok(lean.report.includes("report.html"));

  project.write("word.txt", "</table><img>");
  const newer = await runAction(project, { command: "upgrade", paths: "nb-pipeline", python: PYTHON });
  assert.deepEqual([newer.code, newer.commands.length], [1, 1], newer.text);
  assert.match(newer.summary, /<td>shout<\/td>.*&#60;\/TABLE&#62;&#60;IMG&#62;/);
});

Deno.test("a wrong input is an annotation, and exit code 2", async () => {
  using project = new Project();
  const cases = [[{ command: "../mcp" }, /one of/], [{ args: "'" }, /quote/], [
    { paths: "gone.ipynb" },
    /gone/,
  ]];
  for (const [inputs, message] of cases) {
    const done = await runAction(project, inputs);
    assert.equal(done.code, 2, done.text);
    assert.match(done.commands[0], message);
  }
});
