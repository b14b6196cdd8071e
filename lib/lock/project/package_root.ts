import { join, resolve } from "node:path";
import { pathOf } from "../../running/record/names.ts";
import { projectRoot } from "../../running/record/project_root.ts";
import { entriesOf, isToolFolder } from "../../support/file_system.ts";
import { gitRoot, isInside, portableRelative, realPath, upwards } from "../../support/paths.ts";

/** Where a package's paths start: the repository, or else the nearest folder that holds the notebook and its `files`. */
export function packageRoot(cwd: string, files: readonly string[]): string {
  const project = projectRoot(cwd);
  if (gitRoot(cwd)) return project;
  const above = asReached(files, cwd).filter((name) => name.startsWith("../")).map((name) =>
    resolve(cwd, name)
  );
  return [...upwards(project)].find((folder) => above.every((path) => isInside(folder, path))) ?? project;
}

/**
 * A recording names a file where it really lies. This names it through a link near the notebook, such as `data`, if
 * one leads there. With `code`, only a link counts whose name is in it.
 */
export function asReached(files: readonly string[], cwd: string, code?: string): string[] {
  const isNamed = (name: string) => code?.includes(name) ?? !name.startsWith(".");
  const linksIn = (folder: string, depth: number): string[] =>
    entriesOf(folder).filter(({ name }) => isNamed(name)).flatMap(({ name, isSymlink, isDirectory }) => {
      const path = join(folder, name);
      return isSymlink
        ? [path]
        : isDirectory && depth && !isToolFolder(path, name)
        ? linksIn(path, depth - 1)
        : [];
    });
  const near = [...upwards(cwd)].filter((folder) => isInside(projectRoot(cwd), folder));
  const links = !files.length ? [] : near.flatMap((folder) => linksIn(folder, code ? 2 : 0))
    .map((link) => ({ link, target: realPath(link) })).filter(({ target }) => !isInside(target, cwd));
  return files.map((name) => {
    const path = pathOf(name, cwd);
    const way = links.find(({ target }) => isInside(target, path));
    return way ? portableRelative(cwd, join(way.link, portableRelative(way.target, path))) : name;
  });
}
