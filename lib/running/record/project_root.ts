import { join } from "node:path";
import { exists, gitRoot, upwards } from "../../support/paths.ts";

const PROJECT_FILES = ["pyproject.toml", "nbproof.toml"];

/** The git root above `folder`, else the nearest folder with a project file, else `folder` itself. */
export function projectRoot(folder: string): string {
  const isProject = (above: string) => PROJECT_FILES.some((name) => exists(join(above, name)));
  return gitRoot(folder) ?? [...upwards(folder)].find(isProject) ?? folder;
}
