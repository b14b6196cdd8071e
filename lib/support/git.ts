import { join, relative } from "node:path";
import { writeAtomically } from "./atomic_write.ts";
import { entriesOf, isToolFolder, textIfThere } from "./file_system.ts";
import { gitRoot, isInside, realPath, statOf } from "./paths.ts";
import { which } from "./which.ts";

/** Keeps a command line under the length that Windows allows. */
const PATHS_IN_A_CALL = 100;

/**
 * Of `paths`, those that git would not commit in the repository that `folder` lies in: it ignores them, or they lie
 * outside. A link counts as where it leads, and a path need not exist. With no repository, git leaves nothing out.
 */
export function leftOutByGit(paths: readonly string[], folder: string): Set<string> {
  const root = gitRoot(realPath(folder));
  if (!root) return new Set();
  const inside = paths.filter((path) => belongsTo(root, realPath(path)));
  const taken = new Set<string>();
  for (let at = 0; at < inside.length; at += PATHS_IN_A_CALL) {
    takenOf(inside.slice(at, at + PATHS_IN_A_CALL), root).forEach((path) => taken.add(path));
  }
  return new Set(paths.filter((path) => !taken.has(path)));
}

/** Adds the files of these names to the `.gitignore` of their folder, and keeps the lines that it has. */
export function keepOutOfGit(folder: string, names: string[]): void {
  const file = join(folder, ".gitignore");
  const text = textIfThere(file) ?? "";
  const lines = text.split(/\r?\n/);
  const missing = names.map((name) => `/${name.replace(/[*?[\\]/g, "\\$&")}`).filter((line) =>
    !lines.includes(line)
  );
  if (!missing.length || lines.includes("*")) return;
  const before = text && !text.endsWith("\n") ? `${text}\n` : text;
  writeAtomically(file, `${before}# These hold private data.\n${missing.join("\n")}\n`);
}

/** The files below `folder` that `git add` would take, or that git tracks. Where git cannot tell, all but those that a plain line of a `.gitignore` names. */
export function filesThatGitTakes(folder: string): string[] {
  return (listedByGit(folder, "--cached", "--others") ?? filesNotIgnored(folder)).filter((path) =>
    statOf(path)?.isFile
  );
}

export function trackedFiles(folder: string): string[] {
  return listedByGit(folder, "--cached") ?? [];
}

function listedByGit(folder: string, ...kinds: string[]): string[] | undefined {
  const git = statOf(folder)?.isDirectory && gitRoot(realPath(folder)) && which("git");
  const args = ["ls-files", "-z", "--exclude-standard", ...kinds];
  const done = git ? new Deno.Command(git, { args, cwd: folder }).outputSync() : undefined;
  const names = done?.success ? new TextDecoder().decode(done.stdout).split("\0").slice(0, -1) : undefined;
  return names?.map((name) => join(folder, name));
}

function filesNotIgnored(folder: string): string[] {
  const lines = textIfThere(join(folder, ".gitignore"))?.split(/\r?\n/) ?? [];
  const ignored = new Set(lines.map((line) => line.replace(/^\/|\/$/g, "")));
  return entriesOf(folder).filter(({ name }) => !ignored.has(name) && !ignored.has("*")).flatMap(
    ({ name, isDirectory }) => {
      const path = join(folder, name);
      return !isDirectory
        ? [path]
        : isToolFolder(path, name) && name !== ".github"
        ? []
        : filesNotIgnored(path);
    },
  );
}

/** A repository within this one has its own readers, so its files are outside. */
function belongsTo(root: string, path: string): boolean {
  return gitRoot(path) === root && !isInside(join(root, ".git"), path);
}

/** When git is missing or fails, nothing is known to be taken. */
function takenOf(paths: string[], root: string): string[] {
  const git = which("git");
  if (!git) return [];
  // The dot keeps a name that starts with a colon from being read as a pattern.
  const names = paths.map((path) => `./${relative(root, realPath(path))}`);
  const args = ["check-ignore", "--verbose", "--non-matching", "--", ...names];
  const { stdout } = new Deno.Command(git, { args, cwd: root }).outputSync();
  // Each path gets a line: `source:line:pattern`, all empty when no pattern matches.
  const lines = new TextDecoder().decode(stdout).split("\n");
  return paths.filter((_, at) => /^(::\t|[^\t]*?:\d+:!)/.test(lines[at] ?? ""));
}
