// What locking a large frame costs, in time and in the memory of all processes, beside pickle and the bare script.
// deno run -A bench/large.ts [NBPROOF...]
import { join } from "node:path";
import { withScratch } from "../lib/support/file_system.ts";
import { selfCommand } from "../lib/support/self.ts";
import { byteSize } from "../lib/support/text.ts";
import { virtualenvWith } from "../scripts/venv.ts";
import { alternate, describeMachine, peakBytesOf, printTable, type Run, secondsOf } from "./measure.ts";

const ROUNDS = 3;
const COLUMNS = 20;

const nbproof = Deno.args.length ? Deno.args : selfCommand();
const python = await virtualenvWith("examples/requirements.txt");
const rows = [["frame", "what", "time", "beyond the script, over pickle's", "memory", "over the script's"]];

for (const bytes of [1e8, 1e9]) {
  await withScratch(async (cwd) => {
    const script = `import numpy as np, pandas as pd
df = pd.DataFrame(np.random.default_rng(0).random((${COLUMNS}, ${bytes / 8 / COLUMNS})).T, copy=False)\n`;
    const files = {
      "bare.py": script,
      "noisy.py": `${script}df.iloc[-1] += 1e-13\n`,
      "pickled.py": `${script}df.to_pickle("df.pkl")\npd.read_pickle("df.pkl")\n`,
    };
    for (const [name, text] of Object.entries(files)) Deno.writeTextFileSync(join(cwd, name), text);
    const run = (...words: string[]): Run => ({ words, cwd, env: { NBPROOF_PYTHON: python } });
    const runs = {
      "bare script": run(python, "bare.py"),
      "pickle, written and read": run(python, "pickled.py"),
      capture: run(...nbproof, "capture", "bare.py", "-o", "reference"),
      verify: run(...nbproof, "verify", "-p", "bare.py", "-r", "reference"),
      "verify, every column within tolerance": run(...nbproof, "verify", "-p", "noisy.py", "-r", "reference"),
    };
    const timed = Object.entries(runs).map(([name, one]) => [name, () => secondsOf(one)]);
    const seconds: Record<string, number> = await alternate(Object.fromEntries(timed), ROUNDS);
    const beyond = (name: string) => seconds[name] - seconds["bare script"];
    let floor = 0;
    for (const [name, one] of Object.entries(runs)) {
      const peak = await peakBytesOf(one);
      floor ||= peak;
      const ratios = [beyond(name) / beyond("pickle, written and read"), peak / floor].map((ratio) =>
        ratio.toFixed(2)
      );
      rows.push([
        byteSize(bytes),
        name,
        `${seconds[name].toFixed(2)} s`,
        ratios[0],
        byteSize(peak),
        ratios[1],
      ]);
    }
  });
}
console.log(`${describeMachine()}; medians of ${ROUNDS}\n`);
printTable(rows);
