import { dirname, resolve } from "node:path";
import { IS_WINDOWS, statOf, upwards } from "./paths.ts";

/** The entries of a folder, or none when it cannot be read. */
export function entriesOf(folder: string): Deno.DirEntry[] {
  try {
    return [...Deno.readDirSync(folder)];
  } catch {
    return [];
  }
}

/** A file's text, or undefined when it cannot be read. */
export function textIfThere(path: string): string | undefined {
  try {
    return Deno.readTextFileSync(path);
  } catch {
    return undefined;
  }
}

/** Whether anything has this name, a broken link too. */
export function isTaken(path: string): boolean {
  try {
    return !!Deno.lstatSync(path);
  } catch {
    return false;
  }
}

/** Keeps the mode and the time of the last change. */
export function copyFile(from: string, to: string): void {
  Deno.mkdirSync(dirname(to), { recursive: true });
  Deno.copyFileSync(from, to);
  const { atime, mtime } = Deno.statSync(from);
  if (mtime) Deno.utimeSync(to, atime ?? mtime, mtime);
}

/** Across devices too, where the file is whole in one place or the other at every moment. */
export function moveFile(from: string, to: string): void {
  Deno.mkdirSync(dirname(to), { recursive: true });
  try {
    Deno.renameSync(from, to);
  } catch {
    copyFile(from, `${to}.part`);
    Deno.renameSync(`${to}.part`, to);
    Deno.removeSync(from);
  }
}

export function removeIfEmpty(folder: string): void {
  try {
    if (Deno.lstatSync(folder).isDirectory) Deno.removeSync(folder);
  } catch {
    // It is not there, or holds something.
  }
}

/** Gives `body` a private temporary folder, and removes it afterwards. */
export async function withScratch<Value>(body: (folder: string) => Promise<Value>): Promise<Value> {
  const folder = Deno.realPathSync(Deno.makeTempDirSync({ prefix: "nbproof-" }));
  try {
    return await body(folder);
  } finally {
    await Deno.remove(folder, { recursive: true }).catch(() => {});
  }
}

export const TOOL_FOLDER =
  /^(\.(git|hg|svn|tox|nox|venv|ipynb_checkpoints|\w+_cache|idea|vscode)|node_modules|__pycache__)$/;

/** Environments, caches and version control, which hold none of the user's notebooks or data. */
export function isToolFolder(path: string, name: string): boolean {
  return TOOL_FOLDER.test(name) || isEnvironment(path);
}

/** A virtualenv or a conda environment. */
export function isEnvironment(folder: string): boolean {
  return ["pyvenv.cfg", "conda-meta"].some((mark) => statOf(`${folder}/${mark}`));
}

/** Gives the folders that it had to make, the deepest first. */
export function makeFolder(folder: string): string[] {
  const missing = [...upwards(folder)].filter((above) => !statOf(above));
  Deno.mkdirSync(folder, { recursive: true });
  return missing;
}

/**
 * Makes `folder` before `body` runs, so that code which lists the files sees the same at every run. What is still
 * empty afterwards is removed.
 */
export async function withFolder<Value>(folder: string, body: () => Promise<Value>): Promise<Value> {
  const made = makeFolder(folder);
  try {
    return await body();
  } finally {
    made.forEach(removeIfEmpty);
  }
}

export function copyWritable(from: string, to: string): void {
  copyFile(from, to);
  if (!IS_WINDOWS) Deno.chmodSync(to, (Deno.statSync(to).mode ?? 0) & 0o777 | 0o600);
}

/** Makes a symbolic link at `path`. Windows must be told whether it leads to a folder. */
export function makeLink(target: string, path: string): void {
  Deno.mkdirSync(dirname(path), { recursive: true });
  const type = statOf(resolve(dirname(path), target))?.isDirectory ? "dir" : "file";
  Deno.symlinkSync(target, path, { type });
}
