import { runnableCells } from "../../source/notebook/notebook.ts";
import { type CellKey, hasSameCode, type Revision } from "../../source/notebook/revision.ts";
import type { Subject } from "../../source/program/effects/subjects.ts";
import type { CellModel, Code } from "./cell_model.ts";
import type { Observation } from "./kernel.ts";
import { KernelContents, type SettingChange, type Version } from "./kernel_contents.ts";
import { Models } from "./models.ts";
import { invalidates, planRerun } from "./rerun_plan.ts";

/** A cell's latest run. It is also the version of what that run wrote. */
interface CellRun {
  code: string;
  inputs: Map<Subject, Version | undefined>;
  executionCount: number | null;
  /** It got to its end on the values of a top-to-bottom run, and no file that it read has changed since. */
  isSound: boolean;
}

export interface FinishedRun {
  revision: Revision;
  code: Code;
  succeeded: boolean;
  executionCount: number | null;
  observation?: Observation;
  /** Others use the kernel too, so what it held is not known. */
  isShared: boolean;
}

export interface Plan {
  planned: CellModel[];
  /** To be taken back first. */
  straySetting?: SettingChange;
  /** A name that a wildcard bound has been bound again, so unbinding it would not do. */
  needsNewKernel: boolean;
}

/**
 * Knows which cells' outputs may not be those of a top-to-bottom run, and what must run to mend that. Cells that the
 * file shows as run count as run, in order.
 */
