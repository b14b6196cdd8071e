import { join, relative } from "node:path";
import { entriesOf, isTaken, moveFile } from "../../../support/file_system.ts";
import { isInside, statOf, typedPath } from "../../../support/paths.ts";
import { byteSize, listed } from "../../../support/text.ts";
import { projectRoot } from "../project_root.ts";
import { detach } from "./links.ts";

/** Keeps the versions of files that lose their place, each under its own path in one new folder. */
export class Displaced {
  readonly #folder: string;
  readonly #kept = new Map<string, { path: string; copy: string }[]>();

  constructor(private readonly root: string, private readonly home = displacedFolder(root)) {
    const time = new Date().toISOString().slice(0, 19).replaceAll(":", "");
    this.#folder = join(home, `${time}-${crypto.randomUUID().slice(0, 4)}`);
  }

  /** Moves `version`, which is or was the file at `path`. `why` introduces the names of all that share it. */
  keep(version: string, path: string, why: string, transfer = moveFile): void {
    const name = isInside(this.root, path) ? relative(this.root, path) : path.replace(":", "");
    let copy = join(this.#folder, name);
    for (let number = 2; isTaken(copy); number++) copy = join(`${this.#folder}-${number}`, name);
    transfer(version, copy);
    detach(copy);
    if (!this.#kept.size) Deno.writeTextFileSync(join(this.home, ".gitignore"), "*\n");
    const same = this.#kept.get(why) ?? [];
    this.#kept.set(why, same);
    same.push({ path, copy });
  }

  notes(mostNames = 6): string[] {
    return [...this.#kept].map(([why, files]) => {
      const where = files.length > 1 ? `below ${typedPath(this.#folder)}` : `as ${typedPath(files[0].copy)}`;
      return `${why} ${
        listed([...new Set(files.map(({ path }) => typedPath(path)))], mostNames)
      } is kept ${where}.`;
    });
  }
}

/** Says how much the project of `folder` holds in displaced files, if anything. Nothing else ever removes them. */
export function displacedNote(folder: string): string[] {
  const home = displacedFolder(projectRoot(folder));
  if (!entriesOf(home).some(({ name }) => name !== ".gitignore")) return [];
  return [
    `${typedPath(home)} holds ${byteSize(sizeBelow(home))} of kept files. Delete what you do not need.`,
  ];
}

function displacedFolder(root: string): string {
  return join(root, ".nbproof", "displaced");
}

function sizeBelow(folder: string): number {
  return entriesOf(folder).reduce((sum, { name, isDirectory, isFile }) => {
    const path = join(folder, name);
    return sum + (isDirectory ? sizeBelow(path) : isFile ? statOf(path)?.size ?? 0 : 0);
  }, 0);
}
