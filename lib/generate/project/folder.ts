import { dirname, join } from "node:path";
import { Displaced } from "../../running/record/files/displaced.ts";
import { projectRoot } from "../../running/record/project_root.ts";
import { writeAtomically } from "../../support/atomic_write.ts";
import { UserError } from "../../support/errors.ts";
import { copyFile } from "../../support/file_system.ts";
import { sha256 } from "../../support/hash.ts";
import { exists, isInside, statOf, typedPath } from "../../support/paths.ts";
import { selfCommand } from "../../support/self.ts";
import type { WrittenStage } from "../request.ts";
import { CELL_MAP, readCellMap } from "./cell_map.ts";

/** What holds on this machine only. It keeps itself out of git. */
const LOCAL = ".nbproof-local";

/** What was written to a package's folder before, by which the user's changes are known. */
export interface Written {
  package?: string;
  env?: "uv" | "pip";
  engine?: "dask";
  stages?: WrittenStage[];
  /** The plainer form was asked for, for the notebook with this hash. */
  plain?: { sha256: string; reason: string };
  /** The files of the notebook's own code. */
  code: string[];
  hashes: Record<string, string>;
}

export function writtenBefore(out: string): Written {
  if (statOf(out)?.isDirectory === false) {
    throw new UserError(`${typedPath(out)} is a file, not a folder.`, "Give --out a folder for the package.");
  }
  try {
    return { code: [], hashes: {}, ...JSON.parse(Deno.readTextFileSync(join(out, LOCAL, "written.json"))) };
  } catch {
    return { code: [], hashes: {} };
  }
}

/**
 * Brings the folder in line with `files`, and keeps whatever the user changed. A change to one file of the notebook's
 * code keeps them all, or a new `pipeline.py` might no longer call it. With `force`,
 * a copy of each changed file goes to `.nbproof/displaced`.
 */
export function updateFolder(
  out: string,
  files: ReadonlyMap<string, string>,
  next: Omit<Written, "hashes">,
  force: boolean,
): { written: string[]; kept: string[]; notes: string[]; stages: WrittenStage[] } {
  const before = writtenBefore(out);
  const hashes = { ...before.hashes };
  const paths = [...new Set([...files.keys(), ...Object.keys(hashes)])].filter((path) =>
    isInside(out, join(out, path))
  );
  const onDisk = new Map(paths.map((path) => [path, hashOf(join(out, path))]));
  const wanted = new Map([...files].map(([path, text]) => [path, sha256(text)]));
  const isOwnMap = (path: string) => path === CELL_MAP && readCellMap(out) !== undefined;
  const isChanged = (path: string) =>
    !isOwnMap(path) && ![undefined, hashes[path], wanted.get(path)].includes(onDisk.get(path));
  const code = [...before.code, ...next.code];
  const keepsCode = !force && code.some(isChanged);
  const [written, kept]: string[][] = [[], []];
  const displaced = new Displaced(projectRoot(out));
  for (const path of paths) {
    const text = files.get(path);
    const isNeededByCode = keepsCode && (code.includes(path) || text === undefined);
    if (isNeededByCode || isChanged(path) && (!force || text === undefined && !code.includes(path))) {
      if (onDisk.get(path) && onDisk.get(path) !== wanted.get(path)) kept.push(path);
      continue;
    }
    if (isChanged(path)) {
      displaced.keep(join(out, path), join(out, path), "Replaced by --force. Your version of", copyFile);
    }
    if (text === undefined) {
      if (onDisk.get(path)) removeFile(join(out, path));
      delete hashes[path];
    } else {
      if (onDisk.get(path) !== wanted.get(path)) writeAtomically(join(out, path), text);
      hashes[path] = sha256(text);
      written.push(path);
    }
  }
  const record = {
    ...next,
    ...keepsCode && { code: before.code, stages: before.stages, plain: before.plain },
    hashes,
  };
  noteWritten(out, record);
  return {
    written: written.sort(),
    kept: kept.sort(),
    notes: displaced.notes(Infinity),
    stages: record.stages ?? next.stages ?? [],
  };
}

export function noteWritten(out: string, record: Written): void {
  writeAtomically(join(out, LOCAL, ".gitignore"), "*\n");
  writeAtomically(join(out, LOCAL, "command.json"), `${JSON.stringify(selfCommand())}\n`);
  writeAtomically(join(out, LOCAL, "written.json"), `${JSON.stringify(record, null, 2)}\n`);
}

/** Git may have turned the line ends. */
function hashOf(path: string): string | undefined {
  return exists(path) ? sha256(Deno.readTextFileSync(path).replaceAll("\r\n", "\n")) : undefined;
}

export function removeFile(path: string): void {
  Deno.removeSync(path);
  if (![...Deno.readDirSync(dirname(path))].length) removeFile(dirname(path));
}
