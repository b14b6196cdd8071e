// Changes that look like something which is rightly passed over.
import assert from "node:assert/strict";
import { Project } from "../support/project.ts";
import { judgePairs, type Pair } from "./pairs.ts";

const SETUP = `import json, pathlib, pickle, sqlite3, types, numpy as np, pandas as pd
def _marked(frame, **state):
    for name, value in state.items(): setattr(frame, name, value)
    return frame
def _chain(length, last):
    for _ in range(length): last = types.SimpleNamespace(next=last)
    return last
def _write(path, text): pathlib.Path(path).write_text(text)
_frame = lambda: pd.DataFrame({'a': [1, 2]})`;

Deno.test("no tolerance, spelling, depth or file format hides a change", async () => {
  await judgePairs(SETUP, [
    { value: "np.nan_to_num([np.inf, 0.5, -np.inf])", wrong: [["0.5", "700.25"]] },
    { value: "np.array([9.97e36, 280.5, 1e-15])", wrong: [["280.5", "281.5"]], same: [["1e-15", "2e-15"]] },
    { value: "np.array([2e30, 3e29, 0.5])", same: [["0.5", "1.5"]] },
    { value: "_marked(_frame(), threshold=0.5)", wrong: [[", threshold=0.5", ""]] },
    { value: "_frame().to_json(path, orient='records')", ending: "json", wrong: [["s'", "s', lines=True"]] },
    {
      value: "open(path, 'wb', 0).write(pickle.dumps({'a': 1}))",
      ending: "bin",
      wrong: [["pickle.dumps({'a': 1})", "json.dumps({'a': 1}).encode()"]],
    },
    { value: "_frame().to_parquet(path)", ending: "bin", wrong: [["parquet", "feather"]] },
    { value: "12345678.91", same: [["1", "1e-9 + 1"]], wrong: [["678", "679"]] },
    { value: "_chain(400, 'end')", wrong: [["end", "and"]] },
    ...["code,mean\\n", ""].map((header): Pair & { ending: string } => ({
      value: `_write(path, f'${header}250.10,{0.1 + 0.2}\\n1E5,-0.0\\n')`,
      ending: "csv",
      same: [["0.1 + 0.2", "0.3"], ["-0.0", "0.0"]],
      wrong: [["250.10,{0.1 + 0.2}", "250.1,{0.3}"], ["1E5", "100000.0"]],
    })),
    { value: `_write(path, 'a,b\\n1,""\\n')`, ending: "csv", wrong: [['""', ""]] },
    {
      value: "pd.DataFrame({'size': pd.Categorical(['s', 's'], ['s', 'm'], True)}).to_parquet(path)",
      ending: "parquet",
      wrong: [["'s', 'm'", "'m', 's'"]],
    },
    {
      value:
        "sqlite3.connect(path).execute('create table t (n int unique check (n > 0))').connection.close()",
      ending: "db",
      same: [["table t (n", 'TABLE  "t"(n']],
      wrong: [[" unique", ""], ["> 0", "> 1"]],
    },
  ]);
});

Deno.test("a date that looks like statsmodels', and a digest beside or around a moving field, stay locked", async () => {
  const code = (day: number, score: number) =>
    `import time, types\nprint('Date: 2024-01-0${day} 10:00  Total: 5')\n` +
    `fit = types.SimpleNamespace(score=${score}, score_time=time.time_ns(), size=len('ab'))`;
  const logged = (name: string) => `${code(5, 1)}\nlog = f'${name} at {time.time_ns()}'`;
  using project = new Project({
    "nbproof.toml": '[outputs."fit.score"]\ndigest = true',
    "same.py": code(5, 1),
    "date.py": code(6, 1),
    "score.py": code(5, 2),
  });
  await project.nbproof(["capture", project.notebook([code(5, 1)]), "--repeat", "2"]);
  const verify = async (script: string, exitCode: number) =>
    (await project.nbproof(["verify", "-p", script, "--strict"], exitCode)).out;
  await verify("same.py", 0);
  assert.match(await verify("date.py", 1), /2024-01-06/);
  assert.match(await verify("score.py", 1), /fit\.score: its hash differs/);

  project.write("nbproof.toml", "[outputs.log]\ndigest = true");
  await project.nbproof(["capture", project.notebook([logged("Ada")]), "--repeat", "2"]);
  project.write("other.py", logged("Bob"));
  assert.match(await verify("other.py", 1), /INCONCLUSIVE - log: its hash differs/);
});
