import assert from "node:assert/strict";
import { readNotebook } from "../../lib/source/notebook/read.ts";
import { joinNotebooks } from "../../lib/source/program/parts.ts";
import { Blobs, keyOf } from "../../lib/running/record/blobs.ts";
import { NO_FOOTPRINT } from "../../lib/running/record/recording.ts";
import { type Ran, Run } from "../../lib/running/record/run.ts";
import type { Subject } from "../../lib/running/record/subject.ts";
import { Project, PYTHON } from "../support/project.ts";

function record(project: Project, subject: Subject, earlier?: Ran) {
  const interpreter = { path: PYTHON, why: "for the test" };
  const settings = { cwd: project.dir, hashSeed: 0, pin: 0, parameters: {}, interpreter };
  const rewind = { footprint: earlier?.recording.footprint ?? NO_FOOTPRINT, blobs: new Blobs([]) };
  const select = () => Promise.resolve({ wanted: [], onlyWanted: false, skipped: ["b.n"] });
  return new Run(project.home, subject.kind === "notebook", settings).record(subject, select, {
    rewind,
    earlier,
  });
}

const outputsOf = ({ recording }: Ran) =>
  recording.outputs.map(({ name, data }) => [name, keyOf(data!)]).sort();

Deno.test("several notebooks are one run, each in a Python of its own, and a package gives the same", async () => {
  using project = new Project({
    "raw.txt": "3",
    "pkg/__init__.py": "",
    "pkg/a.py":
      "import random\ndef run():\n    open('mid.txt', 'w').write('33')\n    print('a')\n    return {'n': random.random()}",
    "pkg/b.py": "import random\ndef run():\n    print('33')\n    return {'n': 1, 'x': random.random()}",
    "pkg/pipeline.py":
      "from . import a, b\ndef run():\n    return {'a.n': a.run()['n'], 'b.x': b.run()['x']}",
  });
  const notebook = joinNotebooks([
    project.notebook([
      "import random\nn = random.random()\nopen('mid.txt', 'w').write(open('raw.txt').read() * 2)\nprint('a')",
    ], "a.ipynb"),
    project.notebook([
      "assert 'n' not in globals()\nimport random\nn, x = 1, random.random()\nprint(open('../mid.txt').read())",
    ], "later/b.ipynb"),
  ].map((path) => readNotebook(path)));
  const ran = await record(project, { kind: "notebook", notebook });
  assert.deepEqual(ran.parts, [{ reads: ["raw.txt"], writes: ["mid.txt"], lists: [] }, {
    reads: ["mid.txt"],
    writes: [],
    lists: [],
  }]);
  assert.deepEqual(ran.recording.inputs.map(({ name }) => name), ["raw.txt"]);
  assert.deepEqual(outputsOf(ran).map(([name]) => name), ["a.n", "b.x", "mid.txt", "printed"]);

  const where = project.path("pkg/pipeline.py");
  const pipeline = { kind: "pipeline", where, isFile: true, function: "run", parts: ["a", "b"] } as Subject;
  assert.deepEqual(outputsOf(await record(project, pipeline, ran)).slice(0, 3), outputsOf(ran).slice(0, 3));

  Deno.removeSync(project.path("raw.txt"));
  const failed = await record(project, { kind: "notebook", notebook }, ran);
  assert.deepEqual(failed.parts.map(({ reads }) => reads), [["raw.txt"]]);
  assert.equal(project.read("mid.txt"), "33");
});
