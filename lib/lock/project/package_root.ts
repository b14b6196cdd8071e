import { resolve } from "node:path";
import { projectRoot } from "../../running/record/project_root.ts";
import { isInside, upwards } from "../../support/paths.ts";

/** Where a package's paths start: the notebook's project, or the folder above it that also holds its `files`. */
export function packageRoot(cwd: string, files: readonly string[]): string {
  const above = files.filter((name) => name.startsWith("../")).map((name) => resolve(cwd, name));
  const project = projectRoot(cwd);
  return [...upwards(project)].find((folder) => above.every((path) => isInside(folder, path))) ?? project;
}
