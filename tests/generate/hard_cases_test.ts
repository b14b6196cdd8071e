import assert from "node:assert/strict";
import { parse } from "smol-toml";
import { capture } from "../../lib/commands/capture.ts";
import { writePackage } from "../../lib/generate/mod.ts";
import { analyzeNotebook } from "../../lib/lock/findings/mod.ts";
import { openReference } from "../../lib/lock/reference/reference.ts";
import { resultsOf, scopeOf } from "../../lib/lock/reference/scope.ts";
import { readNotebook } from "../../lib/source/notebook/read.ts";
import { IS_WINDOWS } from "../../lib/support/paths.ts";
import { runFacts } from "../../lib/tasks/proof/run_facts.ts";
import { Project, PYTHON } from "../support/project.ts";
import { python, tagged } from "./draft.ts";
import table from "./drafts.toml" with { type: "text" };

const CHECK = `
import json, sys
sys.modules["IPython"] = None
check, fields = sys.argv[1], json.loads(sys.argv[2])
del sys.argv[1:]
from nb.pipeline import run
results = run()
if fields:
    results = {output: getattr(results, field) for output, field in fields.items()}
assert eval(check, dict(results)), results
`;

interface Case {
  name: string;
  cells: string[];
  check: string;
  tags?: Record<number, string[]>;
  files?: Record<string, string>;
  plain?: boolean;
  posix?: boolean;
}

for (
  const { name, cells, check, tags, files, plain, posix } of parse(table)
    .case as unknown as Case[]
) {
  Deno.test(`whole and lean: ${name}`, { ignore: IS_WINDOWS && posix }, async () => {
    using project = new Project(files);
    const notebook = project.notebook(cells.map((source, at) => tagged(source, ...tags?.[at + 1] ?? [])));
    await capture(notebook, { out: project.path("locked"), python: PYTHON, repeat: 1 });
    const reference = openReference(project.path("locked"));
    const analysis = await analyzeNotebook(readNotebook(notebook));
    const checked: string[] = check.match(/[\p{L}\w]+/gu) ?? [];
    const keep = reference.recording.outputs.map(({ name }) => name).filter((name) => checked.includes(name));
    const scope = await scopeOf(analysis, reference, { keep });
    const results = resultsOf(scope.lean!, scope);

    for (const lean of [undefined, { results, level: "tight" as const }]) {
      // A case may write files, so each form runs in a folder of its own.
      using fresh = new Project(files);
      const { stages } = await writePackage({
        analysis,
        out: fresh.path("pkg"),
        cwd: fresh.dir,
        python: PYTHON,
        env: "pip",
        facts: runFacts(reference),
        lean,
      });
      assert.equal(stages.some((stage) => stage.plain), plain ?? false, String(stages[0]?.plain));
      const fields = Object.fromEntries(lean?.results.map(({ output, name }) => [output, name]) ?? []);
      await python(fresh, ["-c", CHECK, check, JSON.stringify(fields)]);
    }
  });
}
