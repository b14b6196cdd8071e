import assert from "node:assert/strict";
import { parse } from "smol-toml";
import type { Indexes } from "../../lib/running/environment/indexes.ts";
import { exists } from "../../lib/support/paths.ts";
import { Project } from "../support/project.ts";
import { draft, facts, tagged } from "./draft.ts";

const TWO_STAGES = [tagged("a = abs(2)", "stage:load"), tagged("b = a + 1", "stage:train")];
const PINNED = facts({
  packages: { direct: { torch: "2.1.0+cpu", ipython: "9.0" }, indirect: { sympy: "1.12" } },
  inputs: ["data.csv"],
});

Deno.test("for pip: pinned requirements, and a workflow whose paths start at the git root", async () => {
  using project = new Project({ ".gitignore": ".env\n" });
  await project.run(["git", "init", "-q"]);
  const withSettings = { ...PINNED, inputs: ["data.csv", ".env"] };
  const { next_steps } = await draft(project, TWO_STAGES, {
    facts: withSettings,
    out: project.path("sub", "pkg"),
  });
  assert.equal(project.read("sub/pkg/requirements.txt"), "-c constraints.txt\ntorch==2.1.0\n");
  assert.match(project.read("sub/pkg/constraints.txt"), /^sympy==1.12$/m);
  const workflow = project.read("sub/pkg/.github/workflows/nb.yml");
  assert.match(
    workflow,
    /working-directory: "sub\/pkg"[^]*setup-python[^]*python-version: "3.11"[^]*nbproof @ git\+/,
  );
  assert.match(next_steps.join("\n"), /commit .*inputs: \S*data\.csv\.\nCI must fetch .*\.env/);
});

Deno.test("for uv, which a uv.lock asks for: a dev group and setup-uv", async () => {
  using project = new Project({ "uv.lock": "" });
  assert.equal((await draft(project, TWO_STAGES, { facts: PINNED, env: undefined })).env, "uv");
  const settings = JSON.parse(JSON.stringify(parse(project.read("pkg/pyproject.toml"))));
  assert.deepEqual(settings.project.dependencies, ["torch==2.1.0"]);
  assert.deepEqual(settings["dependency-groups"].dev, ["pytest"]);
  assert.deepEqual(settings.tool.uv["constraint-dependencies"], ["sympy==1.12"]);
  assert.match(project.read("pkg/.github/workflows/nb.yml"), /setup-uv/);
  assert.ok(!exists(project.path("pkg/requirements.txt")));
});

Deno.test("a package with a private dependency is for uv, since pip could take its namesake", async () => {
  const place = "--index-url https://example.invalid/ours";
  const from = (indexes: Indexes) => ({ facts: { ...PINNED, indexes }, force: true });
  using project = new Project();
  for (
    const safe of [{ indexes: [place], sources: { torch: place } }, {
      indexes: [],
      sources: { unused: place },
    }]
  ) {
    await draft(project, TWO_STAGES, from(safe));
    assert.deepEqual(project.read("pkg/requirements.txt").match(/^--.*/gm) ?? [], safe.indexes);
  }
  const tied = from({ indexes: [], sources: { sympy: place } });
  for (const unsafe of [tied, from({ indexes: ["--extra-index-url https://example.invalid/ours"] })]) {
    await assert.rejects(draft(project, TWO_STAGES, unsafe), /must come from https:\S+ours, and pip could/);
  }
  await draft(project, TWO_STAGES, { ...tied, env: "uv" });
  assert.ok(!exists(project.path("pkg/requirements.txt")));

  // Without a reference, the notebook's own declaration counts.
  const cells = [`%pip install ours ${place}`, "import ours"];
  assert.equal((await draft(project, cells, { env: undefined, out: project.path("next") })).env, "uv");
  assert.match(project.read("next/pyproject.toml"), /ours = \{ index = "private" \}/);
});

Deno.test("the package's name hides no module", async () => {
  const names = {
    "01 Análisis (final)": "analisis_final",
    random: "random_pipeline",
    yaml: "yaml_pipeline",
    分析: "notebook_pipeline",
  };
  for (const [name, expected] of Object.entries(names)) {
    using project = new Project();
    assert.equal((await draft(project, ["import yaml"], { name: `${name}.ipynb` })).package, expected);
  }
  using project = new Project();
  await assert.rejects(draft(project, ["x = 1"], { package: "../up" }), /cannot be the name/);
  await assert.rejects(draft(project, ["x = 1"], { package: "json" }), /already has a use/);
  assert.ok(!exists(project.path("pkg")));
});

Deno.test("a rerun updates and removes its own files, and keeps the user's", async () => {
  using project = new Project({ "pkg/README.md": "mine" });
  await draft(project, TWO_STAGES);
  const { kept } = await draft(project, [tagged("a = 2 + 2", "stage:load")]);
  assert.deepEqual(kept, ["README.md"]);
  assert.equal(project.read("pkg/README.md"), "mine");
  assert.match(project.read("pkg/src/nb/load.py"), /2 \+ 2/);
  assert.ok(!exists(project.path("pkg/src/nb/train.py")));
});

Deno.test("a change to one stage keeps them all, until force", async () => {
  using project = new Project();
  await draft(project, TWO_STAGES);
  const pipeline = project.read("pkg/src/nb/pipeline.py");
  const mine = project.read("pkg/src/nb/train.py").replace("a + 1", "1 + a");
  project.write("pkg/src/nb/train.py", mine);
  const { kept, stages } = await draft(project, TWO_STAGES, { plain: "asked for" });
  assert.ok(kept.includes("src/nb/train.py") && !stages.some((stage) => stage.plain));
  assert.deepEqual([project.read("pkg/src/nb/train.py"), project.read("pkg/src/nb/pipeline.py")], [
    mine,
    pipeline,
  ]);
  await draft(project, TWO_STAGES, { force: true });
  assert.match(project.read("pkg/src/nb/train.py"), /a \+ 1/);
});

Deno.test("what cannot become a package is refused with its cause", async () => {
  using project = new Project({ taken: "" });
  await assert.rejects(draft(project, ["x = 1", "def f(:"]), /cell 2 is not valid Python/);
  await assert.rejects(draft(project, ["x = 1"], { out: project.path("taken") }), /is a file/);
});

Deno.test("a fallback to the plainer form holds until the notebook changes", async () => {
  using project = new Project();
  await draft(project, TWO_STAGES, { plain: "they did not verify" });
  assert.equal((await draft(project, TWO_STAGES)).stages[0].plain, "they did not verify");
  assert.equal((await draft(project, [...TWO_STAGES, "c = b"])).stages[0].plain, undefined);
  assert.ok(!exists(project.path("pkg/src/nb/scripts")));
});

Deno.test("a secret among the parameters is not repeated outside the code", async () => {
  using project = new Project();
  await draft(project, ["api_key = 'made-up-9f8e7d6c5b4a3F2e1D0c'\nsize = 1234"], { engine: "dask" });
  for (const text of ["README.md", "sweep.toml"].map((name) => project.read(`pkg/${name}`))) {
    assert.ok(text.includes("1234") && !text.includes("9f8e7d"), text);
  }
});
