import { cellHash, hashesOf, type PackageRecord, RECORD_FORMAT } from "../../lock/project/package_record.ts";
import { type Notebook, runnableCells } from "../../source/notebook/notebook.ts";
import { portableRelative } from "../../support/paths.ts";
import type { PackageSpec } from "./spec.ts";

/** The record of a package whose every file is as it was generated. */
export function recordOf(
  notebook: Notebook,
  { package: name, out, root, code, env, engine, steps, lean, plain }: PackageSpec,
  files: ReadonlyMap<string, string>,
): PackageRecord {
  const cells = runnableCells(notebook).map(({ index, id, source }) => {
    const stage = code.functions.find(({ cells }) => cells.includes(index));
    return {
      index,
      id,
      sha256: cellHash(source),
      module: stage?.module ?? null,
      function: stage?.function ?? null,
    };
  });
  return {
    format: RECORD_FORMAT,
    notebook: portableRelative(out, notebook.path),
    package: name,
    env,
    engine,
    steps,
    level: lean?.level,
    plain,
    root: root && portableRelative(out, root),
    code: [...code.files.keys()],
    stages: code.stages,
    cells,
    files: Object.fromEntries([...files].map(([path, text]) => [path, hashesOf(text)])),
  };
}
