import assert from "node:assert/strict";
import { cpSync } from "node:fs";
import { join } from "node:path";
import { Blobs } from "../../lib/running/record/blobs.ts";
import { openReference } from "../../lib/lock/reference/reference.ts";
import { saveReference } from "../../lib/lock/reference/save.ts";
import { Project, ROOT } from "../support/project.ts";
import { captured, filesBelow, verifyScript } from "./scenes.ts";

const REFERENCE = ".nbproof/nb/reference";

Deno.test("a damaged reference is never trusted", async () => {
  const source = "x = [n / 7 for n in range(500)]";
  using project = await captured([source]);
  const [blob] = [...Deno.readDirSync(project.path(REFERENCE, "blobs"))].map(({ name }) =>
    `${REFERENCE}/blobs/${name}`
  );
  const manifest = `${REFERENCE}/manifest.json`;
  const text = (change: (text: string) => string) => (bytes: Uint8Array) =>
    change(new TextDecoder().decode(bytes));
  const damages: [string, (bytes: Uint8Array) => Uint8Array | string, RegExp][] = [
    [blob, (bytes) => bytes.slice(0, 100), /wrong size/],
    [blob, (bytes) => bytes.map((byte) => byte ^ 1), /match its hash/],
    [manifest, text((all) => all.replace('"name":"x"', '"name":"y"')), /checksum/],
    [manifest, text((all) => `<<<<<<< HEAD\n${all}`), /merge conflict/],
    [manifest, text((all) => all.replace(/"version": \d+/, '"version": 99')), /format version 99/],
  ];
  for (const [name, damage, cause] of damages) {
    const whole = Deno.readFileSync(project.path(name));
    project.write(name, damage(whole));
    const { json } = await verifyScript(project, source, 4, "--json");
    assert.deepEqual([json.verdict, cause.test(json.reason)], ["reference_invalid", true], json.reason);
    project.write(name, whole);
  }
});

Deno.test("a reference holds after a clone with autocrlf to another folder, without its large blobs", async () => {
  const source =
    "import os\nbig = [n / 7 for n in range(1_300_000)]\nhere = os.path.abspath('a')\nprint(here)\nopen('r.txt', 'w').write(f'{here}\\n' * 99);";
  using project = await captured([source]);
  const git = async (...args: string[]) =>
    assert.equal(
      (await project.run([
        "git",
        "-c",
        "user.name=t",
        "-c",
        "user.email=t@example.com",
        "-c",
        "core.autocrlf=true",
        ...args,
      ])).code,
      0,
    );
  await git("init", "-q");
  await git("add", ".");
  await git("commit", "-qm", "lock");
  await git("clone", "-q", ".", "../clone");
  const verify = async (script: string, code: number) => {
    project.write("../clone/p.py", script);
    return (await project.nbproof(["verify", "-p", "p.py", "-r", "nb.ipynb", "--strict"], code, {
      cwd: "../clone",
    })).out;
  };
  await verify(source, 0);
  assert.match(await verify(source.replace("n / 7", "n * (1 / 7)"), 1), /INCONCLUSIVE - big: .*10 MB/);
});

Deno.test("capturing again changes no byte", async () => {
  using project = await captured(["s = {'a', 'b', 'c'}\nprint(list(s))", "[0.5] * 100"]);
  const before = filesBelow(project.path(REFERENCE));
  await project.nbproof(["capture", "nb.ipynb"]);
  assert.deepEqual(filesBelow(project.path(REFERENCE)), before);
});

for (const [version, outputs] of [[1, 9], [2, 12]]) {
  Deno.test(`a reference of format ${version} opens whole, and is judged by today's rules`, async () => {
    using project = new Project();
    cpSync(join(ROOT, `tests/proof/format_${version}`), project.dir, { recursive: true });
    const verify = (code: number) =>
      project.nbproof(["verify", "-p", "analysis.py", "-r", "reference", "--strict", "--json"], code);
    assert.equal((await verify(0)).json.counts.passed, outputs);
    // Both formats were released with an rtol of 1e-7.
    project.write("analysis.py", project.read("analysis.py").replace("RATE = 0.25", "RATE = 0.25000001"));
    assert.equal((await verify(1)).json.counts.failed, outputs);
  });
}

