// Format and lint checks on all code; type checks on the source. Runs every check before it fails.
import { dirname, join } from "node:path";
import { attempt, fail, outputOf } from "./shell.ts";
import { virtualenvWith } from "./venv.ts";

const tools = dirname(await virtualenvWith("tests/requirements.txt"));
const [deno, ruff, mypy] = [Deno.execPath(), join(tools, "ruff"), join(tools, "mypy")];

async function sourceFiles(ending: string): Promise<string[]> {
  const list = ["git", "ls-files", "--", `*${ending}`, ":!tests", ":!examples"];
  return (await outputOf(list)).split("\n");
}

const checks = {
  "deno fmt": [deno, "fmt", "--check", "--quiet"],
  "deno lint": [deno, "lint", "--quiet"],
  "deno check": [deno, "check", "--quiet", ...await sourceFiles(".ts")],
  // Example notebooks and the manual show faults on purpose.
  "ruff format": [ruff, "format", "--check", "--quiet", "--extend-exclude", "*.ipynb,*.md"],
  "ruff check": [ruff, "check", "--quiet", "--extend-exclude", "*.ipynb,*.md"],
  "mypy": [mypy, "--strict", ...await sourceFiles(".py")],
};
const failed = [];
for (const [name, words] of Object.entries(checks)) if (await attempt(words) !== 0) failed.push(name);
if (failed.length) fail(`These checks failed: ${failed.join(", ")}.`);
