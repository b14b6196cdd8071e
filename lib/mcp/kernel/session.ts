import { NotebookDocument } from "../../source/notebook/document.ts";
import type { Revision } from "../../source/notebook/revision.ts";
import { asUserError } from "../../support/errors.ts";
import { Job } from "./job.ts";
import { OutputSaver } from "./output_saver.ts";
import { Runner, type Work } from "./runner.ts";
import { Staleness } from "./staleness.ts";
import { oneAtATime } from "../../support/turns.ts";

export interface JobRequest extends Work {
  /** As `status` shows it: `cells 2-5`. */
  what: string;
  /** To be shown with its outputs. */
  note?: string;
}

const FINISHED_JOBS_KEPT = 10;

/** An open notebook: its file, its kernel if it has one, and its jobs, which run one after another. */
export class Session {
  readonly staleness: Staleness;
  readonly document: NotebookDocument;
  readonly saver: OutputSaver;
  readonly runner: Runner;
  /** The last few that ended, the running one, and those that wait for it. */
  jobs: Job[] = [];
  /** Work on the kernel, after all that was asked for before. */
  readonly inTurn = oneAtATime();

  constructor(readonly path: string) {
    this.staleness = new Staleness(path, (key) => this.saver.isUnsaved(key));
    this.document = new NotebookDocument(path, (revision) => this.staleness.see(revision));
    this.saver = new OutputSaver(this.document);
    this.runner = new Runner(this.document, this.saver, this.staleness);
  }

  get activeJobs(): Job[] {
    return this.jobs.filter((job) => job.isActive);
  }

  read(): Revision {
    return this.document.read();
  }

  submit(request: JobRequest): Job {
    const job = new Job(this.path, request.what);
    this.jobs = [...this.jobs.slice(-this.activeJobs.length - FINISHED_JOBS_KEPT), job];
    if (request.note) job.note(request.note);
    this.inTurn(async () => {
      try {
        if (!job.stop) await this.runner.run(job, request);
      } catch (error) {
        const { message, nextStep } = asUserError(error);
        job.stop ??= { state: "failed", reason: `${message} ${nextStep}` };
      }
      this.saver.save();
      if (job.started.length) this.staleness.remember(this.document.lastRead());
      if (this.saver.failure) job.note(`The outputs are not saved yet: ${this.saver.failure}`);
      if (job.stop) job.logLine(job.stop.reason);
      job.enter(job.stop?.state ?? "done");
    });
    return job;
  }

  /** Stops the running job, and gives it. Those that wait go on. */
  interrupt(): Job | undefined {
    const [job] = this.activeJobs;
    if (job) job.stop ??= { state: "interrupted", reason: "Interrupted. The kernel keeps its variables." };
    this.runner.interrupt();
    return job;
  }

  /** Ends every job, and ends or detaches the kernel. */
  async shutDown(): Promise<void> {
    const jobs = this.activeJobs;
    for (const job of jobs) job.stop = { state: "interrupted", reason: "The kernel was shut down." };
    await this.runner.release({ isBusy: jobs.length > 0 });
    await jobs.at(-1)?.ended;
    this.saver.save();
  }
}
