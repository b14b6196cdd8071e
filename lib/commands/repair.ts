import { extname, resolve } from "node:path";
import { type Repair, repairOrder } from "../lock/findings/repair/repair_order.ts";
import { isPythonFile, readPythonNotebook } from "../source/notebook/read.ts";
import { withCellOrder } from "../source/notebook/reorder.ts";
import { writeAtomically } from "../support/atomic_write.ts";
import { UserError } from "../support/errors.ts";
import { realPath, statOf, typedPath } from "../support/paths.ts";
import { shellJoin } from "../support/text.ts";
import type { RepairOptions } from "../lock/options/analyze_flags.ts";
import type { Result } from "../lock/options/context.ts";

export interface RepairResult extends Repair, Result {
  /** The copy, or null when no order runs and nothing was written. */
  out: string | null;
}

/** Writes a copy of a notebook with its cells in the closest order that defines each name before it is read. */
export async function repair(path: string, { out, force }: RepairOptions): Promise<RepairResult> {
  const notebook = readPythonNotebook(path);
  const target = checkedTarget(path, out, force);
  const found = await repairOrder(notebook);
  if (found.findings.length) {
    return {
      out: null,
      ...found,
      next_steps: ["Fix these in the notebook, then run `nbproof repair` again."],
    };
  }
  writeAtomically(target, withCellOrder(notebook, found.order));
  const run = shellJoin(["nbproof", "capture", typedPath(target)]);
  return { out: target, ...found, next_steps: [`Read the copy, then run it with \`${run}\`.`] };
}

function checkedTarget(path: string, out: string | undefined, force = false): string {
  const example = `Add \`${shellJoin(["--out", path.replace(/(\.\w+)?$/, "-repaired$1")])}\`.`;
  if (!out) throw new UserError("`repair` writes a copy, and needs a name for it.", example);
  const [source, existing] = [statOf(path)!, statOf(out)];
  const isSame = source.ino && existing?.ino === source.ino && existing.dev === source.dev;
  if (isSame || realPath(out) === realPath(path)) {
    throw new UserError(`--out ${out} is the notebook itself, which nbproof never changes.`, example);
  }
  if (existing?.isDirectory || isPythonFile(out) !== isPythonFile(path)) {
    throw new UserError(`--out ${out} must name a ${extname(path)} file, like the notebook.`, example);
  }
  if (existing && !force) {
    throw new UserError(`${out} exists.`, "Name another file, or add --force to replace it.");
  }
  return resolve(out);
}
