import { basename } from "node:path";
import { findNotebooks } from "../../source/notebook/find_notebooks.ts";
import { readPythonNotebook } from "../../source/notebook/read.ts";
import { UserError } from "../../support/errors.ts";
import { statOf, typedPath } from "../../support/paths.ts";
import { listed } from "../../support/text.ts";

/** By the path of a notebook, the files that it reads and writes. */
export type FileUses = ReadonlyMap<string, { reads: string[]; writes: string[] }>;

/** The notebooks that the arguments of a command stand for. */
export function notebooksNamed(paths: string[]): string[] {
  if (paths.length === 1 && !statOf(paths[0])?.isDirectory) return paths;
  const found = findNotebooks(paths).map((path) => readPythonNotebook(path).path);
  if (found.length) return found;
  throw new UserError(
    `There is no notebook in ${listed(paths)}.`,
    "Give notebooks, or folders that hold them.",
  );
}

/** The notebooks whose files `notebook` reads. */
export function needsOf(notebook: string, uses: FileUses): string[] {
  const reads = uses.get(notebook)?.reads ?? [];
  return [...uses].filter(([other, { writes }]) =>
    other !== notebook && writes.some((file) => reads.includes(file))
  )
    .map(([other]) => other);
}

/** The notebooks that cannot run without `failed`. */
export function blockedBy(failed: string, uses: FileUses): string[] {
  const blocked = new Set([failed]);
  for (const one of blocked) {
    for (const other of uses.keys()) if (needsOf(other, uses).includes(one)) blocked.add(other);
  }
  return [...blocked].slice(1);
}

/** Each after those that it needs, and otherwise as given. `onCycle` is told of notebooks that need each other. */
export function sorted(
  notebooks: string[],
  uses: FileUses,
  onCycle: (cycle: string[]) => void = refuseCycle,
): string[] {
  const done = new Set<string>();
  const visit = (notebook: string, trail: string[]): void => {
    if (trail.includes(notebook)) return onCycle(trail.slice(trail.indexOf(notebook)));
    if (done.has(notebook) || !notebooks.includes(notebook)) return;
    for (const needed of needsOf(notebook, uses)) visit(needed, [...trail, notebook]);
    done.add(notebook);
  };
  for (const notebook of notebooks) visit(notebook, []);
  return [...done];
}

function refuseCycle(cycle: string[]): never {
  throw new UserError(
    `${listed(cycle.map(typedPath))} read each other's files, so no order can run them.`,
    "Split one of them, or name only some of the notebooks.",
  );
}

export function checkOneWriter(uses: FileUses): void {
  const writers = new Map<string, string>();
  for (const [notebook, { writes }] of uses) {
    for (const file of writes) {
      const other = writers.get(file) ?? notebook;
      writers.set(file, notebook);
      if (other === notebook) continue;
      throw new UserError(
        `${typedPath(other)} and ${typedPath(notebook)} both write ${
          typedPath(file)
        }, so the results depend on their order.`,
        "Let each write a file of its own, or name only one of the two.",
      );
    }
  }
}

/** By the code alone, and by file names without their folders. It only saves runs: the order is learned from those. */
export async function likelyUses(notebooks: string[]): Promise<FileUses> {
  const [{ analyzeNotebook }, { effectsOf }] = await Promise.all([
    import("../findings/mod.ts"),
    import("../../source/program/mod.ts"),
  ]);
  const usesOf = async (path: string) => {
    const { graph } = await analyzeNotebook(readPythonNotebook(path));
    const uses = [...effectsOf(graph).byStatement.values()].flatMap(({ files }) => files);
    const files = (isRead: boolean) =>
      uses.flatMap(({ path, access }) =>
        (isRead ? access === "read" : access === "write" || access === "update") ? path : []
      )
        .map((file) => basename(file)).filter((name) => !name.includes("{}"));
    return [path, { reads: files(true), writes: files(false) }] as const;
  };
  return new Map(await Promise.all(notebooks.map(usesOf)));
}
