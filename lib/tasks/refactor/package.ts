import { basename, dirname, join, relative } from "node:path";
import { Displaced } from "../../running/record/files/displaced.ts";
import { projectRoot } from "../../running/record/project_root.ts";
import { referenceOfPackage } from "../../lock/reference/find_reference.ts";
import { writeAtomically } from "../../support/atomic_write.ts";
import { copyFile, copyWritable, entriesOf, isTaken, removeIfEmpty } from "../../support/file_system.ts";
import { exists, isInside, portableRelative, realPath, upwards } from "../../support/paths.ts";
import { changedPaths, treeOf } from "./tree.ts";

/** New texts by path within the package's folder. Null removes the file. */
export type Edits = Map<string, string | null>;

/** The package on disk. Nothing here changes it but `install`. */
export class Package {
  readonly out: string;
  readonly source: string;

  constructor(out: string, readonly name: string) {
    this.out = realPath(out);
    this.source = join(this.out, "src", name);
  }

  /** Its code, its test and its reference. */
  get parts(): string[] {
    return [this.source, join(this.out, "tests", "test_equivalence.py"), referenceOfPackage(this.out)];
  }

  /** Whether a pass may change this path. */
  isEditable(path: string): boolean {
    return isInside(this.source, path) && !isGenerated(portableRelative(this.source, path));
  }

  /** The files and folders of its code that a pass may not change. */
  generatedNames(): string[] {
    return entriesOf(this.source).map(({ name, isDirectory }) => isDirectory ? `${name}/` : name).filter(
      isGenerated,
    ).sort();
  }

  /** Gives `body` the code with `edits`, in a folder beside `src` so that paths from `__file__` lead where they will. */
  async withStaged<Value>(edits: Edits, body: (source: string) => Promise<Value>): Promise<Value> {
    const folder = Deno.makeTempDirSync({ dir: this.out, prefix: ".nbproof-pass-" });
    // The project's own modules lie beside the package.
    const code = dirname(this.source);
    const staged = (path: string) => join(folder, relative(code, path));
    try {
      Deno.writeTextFileSync(join(folder, ".gitignore"), "*\n");
      for (const path of [...treeOf([code]).keys()].filter(exists)) copyWritable(path, staged(path));
      for (const [name, text] of edits) put(staged(join(this.out, name)), text);
      return await body(join(folder, this.name));
    } finally {
      Deno.removeSync(folder, { recursive: true });
    }
  }

  /** Applies `edits`, and gives those that take them back. */
  install(edits: Edits): Edits {
    const before: Edits = new Map([...edits.keys()].map((name) => [name, exactText(join(this.out, name))]));
    const apply = (all: Edits) => all.forEach((text, name) => put(join(this.out, name), text));
    try {
      apply(edits);
    } catch (error) {
      apply(before);
      throw error;
    }
    return before;
  }

  /**
   * Keeps a copy of the package's parts and of `others`, for an agent with no sandbox may find its way here. The
   * result puts back what has changed since, and names it. That may be the user's own edit, so it is kept aside.
   */
  protect(others: string[], scratch: string): () => { changed: string[]; notes: string[] } {
    const folders = [this.out, join(this.out, "tests")];
    const watched = [
      ...this.parts,
      ...others,
      ...[...upwards(this.out)].slice(0, 2).concat(others.map(dirname)).map((folder) =>
        join(folder, "nbproof.toml")
      ),
      ...folders.flatMap((folder) =>
        ["conftest.py", "pytest.ini", "pyproject.toml"].map((name) => join(folder, name))
      ),
    ];
    const before = treeOf(watched);
    const copies = new Map(
      [...before.keys()].filter(exists).map((path, at) => [path, join(scratch, String(at))]),
    );
    for (const [path, copy] of copies) copyFile(path, copy);
    return () => {
      const changed = changedPaths(before, treeOf(watched));
      const displaced = new Displaced(projectRoot(this.out));
      for (const path of changed) {
        const copy = copies.get(path);
        if (isTaken(path)) displaced.keep(path, path, "What was written during the pass to");
        if (copy) copyFile(copy, path);
      }
      return {
        changed: changed.map((path) =>
          isInside(this.out, path) ? portableRelative(this.out, path) : basename(path)
        ),
        notes: displaced.notes(),
      };
    };
  }
}

/** By its path from the folder of code. Such a file holds none of the notebook's code, so the lock cannot prove it. */
export function isGenerated(name: string): boolean {
  return /^((commands?|support|sweep)\/|(__main__|command)\.py$)/.test(name);
}

/** With its byte order mark, if it has one. */
export function exactText(path: string): string | null {
  return exists(path) ? new TextDecoder("utf-8", { ignoreBOM: true }).decode(Deno.readFileSync(path)) : null;
}

/** Null removes the file. */
export function put(path: string, text: string | null): void {
  if (text !== null) return writeAtomically(path, text);
  if (isTaken(path)) Deno.removeSync(path);
  removeIfEmpty(dirname(path));
}
