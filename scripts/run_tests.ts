// Runs the tests with the product's own permissions and a home folder of their own. Arguments go to `deno test`.
import { join } from "node:path";
import { exists } from "../lib/support/paths.ts";
import { DENO_FLAGS } from "../lib/support/self.ts";
import { attempt, outputOf, run } from "./shell.ts";
import { virtualenvWith } from "./venv.ts";

await virtualenvWith("tests/requirements.txt");
const deno = Deno.execPath();
await run([deno, "install", "--quiet"]);

const home = Deno.makeTempDirSync({ prefix: "nbproof-home-" });
const results = join(home, "results.xml");
const { denoDir } = JSON.parse(await outputOf([deno, "info", "--json"]));
// These would lead a test back to the real home folder, or to another Python.
const leaks =
  /^(XDG_|NBPROOF_|NB2P_|JUPYTER_|IPYTHONDIR$|CODEX_HOME$|CLAUDE_CONFIG_DIR$|VIRTUAL_ENV$|CONDA_PREFIX$)/;
const env = Object.fromEntries(Object.entries(Deno.env.toObject()).filter(([name]) => !leaks.test(name)));

const code = await attempt(
  [deno, "test", "--no-check", "--parallel", `--junit-path=${results}`, ...DENO_FLAGS, ...Deno.args],
  { clearEnv: true, env: { ...env, HOME: home, USERPROFILE: home, DENO_DIR: denoDir } },
);

const xml = exists(results) ? Deno.readTextFileSync(results) : "";
const [all, failed, skipped] = [/<testcase /g, /<(failure|error)[ />]/g, /<skipped[ />]/g]
  .map((tag) => xml.match(tag)?.length ?? 0);
// A run that crashed leaves no results.
const failures = failed || Number(code !== 0);
console.log(`${all - failed - skipped} passed, ${failures} failed${skipped ? `, ${skipped} skipped` : ""}`);
Deno.removeSync(home, { recursive: true });
Deno.exit(code);
