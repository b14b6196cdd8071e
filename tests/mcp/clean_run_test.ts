import assert from "node:assert/strict";
import * as fc from "fast-check";
import { Project, PYTHON } from "../support/project.ts";
import { savedCells, startAgent } from "./agent.ts";

/** Runs sources from top to bottom in plain Python, and gives what each printed, up to the first error. */
const CLEAN_RUN = `
import contextlib, io, json, sys
names, results = {"__name__": "__main__"}, []
for source in json.loads(sys.argv[1]):
    with contextlib.redirect_stdout(io.StringIO()) as out:
        try:
            exec(source, names)
        except Exception as error:
            results.append(out.getvalue() + type(error).__name__)
            break
    results.append(out.getvalue())
print(json.dumps(results))`;

const OPENING = [
  "import io, os, random, sys, helper\nfrom helper import scaled\nrandom.seed(1)\nrng = random.Random(2)",
  "a, b = 1, 2\nrows = [0]\nalias = []\ntable = {'f': int, 'rows': []}\nbuffer = io.StringIO()\nnumbers = iter(range(999))",
  "class Box:\n    n = 0\n    def bump(self):\n        self.n += 1\n        return self.n\nbox = Box()\ndef f(): return a",
  "with open('note.txt', 'w') as file:\n    file.write('')",
];

/** Each § is a digit. */
const LINES = [
  "a = §",
  "a = a + §",
  "b = a * §",
  "a = §  # a comment",
  "del b",
  "if a > §:\n    b = a",
  "for i in range(a % 3):\n    last = i + §",
  "print(globals().get('last'))",
  "sum = §",
  "print(sum)",
  "def f(): return b + §",
  "def g():\n    global a\n    a += §\ng()",
  "rows = [§]",
  "rows.append(§)",
  "alias = rows",
  "alias += [a]",
  "holder = {'rows': rows}\nsize = len(holder['rows'].__iadd__([§]))",
  "n = getattr(buffer, 'write')('§')",
  "print(next(numbers) + §)",
  "print(box.bump() + §)",
  "Box.n = §",
  "print(rng.random())",
  "print(random.random())",
  "print(getattr(random, 'randint')(0, 99))",
  "random.seed(§)",
  "print(helper.K, scaled(§))",
  "print(helper.ticket())",
  "print(open('data.txt').read())",
  "with open('note.txt', 'w') as file:\n    file.write(str(a))",
  "with open('note' + '.txt', 'a') as file:\n    file.write('§')",
  "os.environ['SETTING'] = '§'",
  "sys.setrecursionlimit(100§)",
  "from math import *",
  "print(pow(2, §))",
  "import functools\n@functools.lru_cache(maxsize=§)\ndef f(): return a + §",
  "import functools\nclass Box:\n    n = 0\n    @staticmethod\n    @functools.cache\n    def bump(): return b\nbox = Box()",
  "table = {'f': lambda: a * §, 'rows': rows}",
  "print(table['f'](), table['rows'])",
  "table['rows'].append(§)",
  "rows = list(range(a % 2))",
  "flag = a > §\nb = int(flag)",
  "print(sorted(os.listdir('parts')), os.path.exists('parts/§'))",
  "print(a, b, f())",
  "print(rows, alias, buffer.getvalue(), box.n)",
  "print(open('note.txt').read())",
  "print(os.environ.get('SETTING'), sys.getrecursionlimit())",
];
const ENDING = LINES.slice(-4);

const helper = (k: number) =>
  `K = ${k}\nissued = []\ndef scaled(n): return n * K\ndef ticket():\n    issued.append(1)\n    return len(issued)`;

const digit = fc.nat(9);
const line = fc.tuple(fc.constantFrom(...LINES), digit).map(([text, n]) => text.replaceAll("§", `${n}`));
const source = fc.array(line, { minLength: 1, maxLength: 2 }).map((lines) => lines.join("\n"));
const action = fc.record({
  kind: fc.constantFrom(
    ...["write", "write", "insert", "delete", "move", "merge", "rename", "undo", "module", "data"] as const,
    ...[
      "exec_cell",
      "with_needs",
      "scratch",
      "restart",
      "new server",
      "editor",
      "new file",
      "check",
      "check",
      "check",
    ] as const,
  ),
  place: fc.nat(99),
  to: fc.nat(99),
  source,
  digit,
});

