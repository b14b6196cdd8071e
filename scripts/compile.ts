// Builds the standalone binary. Arguments go to `deno compile`: `--target`, `--output`.
import { PERMISSIONS } from "../lib/support/self.ts";
import { run } from "./shell.ts";

const deno = Deno.execPath();
const output = Deno.args.some((word) => /^(-o|--output)\b/.test(word)) ? [] : ["--output", "dist/nbproof"];
await run([deno, "install", "--quiet"]);
await run([deno, "compile", "--no-prompt", ...PERMISSIONS, ...output, ...Deno.args, "main.ts"]);
