import assert from "node:assert/strict";
import { join } from "node:path";
import { Project, ROOT } from "../support/project.ts";
import { needing } from "./tools.ts";

async function assertLints(project: Project, folder: string) {
  const files = [...Deno.readDirSync(folder)].map(({ name }) => join(folder, name));
  assert.ok(files.length);
  const { code, text } = await project.run(["actionlint", ...files]);
  assert.equal(code, 0, text);
}

// ci.yml uses the Action, so actionlint reads action.yml too.
Deno.test("our workflows and the Action pass actionlint", needing("actionlint"), async () => {
  using project = new Project();
  await assertLints(project, join(ROOT, ".github/workflows"));
});

for (const env of ["pip", "uv"]) {
  Deno.test(`the workflow generated for ${env} passes actionlint`, needing("actionlint"), async () => {
    using project = new Project();
    const notebook = project.notebook(["total = 1 + 2"], "it's a: #test.ipynb");
    await project.nbproof(["pipeline", notebook, "--repeat", "1", "--env", env, "--out", "my package"]);
    await assertLints(project, project.path("my package/.github/workflows"));
  });
}
