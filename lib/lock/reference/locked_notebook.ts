import { resolve } from "node:path";
import type { Notebook } from "../../source/notebook/notebook.ts";
import { readPythonNotebook } from "../../source/notebook/read.ts";
import type { Mend } from "../../source/program/mends/mend.ts";
import { mended } from "../../source/program/mends/mended.ts";
import { joinNotebooks, pathOfPart } from "../../source/program/parts.ts";
import { UserError } from "../../support/errors.ts";
import { exists } from "../../support/paths.ts";
import type { Lock } from "./reference.ts";

/** The files of the notebooks that a reference locks, in their order. */
export function lockedPaths({ notebook }: Pick<Lock, "notebook">): string[] {
  return notebook.parts?.map((part) => pathOfPart(notebook, part)) ?? [notebook.path];
}

/** A path that was missing and is there now is what the notebook reads in Jupyter, so its mend no longer holds. */
export function mendsOf(
  { notebook, capture, conditions }: Pick<Lock, "notebook" | "capture" | "conditions">,
): Mend[] {
  return (capture.mends ?? []).filter((mend) => {
    const folder = notebook.parts?.find(({ name }) => name === mend.part)?.folder ?? ".";
    return !(mend.kind === "path" && mend.wasMissing && exists(resolve(conditions.cwd, folder, mend.from)));
  });
}

/** The notebook that a reference locks, as it is now, with its mends. Several are joined. */
export function lockedNotebook(lock: Pick<Lock, "notebook" | "capture" | "conditions">): Notebook {
  const [{ parts }, notebooks] = [lock.notebook, lockedPaths(lock).map(readPythonNotebook)];
  const saved = parts
    ? joinNotebooks(notebooks, { shareFolder: parts.every(({ folder }) => folder === ".") })
    : notebooks[0];
  return mended(saved, mendsOf(lock));
}

/** Undefined if a notebook is gone or cannot be read. */
export function tryLockedNotebook(
  lock: Pick<Lock, "notebook" | "capture" | "conditions">,
): Notebook | undefined {
  try {
    return lockedNotebook(lock);
  } catch (error) {
    if (error instanceof UserError) return undefined;
    throw error;
  }
}
