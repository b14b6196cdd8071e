import assert from "node:assert/strict";
import { exists } from "../../lib/support/paths.ts";
import { Project, PYTHON } from "../support/project.ts";

const rows = (amount: number, row: (at: number) => string) =>
  Array.from({ length: amount }, (_, at) => `${row(at)}\n`).join("");
const PEOPLE = `id,email\n${rows(900, (at) => `${at},guest${at}@hotel.test`)}`;
const STAYS = `guest,nights\n${rows(3000, (at) => `${at * 11 % 900},${at % 97}`)}`;
const READ = "import csv\ndef read(name):\n    return list(csv.DictReader(open(f'../data/{name}.csv')))";

async function git(project: Project, ...args: string[]) {
  const { code, text, out } = await project.run([
    "git",
    "-c",
    "user.name=t",
    "-c",
    "user.email=t@example.invalid",
    ...args,
  ]);
  assert.ok(code === 0 || args[0] === "grep", text);
  return out;
}

async function hotel(cells: string[]) {
  const project = new Project({
    ".gitignore": "data/\n*.csv\n",
    "data/people.csv": PEOPLE,
    "data/stays.csv": STAYS,
  });
  project.notebook([READ, ...cells], "work/nb.ipynb");
  await git(project, "init", "-q");
  return project;
}

const PIPELINE = ["pipeline", "work/nb.ipynb", "-o", "pkg", "--package", "hotel", "--lean", "--json"];

Deno.test("a package is tested on its sample where the real data is not, and no masked value is committed", async () => {
  using project = await hotel([
    "emails = {row['id']: row['email'] for row in read('people')}\nstays = read('stays')\nassert len(stays) > 30",
    "bills = [(emails[row['guest']], int(row['nights']) * 80) for row in stays]\ncsv.writer(open('../data/bills.csv', 'w')).writerows(bills)",
    "staff = sum(email.endswith('.test') for email in emails.values())",
  ]);
  const { json } = await project.nbproof([...PIPELINE, "--sample", "20", "--mask", "email"]);
  assert.equal(json.verify.sample, undefined);
  assert.deepEqual(json.sample.tables.map(({ real_columns }) => real_columns), [["id"], ["guest", "nights"]]);
  assert.ok(json.sample.tables[1].rows >= 40 && json.sample.tables[1].rows < 50);
  assert.deepEqual(json.sample.blind, [{ output: "staff", why: "zero" }]);
  assert.match(json.verify.notes.join("\n"), /Masking is not anonymity[^]*grew/);
  assert.doesNotMatch(json.next_steps.join(), /people\.csv/);
  assert.match(project.read("data/bills.csv"), /guest899@hotel\.test/);

  await git(project, "add", "-A");
  await git(project, "commit", "-qm", "all");
  assert.equal(await git(project, "grep", "-l", "hotel.test"), "");
  await git(project, "clone", "-q", ".", "../clone");
  const test = () => project.run([PYTHON, "-m", "pytest", "-q"], { cwd: "../clone/pkg" });
  const passed = await test();
  assert.match(passed.out, /only the sample was tested[^]*1 passed, 1 skipped/);
  const module = (await git(project, "grep", "-lF", "* 80", "pkg/src")).trim();
  project.write(`../clone/${module}`, project.read(module).replace("* 80", "* 81"));
  assert.match((await test()).out, /DIFFERS - on the sample only/);

  project.write("data/stays.csv", `${STAYS}1,1\n`);
  const verify = ["verify", "-p", "pkg/src/hotel/pipeline.py:run", "--json"];
  const { json: onSample } = await project.nbproof([...verify, "-r", "pkg/tests/sample"]);
  assert.ok(onSample.sample && onSample.reason.startsWith("on the sample only"));

  // None of these may lock real data where it is committed.
  const draft = project.read(module);
  project.write(
    module,
    draft.replace("open(", `open(${JSON.stringify(project.path("data/people.csv"))}).read() and open(`),
  );
  assert.match((await project.nbproof([...verify, "-r", "pkg/tests/sample"], 2)).text, /by an absolute path/);
  const accept = ["accept", "-r", "pkg/tests/sample"];
  project.write(module, draft.replace("* 80", "* 0 or 'guest%d@hotel.test' % 7"));
  assert.match(
    (await project.nbproof([...verify, "-r", "pkg/tests/sample"], 1)).text,
    /holds a masked value/,
  );
  assert.match((await project.nbproof(accept, 2)).text, /no difference to accept/);
  project.write(module, draft.replace("* 80", "* 81"));
  await project.nbproof([...verify, "-r", "pkg/tests/sample"], 1);
  await project.nbproof(accept);
  project.write(module, draft);
  const plain = "bills = [row['email'] for row in read('people')]";
  project.notebook([READ, plain], "work/nb.ipynb");
  await project.nbproof(["check", "pkg/tests/sample", "--update"], 1);
  // A sample that is removed for a leak leaves its masks to the next one.
  project.notebook([READ, `${plain} + ['Guest7@hotel.test']`], "work/nb.ipynb");
  assert.match((await project.nbproof([...PIPELINE, "--force"], 2)).text, /a masked value, in pkg.src/);
  assert.ok(!exists(project.path("pkg/tests/sample")));
  // A command that stops before the search leaves the package out of git.
  project.notebook(["1 / 0"], "work/nb.ipynb");
  await project.nbproof([...PIPELINE, "--sample", "20"], 4);
  assert.match(project.read("pkg/.gitignore"), /masked/);
  // Nor does a command that names no sample let it in unsearched.
  project.notebook([READ, plain], "work/nb.ipynb");
  await project.nbproof([...PIPELINE, "--force"]);
  assert.ok(exists(project.path("pkg/tests/sample")));
  assert.doesNotMatch(project.read("pkg/.gitignore"), /masked/);
  await git(project, "add", "-A");
  assert.equal(await git(project, "grep", "-l", "hotel.test"), "");
});

Deno.test("no sample is made where real data would get past it", async () => {
  const refusals: [string, RegExp][] = [
    ["import os\nmore = open(os.environ['PEOPLE']).read()", /by an absolute path/],
    ["vip = open('vip.txt').read()", /vip\.txt, which cannot be cut down, and it holds a masked value/],
    ["import os\nvip = open('vip.txt').read()\nos.remove('vip.txt')", /vip\.txt, which cannot be cut down/],
    ["assert len(people) == 900", /stops with AssertionError/],
    [
      "vips = sum(row['email'] == 'Guest7@hotel.test' for row in people)",
      /would commit a masked value, in pkg.src/,
    ],
    ["more = open('../data/more.txt').read()", /what git does not take: \.\.\/data\/more\.txt/],
  ];
  for (const [cell, message] of refusals) {
    using project = await hotel(["people = read('people')\nsize = len(people)", cell]);
    project.write("work/vip.txt", "Greet GUEST7@hotel.test by name.");
    project.write("data/more.txt", "Other private words.");
    const env = { PEOPLE: project.path("data/people.csv") };
    const flags = ["--sample", "500", "--mask", "email", "--repeat", "1"];
    assert.match((await project.nbproof([...PIPELINE, ...flags], 2, { env })).text, message);
    assert.ok(!exists(project.path("pkg/tests/sample")));
    await git(project, "add", "-A");
    assert.equal(await git(project, "grep", "-li", "hotel.test", "pkg"), "");
  }
});
