// `analyze` beside `nb2p analyze` on 100 cells, and on ten times as many cells as 500. Whole commands are timed.
//
//   deno run -A bench/analyze.ts --nbproof dist/nbproof --nb2p ENV/bin/nb2p
//
// nb2p comes with PyPI's notebook-to-pipeline. Without --nbproof, the source is run.
import { join } from "node:path";
import { parseArgs } from "node:util";
import { selfCommand } from "../lib/support/self.ts";
import { shellSplit } from "../lib/support/text.ts";
import { alternate, describeMachine, printTable, secondsOf } from "./measure.ts";

const option = { type: "string" } as const;
const { values: options } = parseArgs({ options: { nbproof: option, nb2p: option, rounds: option } });
const wordsOf = (line: string) => shellSplit(line) ?? [line];
const nbproof = options.nbproof ? wordsOf(options.nbproof) : selfCommand();
const rounds = Number(options.rounds ?? 9);

/** Ten cells of a study. Each section has names of its own, and shares `df`, `results` and `score` with the rest. */
function section(n: number): string[] {
  return [
    "import numpy as np\nimport pandas as pd\nimport matplotlib.pyplot as plt\nfrom sklearn.linear_model import Ridge" +
    (n ? "" : "\nresults = {}"),
    `raw_${n} = pd.read_csv("data/part_${n}.csv", parse_dates=["day"])\nraw_${n}.head()`,
    `df = raw_${n}.dropna(subset=["price"]).copy()\ndf["margin"] = df["price"] - df["cost"]`,
    `def scale_${n}(frame, columns):\n    for name in columns:\n` +
    "        frame[name] = (frame[name] - frame[name].mean()) / frame[name].std()\n    return frame",
    `%%time\nscaled_${n} = scale_${n}(df, [c for c in df.columns if c != "day"])`,
    `noise_${n} = np.random.normal(size=len(df))\nX, y = scaled_${n}[["cost"]], scaled_${n}["price"] + noise_${n}`,
    `model_${n} = Ridge(alpha=0.5).fit(X, y)\nscore = model_${n}.score(X, y)`,
    `results[${n}] = score\nif score < 0.5:\n    print(f"part ${n} is weak: {score:.2f}")`,
    `fig, ax = plt.subplots()\nax.scatter(y, model_${n}.predict(X))\nax.set_title("Part ${n}")`,
    "df.describe()",
  ];
}

const folder = Deno.makeTempDirSync({ prefix: "nbproof-bench-" });

function timed(command: string[], size: number): () => Promise<number> {
  const cells = Array.from({ length: size / 10 }, (_, n) => section(n)).flat().map((source, at) => (
    {
      cell_type: "code",
      id: `c${at}`,
      metadata: {},
      execution_count: at + 1,
      outputs: [],
      source: source.split(/(?<=\n)/),
    }
  ));
  const path = join(folder, `${size}.ipynb`);
  Deno.writeTextFileSync(
    path,
    JSON.stringify({ cells, metadata: {}, nbformat: 4, nbformat_minor: 5 }, null, 1),
  );
  return () => secondsOf({ words: [...command, "analyze", path, "--json"] });
}

async function row(title: string, target: number, a: () => Promise<number>, b: () => Promise<number>) {
  const times = await alternate({ a, b }, rounds);
  const ratio = times.a / times.b;
  const verdict = `${target} or less: ${ratio <= target ? "met" : "missed"}`;
  return [title, `${times.a.toFixed(3)} s / ${times.b.toFixed(3)} s`, ratio.toFixed(2), verdict];
}

try {
  const rows = [["what", "medians", "ratio", "target"]];
  if (options.nb2p) {
    rows.push(
      await row("100 cells, nbproof / nb2p", 0.2, timed(nbproof, 100), timed(wordsOf(options.nb2p), 100)),
    );
  }
  rows.push(await row("nbproof, 5,000 cells / 500", 12, timed(nbproof, 5000), timed(nbproof, 500)));
  printTable(rows);
  console.log(describeMachine());
} finally {
  Deno.removeSync(folder, { recursive: true });
}
