import { dirname } from "node:path";
import { type Indexes, recordOf } from "../../running/environment/indexes.ts";
import { projectRoot } from "../../running/record/project_root.ts";
import type { Notebook } from "../../source/notebook/notebook.ts";
import { UserError } from "../../support/errors.ts";

/** For a notebook on the user's own Python, the indexes that its project declares, as a reference records them. */
export async function declaredIndexes(notebook: Notebook, cwd: string): Promise<Indexes | undefined> {
  const { declaredFor } = await import("../../running/environment/declared/mod.ts");
  try {
    return recordOf(declaredFor(notebook, cwd, projectRoot(dirname(notebook.path))));
  } catch (error) {
    // Nothing is being installed, so a broken declaration does not stop the command.
    if (error instanceof UserError) return undefined;
    throw error;
  }
}
