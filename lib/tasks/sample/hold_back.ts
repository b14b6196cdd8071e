import { join } from "node:path";
import { writeAtomically } from "../../support/atomic_write.ts";
import { textIfThere } from "../../support/file_system.ts";

const HELD_BACK =
  "# nbproof found a masked value in this folder. Take it out, and make the sample again.\n*\n";

/** Makes git ignore the whole folder, until `release`. A file's name may be the leak, so none is listed. */
export function holdBack(folder: string): void {
  const file = join(folder, ".gitignore");
  writeAtomically(file, (textIfThere(file) ?? "").replace(/[^\n]$/, "$&\n") + HELD_BACK);
}

export function isHeldBack(folder: string): boolean {
  return !!textIfThere(join(folder, ".gitignore"))?.includes(HELD_BACK);
}

export function release(folder: string): void {
  const file = join(folder, ".gitignore");
  writeAtomically(file, Deno.readTextFileSync(file).replaceAll(HELD_BACK, ""));
}
