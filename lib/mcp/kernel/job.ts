import type { CellKey } from "../../source/notebook/revision.ts";
import type { CellOutput } from "../../source/notebook/notebook.ts";
import { outputText } from "../../source/notebook/output_text.ts";
import type { OutputArea } from "./output_area.ts";
import {
  isUnfinished,
  type JobState,
  newId,
  readRecords,
  removeRecords,
  statePath,
  unlessDiskFails,
  writeRecord,
} from "./records.ts";

/** A cell of the notebook, or scratch code. */
export type Task = CellKey | string;

/** A task that has begun, with its outputs so far. */
export interface StartedTask {
  task: Task;
  /** The cell's index when it began; absent for scratch code. */
  index?: number;
  area: OutputArea;
  /** What the cell showed until then. Absent where a reply is to show the outputs in any case. */
  before?: CellOutput[];
}

const JOBS_KEPT = 100;
const LOGGED_OUTPUT = 8e6;
let submitted = 0;

/** One request to run something, from the queue to its end, with a log that `nbproof watch` follows. */
export class Job {
  readonly id = newId();
  readonly started: StartedTask[] = [];
  /** What a reader should know beside the outputs, such as that a kernel was started. */
  readonly notes: string[] = [];
  readonly #end = Promise.withResolvers<void>();
  readonly ended = this.#end.promise;
  state: JobState = "queued";
  /** Why the job must stop, once it must. */
  stop?: { state: "failed" | "interrupted"; reason: string };
  readonly #submitted = new Date();
  #endedAt?: number;
  #loggedOutput = 0;
  #isMidLine = false;

  constructor(readonly notebook: string, readonly what: string) {
    if (submitted++ % JOBS_KEPT === 0) unlessDiskFails(forgetOldJobs);
    this.#record();
  }

  get isActive(): boolean {
    return this.#endedAt === undefined;
  }

  get seconds(): number {
    return ((this.#endedAt ?? Date.now()) - this.#submitted.getTime()) / 1000;
  }

  enter(state: JobState): void {
    this.state = state;
    if (state !== "running") {
      this.#endedAt = Date.now();
      this.logLine(`job ${this.id} ${state}`);
      this.#end.resolve();
    }
    this.#record();
  }

  note(text: string): void {
    this.notes.push(text);
    this.logLine(text);
  }

  logLine(line: string): void {
    this.#log(`${this.#isMidLine ? "\n" : ""}${line}\n`);
  }

  logOutput(output: CellOutput): void {
    if (this.#loggedOutput > LOGGED_OUTPUT) return;
    const text = outputText(output);
    this.#log(text);
    this.#loggedOutput += text.length;
    if (this.#loggedOutput > LOGGED_OUTPUT) {
      this.logLine("[... no more output is logged; see exec_status ...]");
    }
  }

  #log(text: string): void {
    this.#isMidLine = !text.endsWith("\n");
    unlessDiskFails(() =>
      Deno.writeTextFileSync(statePath("jobs", `${this.id}.log`), text, { append: true })
    );
  }

  #record(): void {
    const { id, notebook, what, state } = this;
    writeRecord("jobs", { id, notebook, what, state, submitted: this.#submitted.toISOString() });
  }
}

function forgetOldJobs(): void {
  const finished = readRecords("jobs").filter(({ state }) => !isUnfinished(state));
  finished.sort((a, b) => b.submitted.localeCompare(a.submitted));
  removeRecords("jobs", finished.slice(JOBS_KEPT).map((job) => job.id));
}
