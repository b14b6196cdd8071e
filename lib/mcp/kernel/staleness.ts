import { type Cell, runnableCells } from "../../source/notebook/notebook.ts";
import { type CellKey, hasSameCode, type Revision } from "../../source/notebook/revision.ts";
import { type Subject, subjects } from "../../source/program/effects/subjects.ts";
import { typedPath } from "../../support/paths.ts";
import type { CellModel, Code } from "./cell_model.ts";
import { CellRuns } from "./cell_runs.ts";
import type { Observation } from "./kernel.ts";
import { KernelContents, type SettingChange } from "./kernel_contents.ts";
import { hasMemory, recall, remember } from "./memory.ts";
import { Models } from "./models.ts";
import { planRerun, type Reasons, type Situation, whyFollows } from "./rerun_plan.ts";

export interface FinishedRun {
  revision: Revision;
  code: Code;
  succeeded: boolean;
  executionCount: number | null;
  observation?: Observation;
  /** Others use the kernel too, so what it held is not known. */
  isShared: boolean;
  /** A plan ran it for the sake of other cells. */
  isRestoring: boolean;
}

export interface Plan {
  planned: Reasons;
  /** To be taken back first. */
  straySetting?: SettingChange;
  /** A name that a wildcard bound has been bound again, so unbinding it would not do. */
  needsNewKernel: boolean;
}

/**
 * Knows which cells' outputs may not be those of a top-to-bottom run, and what must run to mend that. It goes on from
 * what earlier servers knew. Any other cell that the file shows as run counts as run, in order.
 */
