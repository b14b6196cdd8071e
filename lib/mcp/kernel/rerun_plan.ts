import { type Subject, subjects } from "../../source/program/effects/subjects.ts";
import type { CellModel } from "./cell_model.ts";
import type { KernelContents } from "./kernel_contents.ts";

export interface Situation {
  /** Every runnable cell, in order. */
  cells: CellModel[];
  /** Those that are stale, or that never ran. */
  outdated: Set<CellModel>;
  kernel: KernelContents;
}

/**
 * The cells to run so that `target`, or else every cell, has the result of a top-to-bottom run. A cell's needs run
 * before it where the kernel lacks their values, has changed them since, or will lose them to another planned cell.
 */
export function planRerun(situation: Situation, target?: CellModel): CellModel[] {
  const { cells, kernel } = situation;
  const planned = new Set(target ? [target] : situation.outdated);
  for (let size = 0; size < planned.size;) {
    size = planned.size;
    const { outdated, lostAt } = rehearse(situation, planned);
    if (!target) outdated.forEach((cell) => planned.add(cell));
    for (const cell of cells.toReversed()) {
      for (const [subject, writer] of planned.has(cell) ? cell.needs : []) {
        const isLost = subject.kind !== "disk" && (lostAt.get(subject) ?? Infinity) < cell.index;
        if (writer && (isLost || !kernel.holds(subject, writer) || invalidates(writer, subject, outdated))) {
          planned.add(writer);
        }
      }
    }
  }
  return cells.filter((cell) => planned.has(cell));
}

/** Whether a new run of one of those cells gives the subject a new value. */
export function invalidates(writer: CellModel | undefined, subject: Subject, rerun: Set<CellModel>): boolean {
  return writer !== undefined && rerun.has(writer) && writer.writes.get(subject) === undefined;
}

/** The cells whose values the plan renews or outdates, and the first cell at which it overwrites each subject. */
function rehearse({ cells, outdated: before, kernel }: Situation, planned: Set<CellModel>) {
  const [outdated, lostAt] = [new Set(before), new Map<Subject, number>()];
  for (const cell of cells) {
    const isRepeated = planned.has(cell) && kernel.hasRun(cell);
    if (isRepeated || [...cell.needs].some(([subject, writer]) => invalidates(writer, subject, outdated))) {
      outdated.add(cell);
    }
    if (!planned.has(cell)) continue;
    const overwritten = [...cell.writes].filter(([subject, constant]) =>
      !constant || !kernel.holds(subject, cell)
    );
    for (
      const subject of [
        ...overwritten.map(([subject]) => subject),
        ...kernel.strayNames(cell).map(subjects.name),
      ]
    ) {
      if (!lostAt.has(subject)) lostAt.set(subject, cell.index);
    }
  }
  return { outdated, lostAt };
}
