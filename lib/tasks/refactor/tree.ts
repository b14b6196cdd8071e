import { join } from "node:path";
import { entriesOf, isToolFolder } from "../../support/file_system.ts";
import { sha256OfFile } from "../../support/hash.ts";

const LARGEST_HASHED = 2e6;
/** What running Python, a linter, nbproof or an agent leaves behind. */
const LITTER = /^(\.nbproof|\.claude|\.codex|\.DS_Store|\.coverage|.*\.(pyc|egg-info)|reference\.verify)$/;

/** By path, a mark that changes with the content. That of anything but a plain file starts with `link`. */
export type Tree = Map<string, string>;

/** The files at and below `paths`. No link is followed. */
export function treeOf(paths: string[]): Tree {
  const tree: Tree = new Map();
  const waiting = [...paths];
  for (const path of waiting) {
    try {
      const { isDirectory, isFile, isSymlink, size, mtime } = Deno.lstatSync(path);
      if (isFile) tree.set(path, size > LARGEST_HASHED ? `${size} ${mtime?.getTime()}` : sha256OfFile(path));
      else if (!isDirectory) tree.set(path, `link ${isSymlink ? Deno.readLinkSync(path) : ""}`);
      for (const { name, isDirectory: isFolder } of isDirectory ? entriesOf(path) : []) {
        const below = join(path, name);
        if (!LITTER.test(name) && !(isFolder && isToolFolder(below, name))) waiting.push(below);
      }
    } catch {
      // What is not there, or cannot be read, counts as removed.
    }
  }
  return tree;
}

export function changedPaths(before: Tree, after: Tree): string[] {
  return [...new Set([...before.keys(), ...after.keys()])].filter((path) =>
    before.get(path) !== after.get(path)
  )
    .sort();
}
