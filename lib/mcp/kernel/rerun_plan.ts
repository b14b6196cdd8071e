import { type Subject, subjects } from "../../source/program/effects/subjects.ts";
import { type CellModel, nameOfSubject } from "./cell_model.ts";
import type { CellRuns } from "./cell_runs.ts";
import type { KernelContents } from "./kernel_contents.ts";

/** Cells, each with the reason why it is among them. */
export type Reasons = Map<CellModel, string>;

export interface Situation {
  /** Every runnable cell, in order. */
  cells: CellModel[];
  /** Those that are stale, or that never ran. */
  outdated: Reasons;
  kernel: KernelContents;
  runs: CellRuns;
}

/**
 * The cells to run, in order, so that `target`, or else every cell, has the result of a top-to-bottom run. A cell's
 * needs run before it where the kernel lacks their values, has changed them since, or will lose them to another planned
 * cell. Those are expected to give the same values again, so their other readers are not planned.
 */
export function planRerun(situation: Situation, target?: CellModel): Reasons {
  const { cells, kernel, runs } = situation;
  const planned: Reasons = new Map(target ? [[target, "it was asked for"]] : situation.outdated);
  for (let size = 0; size < planned.size;) {
    size = planned.size;
    const { outdated, lostAt } = rehearse(situation, planned);
    const detached = runs.detachedBy(planned, cells);
    for (const [cell, why] of target ? [] : outdated) if (!planned.has(cell)) planned.set(cell, why);
    for (const cell of cells.toReversed()) {
      for (const [subject, writer] of planned.has(cell) ? cell.needs : []) {
        if (!writer || planned.has(writer)) continue;
        const isLost = subject.kind !== "disk" && (lostAt.get(subject) ?? Infinity) < cell.index;
        const isHeld = kernel.holds(subject, writer) && !isLost && !detached.get(writer)?.has(subject);
        if (!isHeld || invalidates(writer, subject, outdated)) {
          planned.set(
            writer,
            outdated.get(writer) ?? `cell ${cell.index} needs its ${nameOfSubject(subject)} again`,
          );
        }
      }
    }
  }
  return new Map([...planned].sort(([one], [other]) => one.index - other.index));
}

/** Why a cell must run if the cells in `rerun` give new values, if it reads any of those. */
export function whyFollows({ needs }: CellModel, rerun: Reasons): string | undefined {
  const [subject, writer] = [...needs].find(([subject, writer]) => invalidates(writer, subject, rerun)) ?? [];
  return subject && `only if ${nameOfSubject(subject)} from cell ${writer?.index} comes out different`;
}

function invalidates(writer: CellModel | undefined, subject: Subject, rerun: Reasons): boolean {
  return writer !== undefined && rerun.has(writer) && writer.writes.get(subject) === undefined;
}

/** The cells whose values the plan renews or outdates, and the first cell at which it overwrites each subject. */
function rehearse({ cells, outdated: before, kernel, runs }: Situation, planned: Reasons) {
  const [outdated, lostAt] = [new Map(before), new Map<Subject, number>()];
  for (const cell of cells) {
    const why = outdated.get(cell) ?? (runs.byKey.get(cell.key)?.varies ? planned.get(cell) : undefined) ??
      whyFollows(cell, outdated);
    if (why) outdated.set(cell, why);
    if (!planned.has(cell)) continue;
    const overwritten = [...cell.writes].filter(([subject, constant]) =>
      !constant || !kernel.holds(subject, cell)
    )
      .map(([subject]) => subject);
    for (const subject of [...overwritten, ...kernel.strayNames(cell).map(subjects.name)]) {
      if (!lostAt.has(subject)) lostAt.set(subject, cell.index);
    }
  }
  return { outdated, lostAt };
}
