// What it costs to tell a changed table of a million rows by its key, beside a verify that finds no change.
// deno run -A bench/differences.ts [NBPROOF...]
import { join } from "node:path";
import { withScratch } from "../lib/support/file_system.ts";
import { selfCommand } from "../lib/support/self.ts";
import { virtualenvWith } from "../scripts/venv.ts";
import { alternate, cpuSecondsOf, describeMachine, printTable } from "./measure.ts";

const ROUNDS = Number(Deno.env.get("ROUNDS") ?? 3);
const TABLE = `import numpy as np, pandas as pd
_n = np.arange(1_000_000)
df = pd.DataFrame({"order": [f"A{n}" for n in _n], "region": np.array(["north", "south"])[_n % 2], "units": _n % 50, "price": _n / 7})
`;
const CHANGES = {
  none: "",
  "one row removed, one changed": "df.loc[700, 'units'] = -5\ndf = df.drop(index=123).reset_index(drop=True)",
  "every price changed": "df['price'] *= 1.01",
  "shuffled, one changed":
    "df.loc[700, 'units'] = -5\ndf = df.sample(frac=1, random_state=0).reset_index(drop=True)",
};

const nbproof = Deno.args.length ? Deno.args : selfCommand();
const env = { NBPROOF_PYTHON: await virtualenvWith("examples/requirements.txt") };

await withScratch(async (cwd) => {
  Deno.writeTextFileSync(join(cwd, "table.py"), TABLE);
  await cpuSecondsOf({ words: [...nbproof, "capture", "table.py", "-o", "reference"], cwd, env });
  const verifying = (change: string) => () => {
    Deno.writeTextFileSync(join(cwd, "changed.py"), TABLE + change);
    const words = [...nbproof, "verify", "-p", "changed.py", "-r", "reference"];
    return cpuSecondsOf({ words, cwd, env, exitCodes: [change ? 1 : 0] });
  };
  const contenders = Object.fromEntries(
    Object.entries(CHANGES).map(([name, change]) => [name, verifying(change)]),
  );
  const seconds = await alternate(contenders, ROUNDS);
  console.log(`${describeMachine()}; processor time, medians of ${ROUNDS}\n`);
  printTable([
    ["change", "verify", "more than with none"],
    ...Object.entries(seconds).map((
      [name, time],
    ) => [name, `${time.toFixed(1)} s`, `${(time - seconds.none).toFixed(1)} s`]),
  ]);
});
