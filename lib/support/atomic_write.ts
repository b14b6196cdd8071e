import { basename, dirname, join } from "node:path";
import { IS_WINDOWS, realPath, statOf } from "./paths.ts";

/**
 * Replaces a file so that a reader, or a crash, meets all of the old content or all of the new. Keeps mode and
 * links. `beforeReplace` may throw at the last moment to leave the file as it is.
 */
export function writeAtomically(
  path: string,
  content: Uint8Array | string,
  beforeReplace?: () => void,
): void {
  const target = realPath(path);
  const bytes = typeof content === "string" ? new TextEncoder().encode(content) : content;
  const mode = statOf(target)?.mode;
  Deno.mkdirSync(dirname(target), { recursive: true });
  const temporary = join(dirname(target), `.${basename(target).slice(0, 60)}.${Deno.pid}.tmp`);
  const file = Deno.openSync(temporary, { write: true, create: true, truncate: true });
  try {
    try {
      if (mode && !IS_WINDOWS) Deno.chmodSync(temporary, mode & 0o7777);
      for (let written = 0; written < bytes.length;) written += file.writeSync(bytes.subarray(written));
      file.syncSync();
    } finally {
      file.close();
    }
    beforeReplace?.();
    Deno.renameSync(temporary, target);
  } catch (error) {
    Deno.removeSync(temporary);
    throw error;
  }
}
