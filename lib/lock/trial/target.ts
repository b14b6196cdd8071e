import { basename, dirname, join, resolve } from "node:path";
import { functionSubject, splitTarget } from "../project/locked_function.ts";
import { readRecord, RECORD_FORMAT } from "../project/package_record.ts";
import { lockedNotebook, lockedPaths } from "../reference/locked_notebook.ts";
import type { Lock } from "../reference/reference.ts";
import type { Subject } from "../../running/record/subject.ts";
import { isMarkdownFile, readNotebook, readPythonNotebook } from "../../source/notebook/read.ts";
import { UserError } from "../../support/errors.ts";
import { exists, statOf, typedPath } from "../../support/paths.ts";

/** What `--pipeline` names: `file.py:func`, `module:func`, a script, a module or a notebook. */
export function subjectOf(pipeline: string, lock: Lock): Subject {
  const { conditions, capture, notebook } = lock;
  const { where, name, isModule } = splitTarget(pipeline);
  const takesAnyResult = !!capture.function;
  if (isModule && !(isMarkdownFile(where) && exists(where))) {
    return { kind: "pipeline", where, isFile: false, function: name, takesAnyResult };
  }
  const path = [resolve(where), join(conditions.cwd, where)].find((path) => statOf(path)?.isFile);
  if (!path) {
    throw new UserError(
      `There is no file ${where}.`,
      "Pass --pipeline with file.py:func, module:func, a script, a module or a notebook.",
    );
  }
  if (!name && capture.function && path === notebook.path) {
    return functionSubject(capture.function, conditions.cwd);
  }
  if (name || !(path === notebook.path || /\.ipynb$/i.test(path) || isMarkdownFile(path) || hasCells(path))) {
    return {
      kind: "pipeline",
      where: path,
      isFile: true,
      function: name,
      takesAnyResult,
      ...takesAnyResult ? {} : ofPackage(dirname(path)),
    };
  }
  return {
    kind: "notebook",
    notebook: lockedPaths(lock).includes(path) ? lockedNotebook(lock) : readPythonNotebook(path),
    expectSavedErrors: capture.expectSavedErrors,
  };
}

function hasCells(path: string): boolean {
  try {
    return readNotebook(path).format === "percent";
  } catch {
    // An empty script is still a script.
    return false;
  }
}

export function fileOf(subject: Subject): string | undefined {
  if (subject.kind === "notebook") return subject.notebook.path;
  return subject.kind === "pipeline" && subject.isFile ? subject.where : undefined;
}

/** The `run()` of a generated package, whose code is in the folder `source`. */
export function packageSubject(source: string): Subject {
  return {
    kind: "pipeline",
    where: join(source, "pipeline.py"),
    isFile: true,
    function: "run",
    ...ofPackage(source),
  };
}

/** What the record says of code in the folder `source`, if that is a package's, or a copy within it. */
function ofPackage(source: string): { standsAlone?: boolean; root?: string } {
  const out = resolve(source, "..", "..");
  const record = readRecord(out);
  if (record?.package !== basename(source) || record.format !== RECORD_FORMAT) return {};
  return { standsAlone: true, root: record.root && resolve(out, record.root) };
}

/** How `--pipeline` names that subject. */
export function packageLabel(source: string): string {
  return `${typedPath(join(source, "pipeline.py"))}:run`;
}
