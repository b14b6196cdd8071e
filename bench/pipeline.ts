// nbproof beside notebook-to-pipeline (nb2p) and the floor, on the same notebooks and interpreter.
//
//   deno task bench [NOTEBOOK...] [--python PATH] [--nbproof COMMAND] [--nb2p COMMAND] [--rounds 5] [--only TABLE]
//                   [--other COMMAND] [--cpu]
//
// The tables are pipeline, steps and scaling. A notebook that is named runs where it lies, many times: give a copy.
// `--other` adds another build of nbproof. `--cpu` counts processor time, for a machine that is busy.
import { dirname, join, resolve } from "node:path";
import { parseArgs } from "node:util";
import { selfCommand } from "../lib/support/self.ts";
import { shellSplit } from "../lib/support/text.ts";
import { which } from "../lib/support/which.ts";
import { copyOfExamples } from "../scripts/examples.ts";
import { fail, ROOT } from "../scripts/shell.ts";
import { virtualenvWith } from "../scripts/venv.ts";
import { notebookJson } from "../tests/support/project.ts";
import {
  alternate,
  cpuSecondsOf,
  describeMachine,
  geometricMean,
  peakBytesOf,
  printTable,
  type Run,
  secondsOf as wallSecondsOf,
} from "./measure.ts";
import { Subject, type Tools } from "./subject.ts";

const SHORT_SECONDS = 5;
const SCALES = [
  { unit: "cells", sizes: [100, 300, 1000], cell: (n: number) => `x${n} = ${n ? `x${n - 1}` : 0} + ${n}` },
  {
    unit: "figures",
    sizes: [10, 30, 100],
    cell: (n: number) => `import matplotlib.pyplot as plt\nplt.plot([0, ${n}, 1])\nplt.show()`,
  },
];

const text = { type: "string" } as const;
const { values: options, positionals } = parseArgs({
  options: {
    python: text,
    nbproof: text,
    nb2p: text,
    rounds: text,
    only: text,
    other: text,
    cpu: { type: "boolean" },
  },
  allowPositionals: true,
});
const rounds = Number(options.rounds ?? 5);
const secondsOf = options.cpu ? cpuSecondsOf : wallSecondsOf;
const fixed = (value: number) => value.toFixed(2);

function wordsOf(line: string): string[] {
  const [program = "", ...args] = shellSplit(line) ?? [];
  return [which(program) ?? fail(`There is no program ${line}.`), ...args];
}

async function pipelineTable(notebooks: string[], tools: Tools): Promise<void> {
  const runs: Record<string, (subject: Subject) => Run> = {
    floor: (subject) => subject.floor(),
    nbproof: (subject) => subject.pipeline("nbproof"),
    "--lean": (subject) => subject.pipelineWith("--lean"),
    ...options.other && { other: (subject: Subject) => subject.pipeline("other") },
    nb2p: (subject) => subject.pipeline("nb2p"),
  };
  const names = Object.keys(runs);
  const times = [["notebook", ...names, "nbproof / nb2p"]];
  const peaks = [["notebook", ...names, "--jobs 1", "--jobs 1 / nb2p"]];
  const shortRatios = [];
  for (const notebook of notebooks) {
    using subject = new Subject(notebook, tools);
    // These runs also warm the caches.
    const peak: Record<string, number> = {};
    for (const name of names) peak[name] = await peakBytesOf(runs[name](subject)) / 1e6;
    peak.oneJob = await peakBytesOf(subject.pipelineWith("--jobs", "1")) / 1e6;
    const timers = names.map((name) => [name, () => secondsOf(runs[name](subject))] as const);
    const time = await alternate(Object.fromEntries(timers), rounds);
    if (time.floor < SHORT_SECONDS) shortRatios.push(time.nbproof / time.nb2p);
    times.push([subject.name, ...Object.values(time).map(fixed), fixed(time.nbproof / time.nb2p)]);
    peaks.push([
      subject.name,
      ...Object.values(peak).map((size) => size.toFixed(0)),
      fixed(peak.oneJob / peak.nb2p),
    ]);
    console.error([...times.at(-1)!, ...peaks.at(-1)!.slice(1)].join("  "));
  }
  console.log("`pipeline --repeat 2`, in seconds\n");
  printTable(times);
  console.log(
    `Geometric mean where the floor is under ${SHORT_SECONDS} s: ${fixed(geometricMean(shortRatios))}\n`,
  );
  console.log("Peak memory, in MB\n");
  printTable(peaks);
}

