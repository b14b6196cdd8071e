import assert from "node:assert/strict";
import * as fc from "fast-check";
import { writePackage } from "../../lib/generate/mod.ts";
import { analyzeNotebook } from "../../lib/lock/findings/mod.ts";
import { readNotebook } from "../../lib/source/notebook/read.ts";
import { chooseResults, sliceFor } from "../../lib/source/program/mod.ts";
import { facts } from "../generate/draft.ts";
import { Project, PYTHON } from "../support/project.ts";
import { FLAGS, PROGRAM } from "./random_programs.ts";

/** Every program is sliced. Writing a package takes longer, so only the first ones get that too. */
const [PROGRAMS, PACKAGES] = [
  Number(Deno.env.get("PROGRAMS") ?? 250),
  Number(Deno.env.get("PACKAGES") ?? 20),
];

/** Runs each program, its slice and its package on every input, and lists the ones that disagree. */
const COMPARE = `
import contextlib, importlib, io, itertools, json, sys

def result_of(code):
    names = {"__name__": "__main__"}
    exec(code, names)
    return names["result"]

def result_of_package(name):
    for loaded in [one for one in sys.modules if one.partition(".")[0] == name]:
        del sys.modules[loaded]
    return importlib.import_module(name + ".pipeline").run().result

def outcome(run, given):
    try:
        with contextlib.redirect_stdout(io.StringIO()):
            return run(given)
    except Exception as error:
        return repr(error)

programs, wrong, varying = json.load(open("programs.json")), {}, 0
for program in programs:
    whole, sliced = (compile(program[key], key, "exec") for key in ("whole", "sliced"))
    sys.path.insert(0, f"{program['package']}/src")
    seen = set()
    for flags in itertools.product("01", repeat=${FLAGS}):
        with open("flags.txt", "w") as file:
            file.write("".join(flags))
        expected = outcome(result_of, whole)
        seen.add(expected)
        got = [outcome(result_of, sliced), *[outcome(result_of_package, name) for name in [program["package"]] if name]]
        if isinstance(expected, str) or any(one != expected for one in got):
            wrong[program["whole"]] = f"on {flags}, {expected} but {got}, from\\n{program['sliced']}"
    varying += len(seen) > 1
print(json.dumps({"wrong": wrong, "varying": varying}))
`;

Deno.test("a lean package made on one input equals its program on every other", async () => {
  using project = new Project({ "flags.txt": "0".repeat(FLAGS) });
  const programs = [];
  let [statements, dropped] = [0, 0];
  for (
    const [at, cells] of (await fc.sample(PROGRAM, {
      seed: Number(Deno.env.get("SEED") ?? 23),
      numRuns: PROGRAMS,
      unbiased: true,
    })).entries()
  ) {
    const analysis = await analyzeNotebook(readNotebook(project.notebook(cells)));
    const { graph } = analysis;
    const lean = { results: chooseResults(graph, { keep: ["result"] }), level: "tight" as const };
    const { kept } = sliceFor(graph, lean);
    const all = graph.cells.flatMap((cell) => cell.statements);
    [statements, dropped] = [statements + all.length, dropped + all.length - kept.size];
    const name = at < PACKAGES ? `package_${at}` : null;
    if (name) {
      const ran = facts({ variables: ["result"], inputs: ["flags.txt"] });
      await writePackage({
        analysis,
        lean,
        facts: ran,
        package: name,
        out: project.path(name),
        cwd: project.dir,
        env: "pip",
      });
    }
    const sliced = all.filter((one) => kept.has(one)).map(({ node }) => node.text).join("\n");
    programs.push({ whole: cells.join("\n"), sliced, package: name });
  }
  project.write("programs.json", JSON.stringify(programs));
  const done = await project.run([PYTHON, "-c", COMPARE]);
  assert.equal(done.code, 0, done.text);
  const { wrong, varying } = done.json;
  const failures = Object.entries(wrong).map(([program, how]) => `${program}\n--- ${how}`).sort((a, b) =>
    a.length - b.length
  );
  assert.equal(failures.length, 0, `${failures.length} differ:\n${failures.slice(0, 3).join("\n\n=====\n")}`);
  // Neither keeping everything nor programs that ignore their input would show anything.
  assert.ok(dropped > statements / 4, `${dropped} of ${statements} statements were dropped`);
  assert.ok(varying > PROGRAMS / 5, `${varying} results depend on the input`);
});
