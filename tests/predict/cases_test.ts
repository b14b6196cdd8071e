import assert from "node:assert/strict";
import { join } from "node:path";
import { parse as parseToml } from "smol-toml";
import { draftCode } from "../../lib/generate/draft_code.ts";
import { PREDICTOR_FILES } from "../../lib/generate/predict/templates.ts";
import { TEMPLATES } from "../../lib/generate/project/templates.ts";
import { analyzeNotebook } from "../../lib/lock/findings/mod.ts";
import { readNotebook } from "../../lib/source/notebook/read.ts";
import { Project, PYTHON, ROOT } from "../support/project.ts";

interface Case {
  name: string;
  code: string;
  refused?: string;
  once?: string[];
}

const IMPORTS = `import numpy as np, pandas as pd
from scipy import stats
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.model_selection import KFold, train_test_split
from sklearn.preprocessing import LabelEncoder, StandardScaler
`;

Deno.test("notebooks in many styles get a predictor that is proven and right, or the reason why not", async (test) => {
  const cases = parseToml(Deno.readTextFileSync(join(ROOT, "tests/predict/cases.toml")))
    .case as unknown as Case[];
  using project = new Project();
  const [problems, texts] = [new Map<string, string | null>(), new Map<string, string>()];
  const scores = { name: "scores", output: "scores", kind: "value", cell: 0, why: "" } as const;
  const helpers = Object.entries({ ...TEMPLATES, ...PREDICTOR_FILES }).filter(([path]) =>
    path.startsWith("support/")
  );

  const written = [];
  for (const [number, one] of cases.entries()) {
    const [notebook, name] = [IMPORTS + one.code, `case_${number}`];
    const analysis = await analyzeNotebook(readNotebook(project.notebook([notebook])));
    const lean = { results: [scores], level: "tight" as const };
    const { files, unpredicted } = await draftCode({
      analysis,
      out: project.dir,
      cwd: project.dir,
      lean,
      predict: scores,
    }, name);
    if (unpredicted) {
      problems.set(one.name, String(unpredicted));
      continue;
    }
    for (const [path, text] of files) project.write(path, text);
    for (const [path, text] of helpers) project.write(`src/${name}/${path}`, text);
    texts.set(one.name, [...files.values()].join("\n"));
    written.push({ ...one, notebook, package: name });
  }
  project.write("cases.json", JSON.stringify(written));
  const env = {
    PYTHONPATH: join(ROOT, "lib/running/python"),
    PYTHONDONTWRITEBYTECODE: "1",
    OMP_NUM_THREADS: "1",
  };
  const done = await project.run([PYTHON, join(ROOT, "tests/predict/try_cases.py")], { env });
  assert.equal(done.code, 0, done.err);

  for (const { name, refused, once = [] } of cases) {
    await test.step(name, () => {
      const [problem, text = ""] = [problems.get(name) ?? done.json[name], texts.get(name)];
      if (refused) {
        assert(problem?.includes(refused) && !problem.startsWith("ERROR"), problem ?? "it was proven");
      } else assert(problem === null, problem);
      for (const code of once) assert.equal(text.split(code).length - 1, 1, `${code} in\n${text}`);
    });
  }
});
