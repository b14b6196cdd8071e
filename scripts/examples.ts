import { cpSync } from "node:fs";
import { basename, join } from "node:path";
import { ROOT } from "./shell.ts";

interface Example {
  name: string;
  /** False for the one that fails on purpose. */
  runs: boolean;
  flags?: string[];
  folder?: string;
  /** Then the package is run with plain Python, once for each of these. */
  uses?: string[][];
}

export const EXAMPLES: Example[] = [
  { name: "sales.ipynb", runs: true },
  { name: "wine.ipynb", runs: true },
  { name: "orders.ipynb", runs: true, flags: ["--lean"] },
  {
    name: "churn.ipynb",
    runs: true,
    flags: ["--predict", "risk"],
    uses: [
      ["-m", "churn", "--out", "results"],
      [
        "-m",
        "churn",
        "predict",
        "data/new_customers.csv",
        "--model",
        "results/predictor.joblib",
        "--out",
        "scored.csv",
      ],
    ],
  },
  { name: "notebooks", runs: true, folder: "shop" },
  { name: "hidden_state.ipynb", runs: false },
];

/** A temporary folder with the examples and their data, but nothing that an earlier run left. */
export function copyOfExamples(): string {
  const folder = Deno.makeTempDirSync({ prefix: "nbproof-examples-" });
  const filter = (path: string) => !/^\.(nbproof|github)$|-pipeline$/.test(basename(path));
  cpSync(join(ROOT, "examples"), folder, { recursive: true, filter });
  return folder;
}
