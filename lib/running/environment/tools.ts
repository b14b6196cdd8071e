// The programs that build environments.
import { dirname, join } from "node:path";
import { UserError } from "../../support/errors.ts";
import { exists, homeDir, IS_WINDOWS } from "../../support/paths.ts";
import { shorten } from "../../support/text.ts";
import { which } from "../../support/which.ts";
import { withoutPasswords } from "./indexes.ts";

/** What building takes from the command that asked for it. */
export interface Building {
  signal?: AbortSignal;
  onProgress?(progress: { activity: string }): void;
}

/** These versions cannot be had, though others may. */
export class CannotBuild extends UserError {
  /** Set if an installer said why. */
  absence?: Absence;
}

/** For how long a package that failed to install cannot be had. */
export type Absence = "always" | "until later" | "unknown";

/** `problem` is in uv's words. */
export function absenceIn(problem: string): Absence {
  if (/was not found in the (package registry|provided package locations)/.test(problem)) return "always";
  const isNotOutYet = /there (are|is) no versions? of|^(?!.*matching).*no usable wheels/.test(problem);
  return isNotOutYet ? "until later" : "unknown";
}

export interface Outcome {
  output: string;
  errors: string;
  /** Set when it failed. */
  problem?: string;
}

export async function runTool(
  [program, ...args]: string[],
  { signal }: Building,
  { cwd, env }: { cwd?: string; env?: Record<string, string> } = {},
): Promise<Outcome> {
  const options = { args, cwd, env: { ...env, NO_COLOR: "1" }, signal, stdin: "null" } as const;
  const { success, stdout, stderr } = await new Deno.Command(program, options).output();
  signal?.throwIfAborted();
  const [output, errors] = [stdout, stderr].map((bytes) => new TextDecoder().decode(bytes).trim());
  const cause = (errors || output).replace(/^[^]*?(?=^\W*(error|×))/im, "").replace(/[\s×╰─▶│├]+/g, " ")
    .trim();
  const problem = success ? undefined : shorten(withoutPasswords(cause), 300) || `${program} failed`;
  return { output, errors, problem };
}

/** The words that install `names` for an interpreter. An environment that uv made has no pip. */
export function installCommand(python: string, names: string[]): string[] {
  const hasPip = ["pip", "pip.exe"].some((name) => exists(join(dirname(python), name)));
  return !hasPip && which("uv")
    ? ["uv", "pip", "install", "--python", python, ...names]
    : [python, "-m", "pip", "install", ...names];
}

export function checkUv(): void {
  if (!which("uv")) {
    throw new UserError(
      "An environment of a date takes uv, which is not on the PATH.",
      "Install it with `pip install uv`.",
    );
  }
}

/** A path in the user's cache, which holds only what can be built again. */
export function cachePath(...names: string[]): string {
  const env = (name: string) => Deno.env.get(name) || undefined;
  const usual = Deno.build.os === "darwin" ? "Library/Caches" : ".cache";
  const caches = env(IS_WINDOWS ? "LOCALAPPDATA" : "XDG_CACHE_HOME") ?? join(homeDir() ?? ".", usual);
  return join(env("NBPROOF_CACHE_DIR") ?? join(caches, "nbproof"), ...names);
}
