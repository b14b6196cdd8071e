import assert from "node:assert/strict";
import { parse } from "yaml";
import { scaffold } from "../../lib/commands/scaffold.ts";
import { workflow } from "../../lib/generate/project/automation.ts";
import { exists } from "../../lib/support/paths.ts";
import { Project } from "../support/project.ts";

const AT_ROOT = ".github/workflows/nb.yml";

function repository(files = {}) {
  const project = new Project({ ".git/HEAD": "", ...files });
  const notebook = project.notebook(["total = 1 + 2"], "notebooks/nb.ipynb");
  const write = (out: string, options = {}, context = {}) =>
    scaffold(notebook, { out: project.path(out), package: "nb", ...options }, context);
  return Object.assign(project, { scaffold: write });
}

Deno.test("pipeline puts the workflow at the git root, and the lock does not hold it", async () => {
  using project = repository();
  const { json } = await project.nbproof(["pipeline", "notebooks/nb.ipynb", "--json"]);
  const { defaults } = parse(project.read(AT_ROOT)).jobs.equivalence;
  assert.equal(defaults.run["working-directory"], "notebooks/nb-pipeline");
  assert.ok(!exists(project.path("notebooks/nb-pipeline/.github")));
  assert.doesNotMatch(JSON.stringify(json.verify), /\.github/);
});

Deno.test("the workflow is updated until it is edited, and replaces no other", async () => {
  using project = repository({ [AT_ROOT]: "name: mine\n" });
  const ours = ".github/workflows/nb-2.yml";
  assert.ok((await project.scaffold("a")).written.includes(`../${ours}`));
  await project.scaffold("b");
  assert.match(project.read(".github/workflows/nb-3.yml"), /working-directory: "b"/);

  project.write(ours, project.read(ours).replaceAll("\n", "\r\n"));
  await project.scaffold("a", { env: "uv" });
  assert.match(project.read(ours), /setup-uv/);

  const edited = project.read(ours).replace("[push, pull_request]", "push");
  project.write(ours, edited);
  const { next_steps } = await project.scaffold("a", { env: "pip", force: true });
  assert.match(next_steps.at(-1), /Kept your .*nb-2\.yml/);
  assert.deepEqual([project.read(ours), project.read(AT_ROOT)], [edited, "name: mine\n"]);
});

Deno.test("where the root may not be written, the workflow stays in the package", async () => {
  using confined = repository();
  using blocked = repository({ ".github": "a file" });
  for (const [project, context] of [[confined, { mayWrite: () => false }], [blocked, {}]]) {
    assert.match((await project.scaffold("a", {}, context)).next_steps.at(-1), /^Move .*nb\.yml/);
    assert.ok(exists(project.path("a", AT_ROOT)) && !exists(project.path(AT_ROOT)));
  }
});

Deno.test("the workflow runs on the lock's system, and fetches data that is in Git LFS", () => {
  using project = new Project({ ".gitattributes": "*.csv filter=lfs\n" });
  const jobOn = (system: string) => {
    const facts = { system, pythonVersion: "3.11.2" };
    return parse(workflow({ package: "nb", env: "pip", repository: project.dir, out: project.dir, facts }))
      .jobs
      .equivalence;
  };
  assert.deepEqual(["Linux x86_64", "Darwin arm64", "Windows"].map((system) => jobOn(system)["runs-on"]), [
    "ubuntu-latest",
    "macos-latest",
    "windows-latest",
  ]);
  assert.equal(jobOn("Windows").steps[0].with.lfs, true);
});
