// Merges what is generated now into a package that its owner has edited.
import { join } from "node:path";
import { changedCells, type PackageRecord } from "../../lock/project/package_record.ts";
import type { Notebook } from "../../source/notebook/notebook.ts";
import { writeAtomically } from "../../support/atomic_write.ts";
import { decode, type Decoded, encode, isLossless } from "../../support/encoding.ts";
import { UserError } from "../../support/errors.ts";
import { exists, typedPath } from "../../support/paths.ts";
import { brokenCallers } from "./callers.ts";
import { type Conflict, MergeConflict, type MergedFile } from "./conflict.ts";
import { Folder, type Generation, pathsOf, recordedElsewhere, type Updated } from "./folder.ts";
import { mergeLines } from "./merge_lines.ts";

/**
 * Writes every file or, at a conflict in the code, none. With `isResolved`, and in files that are not code, the
 * owner's lines win.
 */
export async function mergeIntoFolder(
  generation: Generation,
  notebook: Notebook,
  isResolved: boolean,
): Promise<Updated> {
  const { out, files, record: next } = generation;
  const merged = pathsOf(generation).flatMap((module) => mergedFile(module, generation) ?? []);
  if (!isResolved) {
    const clashing = merged.filter(isCode).flatMap((one) => conflictsIn(one, generation, notebook));
    const conflicts = clashing.length ? clashing : await brokenCallers(merged.filter(isCode), generation);
    if (conflicts.length) throw new MergeConflict(conflicts);
  }
  const folder = new Folder(generation);
  const written = merged.filter(({ module, file, lines }) => {
    const text = lines.join(file?.text.includes("\r\n") ? "\r\n" : "\n");
    if (text === (file?.text ?? "")) return false;
    if (lines.length) writeAtomically(join(out, module), encode({ ...file, text }));
    else folder.remove(module, false);
    return true;
  });
  const record = { ...next, files: { ...recordedElsewhere(generation), ...next.files } };
  folder.note(record);
  const kept = merged.filter(({ module, lines }) => lines.join("\n") !== (files.get(module) ?? ""));
  const notes = merged.filter((one) => !isCode(one) && one.clashes.length)
    .map(({ module }) => `Your lines in ${module} stay, where it would now be written otherwise.`);
  const names = (some: MergedFile[]) => some.map(({ module }) => module).sort();
  return { written: names(written), kept: names(kept), notes: [...notes, ...folder.notes()], record };
}

function isCode({ module }: Pick<MergedFile, "module">): boolean {
  return module.startsWith("src/");
}

/** Undefined for a file that the owner has removed, and that has not changed since. */
function mergedFile(module: string, { out, files, record, before }: Generation): MergedFile | undefined {
  const [path, base] = [join(out, module), before?.files[module]];
  if (base === record.files[module] && !exists(path)) return undefined;
  const file = exists(path) ? readWhole(path) : undefined;
  const generated = files.get(module)?.split("\n") ?? [];
  const yours = file?.text.split(/\r?\n/) ?? (isCode({ module }) ? [] : generated);
  return { module, file, ...mergeLines(yours, base ? base.split(" ") : [], generated) };
}

function readWhole(path: string): Decoded {
  const bytes = Deno.readFileSync(path);
  const file = decode(bytes);
  if (isLossless(file, bytes)) return file;
  throw new UserError(`${typedPath(path)} is not UTF-8 text, so it cannot be merged.`, "Save it as UTF-8.");
}

function conflictsIn(
  { module, clashes }: MergedFile,
  generation: Generation,
  notebook: Notebook,
): Conflict[] {
  const { files, record, before } = generation;
  const edited = before && changedCells(before, notebook) || [];
  return clashes.map(({ yoursAt, generatedAt, yours, generated }) => {
    const above = (files.get(module) ?? "").split("\n").slice(0, generatedAt + Math.min(generated.length, 1));
    const name = /^(?:async )?def (\w+)/.exec(above.findLast((line) => /^\w/.test(line)) ?? "")?.[1] ?? null;
    const cells = cellsBehind(generated.length ? generated : yours, edited, notebook) ??
      cellsOfFunction(record, module, name).filter((index) => edited.includes(index));
    return { module, function: name, cells, line: yoursAt + 1, yours, generated };
  });
}

/** The edited cell that has most of the words of these lines, which are formatted otherwise there. */
function cellsBehind(lines: string[], edited: number[], { cells }: Notebook): number[] | undefined {
  const wordsIn = (text: string) => text.match(/[\p{L}\d_]+/gu)?.filter((word) => word !== "return") ?? [];
  const wanted = wordsIn(lines.join("\n"));
  const shares = edited.map((index) => {
    const own = new Set(wordsIn(cells[index].source));
    return wanted.filter((word) => own.has(word)).length / wanted.length;
  });
  const best = Math.max(...shares);
  return best > 0.5 ? edited.filter((_, at) => shares[at] === best) : undefined;
}

function cellsOfFunction({ cells }: PackageRecord, module: string, name: string | null): number[] {
  const inModule = cells.filter((cell) => cell.module === module);
  const inFunction = inModule.filter((cell) => cell.function === name);
  return (inFunction.length ? inFunction : inModule).map(({ index }) => index);
}
