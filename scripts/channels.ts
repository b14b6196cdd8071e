// Installs nbproof in each way that users can, outside the checkout, and runs the demo with it.
// Arguments pick channels. `git` installs the last commit; the others, the working tree.
import { delimiter, dirname, join } from "node:path";
import { pathToFileURL } from "node:url";
import config from "../deno.json" with { type: "json" };
import { DENO_FLAGS } from "../lib/support/self.ts";
import { which } from "../lib/support/which.ts";
import { serveJsr } from "./local_jsr.ts";
import { attempt, fail, outputOf, ROOT, run } from "./shell.ts";
import { virtualenvWith } from "./venv.ts";

const deno = Deno.execPath();
const python = await virtualenvWith("examples/requirements.txt");

type Env = Record<string, string>;

/** Each installs into an empty folder and calls `check` with the words that start nbproof. */
const CHANNELS: Record<string, (folder: string, env: Env) => Promise<void>> = {
  async binary(folder, env) {
    await run([deno, "task", "--quiet", "compile:offline", join(folder, "nbproof")]);
    await check([join(folder, "nbproof")], folder, env);
  },

  async wheel(folder, env) {
    await run([python, "-m", "pip", "wheel", "--quiet", "--no-deps", "--wheel-dir", folder, ROOT]);
    const wheel = join(folder, `nbproof-${config.version}-py3-none-any.whl`);
    await run([python, "-m", "venv", "--without-pip", join(folder, "env")]);
    await run([python, "-m", "pip", "--python", join(folder, "env"), "install", "--quiet", wheel]);
    await check([join(folder, "env/bin/nbproof")], folder, env);
  },

  async git(folder, env) {
    const source = `git+${pathToFileURL(ROOT).href.replace(/\/$/, "")}@${await outputOf([
      "git",
      "rev-parse",
      "HEAD",
    ])}`;
    const uvx = [
      which("uvx") ?? fail("This channel needs uvx."),
      "--quiet",
      "--python",
      python,
      "--from",
      source,
      "nbproof",
    ];
    await check(uvx, folder, { ...env, UV_CACHE_DIR: join(folder, "uv") });
  },

  async jsr(folder, shared) {
    await using server = serveJsr(folder);
    // The command that `deno install` writes looks for `deno` on the PATH, where its users have it.
    const PATH = [dirname(deno), Deno.env.get("PATH")].join(delimiter);
    const env = { ...shared, PATH, JSR_URL: `http://127.0.0.1:${server.addr.port}/` };
    const publish = ["task", "--quiet", "publish", "--quiet", "--no-provenance", "--token", "local"];
    await run([deno, ...publish], { env: { JSR_URL: env.JSR_URL } });
    const install = ["install", "--quiet", "--global", "--root", folder, "--name", "nbproof", ...DENO_FLAGS];
    await run([deno, ...install, `jsr:${config.name}/cli`], { cwd: folder, env });
    await check([join(folder, "bin/nbproof")], folder, env);
  },
};

/** The demo, a change that is accepted, and then that the command which `setup` registers is nbproof too. */
async function check(nbproof: string[], folder: string, env: Env): Promise<void> {
  const options = { cwd: folder, env };
  await run([
    deno,
    "run",
    "-A",
    "--config",
    join(ROOT, "deno.json"),
    join(ROOT, "scripts/demo.ts"),
    ...nbproof,
  ], options);
  // The demo changes nothing, so it leaves out the code that compares in depth and accepts.
  for (const [total, command] of [[1, "capture"], [2, "check"]] as const) {
    Deno.writeTextFileSync(join(folder, "nb.py"), `total = sum([${total}])\n`);
    await attempt([...nbproof, command, "nb.py", "--python", python], options);
  }
  await run([...nbproof, "accept", "--reference", "nb.py"], options);
  await run([...nbproof, "setup", "--yes", "--project", "."], options);
  const { command, args } = JSON.parse(Deno.readTextFileSync(join(folder, ".mcp.json"))).mcpServers.nbproof;
  await run([command, ...args], { ...options, stdin: "null" });
}

for (const name of Deno.args.length ? Deno.args : Object.keys(CHANNELS)) {
  if (!Object.hasOwn(CHANNELS, name)) fail(`The channels are ${Object.keys(CHANNELS).join(", ")}.`);
  console.log(`\n== ${name}`);
  const folder = Deno.makeTempDirSync({ prefix: `nbproof-${name}-` });
  // An empty cache, so that nothing the checkout has fetched can stand in for what a channel lacks.
  await CHANNELS[name](folder, {
    DENO_DIR: join(folder, "deno"),
    TMPDIR: folder,
    // Only the binary has a runtime of its own. For the rest, one example loads every asset.
    ...name !== "binary" && { DEMO_ONLY: "sales.ipynb" },
    PIP_DISABLE_PIP_VERSION_CHECK: "1",
  });
  Deno.removeSync(folder, { recursive: true });
}