Deno.test("exceptions hold for their own outputs, and are listed", async () => {
  const toml =
    "[outputs.'fit.loose']\nrtol = 0.01\n[outputs.'scr*']\noptional = true\n[outputs.at]\nignore = true\n[outputs.'names']\ndigest = true\n[outputs.typo]\nignore = true\n";
  const script =
    "fit = {'loose': 1.5, 'tight': 2.5}\nnames = {'Ad' + 'a Private': 1}\nat = 1\nscratch = {'a': 1}";
  using project = await captured([script], [], { "nbproof.toml": toml });
  const { out } = await verifyScript(project, script.replace("1.5", "1.501").replace(/\nat = [^]*/, ""), 0);
  for (
    const said of [
      "fit.loose has rtol = 0.01",
      '"typo" matches no output',
      "not counted: 1 ignored, 1 not compared",
    ]
  ) assert.ok(out.includes(said), out);
  const { json } = await verifyScript(
    project,
    script.replace("2.5", "2.501").replace("'a': 1", "").replace("Private': 1", "Private': 2"),
    1,
    "--json",
  );
  assert.deepEqual(json.artifacts.map(({ status }: { status: string }) => status), [
    "differs",
    "inconclusive",
    "ignored",
    "differs",
  ]);
  assert.ok(!Object.values(filesBelow(project.path(".nbproof"))).join().includes("Ada Private"));
});

Deno.test("accept takes the named change, keeps what is unstable, and needs no notebook", async () => {
  const script =
    "import time\nrun = {'auc': 0.91, 'at': time.time()}\nrows = 10\nprint(run['auc'])\nprint('at', run['at'])";
  using project = await captured([script], ["--repeat", "2"]);
  Deno.removeSync(project.path("nb.ipynb"));
  const changed = `print('new')\n${script.replace("0.91", "0.93")}`;
  await verifyScript(project, changed.replace("10", "11"), 1, "--strict");
  assert.match(
    (await project.nbproof(["accept", "nope", "-r", "nb.ipynb"], 2)).err,
    /These did: run, rows, printed/,
  );
  await project.nbproof(["accept", "run", "-r", "nb.ipynb"]);
  await project.nbproof(["accept", "printed"]);
  assert.match(project.read(`${REFERENCE}/summary.md`), /auc.*0\.93/);
  assert.match((await project.nbproof(["report"])).out, /INCONCLUSIVE - the reference has changed/);
  await verifyScript(project, changed, 0, "--strict");
  assert.match((await project.nbproof(["report"])).out, /^EQUIVALENT/);
  project.write("candidate.py", script);
  assert.match((await project.nbproof(["report"])).out, /candidate.py has changed/);
});

Deno.test("a difference is traced to an input, a library, or the machine", async () => {
  const script = "x = float(open('n.txt').read())";
  using project = await captured([script], [], { "n.txt": "1.5" });
  const reference = openReference(project.path(REFERENCE));
  Object.assign(reference.recording.environment, { python: "3.9.0", machine: { cpu: "Another CPU" } });
  saveReference(reference.folder, reference, new Blobs([]), "");
  project.write("n.txt", "1.50004");
  const { out } = await verifyScript(project, script, 1);
  for (
    const cause of [
      /input file n.txt has changed/,
      /Python was 3.9.0/,
      /CPU was Another CPU/,
      /at most 0.000040/,
    ]
  ) assert.match(out, cause);
  project.write("nbproof.toml", /\[outputs[^]*rtol = \S+/.exec(out)![0]);
  await verifyScript(project, script, 0);
});

Deno.test("printed lines under a digest are still compared one by one", async () => {
  const toml = "[outputs.printed]\ndigest = true\n";
  using project = await captured(["n = 1", "print('Ad' + 'a Private')"], [], { "nbproof.toml": toml });
  await verifyScript(project, "n = 1\nprint('more')\nprint('Ada Private')", 0, "--strict");
  await verifyScript(project, "n = 1\nprint('Bob Private')", 1, "--strict");
  assert.doesNotMatch(Object.values(filesBelow(project.path(".nbproof"))).join(), /Private/);
});

Deno.test("parts that are shared at every level take no exponential room", async () => {
  using project = await captured(["x = [1]\nfor _ in range(60): x = [x, x]"]);
  assert.ok(Object.values(filesBelow(project.path(REFERENCE))).join().length < 50e6);
});
