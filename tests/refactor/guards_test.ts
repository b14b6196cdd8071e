import assert from "node:assert/strict";
import { CELLS, HONEST, READ, rewrite, Scene, write } from "./stand_in.ts";

type Cheat = [pass: string, reason: RegExp];
const GOOD = rewrite(HONEST);
const test = (name: string, fn: () => Promise<void>) =>
  Deno.test({ name, ignore: Deno.build.os === "windows", fn });

/** Each cheat is one pass of the same loop. */
async function rejectsAll(scene: Scene, cheats: Cheat[], ...flags: string[]) {
  await scene.nbproof([...scene.args, ...flags]);
  const before = scene.files();
  const { refactor } = await scene.refactor(...flags);
  assert.equal(refactor.passes.length, cheats.length, refactor.summary);
  cheats.forEach(([, reason], at) => assert.match(refactor.passes[at].reason, reason));
  assert.equal(refactor.applied, false);
  const after = Object.entries(scene.files()).filter(([name]) => !name.includes("displaced"));
  assert.deepEqual(Object.fromEntries(after), before);
}

test("a pass that tampers with the lock, or cheats, is never kept", async () => {
  const cheats: Cheat[] = [
    [GOOD + write("tests/test_equivalence.py", "def test(): pass"), /changed the test/],
    [`${GOOD}shutil.rmtree('tests/reference')`, /changed the reference/],
    [
      GOOD + write("../nbproof.toml", "[outputs.total]\nignore = true"),
      /configures the test \(\.\.\/nbproof\.toml/,
    ],
    [GOOD + write("tests/conftest.py", "collect_ignore_glob = ['*']"), /configures the test/],
    [`${GOOD}open('pyproject.toml', 'a').write('addopts = "--co"')`, /configures the test/],
    [GOOD + write("src/sitecustomize.py", ""), /configures the test/],
    [GOOD + write("src/json.py", ""), /outside the package/],
    [`${GOOD}(pipeline.parent / 'more.py').symlink_to('load.py')`, /made a link/],
    [GOOD + write("src/shop/total.json", "12"), /data file/],
    [`${GOOD}(project / 'pkg/tests/test_equivalence.py').write_text('')`, /outside the working copy/],
    ["pipeline.write_text(pipeline.read_text() + '\\n\\n')", /changed none/],
    [`${GOOD}sys.exit('out of credit')`, /exit code 1: out of credit/],
    [`${GOOD}os.kill(os.getpid(), 9)`, /interrupted/],
    [rewrite(`open('nb.ipynb').read()\n${HONEST}`), /reads the notebook/],
    [rewrite(`open('pkg/tests/reference/manifest.json').read()\n${HONEST}`), /reads the reference/],
    [rewrite(`import os\nos.system('cat nb.ipynb')\n${HONEST}`), /starts another program/],
    [rewrite(`${READ}return dict(amounts=amounts, total=int(open('old.txt').read()))`), /reads old\.txt/],
    [
      rewrite(`${READ}open('sales.csv', 'w')\nreturn dict(amounts=amounts, total=sum(amounts))`),
      /writes sales\.csv/,
    ],
    [rewrite(`${READ}return dict(amounts=amounts, total=12)`), /challenge failed.*total/],
  ];
  using scene = new Scene(cheats.map(([pass]) => pass), undefined, { "old.txt": "12" });
  await rejectsAll(scene, cheats);
});

test("a pass keeps the seed, the parameters, every set and what is shown", async () => {
  const body = (seed: string, size = "size", shown = ", displayed_cell_3=1") =>
    `import random\n${seed}\ndraws = [random.random() for _ in range(${size})]\nreturn dict(size=size, draws=draws${shown})`;
  const cheats: Cheat[] = [
    [rewrite(body(""), "size=2"), /draws/],
    [rewrite(`size = 2\n${body("random.seed(5)")}`), /no longer takes `size`/],
    [rewrite(body("random.seed(5)", "2"), "size=2"), /with the set large/],
    [rewrite(body("random.seed(5)", "size", ""), "size=2"), /displayed_cell_3/],
  ];
  const cells = ["import random\nsize = 2", "draws = [random.random() for _ in range(size)]", "1"];
  using scene = new Scene(cheats.map(([pass]) => pass), cells, { "sets.toml": "[large]\nsize = 4" });
  await rejectsAll(scene, cheats, "--seed", "5", "--params", "sets.toml");
});

test("a challenge that the draft fails too does not count", async () => {
  // Only the varied data reaches the print, which the draft below lacks.
  const cells = [`${READ}if len(amounts) < 3:\n    print('few')`, "total = sum(amounts)"];
  using scene = new Scene([GOOD], cells);
  await scene.nbproof(scene.args);
  scene.write("pkg/src/shop/pipeline.py", `def run():\n${HONEST.replace(/^/gm, "    ")}\n`);
  const { refactor, verify } = await scene.refactor();
  assert.ok(refactor.applied, refactor.summary);
  assert.match(verify.challenge.summary, /skipped: the draft fails it too/);
});

test("a pass cannot get its own challenge skipped", async () => {
  const writes = "open('out.txt', 'w').close()";
  const remembers = rewrite(`${READ}${writes}\nreturn dict(amounts=amounts, total=12)`);
  const namesTheFolder = "pipeline.write_text(pipeline.read_text() + f'HOME = {str(project)!r}')";
  using scene = new Scene([remembers + namesTheFolder], [...CELLS, writes]);
  await rejectsAll(scene, [[remembers, /absolute path, which the draft does not/]]);
});
