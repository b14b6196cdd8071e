import type { Notebook } from "../../source/notebook/notebook.ts";
import { readPythonNotebook } from "../../source/notebook/read.ts";
import { mended } from "../../source/program/mends/mended.ts";
import { joinNotebooks, pathOfPart } from "../../source/program/parts.ts";
import { UserError } from "../../support/errors.ts";
import type { Lock } from "./reference.ts";

/** The files of the notebooks that a reference locks, in their order. */
export function lockedPaths({ notebook }: Pick<Lock, "notebook">): string[] {
  return notebook.parts?.map((part) => pathOfPart(notebook, part)) ?? [notebook.path];
}

/** The notebook that a reference locks, as it is now, with its mends. Several are joined. */
export function lockedNotebook(lock: Pick<Lock, "notebook" | "capture">): Notebook {
  const [{ parts }, notebooks] = [lock.notebook, lockedPaths(lock).map(readPythonNotebook)];
  const saved = parts
    ? joinNotebooks(notebooks, { shareFolder: parts.every(({ folder }) => folder === ".") })
    : notebooks[0];
  return mended(saved, lock.capture.mends);
}

/** Undefined if a notebook is gone or cannot be read. */
export function tryLockedNotebook(lock: Pick<Lock, "notebook" | "capture">): Notebook | undefined {
  try {
    return lockedNotebook(lock);
  } catch (error) {
    if (error instanceof UserError) return undefined;
    throw error;
  }
}
