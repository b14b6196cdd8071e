import type { Notebook } from "../../source/notebook/notebook.ts";
import { readPythonNotebook } from "../../source/notebook/read.ts";
import { joinNotebooks, pathOfPart } from "../../source/program/parts.ts";
import { UserError } from "../../support/errors.ts";
import type { Lock } from "./reference.ts";

/** The files of the notebooks that a reference locks, in their order. */
export function lockedPaths({ notebook }: Pick<Lock, "notebook">): string[] {
  return notebook.parts?.map((part) => pathOfPart(notebook, part)) ?? [notebook.path];
}

/** The notebook that a reference locks, as it is now. Several are joined. */
export function lockedNotebook(lock: Pick<Lock, "notebook">): Notebook {
  const [{ parts }, notebooks] = [lock.notebook, lockedPaths(lock).map(readPythonNotebook)];
  return parts
    ? joinNotebooks(notebooks, { shareFolder: parts.every(({ folder }) => folder === ".") })
    : notebooks[0];
}

/** Undefined if a notebook is gone or cannot be read. */
export function tryLockedNotebook(lock: Pick<Lock, "notebook">): Notebook | undefined {
  try {
    return lockedNotebook(lock);
  } catch (error) {
    if (error instanceof UserError) return undefined;
    throw error;
  }
}
