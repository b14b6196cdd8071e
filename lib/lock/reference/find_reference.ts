import { basename, dirname, extname, join, resolve } from "node:path";
import { isMarkdownFile } from "../../source/notebook/read.ts";
import { EXIT, UserError } from "../../support/errors.ts";
import { entriesOf, isToolFolder, textIfThere } from "../../support/file_system.ts";
import { realPath, statOf, typedPath, upwards } from "../../support/paths.ts";
import { pathOf } from "../../running/record/names.ts";
import { projectRoot } from "../../running/record/project_root.ts";
import { isReference } from "./reference.ts";

/** Deep enough for `notebooks/a/.nbproof/<name>/reference`. */
const DEPTH_IN_A_PROJECT = 5;

function nameOf(notebook: string): string {
  return basename(notebook, extname(notebook));
}

export function defaultReferenceFolder(notebook: string): string {
  return join(dirname(resolve(notebook)), ".nbproof", nameOf(notebook), "reference");
}

export function defaultPackageFolder(notebook: string): string {
  return join(dirname(resolve(notebook)), `${nameOf(notebook)}-pipeline`);
}

export function referenceOfPackage(folder: string): string {
  return join(folder, "tests", "reference");
}

/** The folder of a package's code. */
export function sourceOfPackage(folder: string): string | undefined {
  const sources = entriesOf(join(folder, "src")).map(({ name }) => join(folder, "src", name));
  return sources.find((source) => statOf(join(source, "pipeline.py")));
}

/** The package that this is the reference of, or that of its sample. */
export function packageOf(reference: string): string | undefined {
  const folder = resolve(reference, basename(dirname(reference)) === "sample" ? "../../.." : "../..");
  const own = [referenceOfPackage(folder), join(folder, "tests", "sample", "reference")];
  return own.includes(reference) && statOf(join(folder, "src")) ? folder : undefined;
}

/** That of the package which holds `path`, if there is one. */
export function referenceAbove(path: string): string | undefined {
  return [...upwards(path)].map(referenceOfPackage).find(isReference);
}

/** The folder that `--reference` means: a reference, a package, or a notebook, which need not exist any more. */
export function findReference(given = "."): string {
  const path = resolve(given);
  const isNotebook = !statOf(path)?.isDirectory && (/\.(ipynb|py)$/i.test(path) || isMarkdownFile(path));
  const usual = isNotebook
    ? [defaultReferenceFolder(path), referenceOfPackage(defaultPackageFolder(path))]
    : [path, referenceOfPackage(path)];
  const isOfIt = (folder: string) => !isNotebook || (notebookOf(folder) ?? realPath(path)) === realPath(path);
  const found = usual.find((folder) => isReference(folder) && isOfIt(folder));
  if (found) return found;
  const others = [...referencesBelow(isNotebook ? dirname(path) : path, 3)].filter(isOfIt);
  if (others.length === 1) return others[0];
  if (others.length) {
    throw new UserError(
      `There are several references: ${others.slice(0, 5).map(typedPath).join(", ")}.`,
      "Pass --reference with one of them.",
    );
  }
  throw new UserError(
    `There is no reference ${isNotebook ? "for" : "in"} ${given === "." ? "this folder" : typedPath(path)}.`,
    `Make one with \`nbproof capture ${
      isNotebook ? typedPath(path) : "NOTEBOOK"
    }\`, or pass --reference with its folder.`,
    EXIT.noReference,
  );
}

/** Those of the project that `folder` lies in. */
export function referencesOfProject(folder: string): string[] {
  return [...referencesBelow(projectRoot(folder), DEPTH_IN_A_PROJECT)];
}

/** Without their parameter sets. */
export function* referencesBelow(folder: string, depth = Infinity): Iterable<string> {
  const entries = entriesOf(folder).sort((a, b) => a.name < b.name ? -1 : 1);
  if (entries.some(({ name }) => name === "manifest.json" || name === "summary.md") && isReference(folder)) {
    return yield folder;
  }
  for (const { name, isDirectory } of depth ? entries : []) {
    if (isDirectory && !isToolFolder(join(folder, name), name)) {
      yield* referencesBelow(join(folder, name), depth - 1);
    }
  }
}

/** The path of the notebook that a reference locks, read even from a manifest that is damaged further down. */
export function notebookOf(reference: string): string | undefined {
  const name = /"path": ("(?:[^"\\]|\\["\\])*")/.exec(textIfThere(join(reference, "manifest.json")) ?? "")
    ?.[1];
  return name && pathOf(JSON.parse(name), realPath(reference));
}
