import { fileURLToPath } from "node:url";
import { shellJoin } from "../lib/support/text.ts";

export const ROOT: string = fileURLToPath(new URL("..", import.meta.url));

export function fail(message: string): never {
  console.error(`error: ${message}`);
  Deno.exit(1);
}

/** Runs a program on this terminal, from the checkout unless told otherwise, and gives its exit code. */
export async function attempt([program, ...args]: string[], options: Deno.CommandOptions = {}) {
  return (await new Deno.Command(program, { args, cwd: ROOT, ...options }).spawn().status).code;
}

/** As `attempt`, but a failure ends this script. */
export async function run(words: string[], options: Deno.CommandOptions = {}): Promise<void> {
  const code = await attempt(words, options);
  if (code !== 0) fail(`${shellJoin(words)} ended with exit code ${code}.`);
}

/** What a program prints. A failure ends this script. */
export async function outputOf([program, ...args]: string[]): Promise<string> {
  const done = await new Deno.Command(program, { args, cwd: ROOT, stderr: "inherit" }).output();
  if (!done.success) fail(`${shellJoin([program, ...args])} ended with exit code ${done.code}.`);
  return new TextDecoder().decode(done.stdout).trim();
}
