import assert from "node:assert/strict";
import { join } from "node:path";
import { parse as parseToml } from "smol-toml";
import { importBlock } from "../../lib/generate/code/imports.ts";
import { splitPieces } from "../../lib/generate/code/piece.ts";
import { predictorCode } from "../../lib/generate/predict/predictor.ts";
import { Program } from "../../lib/generate/predict/program.ts";
import { PREDICTOR_FILES } from "../../lib/generate/predict/templates.ts";
import type { Cell } from "../../lib/source/notebook/notebook.ts";
import { loadParser } from "../../lib/source/program/mod.ts";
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
  const parseCell = await loadParser();
  const parse = (source: string) => parseCell(source, () => false).tree;
  using project = new Project();
  const [problems, texts] = [new Map<string, string | null>(), new Map<string, string>()];

  const written = cases.flatMap((one, number) => {
    const notebooks = one.code.split("# ---\n").map((code) => IMPORTS + code);
    const sources = notebooks.flatMap((code, notebook) =>
      splitPieces(parse, {} as Cell, code).flatMap(({ node }) => node ? { node, notebook } : [])
    );
    const [packageName, last] = [`case_${number}`, notebooks.length - 1];
    const results = notebooks.map((_, at) => at === last ? ["scores"] : []);
    const code = predictorCode(new Program(sources, parse), {
      name: "scores",
      notebook: last,
      packageName,
      results,
    });
    if ("why" in code) return problems.set(one.name, `${code.node?.text} ${code.why}`) && [];
    const body = sources.map(({ node }, at) => code.replaced.get(at) ?? node.code).filter(Boolean);
    const { name, type, predictor } = code.store;
    const pipeline = [
      importBlock(code.imports, packageName),
      `${name} = ${type}()`,
      ...body,
      `predictor = ${predictor}(${name})`,
    ].join("\n");
    for (const [path, text] of Object.entries({ ...PREDICTOR_FILES, "predictor.py": code.module })) {
      project.write(`${packageName}/${path}`, text);
    }
    texts.set(one.name, `${pipeline}\n\n${code.module}`);
    return { ...one, notebooks, pipeline, package: packageName };
  });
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
