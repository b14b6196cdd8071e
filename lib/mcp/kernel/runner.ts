import type { NotebookDocument } from "../../source/notebook/document.ts";
import type { CellKey, Revision } from "../../source/notebook/revision.ts";
import type { Subject } from "../../source/program/effects/subjects.ts";
import { shorten } from "../../support/text.ts";
import type { CellModel } from "./cell_model.ts";
import { Execution } from "./execution.ts";
import type { Job, StartedTask, Task } from "./job.ts";
import type { Kernel, KernelMessage, MessageListener } from "./kernel.ts";
import { OutputArea } from "./output_area.ts";
import type { OutputSaver } from "./output_saver.ts";
import type { Plan, Staleness } from "./staleness.ts";
import { startKernel } from "./start_kernel.ts";

export interface Work {
  /** Run as they are. `withNeeds` is a cell after what it needs, and `stale` all that is out of date. */
  tasks: Task[] | { withNeeds: CellKey } | "stale";
  /** Seconds that each cell may run. */
  timeout?: number;
}

/** How a task comes to run. */
interface Turn extends Pick<Work, "timeout"> {
  /** The job names it, and no plan has added it. */
  isAsked: boolean;
  /** The job names no other. */
  isAlone: boolean;
}

const REREADS = 10;
/** A run can show that a cell needs more than its code said, and then it runs again. */
const MOST_RUNS_OF_A_CELL = 3;

/** Runs one job at a time in a notebook's kernel, which it starts when there is none. */
export class Runner {
  kernel?: Kernel;
  /** How the last kernel died, until a job has said so. */
  #death?: string;
  #execution?: Execution;
  /** Gets the kernel's messages, also those that a thread sends after the cell has ended. */
  #latest?: { job: Job; started: StartedTask };

  constructor(
    readonly document: NotebookDocument,
    readonly saver: OutputSaver,
    readonly staleness: Staleness,
  ) {}

  get isAttached(): boolean {
    return this.kernel !== undefined && this.kernel.pid === undefined;
  }

