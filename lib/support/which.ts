import { delimiter, resolve } from "node:path";
import { IS_WINDOWS, statOf } from "./paths.ts";

/** The absolute path of a program, given by path or found on the `PATH`. Links are kept: a virtualenv needs its own. */
export function which(program: string): string | undefined {
  const folders = /[\\/]/.test(program)
    ? ["."]
    : (Deno.env.get("PATH") ?? "").split(delimiter).filter(Boolean);
  const endings = IS_WINDOWS ? [".exe", ".cmd", ".bat", ""] : [""];
  return folders.flatMap((folder) => endings.map((ending) => resolve(folder, program + ending))).find(
    (path) => {
      const found = statOf(path);
      return found?.isFile && (IS_WINDOWS || (found.mode ?? 0) & 0o111);
    },
  );
}
