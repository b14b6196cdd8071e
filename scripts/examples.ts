import { cpSync } from "node:fs";
import { basename, join } from "node:path";
import { ROOT } from "./shell.ts";

export const EXAMPLES = [
  { name: "sales.ipynb", runs: true },
  { name: "wine.ipynb", runs: true },
  { name: "hidden_state.ipynb", runs: false },
];

/** A temporary folder with the examples and their data, but nothing that an earlier run left. */
export function copyOfExamples(): string {
  const folder = Deno.makeTempDirSync({ prefix: "nbproof-examples-" });
  const filter = (path: string) => !/^\.nbproof$|-pipeline$/.test(basename(path));
  cpSync(join(ROOT, "examples"), folder, { recursive: true, filter });
  return folder;
}