async function stepsTable(notebooks: string[], tools: Tools): Promise<void> {
  const rows = [[
    "notebook",
    "floor, s",
    "1.15 floor + 0.4",
    "capture, s",
    "verify, s",
    "nb2p capture",
    "nb2p verify",
  ]];
  for (const notebook of notebooks) {
    using subject = new Subject(notebook, tools);
    const [ours, theirs] = [subject.freshFolder(), subject.freshFolder()];
    await secondsOf(subject.pipeline("nbproof", ours));
    await secondsOf(subject.pipeline("nb2p", theirs));
    const { floor, ...steps } = await alternate({
      floor: () => secondsOf(subject.floor()),
      capture: () => secondsOf(subject.capture("nbproof")),
      verify: () => secondsOf(subject.verify("nbproof", ours)),
      theirCapture: () => secondsOf(subject.capture("nb2p")),
      theirVerify: () => secondsOf(subject.verify("nb2p", theirs)),
    }, rounds);
    rows.push([subject.name, ...[floor, 1.15 * floor + 0.4, ...Object.values(steps)].map(fixed)]);
    console.error(rows.at(-1)!.join("  "));
  }
  console.log("`capture` and `verify`\n");
  printTable(rows);
}

async function scalingTable([example]: string[], tools: Tools): Promise<void> {
  const rows = [[
    "size",
    "floor, s",
    "capture, s",
    "pipeline, s",
    "ms for each added: floor",
    "capture",
    "pipeline",
  ]];
  for (const { unit, sizes, cell } of SCALES) {
    let previous: { size: number; seconds: number[] } | undefined;
    for (const size of sizes) {
      const notebook = join(dirname(example), `${unit}_${size}.ipynb`);
      Deno.writeTextFileSync(
        notebook,
        JSON.stringify(notebookJson(Array.from({ length: size }, (_, n) => cell(n)))),
      );
      using subject = new Subject(notebook, tools);
      const seconds = Object.values(
        await alternate({
          floor: () => secondsOf(subject.floor()),
          capture: () => secondsOf(subject.capture("nbproof")),
          pipeline: () => secondsOf(subject.pipeline("nbproof")),
        }, rounds),
      );
      const slopes = seconds.map((time, at) =>
        previous ? fixed(1000 * (time - previous.seconds[at]) / (size - previous.size)) : ""
      );
      rows.push([`${size} ${unit}`, ...seconds.map(fixed), ...slopes]);
      previous = { size, seconds };
    }
  }
  console.log("Scaling: the cost is linear where each added item costs the same\n");
  printTable(rows);
}

const TABLES = { pipeline: pipelineTable, steps: stepsTable, scaling: scalingTable };
const chosen = Object.entries(TABLES).filter(([name]) => name === (options.only ?? name));
if (!chosen.length) fail(`--only is one of ${Object.keys(TABLES).join(", ")}.`);
if (!(rounds >= 1)) fail("--rounds is a number, 1 or more.");

const tools: Tools = {
  // nb2p needs ipykernel in the interpreter, which the examples' own requirements lack.
  python: options.python ? wordsOf(options.python)[0] : await virtualenvWith("tests/requirements.txt"),
  nbproof: options.nbproof ? wordsOf(options.nbproof) : selfCommand(),
  other: options.other ? wordsOf(options.other) : [],
  nb2p: options.nb2p
    ? wordsOf(options.nb2p)
    : [join(dirname(await virtualenvWith("bench/requirements.txt", join(ROOT, "dist/nb2p"))), "nb2p")],
};
const folder = copyOfExamples();
const notebooks = [
  ...["sales.ipynb", "wine.ipynb"].map((name) => join(folder, name)),
  ...positionals.map((path) => resolve(Deno.env.get("INIT_CWD") ?? ".", path)),
];
console.log(
  `${describeMachine()}. Medians of ${rounds} rounds${
    options.cpu ? " of processor time" : ""
  }, taking turns.\n`,
);
for (const [, table] of chosen) await table(notebooks, tools);
Deno.removeSync(folder, { recursive: true });