export class Staleness {
  readonly models = new Models();
  readonly kernel = new KernelContents((subject, writer) => this.#versionOf(subject, writer));
  /** The notebook as it was before the first edit or run that matters. */
  #baseline?: Revision;
  #runs = new Map<CellKey, CellRun>();
  #baselineRuns?: Promise<void>;
  #hasRunHere = false;

  /** `isUnsaved` tells of a cell whose new outputs are still on their way to the file. */
  constructor(readonly isUnsaved: (key: CellKey) => boolean) {}

  /** To be told of every revision that is read from the file. */
  see(revision: Revision): void {
    if (this.#hasRunHere || (this.#baseline && !ranElsewhere(this.#baseline, revision))) return;
    [this.#baseline, this.#baselineRuns] = [revision, undefined];
  }

  /** The runnable cells, and after them `extra` if it is not one. */
  async cellsOf(revision: Revision, extra?: Code): Promise<CellModel[]> {
    await (this.#baselineRuns ??= this.#countSavedRuns());
    const isRunnable = runnableCells(revision.notebook).some(({ index }) =>
      revision.keys[index] === extra?.key
    );
    return await this.models.of(revision, isRunnable ? undefined : extra);
  }

  async beforeRun(revision: Revision, code: Code): Promise<CellModel | undefined> {
    this.#hasRunHere = true;
    this.#noticeFiles(revision);
    return (await this.cellsOf(revision, code)).find(({ key }) => key === code.key);
  }

  ranSoundly(key: CellKey): boolean {
    return this.#runs.get(key)?.isSound ?? true;
  }

  async noteRun(
    { revision, code, succeeded, executionCount, observation, isShared }: FinishedRun,
  ): Promise<void> {
    if (observation) this.models.noteSeen(code, observation);
    const cells = await this.cellsOf(revision, code);
    const cell = cells.find(({ key }) => key === code.key);
    if (!cell) return;
    const hadItsNeeds = [...cell.needs].every(([subject, writer]) => this.kernel.holds(subject, writer));
    const isSound = succeeded && (isShared || hadItsNeeds && !this.kernel.hadStraySetting(cell, cells));
    const [last, run] = [this.#runs.get(cell.key), this.#runOf(cell, executionCount, isSound)];
    // Bringing a result into a new kernel, from the same code and inputs, outdates nothing.
    if (last && isSound && !this.kernel.hasRun(cell) && areAlike(last, run)) {
      last.executionCount = executionCount;
    } else if (revision.cell(cell.key)) this.#runs.set(cell.key, run);
    this.kernel.noteRun(cell);
    // A run may show a setting that the code did not.
    this.kernel.noteStart(cell);
    const mayHaveChanged = observation && new Set([...observation.changed, ...observation.unsure]);
    for (const subject of cell.writes.keys()) {
      if (isSound && revision.cell(cell.key)) this.kernel.noteWrite(subject, cell);
      else if (
        subject.kind === "name" ? mayHaveChanged?.has(subject.name) ?? true : subject.kind !== "submodule"
      ) {
        this.kernel.noteWrite(subject);
      }
    }
    this.#noticeFiles(revision, cell);
  }

  /** The indices of the stale cells. One that never ran is stale only once it has been edited. */
  async staleCells(revision: Revision): Promise<number[]> {
    const baseline = this.#baseline ?? revision;
    if (!this.#hasRunHere && (!hasCounts(baseline) || hasSameCode(baseline, revision))) return [];
    const isEdited = ({ key }: CellModel) => baseline.cell(key)?.source !== revision.cell(key)?.source;
    return [...(await this.#situation(revision, isEdited)).outdated].map(({ index }) => index);
  }

  /** What to run, in order, so that the `target` cell, or else every cell, has the result of a top-to-bottom run. */
  async plan(
    revision: Revision,
    target?: CellKey,
  ): Promise<Plan> {
    const situation = await this.#situation(revision, () => true);
    const cell = situation.cells.find(({ key }) => key === target);
    const planned = target && !cell ? [] : planRerun(situation, cell);
    return {
      planned,
      straySetting: planned.map((one) => this.kernel.straySetting(one, situation.cells)).find(Boolean),
      needsNewKernel: planned.some((one) =>
        this.kernel.strayNames(one).some((name) => one.fromWildcards?.includes(name))
      ),
    };
  }

  async #situation(revision: Revision, countsIfNeverRun: (cell: CellModel) => boolean) {
    this.#noticeFiles(revision);
    const [cells, outdated] = [await this.cellsOf(revision), new Set<CellModel>()];
    for (const cell of cells) {
      const last = this.#runs.get(cell.key);
      const { executionCount } = revision.notebook.cells[cell.index];
      // Outputs that were cleared, or saved by another program, are not those of that run.
      const isSaved = revision.notebook.format !== "ipynb" || this.isUnsaved(cell.key) ||
        executionCount === last?.executionCount;
      const isOutdated = !last
        ? countsIfNeverRun(cell)
        : !isSaved || !areAlike(last, this.#runOf(cell, null, true)) ||
          [...cell.needs].some(([subject, writer]) => invalidates(writer, subject, outdated));
      if (isOutdated) outdated.add(cell);
    }
    return { cells, outdated, kernel: this.kernel };
  }

  /** A changed file outdates the cells that read it. If it changed while `running` ran, only those below that. */
  #noticeFiles({ keys }: Revision, running?: CellModel): void {
    const first = running ? keys.indexOf(running.key) + 1 : 0;
    for (const subject of this.models.changedFiles()) {
      if (!running?.writes.has(subject)) this.kernel.noteWrite(subject);
      for (const key of keys.slice(first)) {
        const run = this.#runs.get(key);
        if (run && this.models.wasSeenToRead(key, subject)) run.isSound = false;
      }
    }
  }

  async #countSavedRuns(): Promise<void> {
    const baseline = this.#baseline;
    const cells = baseline && hasCounts(baseline) ? await this.models.of(baseline) : [];
    this.#runs = new Map();
    for (const cell of cells) {
      const count = baseline?.notebook.cells[cell.index].executionCount;
      if (count) this.#runs.set(cell.key, this.#runOf(cell, count, true));
    }
  }

  #runOf({ code, needs }: CellModel, executionCount: number | null, isSound: boolean): CellRun {
    const inputs = new Map<Subject, Version>();
    for (const [subject, writer] of needs) if (writer) inputs.set(subject, this.#versionOf(subject, writer));
    return { code, inputs, executionCount, isSound };
  }

  #versionOf(subject: Subject, { writes, key }: CellModel): Version {
    return writes.get(subject) ?? this.#runs.get(key) ?? key;
  }
}

function areAlike(a: CellRun, b: CellRun): boolean {
  return a.isSound === b.isSound && a.code === b.code && a.inputs.size === b.inputs.size &&
    [...a.inputs].every(([subject, version]) => b.inputs.get(subject) === version);
}

function hasCounts({ notebook }: Revision): boolean {
  return notebook.cells.some((cell) => cell.executionCount !== null);
}

/** Whether the saved runs are no longer those of `before`. With none, there is nothing to be behind. */
function ranElsewhere(before: Revision, after: Revision): boolean {
  const counts = new Map(before.keys.map((key, index) => [key, before.notebook.cells[index].executionCount]));
  return !hasCounts(before) ||
    after.notebook.cells.some(({ index, executionCount }) =>
      executionCount !== null && counts.get(after.keys[index]) !== executionCount
    );
}
