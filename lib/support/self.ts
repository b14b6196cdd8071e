import { fileURLToPath } from "node:url";
import { exists } from "./paths.ts";

/** All that nbproof may do, in the binary, from source and in the tests. The network is not among it. */
export const PERMISSIONS: readonly string[] = [
  "--allow-read",
  "--allow-write",
  "--allow-env",
  "--allow-run",
  "--allow-ffi",
  "--allow-sys=systemMemoryInfo,cpus,homedir,uid,gid,osRelease",
];

/**
 * What Deno is started with. V8 would spend more time optimizing the WASM of the parser, the formatter and the card than
 * a command spends in it, so it waits until a function has run far longer.
 */
export const DENO_FLAGS: readonly string[] = [...PERMISSIONS, "--v8-flags=--wasm-tiering-budget=1000000000"];

/** The words that start this nbproof from any folder, however it was started this time. */
export function selfCommand(): string[] {
  if (Deno.build.standalone) return [Deno.execPath()];
  const run = [Deno.execPath(), "run", "--quiet", ...DENO_FLAGS];
  const entry = new URL("../../main.ts", import.meta.url);
  if (entry.protocol !== "file:") return [...run, "--no-config", entry.href];
  // A bundle has no main.ts above it, and is only ever run as a program.
  if (!import.meta.url.endsWith("/lib/support/self.ts")) {
    return [...run, "--no-config", fileURLToPath(Deno.mainModule)];
  }
  const config = fileURLToPath(new URL("deno.json", entry));
  return [...run, ...exists(config) ? ["--config", config] : [], fileURLToPath(entry)];
}