  async run(job: Job, { tasks, timeout }: Work): Promise<void> {
    job.enter("running");
    const target = typeof tasks === "object" && "withNeeds" in tasks ? tasks.withNeeds : undefined;
    const asked: unknown[] = Array.isArray(tasks) ? tasks : [target];
    for await (const task of Array.isArray(tasks) ? tasks : this.#cleanRerun(job, target)) {
      const kernel = this.kernel ?? await this.#start(job);
      await this.#runTask(job, kernel, task, {
        timeout,
        isAsked: asked.includes(task),
        isAlone: asked.length === 1,
      });
      if (job.stop) break;
    }
    const isUnsound = ({ task }: StartedTask) => typeof task !== "string" && !this.staleness.ranSoundly(task);
    if (!job.stop && job.started.some(isUnsound)) {
      job.note(
        "The kernel held other values or settings than a clean run would. exec_stale or with_needs mends that.",
      );
    }
    if (!job.started.length && !job.stop) job.note("There was nothing to run.");
    if (job.started.some(({ task }) => typeof task !== "string") && this.saver.showsWidgets) {
      this.saver.keepWidgets(await this.kernel?.inspect("widgets"));
    }
  }

  /** What would run now for the `target` cell, or for all. Nothing is known of what an attached kernel holds. */
  async plan(target?: CellKey): Promise<Plan> {
    if (this.isAttached) this.staleness.kernel.noteEnded();
    return await this.staleness.plan(await this.#readWhole(), target);
  }

  interrupt(): void {
    this.#execution?.interrupt();
  }

  /** Takes another kernel in the place of this one, if `connect` succeeds. */
  async attach(connect: (listener: MessageListener) => Promise<Kernel>): Promise<Kernel> {
    const kernel = await connect((message) => this.#take(message));
    await this.release();
    this.#adopt(kernel);
    return kernel;
  }

  /** Ends the kernel, or detaches it. */
  async release({ isBusy = false } = {}): Promise<void> {
    const { kernel } = this;
    this.#forget(kernel);
    await (isBusy ? kernel?.kill() : kernel?.stop());
  }

  /** Plans again after each cell, since a run shows more than the code did, and edits may arrive meanwhile. */
  async *#cleanRerun(job: Job, target?: CellKey): AsyncIterable<CellKey> {
    if (this.isAttached) {
      job.note("The kernel is attached, so names and settings that no cell above makes stay in it.");
      const { planned } = await this.plan(target);
      return yield* planned.size || !target ? [...planned.keys()].map(({ key }) => key) : [target];
    }
    const runsOf = (key: CellKey) => job.started.filter(({ task }) => task === key).length;
    while (!job.stop && !(target && runsOf(target) && this.staleness.ranSoundly(target))) {
      const { planned, straySetting, needsNewKernel } = await this.plan(target);
      const [next] = planned.keys();
      if (!next) return yield* target && !runsOf(target) ? [target] : [];
      if (runsOf(next.key) === MOST_RUNS_OF_A_CELL) {
        const reason =
          `Cell ${next.index} is stale again after each run. Does a file that it reads keep changing?`;
        job.stop = { state: "failed", reason };
      } else if (
        straySetting && await this.kernel?.settings?.("restore", straySetting.setting, straySetting.mark)
      ) {
        this.staleness.kernel.noteRestored(straySetting);
      } else if (straySetting || needsNewKernel) {
        job.note("The kernel held a setting or a name that a clean run would not, so it was restarted.");
        await this.release();
      } else {
        const names = this.staleness.kernel.strayNames(next);
        if (names.length) await this.kernel?.forget?.(names, false);
        this.staleness.kernel.noteUnbound(names);
        yield next.key;
      }
    }
  }

  async #runTask(job: Job, kernel: Kernel, task: Task, { timeout, isAsked, isAlone }: Turn): Promise<void> {
    const revision = await this.#readWhole();
    const isScratch = typeof task === "string";
    const cell = isScratch ? undefined : revision.cell(task);
    const source = isScratch ? task : cell?.type === "code" ? cell.source : undefined;
    if (source === undefined) return job.note("A cell was removed before its turn.");
    const code = { source, key: isScratch ? Symbol() : task };
    const model = await this.staleness.beforeRun(revision, code);
    if (model) await this.#prepare(kernel, model);
    if (job.stop) return;
    const [name, started] = [cell ? `Cell ${cell.index}` : "The code", {
      task,
      index: cell?.index,
      area: new OutputArea(),
      before: cell && !(isAsked && isAlone) ? this.saver.outputsOf(code.key, cell) : undefined,
    }];
    job.started.push(started);
    job.logLine(
      `--- ${cell ? `cell ${cell.index}` : "scratch"}: ${shorten(source.trim().split("\n")[0], 80)}`,
    );
    this.#latest = { job, started };
    if (cell) this.saver.attach(code.key, source, started.area);
    const fail = (reason: string) => job.stop ??= { state: "failed", reason };
    const onTimeout = () => fail(`${name} timed out after ${timeout} s and was interrupted.`);
    this.#execution = new Execution(kernel, source, { isScratch, timeout, onTimeout });
    const outcome = await this.#execution.outcome;
    const succeeded = outcome === "ok" ||
      outcome === "error" && !job.stop && cell?.tags.includes("raises-exception") === true;
    if (outcome === "error" && !succeeded) {
      fail(`${name} raised an error, and the job stopped there. Mend it and run it again.`);
    }
    const observation = await kernel.observe?.(namesAmong(model?.needs), namesAmong(model?.writes));
    const { executionCount } = started.area;
    await this.staleness.noteRun({
      revision,
      code,
      succeeded,
      executionCount,
      observation,
      isShared: this.isAttached,
      isRestoring: !isAsked,
    });
    if (this.kernel !== kernel) this.staleness.kernel.noteEnded();
    if (outcome === "died" && (this.kernel === kernel || this.#death)) await this.#reportDeath(job, kernel);
  }

  async #prepare(kernel: Kernel, cell: CellModel): Promise<void> {
    const { models, kernel: contents } = this.staleness;
    if (cell.importsOwnModule && models.hasOldModules) {
      models.hasOldModules = false;
      await kernel.forget?.([], true);
    }
    for (const { setting, mark } of contents.noteStart(cell)) await kernel.settings?.("save", setting, mark);
  }

  async #reportDeath(job: Job, kernel: Kernel): Promise<void> {
    const death = kernel.pid
      ? `The kernel died (${await kernel.ended}), and its variables are lost.`
      : `The attached kernel is gone (${await kernel.ended}).`;
    const cause = job.stop?.state === "failed" ? `${job.stop.reason} It ignored the interrupt. ` : "";
    job.stop = { state: "failed", reason: `${cause}${death} The next exec starts a fresh one.` };
    this.#forget(kernel);
    this.#death = undefined;
  }

  async #start(job: Job): Promise<Kernel> {
    if (this.#death) job.note(`The last kernel died (${this.#death}), and its variables are lost.`);
    const revision = await this.#readWhole();
    const kernel = await startKernel(revision.notebook, (message) => this.#take(message));
    this.#adopt(kernel);
    try {
      // The job may have been told to stop before there was a kernel to stop.
      if (job.stop) throw new Error("stopped");
      const [description] = await Promise.all([kernel.ready, this.staleness.cellsOf(revision)]);
      job.note(`Started a kernel: ${description}.`);
      return kernel;
    } catch (error) {
      this.#forget(kernel);
      await kernel.kill();
      throw error;
    }
  }

  #adopt(kernel: Kernel): void {
    [this.kernel, this.#death] = [kernel, undefined];
    kernel.ended.then((how) => {
      if (this.kernel !== kernel) return;
      this.#forget(kernel);
      this.#death = how;
    });
  }

  #forget(kernel?: Kernel): void {
    if (this.kernel !== kernel) return;
    this.kernel = undefined;
    this.staleness.kernel.noteEnded();
  }

  #take(message: KernelMessage): void {
    if (!this.#latest) return;
    const { job, started: { task, area } } = this.#latest;
    this.saver.updateDisplays(message);
    if (typeof task === "string") area.updateDisplay(message);
    const output = area.take(message);
    if (output) job.logOutput(output);
    if (typeof task !== "string") this.saver.changed(task);
  }

  /** An editor may be halfway through saving the file, which is no reason for a job to fail. */
  async #readWhole(): Promise<Revision> {
    for (let attempt = 1;; attempt++) {
      try {
        return this.document.read();
      } catch (error) {
        if (attempt === REREADS) throw error;
        await new Promise((resolve) => setTimeout(resolve, 50));
      }
    }
  }
}

function namesAmong(subjects?: Map<Subject, unknown>): string[] {
  return [...subjects?.keys() ?? []].flatMap((subject) => subject.kind === "name" ? subject.name : []);
}
