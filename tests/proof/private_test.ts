import assert from "node:assert/strict";
import { hashOfOutput, keepingAccepted } from "../../lib/lock/reference/accepted.ts";
import { Blobs } from "../../lib/running/record/blobs.ts";
import type { Output } from "../../lib/running/record/recording.ts";
import { Project } from "../support/project.ts";

const PEOPLE = Array.from({ length: 40 }, (_, n) => `person${n}x,${9000 + n * 7}`).join("\n");
const CELLS = [
  "import os, time\nrows = [line.split(',') for line in open('data/people.csv').read().split()]",
  "pay = {name: int(amount) for name, amount in rows}\nbest = max(pay, key=pay.get)\nbest",
  "log = {best: time.time_ns(), 'total': sum(pay.values()) + 1234}\nprint(best, 'took', time.time_ns(), 'ns of', pay[best])",
  "import numpy\nlong = [{'at': time.time_ns(), 'n': n + 1234} for n in range(70)]\nshort = numpy.array([time.time_ns(), 7, 1234])",
  "os.makedirs('data/out', exist_ok=True)\nwith open(f'data/out/{best}.txt', 'w') as file:\n    file.write(str(pay[best]))",
  "import gzip, json\nwith gzip.GzipFile('data/pay.gz', 'w', mtime=time.time_ns() % 2**30) as packed:\n    packed.write(json.dumps({'pay': pay, 'at': time.time_ns()}).encode())",
];

async function repository(files: Record<string, string>): Promise<Project> {
  const project = new Project({ ".gitignore": "data/\n__pycache__/\n", ...files });
  await project.run(["git", "init", "-q"]);
  return project;
}

async function committed(project: Project): Promise<string[]> {
  return (await project.run(["git", "ls-files", "-coz", "--exclude-standard"])).out.split("\0").slice(0, -1);
}

async function holding(project: Project, pattern: RegExp): Promise<string[]> {
  return (await committed(project)).filter((name) => pattern.test(name + project.read(name)));
}

Deno.test("values from an ignored input stay out of git, and a clone with the data passes on hashes", async () => {
  using project = await repository({ "data/people.csv": PEOPLE });
  project.notebook(CELLS);
  const made = await project.nbproof(["pipeline", "nb.ipynb", "-o", "pkg", "--json"]);
  assert.deepEqual(made.json.storage.private_sources, ["data/people.csv"]);
  assert.deepEqual(await holding(project, /person\d|\b9273\b/), []);

  using clone = await repository({ "data/people.csv": PEOPLE, "data/out/person39x.txt": "9273" });
  for (const name of await committed(project)) clone.write(name, Deno.readFileSync(project.path(name)));
  const verify = ["verify", "-p", "nb.ipynb", "-r", "pkg", "--strict", "--json"];
  await clone.nbproof(verify);

  for (const place of [project, clone]) place.notebook(CELLS.map((cell) => cell.replaceAll("1234", "1235")));
  const [here, there] = [(await project.nbproof(verify, 1)).json, (await clone.nbproof(verify, 1)).json];
  assert.deepEqual([here.verdict, there.verdict], ["differs", "inconclusive"]);
  assert.match(there.reason, /^log: its hash differs/);
  const open = there.artifacts.filter(({ status }) => status === "inconclusive").map(({ name }) => name);
  assert.deepEqual(open, ["log", "long", "short"]);
  assert.match(there.next_steps.join(), /commit_data = true/);

  for (const place of [project, clone]) {
    await place.nbproof(["accept", "-r", "pkg"]);
    await place.nbproof(verify);
    assert.deepEqual(await holding(place, /person\d|\b9273\b/), []);
  }

  const script = CELLS.join("\n").replaceAll("1234", "1235");
  for (const [old, edited] of [["str(pay[best])", "str(pay[best] + 1)"], ["{best}.txt", "{best}_new.txt"]]) {
    project.write("data/fix.py", script.replace("str(pay[best])", "str(pay[best] + 1)").replace(old, edited));
    await project.nbproof(["verify", "-p", "data/fix.py", "-r", "pkg"], 1);
    await project.nbproof(["accept", "-r", "pkg"]);
    assert.deepEqual(await holding(project, /person\d/), []);
  }
});

Deno.test("settings, files made from committed data, and the owner's leave make nothing private", async () => {
  using project = await repository({ "open.csv": PEOPLE, "data/config.json": "{}", "../far.csv": "1" });
  const sourcesOf = async (name: string, cell: string) => {
    project.notebook([cell], name);
    return (await project.nbproof(["capture", name, "--json"])).json.storage.private_sources;
  };
  const copy = "with open('data/copy.csv', 'w') as file:\n    file.write(open('open.csv').read())";
  assert.deepEqual(await sourcesOf("first.ipynb", copy), []);
  const read = "texts = [open(name).read() for name in ('data/copy.csv', 'data/config.json', '../far.csv')]";
  assert.deepEqual(await sourcesOf("second.ipynb", read), ["../far.csv"]);
  assert.deepEqual(await holding(project, /second.*person\d/s), []);

  project.write("data/table.py", `ROWS = """${PEOPLE.repeat(200)}"""`);
  assert.deepEqual(await sourcesOf("third.ipynb", "from data import table\nn = len(table.ROWS)"), [
    "data/table.py",
  ]);

  project.write("nbproof.toml", "commit_data = true\n");
  assert.deepEqual(await sourcesOf("second.ipynb", read), []);
  assert.notDeepEqual(await holding(project, /^\.nbproof\/second.*person\d/s), []);
});

Deno.test("an accepted value from private data stays private when a notebook that reads none is locked again", () => {
  const blobs = new Blobs([]);
  const total = (text: string): Output => ({ name: "total", role: "variable", data: { text }, blobs: [] });
  const earlier = {
    capture: { accepted: { total: hashOfOutput(total("1"), blobs) } },
    recording: { outputs: [total("2")] },
    privacy: { sources: ["people.csv"] },
    blobs,
  };
  const again = { recording: { outputs: [total("1")] } };
  const { lock } = keepingAccepted(again as never, blobs, earlier as never, () => false);
  assert.deepEqual([lock.recording.outputs[0].data, lock.privacy], [{ text: "2" }, earlier.privacy]);
});
