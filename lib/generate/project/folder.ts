// Writes a package's files, and never loses one of its owner's.
import { dirname, join } from "node:path";
import { hashesOf, type PackageRecord, RECORD_FILE, writeRecord } from "../../lock/project/package_record.ts";
import { Displaced } from "../../running/record/files/displaced.ts";
import { projectRoot } from "../../running/record/project_root.ts";
import { writeAtomically } from "../../support/atomic_write.ts";
import { copyFile, removeIfEmpty, textIfThere } from "../../support/file_system.ts";
import { exists, isInside, realPath, upwards } from "../../support/paths.ts";
import { selfCommand } from "../../support/self.ts";

/** What is generated now, and what was before. */
export interface Generation {
  out: string;
  files: ReadonlyMap<string, string>;
  record: PackageRecord;
  before?: PackageRecord;
  /** The files that the notebook's run read. One that nbproof once wrote is its owner's from then on. */
  inputs: ReadonlySet<string>;
}

export interface Updated {
  written: string[];
  /** The files that hold something of the owner's. */
  kept: string[];
  notes: string[];
  record: PackageRecord;
}

/**
 * Brings the folder in line with what is generated, and keeps whatever the owner changed. A change to one file of the
 * notebook's code keeps all the code, or a new `pipeline.py` might no longer call it. `force` replaces changed files.
 */
export function updateFolder(generation: Generation, force: boolean): Updated {
  const { out, files, record: next, before } = generation;
  const paths = pathsOf(generation);
  const onDisk = new Map(paths.map((path) => [path, hashesOnDisk(join(out, path))]));
  const isChanged = (path: string) =>
    ![undefined, before?.files[path], next.files[path]].includes(onDisk.get(path));
  const code = [...before?.code ?? [], ...next.code];
  const keepsCode = !force && code.some(isChanged);
  const stays = (path: string) => {
    const isStale = !files.has(path);
    const isPartOfCode = before ? path.startsWith("src/") : code.includes(path);
    if (keepsCode && (isPartOfCode || isStale)) return true;
    return isChanged(path) && (!force || isStale && !code.includes(path));
  };
  const folder = new Folder(generation);
  const hashes = { ...recordedElsewhere(generation) };
  const [written, kept]: string[][] = [[], []];
  for (const path of paths) {
    const text = files.get(path);
    if (stays(path)) {
      if (before && path in before.files) hashes[path] = before.files[path];
      if (onDisk.get(path) && onDisk.get(path) !== next.files[path]) kept.push(path);
    } else if (text === undefined) folder.remove(path, isChanged(path));
    else {
      if (isChanged(path)) folder.keepCopy(path);
      if (onDisk.get(path) !== next.files[path]) writeAtomically(join(out, path), text);
      hashes[path] = next.files[path];
      written.push(path);
    }
  }
  const ofCode = keepsCode ? before ?? { ...next, format: undefined, root: undefined } : next;
  const record = { ...ofCode, env: next.env, engine: next.engine, files: hashes };
  folder.note(record);
  return { written: [...written, RECORD_FILE].sort(), kept: kept.sort(), notes: folder.notes(), record };
}

/** Those that are generated now, and those in the folder that were before and that nothing reads. */
export function pathsOf({ out, files, before, inputs }: Generation): string[] {
  const stale = Object.keys(before?.files ?? {}).filter((path) =>
    !files.has(path) && isInside(out, join(out, path)) && !inputs.has(realPath(join(out, path)))
  );
  return [...files.keys(), ...stale];
}

/** The record of the workflow, which lies at the root of the repository. */
export function recordedElsewhere({ out, before }: Generation): PackageRecord["files"] {
  return Object.fromEntries(
    Object.entries(before?.files ?? {}).filter(([path]) => !isInside(out, join(out, path))),
  );
}

function hashesOnDisk(path: string): string | undefined {
  return exists(path) ? hashesOf(textIfThere(path) ?? "") : undefined;
}

/** The changes to a package's folder that could lose something. Each keeps a copy in `.nbproof/displaced`. */
export class Folder {
  readonly #displaced: Displaced;

  constructor(private readonly generation: Generation) {
    this.#displaced = new Displaced(projectRoot(generation.out));
  }

  keepCopy(name: string): void {
    const path = join(this.generation.out, name);
    this.#displaced.keep(path, path, "Replaced by --force. Your version of", copyFile);
  }

  remove(name: string, isChanged: boolean): void {
    const { out } = this.generation;
    const path = join(out, name);
    if (!exists(path)) return;
    if (!isChanged && this.#canWriteAgain(name)) Deno.removeSync(path);
    else this.#displaced.keep(path, path, "No longer part of the package. A copy of");
    [...upwards(dirname(path))].filter((folder) => folder !== out && isInside(out, folder)).forEach(
      removeIfEmpty,
    );
  }

  /** Stores the record, and how the package's test can start this nbproof on this machine. */
  note(record: PackageRecord): void {
    const { out, before } = this.generation;
    if (!before && exists(join(out, RECORD_FILE))) {
      this.#displaced.keep(
        join(out, RECORD_FILE),
        join(out, RECORD_FILE),
        "No record that nbproof can read. A copy of",
      );
    }
    writeRecord(out, record);
    writeAtomically(join(out, ".nbproof-local", ".gitignore"), "*\n");
    writeAtomically(join(out, ".nbproof-local", "command.json"), `${JSON.stringify(selfCommand())}\n`);
  }

  notes(): string[] {
    return this.#displaced.notes(Infinity);
  }

  /** It came from these same cells, and is no copy of a module, whose original may be gone. */
  #canWriteAgain(name: string): boolean {
    const { before, record } = this.generation;
    const cellsOf = ({ cells }: PackageRecord) => cells.map(({ sha256 }) => sha256).join();
    const isCopy = name.startsWith("src/") && !name.startsWith(`src/${before?.package}/`);
    return before?.format === record.format && !!before && cellsOf(before) === cellsOf(record) && !isCopy;
  }
}
