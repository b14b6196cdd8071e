import assert from "node:assert/strict";
import { Project } from "../support/project.ts";

const JOB = `import csv

def score(month: int, *, root=None, label="all"):
    rows = list(csv.DictReader(open(root / "data" / "people.csv")))
    return {"total": month * sum(int(row["pay"]) for row in rows), "label": label}

def names():
    return ["a", "b"]
`;
const PEOPLE = `email,pay\n${Array.from({ length: 60 }, (_, n) => `person${n}@clinic.test,${n}\n`).join("")}`;

Deno.test("a function that a person wrote is locked with its own arguments", async (t) => {
  using project = new Project({
    "src/jobs/monthly.py": JOB,
    "data/people.csv": PEOPLE,
    "sets.toml": "[december]\nmonth = 12\n",
  });
  const edit = (from: string, to: string) => project.write("src/jobs/monthly.py", JOB.replace(from, to));

  await t.step("with parameters, sets and a masked sample", async () => {
    const flags = [
      "--param",
      "month=11",
      "--params",
      "sets.toml",
      "--sample",
      "10",
      "--mask",
      "email",
      "--json",
    ];
    const { json } = await project.nbproof(["capture", "src/jobs/monthly.py:score", ...flags]);
    assert.deepEqual(json.artifacts.map(({ name }) => name).sort(), ["label", "total"]);
    assert.doesNotMatch(project.read("src/jobs/.nbproof/monthly.score/sample/inputs/people.csv"), /@clinic/);
    edit("month * sum", "min(month, 11) * sum");
    const checked = (await project.nbproof(["check", ".", "--json"], 1)).json.notebooks;
    assert.deepEqual(checked.map(({ verdict }) => verdict), ["differs", "equivalent"]);
    assert.match(checked[0].reason, /december/);
  });

  await t.step("by its module, whatever it returns", async () => {
    await project.nbproof(["capture", "jobs.monthly:names", "-o", "names"]);
    edit('"b"]', '"c"]');
    assert.match(
      (await project.nbproof(["verify", "-p", "jobs.monthly:names", "-r", "names"], 1)).text,
      /result/,
    );
  });

  await t.step("a wrong name is refused before anything runs", async () => {
    const refusal = async (...args: string[]) => (await project.nbproof(["capture", ...args], 2)).err;
    assert.match(
      await refusal("jobs.monthly:score", "--param", "mnth=1"),
      /no parameter `mnth`[^]*month, root, label/,
    );
    assert.match(await refusal("jobs.weekly:score"), /no module jobs\.weekly/);
  });
});
