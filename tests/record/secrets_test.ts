import assert from "node:assert/strict";
import { openReference } from "../../lib/lock/reference/reference.ts";
import { keyOf } from "../../lib/running/record/blobs.ts";
import { Scrubber } from "../../lib/running/record/scrub.ts";
import { captured, filesBelow, verifyScript } from "../proof/scenes.ts";
import { Project } from "../support/project.ts";

const stored = (project: Project) => Object.values(filesBelow(project.path(".nbproof"))).join("\n");

Deno.test("under an everyday name, only what looks like a credential or came from the environment is hidden", async () => {
  const words = [
    "approved",
    "sales2023_q1",
    "OrderDateLocal",
    "internationalization",
    "20230101120000",
    "resnet50v2",
  ];
  const hidden = ["Bearer abcdefgh", "x-9f8e7d6c5b4a", "QwErTyUiOpAsDfGhJk", "plainwords", "opensesame"];
  using project = new Project();
  project.env.SOME_SETTING = "plainwords";
  project.notebook([
    `rows = [{name: word for name in ('key', 'token', 'authorization', 'credential', 'pass')} for word in ${
      JSON.stringify(words)
    }]`,
    `import os\nlogins = [{'key': text} for text in [*${
      JSON.stringify(hidden.slice(0, 3))
    }, os.getenv('SOME_SETTING')]]`,
    "password = 'opensesame'\nprint(logins, password)",
  ]);
  await project.nbproof(["capture", "nb.ipynb"]);
  assert.deepEqual([...words, ...hidden].filter((text) => stored(project).includes(text)), words);
});

Deno.test("a lock holds with another key, and not with another key's name", async () => {
  const script = `import os
a, b = os.environ['A_TOKEN'], os.environ['B_TOKEN']
first, second = {'password': 'hunter-111'}, {'password': 'hunter-222'}
print(a, first['password'])
url = f'https://me:{a}@host'`;
  using project = new Project();
  Object.assign(project.env, { A_TOKEN: "first-of-a", B_TOKEN: "first-of-b" });
  project.notebook([script]);
  await project.nbproof(["capture", "nb.ipynb"]);
  Object.assign(project.env, { A_TOKEN: "second-of-a", B_TOKEN: "second-of-b", ALIAS_TOKEN: "second-of-b" });
  await verifyScript(project, script, 0, "--strict");
  for (const [right, wrong] of [["print(a", "print(b"], ["first['", "second['"], [":{a}", ":{b}"]]) {
    const { text } = await verifyScript(project, script.replace(right, wrong), 1, "--strict");
    assert.doesNotMatch(text, /second-of|hunter/);
  }
});

Deno.test("many secrets are hidden like a few", async () => {
  const script =
    "users = [{'password': f'pw-{n:05}'} for n in range(100)]\nlast = f'is pw-{99:05}!'\nprint(last)";
  using project = await captured([script]);
  assert.doesNotMatch(stored(project), /pw-0/);
  assert.match(stored(project), /is <secret:password>!/);
});

Deno.test("the longest secret at a place wins, in text and in bytes", async () => {
  const scrubber = new Scrubber("/repo/notebooks", "/repo");
  scrubber.add("sésame", "<a>");
  scrubber.add("sésame2", "<b>");
  assert.equal(
    scrubber.clean("sésame2sésame /repo/data /repo/notebooks/x /repository"),
    "<b><a> <project>/../data <project>/x /repository",
  );
  assert.ok(await scrubber.findsSecretIn(new TextEncoder().encode("\0sésame")));
  assert.ok(!await scrubber.findsSecretIn(new TextEncoder().encode("\0sesame")));
});

Deno.test("no setting is stored in any spelling, and a changed one is told", async () => {
  using project = new Project({
    ".gitignore": "local.*\ncreds.py\nconfig.json\n",
    "local.env": "export BUCKET=files-7hidden # ours\nYEAR=2026-11\nAT=10.20.30.40\nODD='11hidden]'\n",
    "config.json":
      '{"db": {"host": "db-8hidden", "hosts": ["a-9hidden"], "table": "plain words"}, "dev": {"host": "db-\\u0031\\u0032hidden"}}',
    "creds.py": "LOGIN = 'me-10hidden'\nclass Db:\n    places = {'main': ['db-13hidden']}\n",
    "settings.toml": 'model = "ridge_v2"\n',
  });
  await project.run(["git", "init", "-q"]);
  Object.assign(project.env, {
    LINK: "DRIVER={A B};UID=me;PWD=p@ss 1hidden;",
    SHELL_ONLY: "only-2hidden",
    NEVER_ASKED: "zK83hiddenQ71mXw",
    FOLDER: "data/2026_11/orders.csv",
  });
  project.notebook([
    "import base64, creds, json, os, urllib.parse\nlink, folder = os.environ['LINK'], os.environ['FOLDER']",
    "print(urllib.parse.quote(link, safe=''), [value for value in dict(os.environ).values() if 'hidden' in value])",
    "print(base64.b64encode(link.encode()).decode())\n!echo $SHELL_ONLY",
    "print(open('local.env').read(), json.load(open('config.json')), creds.LOGIN, creds.Db.places, open('settings.toml').read())",
    "print('host=db password=pw4hidden dbname=x', 'jdbc:oracle:thin:me/pw5hidden@db')",
    "print('https://hooks.chat.test/services/T1/B2/a8Kq6hiddenZ93xLm2', 'sort_key=total_sales')",
  ]);
  await project.nbproof(["capture", "nb.ipynb"]);
  assert.doesNotMatch(stored(project), /hidden|10\.20\.30/);
  assert.match(stored(project), /<secret:host>.*<secret:host_2>/);
  assert.ok(!stored(project).includes(btoa(project.env.LINK).slice(20, 40)));
  for (const kept of ["2026-11", "plain words", "ridge_v2", "data/2026_11/orders.csv", "total_sales"]) {
    assert.ok(stored(project).includes(kept), kept);
  }

  project.write("local.env", project.read("local.env").replace("files-", "other-"));
  const { text } = await project.nbproof(["verify", "-p", "nb.ipynb", "-r", "nb.ipynb", "--strict"]);
  assert.deepEqual(text.match(/The setting .*? has changed/g), [
    "The setting BUCKET in local.env has changed",
  ]);
});

Deno.test("with no repository, a settings file outside the project is hidden too", async () => {
  using project = await captured(["print(open('../secrets.json').read())"], [], {
    "../secrets.json": '{"login": "me-1hidden"}',
  });
  assert.doesNotMatch(stored(project), /hidden/);
});

Deno.test("a compressed or UTF-16 file that holds a secret is not stored", async () => {
  const script = `import bz2, lzma, os, pathlib, zlib, polars as pl
text = os.environ['A_TOKEN'] * 50
pl.DataFrame({'note': [text]}).write_parquet('table.parquet', compression='gzip', statistics=False)
for packer in (bz2, lzma, zlib): pathlib.Path(packer.__name__ + '.bin').write_bytes(packer.compress(text.encode()))
_ = pathlib.Path('wide.txt').write_text(text, 'utf-16')`;
  using project = new Project();
  project.env.A_TOKEN = "abab-abab-abab-1";
  await project.nbproof(["capture", project.notebook([script])]);
  const { outputs } = openReference(project.path(".nbproof/nb/reference")).recording;
  const files = outputs.filter(({ role }) => role === "file");
  assert.deepEqual(
    files.map(({ data, blobs }) => blobs.some(({ sha256 }) => sha256 === keyOf(data!))),
    Array(5).fill(false),
  );
  await verifyScript(project, script, 0);
});
