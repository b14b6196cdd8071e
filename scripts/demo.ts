// Runs `pipeline` on a copy of the examples. Arguments name another way to start nbproof, such as a binary.
import { cpSync } from "node:fs";
import { basename, join } from "node:path";
import { EXIT } from "../lib/support/errors.ts";
import { selfCommand } from "../lib/support/self.ts";
import { which } from "../lib/support/which.ts";
import { attempt, fail, ROOT } from "./shell.ts";
import { virtualenvWith } from "./venv.ts";

const EXAMPLES = [
  { name: "sales.ipynb", exitCode: EXIT.ok, note: "" },
  { name: "wine.ipynb", exitCode: EXIT.ok, note: "" },
  { name: "hidden_state.ipynb", exitCode: EXIT.noReference, note: "  # fails on purpose" },
];

const [program, ...words] = Deno.args.length ? Deno.args : selfCommand();
const nbproof = [which(program) ?? fail(`There is no program ${program}.`), ...words];
const python = await virtualenvWith("examples/requirements.txt");
const folder = Deno.makeTempDirSync({ prefix: "nbproof-demo-" });
cpSync(join(ROOT, "examples"), folder, {
  recursive: true,
  filter: (path) => !/^\.nbproof$|-pipeline$/.test(basename(path)),
});

for (const { name, exitCode, note } of EXAMPLES) {
  console.log(`\n$ nbproof pipeline ${name}${note}`);
  const code = await attempt([...nbproof, "pipeline", name], {
    cwd: folder,
    env: { NBPROOF_PYTHON: python },
  });
  if (code !== exitCode) fail(`${name} ended with exit code ${code}, not ${exitCode}.`);
}
console.log(`\nThe packages, reports and cards are in ${folder}`);
