import { join } from "node:path";
import { writeAtomically } from "../../support/atomic_write.ts";
import { textIfThere } from "../../support/file_system.ts";
import { filesThatGitTakes } from "../../support/git.ts";
import { isInside, portableRelative, typedPath } from "../../support/paths.ts";
import { listed } from "../../support/text.ts";
import type { Cutter } from "./cutter.ts";

const MOST_REPORTED = 20;
const HELD_BACK =
  "# nbproof found a masked value in this folder. Take it out, and make the sample again.\n*\n";

/** A masked value in a file, or in its name. */
export interface Leak {
  path: string;
  value: string;
}

/** Searches all that git would commit of `folder`. `sample` is the sample's folder in it. */
export async function leaksIn(folder: string, sample: string, cutter: Cutter): Promise<Leak[]> {
  const leaks: Leak[] = [];
  for (const path of cutter.hasMasks ? filesThatGitTakes(folder) : []) {
    const origin = isInside(sample, path) ? "sample" : "nbproof";
    const { found } = await cutter.search(path, portableRelative(folder, path), origin);
    if (found && leaks.push({ path, value: found }) === MOST_REPORTED) break;
  }
  return leaks;
}

export function leaksText(leaks: Leak[]): string {
  return listed(leaks.map(({ path, value }) => `${typedPath(path)} (${JSON.stringify(value)})`), 4);
}

/** Makes git ignore the whole folder, until `release`. A file's name may be the leak, so none is listed. */
export function holdBack(folder: string): void {
  const file = join(folder, ".gitignore");
  writeAtomically(file, (textIfThere(file) ?? "").replace(/[^\n]$/, "$&\n") + HELD_BACK);
}

export function release(folder: string): void {
  const file = join(folder, ".gitignore");
  const text = textIfThere(file);
  if (text?.includes(HELD_BACK)) writeAtomically(file, text.replaceAll(HELD_BACK, ""));
}