export class Staleness {
  readonly models: Models;
  readonly #runs = new CellRuns();
  readonly kernel = new KernelContents((subject, writer) => this.#runs.versionOf(subject, writer));
  /** The notebook as it was before the first edit or run that matters. */
  #baseline?: Revision;
  /** The first and the latest revision with saved runs that have not been taken in. */
  #uncounted: Revision[] = [];
  #counting: Promise<void> = Promise.resolve();
  #hasRunHere = false;
  #running?: CellKey;
  #hasNews = false;

  /** `isUnsaved` tells of a cell whose new outputs are still on their way to the file. */
  constructor(readonly path: string, readonly isUnsaved: (key: CellKey) => boolean) {
    this.models = new Models(path);
  }

  /** To be told of every revision that is read from the file. */
  see(revision: Revision): void {
    if (this.#hasRunHere || (this.#baseline && !ranElsewhere(this.#baseline, revision))) return;
    this.#baseline = revision;
    this.#uncounted = [...this.#uncounted.slice(0, 1), revision];
  }

  /** The runnable cells, and after them `extra` if it is not one. */
  async cellsOf(revision: Revision, extra?: Code): Promise<CellModel[]> {
    await this.#counted();
    const isRunnable = runnableCells(revision.notebook).some(({ index }) =>
      revision.keys[index] === extra?.key
    );
    return await this.models.of(revision, isRunnable ? undefined : extra);
  }

  async beforeRun(revision: Revision, code: Code): Promise<CellModel | undefined> {
    await this.#counted();
    [this.#hasRunHere, this.#running] = [true, code.key];
    this.#noticeFiles(revision);
    if (revision.cell(code.key)) this.remember(revision);
    return (await this.cellsOf(revision, code)).find(({ key }) => key === code.key);
  }

  ranSoundly(key: CellKey): boolean {
    return !this.#runs.byKey.get(key)?.flaw;
  }

  async noteRun(finished: FinishedRun): Promise<void> {
    const { revision, code, succeeded, executionCount, observation, isShared } = finished;
    if (observation) this.models.noteSeen(code, observation);
    const cells = await this.cellsOf(revision, code);
    const cell = cells.find(({ key }) => key === code.key);
    this.#running = undefined;
    if (!cell) return;
    const hadItsNeeds = [...cell.needs].every(([subject, writer]) => this.kernel.holds(subject, writer));
    const wasClean = isShared || hadItsNeeds && !this.kernel.hadStraySetting(cell, cells);
    const flaw = !succeeded
      ? "its last run failed"
      : wasClean
      ? undefined
      : "it ran on other values than a clean run gives";
    const isCell = !!revision.cell(cell.key);
    if (isCell) {
      this.#runs.note(cell, {
        executionCount,
        flaw,
        isRestoring: finished.isRestoring || !this.kernel.hasRun(cell),
        digestOf: observation && ((subject) => this.#digestOf(subject, observation)),
        independent: observation?.independent.map(subjects.name),
      });
    }
    this.kernel.noteRun(cell);
    // A run may show a setting that the code did not.
    this.kernel.noteStart(cell);
    const mayHaveChanged = observation && new Set([...observation.changed, ...observation.unsure]);
    const isSpoiled = (subject: Subject) =>
      subject.kind === "name" ? mayHaveChanged?.has(subject.name) ?? true : subject.kind !== "submodule";
    for (const subject of cell.writes.keys()) {
      if (!flaw && isCell) this.kernel.noteWrite(subject, cell);
      else if (isSpoiled(subject)) this.kernel.noteWrite(subject);
    }
    this.#detach(cells, cell);
    this.#noticeFiles(revision, cell);
  }

  /** A global has another name in `after`. The cells that were up to date stay so, unless `mustRun`. */
  async noteRename(
    before: Revision,
    after: Revision,
    [from, to]: string[],
    mustRun: (key: CellKey) => boolean,
  ) {
    const { cells, outdated } = await this.#situation(before, () => true);
    const carried = cells.filter((cell) => !outdated.has(cell) && !mustRun(cell.key));
    const held = new Map(
      carried.map((
        cell,
      ) => [cell.key, [...cell.writes.keys()].filter((subject) => this.kernel.holds(subject, cell))]),
    );
    const renamed = (subject: Subject) => subject === subjects.name(from) ? subjects.name(to) : subject;
    if (!this.kernel.holds(subjects.name(from))) {
      for (const name of [from, to]) this.kernel.noteWrite(subjects.name(name));
    }
    this.models.rename(renamed, before, after);
    for (const cell of (await this.cellsOf(after)).filter(({ key }) => held.has(key))) {
      this.#runs.carryOver(cell, renamed);
      for (const subject of held.get(cell.key) ?? []) this.kernel.noteWrite(renamed(subject), cell);
    }
    this.#hasNews = true;
  }

  /** The indices of the stale cells. One that never ran is stale only once it has been edited. */
  async staleCells(revision: Revision): Promise<number[]> {
    const baseline = this.#baseline ?? revision;
    const isAsSaved = hasSameCode(baseline, revision) && !revision.notebook.cells.some(hasFailed) &&
      !this.#runs.byKey.size && this.#uncounted.length < 2 && !hasMemory(this.path);
    if (!this.#hasRunHere && (!hasCounts(baseline) || isAsSaved)) return [];
    const isEdited = ({ key }: CellModel) => baseline.cell(key)?.source !== revision.cell(key)?.source;
    const { outdated } = await this.#situation(revision, isEdited);
    if (this.#hasNews) this.remember(revision);
    return [...outdated.keys()].map(({ index }) => index);
  }

  /** What to run, in order, so that the `target` cell, or else every cell, has the result of a top-to-bottom run. */
  async plan(revision: Revision, target?: CellKey): Promise<Plan> {
    const situation = await this.#situation(revision, () => true);
    const cell = situation.cells.find(({ key }) => key === target);
    const planned: Reasons = target && !cell ? new Map() : planRerun(situation, cell);
    const cells = [...planned.keys()];
    return {
      planned,
      straySetting: cells.map((one) => this.kernel.straySetting(one, situation.cells)).find(Boolean),
      needsNewKernel: cells.some((one) =>
        this.kernel.strayNames(one).some((name) => one.fromWildcards?.includes(name))
      ),
    };
  }

  /** Writes down what the next server must know. A notebook in a text format has no outputs to be stale. */
  remember({ notebook, keys }: Revision): void {
    if (notebook.format !== "ipynb" || !(this.#runs.byKey.size || this.#running)) return;
    const { seen, files } = this.models;
    const cells = notebook.cells.map(({ index, id, type, source }) => ({
      ...{ index, id, type, source: type === "code" ? source : "" },
      run: this.#runs.byKey.get(keys[index]),
      seen: seen.cells.get(keys[index]),
      isUnsettled: keys[index] === this.#running || this.isUnsaved(keys[index]),
    }));
    remember(this.path, { ...seen, cells, findings: files.findings, onDisk: this.kernel.onDisk() });
    this.#hasNews = false;
  }

  async #situation(revision: Revision, countsIfNeverRun: (cell: CellModel) => boolean): Promise<Situation> {
    await this.#counted();
    this.#noticeFiles(revision);
    const cells = await this.cellsOf(revision);
    const outdated: Reasons = new Map();
    for (const cell of cells) {
      const last = this.#runs.byKey.get(cell.key);
      const { executionCount } = revision.notebook.cells[cell.index];
      const isSaved = revision.notebook.format !== "ipynb" || this.isUnsaved(cell.key) ||
        executionCount === last?.executionCount;
      const why = !last
        ? countsIfNeverRun(cell) && "it has not run"
        : !isSaved
        ? "its outputs were cleared, or saved by another program"
        : this.#runs.whyChanged(cell, last) ?? whyFollows(cell, outdated);
      if (why) outdated.set(cell, why);
    }
    this.#detach(cells);
    return { cells, outdated, kernel: this.kernel, runs: this.#runs };
  }

  #digestOf(subject: Subject, { digests, streams }: Observation): string | undefined {
    if (subject.kind === "file") return this.models.files.digestOf(subject.path);
    const digest = subject.kind === "name"
      ? digests[subject.name]
      : subject.kind === "stream" && streams[subject.stream];
    return typeof digest === "number" ? String(digest) : undefined;
  }

  /** The kernel no longer holds an object that a clean run would share with one that has been made anew. */
  #detach(cells: CellModel[], rerun?: CellModel): void {
    for (const [cell, names] of this.#runs.detachedBy(new Set([rerun]), cells)) {
      for (const name of names) if (this.kernel.holds(name, cell)) this.kernel.noteWrite(name);
    }
  }

  /** A changed file outdates the cells that consulted it. If it changed while `running` ran, only those below that. */
  #noticeFiles({ keys }: Revision, running?: CellModel): void {
    const first = running ? keys.indexOf(running.key) + 1 : 0;
    for (const probe of this.models.changedFiles()) {
      const [how, path] = probe;
      if (how === "content" && !running?.writes.has(subjects.file(path))) {
        this.kernel.noteWrite(subjects.file(path));
      }
      for (const key of keys.slice(first)) {
        const run = this.#runs.byKey.get(key);
        if (run && this.models.wasSeenToConsult(key, probe)) run.flaw ??= `${typedPath(path)} has changed`;
      }
      this.#hasNews = true;
    }
  }

  #counted(): Promise<void> {
    for (const revision of this.#uncounted.splice(0).filter(hasCounts)) {
      this.#counting = this.#counting.then(() => this.#countSavedRuns(revision));
    }
    return this.#counting;
  }

  async #countSavedRuns(revision: Revision): Promise<void> {
    const unsettled = this.#recall(revision);
    this.#noticeFiles(revision);
    const behind: Set<CellModel> = new Set();
    for (const cell of await this.models.of(revision)) {
      const [saved, last] = [revision.notebook.cells[cell.index], this.#runs.byKey.get(cell.key)];
      const { executionCount } = saved;
      const isNew = executionCount !== null && executionCount !== last?.executionCount;
      if (unsettled.has(cell.key)) {
        this.#runs.note(cell, { executionCount, flaw: "its last run was cut short" });
      } else if (hasFailed(saved)) this.#runs.note(cell, { executionCount, flaw: "it has a saved error" });
      else if (isNew) {
        const isEarly = [...cell.needs.values()].some((writer) => writer && behind.has(writer));
        this.#runs.note(cell, {
          executionCount,
          flaw: isEarly ? "it ran before a stale cell that it needs" : undefined,
        });
      } else if (last && this.#runs.whyChanged(cell, last)) behind.add(cell);
    }
    this.#hasNews = true;
  }

  /** Takes over what a server has written down. Gives the cells whose runs it did not see to their end. */
  #recall({ notebook, keys }: Revision): Set<CellKey> {
    const { memory, matched = [] } = recall(this.path, notebook.cells) ?? {};
    if (!memory) return new Set();
    const { modules, moduleEdits, findings, onDisk } = memory;
    this.models.restore(
      { modules, moduleEdits },
      findings,
      matched.map((cell, index) => [keys[index], cell?.seen]),
    );
    this.kernel.noteOnDisk(onDisk);
    matched.forEach((cell, index) => cell?.run && this.#runs.byKey.set(keys[index], cell.run));
    return new Set(keys.filter((_, index) => matched[index]?.isUnsettled));
  }
}

function hasCounts({ notebook }: Revision): boolean {
  return notebook.cells.some((cell) => cell.executionCount !== null);
}

function hasFailed({ outputs, tags }: Cell): boolean {
  return outputs.some(({ output_type }) => output_type === "error") && !tags.includes("raises-exception");
}

/** Whether the saved runs are no longer those of `before`. With none, there is nothing to be behind. */
function ranElsewhere(before: Revision, after: Revision): boolean {
  const counts = new Map(before.keys.map((key, index) => [key, before.notebook.cells[index].executionCount]));
  return !hasCounts(before) ||
    after.notebook.cells.some(({ index, executionCount }) =>
      executionCount !== null && counts.get(after.keys[index]) !== executionCount
    );
}
