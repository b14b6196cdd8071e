import assert from "node:assert/strict";
import { compactJson } from "../../lib/mcp/compact_json.ts";
import { inToolWords } from "../../lib/mcp/tool_words.ts";
import { CAPTURE_FLAGS } from "../../lib/lock/options/prove_flags.ts";
import { referencesBelow } from "../../lib/lock/reference/find_reference.ts";
import { exists } from "../../lib/support/paths.ts";
import { shellJoin } from "../../lib/support/text.ts";
import { Project } from "../support/project.ts";
import { isAlive, startAgent, until } from "./agent.ts";

Deno.test("proving", async (t) => {
  using project = new Project();
  await using agent = await startAgent(project, ["--root", "."]);
  const json = async (name: string, args: Record<string, unknown>) =>
    JSON.parse(await agent.call(name, args));

  await t.step("an agent proves its own rewrite, and a verdict is no error", async () => {
    const notebook = project.notebook(["total = sum(range(5))", "half = total / 2"]);
    assert.deepEqual((await json("analyze_notebook", { notebook, full: true })).edges[0].names, ["total"]);
    assert.equal((await json("verify_pipeline", { pipeline: "p.py:run" })).verdict, "reference_invalid");
    const { reference_dir: reference } = await json("capture_reference", {
      notebook,
      artifacts: "total,half",
    });
    project.write("p.py", "def run():\n    return dict(sum=10, half=5.001)");
    const verify = (args = {}) =>
      json("verify_pipeline", { reference, pipeline: "p.py:run", rename: { total: "sum" }, ...args });
    const { verdict, artifacts, next_steps } = await verify();
    assert.equal(verdict, "differs");
    assert.ok(
      next_steps.length && artifacts.find(({ passed }: { passed: boolean }) => !passed).differences.length,
    );
    assert.equal(
      (await verify({ rtol: 0.01, check_dtype: false, compare_figures: false })).verdict,
      "equivalent",
    );
    assert.equal((await json("write_report", { reference })).verdict, "equivalent");
    assert.ok(
      exists(
        `${(await json("scaffold_pipeline", { notebook, package: "totals" })).out}/src/totals/pipeline.py`,
      ),
    );
    assert.match(await agent.fail("verify_pipeline", { rtol: -1 }), /rtol: .*>=0/);
  });

  await t.step("a function is captured by its module or by its file", async () => {
    project.write("job.py", "def score():\n    return dict(points=3)");
    for (const notebook of ["job:score", "job.py:score"]) {
      const { artifacts } = await json("capture_reference", { notebook });
      assert.deepEqual(artifacts.map(({ name }) => name), ["points"]);
    }
    assert.match(await agent.fail("capture_reference", { notebook: "../job.py:score" }), /leads outside/);
  });

  await t.step("prose names a cell by its index, and a brief reply keeps every key", async () => {
    const notebook = project.notebook(["md:# Title", "print('cell 9', late)", "late = 1"], "order/nb.ipynb");
    const [brief, full] = [
      await json("analyze_notebook", { notebook }),
      await json("analyze_notebook", { notebook, full: true }),
    ];
    assert.deepEqual([Object.keys(brief), brief.edges, full.edges.length], [Object.keys(full), [], 1]);
    assert.deepEqual(brief.findings[0].message.match(/(?<=cell )\d/gi).map(Number), brief.findings[0].cells);
    const failed = await agent.fail("capture_reference", { notebook });
    assert.deepEqual(new Set(failed.match(/cell \d/gi)?.map((words) => words.at(-1))), new Set("129"));
  });

  await t.step("a reply counts from 0, a report from 1, and the user's own words stay", async () => {
    const reference = project.notebook(["md:# Title", "x = len('abc')"], "count/nb.ipynb");
    await agent.call("capture_reference", { notebook: reference, repeat: 1 });
    const pipeline = project.notebook(["md:# Title", "raise ValueError('see cell 7')"], "count/other.ipynb");
    const verified = await json("verify_pipeline", { reference, pipeline });
    const { reason, report_json } = await json("write_report", { reference });
    assert.equal(verified.reason, "cell 1: ValueError: see cell 7");
    assert.equal(reason, verified.reason);
    assert.equal(JSON.parse(Deno.readTextFileSync(report_json)).reason, "cell 2: ValueError: see cell 7");
  });

  await t.step("a verify can show where a figure differs", async () => {
    const plot = (last: number) => `import matplotlib.pyplot as plt\nplt.plot([1, 2, ${last}]);`;
    const reference = project.notebook([plot(3)], "plot/nb.ipynb");
    await agent.call("capture_reference", { notebook: reference, repeat: 1 });
    const pipeline = project.notebook([plot(0)], "plot/other.ipynb");
    const { text, images } = await agent.raw("verify_pipeline", {
      reference,
      pipeline,
      include_images: true,
    });
    assert.deepEqual([JSON.parse(text).verdict, images.map(({ mimeType }) => mimeType)], ["differs", [
      "image/png",
    ]]);
  });

  await t.step("pipeline reports progress, and starts no agent even when asked to", async () => {
    const agent_command = shellJoin(["touch", project.path("started")]);
    project.write(
      "own/nbproof.toml",
      `[pipeline]\nrefactor = true\nagent_command = ${JSON.stringify(agent_command)}`,
    );
    const notebook = project.notebook(["x = 1", "y = x + 1"], "own/nb.ipynb");
    const seen: { progress: number; message?: string }[] = [];
    const { content } = await agent.client.callTool(
      { name: "pipeline", arguments: { notebook, refactor: true, yes: true, agent_command } },
      { onprogress: (progress) => seen.push(progress) },
    );
    const { verdict, next_steps } = JSON.parse((content[0] as { text: string }).text);
    assert.deepEqual([verdict, exists(project.path("started"))], ["equivalent", false]);
    assert.match(next_steps[0], /No agent was started/);
    assert.ok(seen.some(({ message }) => /2 of 2 cells/.test(message!)));
    assert.deepEqual(seen.map(({ progress }) => progress), seen.map((_, at) => at + 1));
  });

  await t.step("the skill's route works as written, and its advice names tools", async () => {
    const skill = Deno.readTextFileSync(new URL("../../lib/mcp/setup/SKILL.md", import.meta.url));
    using fresh = new Project();
    await using other = await startAgent(fresh, ["--root", "."]);
    fresh.notebook(["%connect_info", "total = sum(range(5))"]);
    const calls = [...skill.matchAll(/`(\w+) (\{.*?\})`/g), ["", "check", '{"path": "."}']];
    assert.equal(calls.length, 6);
    for (const [, name, args] of calls) {
      const { text, isError } = await other.raw(name, JSON.parse(args));
      const { verdict = "equivalent", next_steps } = JSON.parse(text);
      assert.deepEqual([isError, verdict], [false, "equivalent"], text);
      assert.doesNotMatch(next_steps.join(" "), /nbproof (?!accept)\w+ [^(]*$| --lean/);
    }
    assert.deepEqual([...referencesBelow(fresh.dir)], [fresh.path("nb-pipeline/tests/reference")]);
  });

  await t.step("a cancelled call ends its Python, and a notebook that fails is an error", async () => {
    const notebook = project.notebook([
      "import os, time\nopen('p', 'w').write(str(os.getpid())); os.rename('p', 'pid')\ntime.sleep(100)",
    ], "slow/nb.ipynb");
    const controller = new AbortController();
    const call = agent.client.callTool({ name: "capture_reference", arguments: { notebook } }, {
      signal: controller.signal,
    });
    await until(() => exists(project.path("slow/pid")));
    const pid = Number(project.read("slow/pid"));
    controller.abort();
    await assert.rejects(call);
    await until(() => !isAlive(pid));
    const failed = await agent.fail("capture_reference", {
      notebook: project.notebook(["1 / 0"], "slow/nb.ipynb"),
    });
    assert.equal(JSON.parse(failed).execution.failed_cell.ename, "ZeroDivisionError");
  });

  await t.step("--root holds for every path, those of nbproof.toml too", async () => {
    project.write("far/nbproof.toml", '[capture]\nout = "../../elsewhere"');
    for (
      const [name, args] of [
        ["analyze_notebook", { notebook: "nb.ipynb", out: "../found.json" }],
        ["capture_reference", { notebook: "nb.ipynb", cwd: project.home }],
        ["capture_reference", { notebook: project.notebook(["x = 1"], "far/nb.ipynb") }],
        ["verify_pipeline", { pipeline: "../p.py:run" }],
        ["write_report", { verify_json: "../verify.json" }],
      ] as const
    ) assert.match(await agent.fail(name, args), /--root/);
  });
});

Deno.test("a result that is too long stays JSON, and keeps what failed", () => {
  const artifacts = Array.from(
    { length: 2000 },
    (_, n) => ({ name: `v${n}`, passed: n !== 1500, detail: "x".repeat(n) }),
  );
  const text = compactJson({ artifacts, next_steps: ["Mend it."] } as never, "See the report.");
  assert.ok(text.length <= 20_000);
  assert.equal(JSON.parse(text).artifacts[0].name, "v1500");
  assert.match(
    JSON.parse(text).next_steps.join(" "),
    /^Mend it\. Lists are cut .*artifacts.* See the report\.$/,
  );
});

Deno.test("advice for a shell is put in the words of the tools", () => {
  const tools = [{ command: "capture", name: "lock", argument: "notebook", flags: CAPTURE_FLAGS }];
  assert.equal(
    inToolWords(
      "Run `nbproof capture 'a b.ipynb' --repeat 2 --no-pin -o x`, pass --as-of or `--no-pin`, not `pip --seed`; or `nbproof accept`.",
      tools,
    ),
    'Run `lock {"notebook":"a b.ipynb","repeat":2,"pin":false,"out":"x"}`, pass as_of or `pin=false`, not `pip --seed`; ' +
      "or `nbproof accept` (in the user's shell).",
  );
});
