// Runs `pipeline` on a copy of the examples. Arguments name another way to start nbproof, such as a binary.
// $DEMO_ONLY names one example.
import { join } from "node:path";
import { EXIT } from "../lib/support/errors.ts";
import { selfCommand } from "../lib/support/self.ts";
import { which } from "../lib/support/which.ts";
import { copyOfExamples, EXAMPLES } from "./examples.ts";
import { attempt, fail } from "./shell.ts";
import { virtualenvWith } from "./venv.ts";

const [program, ...words] = Deno.args.length ? Deno.args : selfCommand();
const nbproof = [which(program) ?? fail(`There is no program ${program}.`), ...words];
const env = { NBPROOF_PYTHON: await virtualenvWith("examples/requirements.txt") };
const cwd = copyOfExamples();

const only = Deno.env.get("DEMO_ONLY");

for (
  const { name, runs, flags = [], folder = "", uses = [] } of EXAMPLES.filter(({ name }) =>
    !only || name === only
  )
) {
  const args = ["pipeline", name, ...flags];
  console.log(
    `\n$ ${folder && `cd ${folder} && `}nbproof ${args.join(" ")}${runs ? "" : "  # fails on purpose"}`,
  );
  const expected = runs ? EXIT.ok : EXIT.noReference;
  const code = await attempt([...nbproof, ...args], { cwd: join(cwd, folder), env });
  if (code !== expected) fail(`${name} ended with exit code ${code}, not ${expected}.`);
  for (const words of uses) {
    console.log(`\n$ python ${words.join(" ")}`);
    const PYTHONPATH = join(cwd, name.replace(".ipynb", "-pipeline"), "src");
    if (await attempt([env.NBPROOF_PYTHON, ...words], { cwd, env: { PYTHONPATH } })) {
      fail(`The package of ${name} failed.`);
    }
  }
}
console.log(`\nThe packages, reports and cards are in ${cwd}`);
