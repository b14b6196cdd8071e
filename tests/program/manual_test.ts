import assert from "node:assert/strict";
import { FINDING_KINDS } from "../../lib/lock/findings/mod.ts";
import { Project } from "../support/project.ts";
import { analysisOf } from "./support.ts";

const PAGE = Deno.readTextFileSync(new URL("../../docs/findings.md", import.meta.url));
const EXAMPLES = Deno.readTextFileSync(new URL("examples.md", import.meta.url));
const SECTIONS = [...EXAMPLES.matchAll(/^### `(\w+)`\s+([^]*?)```python\s([^]*?)```/gm)].map((
  [, kind, text, code],
) => ({
  kind,
  needsRun: text.startsWith("_After a run"),
  cells: code.split(/^(?=# %%|# In \[)/m).map((source) => {
    const saved = /# saved output: (.*)/.exec(source);
    const outputs = saved ? [{ output_type: "stream", name: "stdout", text: `${saved[1]}\n` }] : [];
    return { source, count: Number(/^# In \[(\d+)/.exec(source)?.[1]) || undefined, outputs };
  }),
}));

Deno.test("the manual has every kind of finding, in the order of their rank", () => {
  assert.deepEqual(PAGE.match(/(?<=^- `)\w+(?=`)/gm), FINDING_KINDS);
  assert.deepEqual(SECTIONS.map(({ kind }) => kind), FINDING_KINDS);
});

Deno.test("each example gives its finding", async () => {
  for (const { kind, cells } of SECTIONS.filter(({ needsRun }) => !needsRun)) {
    assert.ok((await analysisOf(cells)).findings.some((finding) => finding.kind === kind), kind);
  }
});

Deno.test("the examples that need a run give their findings", async () => {
  const sections = SECTIONS.filter(({ needsRun }) => needsRun);
  using project = new Project();
  project.notebook(sections.flatMap(({ cells }) => cells));
  const { json } = await project.nbproof(["capture", "nb.ipynb", "--repeat", "2", "--json"]);
  const found = json.runtime_findings.map(({ kind }: { kind: string }) => kind);
  assert.deepEqual(sections.map(({ kind }) => kind).filter((kind) => !found.includes(kind)), []);
});