Deno.test("after any edits and runs, exec_stale leaves the outputs of a clean run", async () => {
  // Without IPython, a kernel starts in a tenth of the time.
  using project = new Project({ "hidden/IPython.py": "raise ImportError" });
  const start = () => startAgent(project, [], { PYTHONPATH: project.path("hidden") });
  let agent = await start();
  await using _ = { [Symbol.asyncDispose]: () => agent.client.close() };
  let round = 0;
  const sequences = fc.array(action, { minLength: 10, maxLength: 16 });
  const property = fc.asyncProperty(
    fc.array(source, { minLength: 3, maxLength: 8 }),
    sequences,
    async (middle, actions) => {
      const [name, clean] = [`${++round}/nb.ipynb`, `${round}-clean`];
      const notebook_path = project.notebook([...OPENING, ...middle, ...ENDING], name);
      const write = (file: string, text: string) =>
        [round, clean].forEach((dir) => project.write(`${dir}/${file}`, text));
      const call = async (tool: string, args = {}) =>
        (await agent.raw(tool, { notebook_path, ...args })).text;
      const run = (tool: string, args = {}) => call(tool, { block_for: 50, ...args });
      const editInAnEditor = (index: number, source: string) => {
        const notebook = JSON.parse(project.read(name));
        Object.assign(notebook.cells[index] ?? {}, { source: [source] });
        project.write(name, JSON.stringify(notebook));
      };
      const check = async () => {
        const reply = await run("exec_stale");
        const cells = savedCells(project, name);
        const sources = JSON.stringify(cells.map(({ source }) => source.join("")));
        const expected: string[] =
          (await project.run([PYTHON, "-BS", "-c", CLEAN_RUN, sources], { cwd: clean })).json;
        const saved = cells.map(({ outputs = [] }) =>
          outputs.map(({ text, ename }) => text?.join("") ?? ename).join("")
        );
        assert.deepEqual(
          saved.slice(0, expected.length),
          expected,
          `${sources}\n${reply}\n${JSON.stringify([saved, expected])}`,
        );
        if (!/Error$/.test(expected.at(-1)!)) assert.match(await run("exec_stale"), /nothing to run\.$/);
      };
      write("helper.py", helper(1));
      write("data.txt", "1");
      write("parts/first", "");
      await run("exec_all");
      for (const { kind, place, to, source, digit } of actions) {
        const below = (n: number) =>
          OPENING.length + n % Math.max(1, savedCells(project, name).length - OPENING.length);
        const index = below(place);
        const edit = (op: string, fields = {}) =>
          call("nb_edit", { edits: [{ op, cell: index, ...fields }] });
        await {
          write: () => call("nb_write_cell", { index, source }),
          insert: () => edit("insert", { source }),
          delete: () => edit("delete"),
          move: () => edit("move", { to: below(to) }),
          merge: () => edit("merge"),
          rename: () => call("nb_rename", { name: "alias", new_name: "other" }),
          undo: () => call("nb_undo"),
          module: () => write("helper.py", helper(digit)),
          data: () => write("data.txt", `${digit}`),
          exec_cell: () => run("exec_cell", { index: place % 3 ? index : to % OPENING.length }),
          with_needs: () => run("exec_cell", { index, with_needs: true }),
          scratch: () => run("run_scratch", { code: source }),
          restart: () => call("shutdown_kernel"),
          "new server": async () => {
            await agent.client.close();
            if (digit % 2) editInAnEditor(index, source);
            agent = await start();
          },
          editor: () => editInAnEditor(index, source),
          "new file": () => write(`parts/${digit}`, ""),
          check,
        }[kind]();
      }
      await check();
      await call("shutdown_kernel");
    },
  );
  const [seed, numRuns] = [Number(Deno.env.get("FUZZ_SEED") ?? 18), Number(Deno.env.get("FUZZ_RUNS") ?? 10)];
  await fc.assert(property, { seed, numRuns, endOnFailure: !Deno.env.has("FUZZ_SHRINK") });
});
