// `.ci/run` installs this Python. Without it, these tests are skipped.
import assert from "node:assert/strict";
import { join } from "node:path";
import { exists } from "../../lib/support/paths.ts";
import { Project, ROOT } from "../support/project.ts";

const OLDEST = join(ROOT, "dist/python37/bin/python");
const FORMS = { functions: "size = len(rows)", scripts: "exec('size = len(rows)')" };

for (const [form, cell] of Object.entries(FORMS)) {
  Deno.test(
    `on Python 3.7, a package of ${form} is proven and runs`,
    { ignore: !exists(OLDEST) },
    async () => {
      using project = new Project({ "rows.txt": "a b c" });
      project.notebook([
        "rows = open('rows.txt').read().split()",
        cell,
        "open('out.txt', 'w').write(str(size));",
      ]);
      const flags = ["--python", OLDEST, "-o", "pkg", "--json"];
      const { json } = await project.nbproof(["pipeline", "nb.ipynb", ...flags]);
      assert.equal(json.stages.some(({ plain }) => plain), form === "scripts");
      const ran = await project.run([OLDEST, "-m", "nb", "--out", project.path("saved")], { cwd: "pkg/src" });
      assert.equal(ran.code, 0, ran.text);
      assert.match(project.read("saved/results.json"), /"size": 3/);
    },
  );
}

Deno.test("on Python 3.7, every support module can be imported", { ignore: !exists(OLDEST) }, async () => {
  using project = new Project();
  const code = `import importlib, pkgutil, template.support as support
for module in pkgutil.iter_modules(support.__path__):
    try:
        print(importlib.import_module("template.support." + module.name).__name__)
    except ModuleNotFoundError as error:
        assert error.name in ("matplotlib", "IPython", "joblib"), error`;
  const ran = await project.run([OLDEST, "-B", "-c", code], {
    env: { PYTHONPATH: join(ROOT, "lib/generate") },
  });
  assert.equal(ran.code, 0, ran.text);
  assert.match(ran.out, /support\.history/);
});
