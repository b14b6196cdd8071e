// Builds the standalone binary from the bundle, so that it embeds only what runs. Takes `--target` and `--output`.
import { join, resolve } from "node:path";
import { parseArgs } from "node:util";
import { DENO_FLAGS } from "../lib/support/self.ts";
import { bundleWithAssets } from "./bundle.ts";
import { run } from "./shell.ts";

const { values: { target = Deno.build.target, output = "dist/nbproof" } } = parseArgs({
  args: Deno.args,
  options: { target: { type: "string" }, output: { type: "string", short: "o" } },
});
const cwd = Deno.makeTempDirSync({ prefix: "nbproof-compile-" });
await bundleWithAssets(join(cwd, "bundle"), target);
const flags = ["--no-config", "--no-check", "--no-prompt", ...DENO_FLAGS, "--include", "bundle/assets"];
const ends = ["--target", target, "--output", resolve(output)];
await run([Deno.execPath(), "compile", ...flags, ...ends, "bundle/main.js"], { cwd });
Deno.removeSync(cwd, { recursive: true });
