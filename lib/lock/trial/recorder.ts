import type { Context } from "../options/context.ts";
import { parameterized } from "../project/project.ts";
import { type Ran, Run, type Start } from "../../running/record/run.ts";
import type { RunSettings, Selection, Subject } from "../../running/record/subject.ts";
import { makeFolder, removeIfEmpty, withScratch } from "../../support/file_system.ts";

/** All that an interpreter must know when it starts. */
export interface Launch {
  asNotebook: boolean;
  /** For progress: `running the notebook`. */
  activity: string;
  settings: Omit<RunSettings, "signal" | "onCell" | "onWait" | "onWarning" | "provisional">;
}

export interface RunRequest extends Omit<Launch, "asNotebook">, Start {
  /** A notebook is as it was saved. The recorder puts the parameters in. */
  subject: Subject;
  select(): Promise<Selection>;
}

/** Makes every run of one command. */
export interface Recorder {
  readonly context: Context;
  /** A folder that lasts as long as the command. */
  readonly scratch: string;
  /** Starts an interpreter for a later `record`, and lets it run these imports while it waits. */
  prepare(launch: Launch, imports: string[]): void;
  record(request: RunRequest): Promise<Ran>;
}

/** When `body` ends, so do the interpreters that it prepared and did not use. */
export function withRecorder<Value>(
  context: Context,
  body: (recorder: Recorder) => Promise<Value>,
): Promise<Value> {
  return withScratch(async (scratch) => {
    const pool = new Pool(context, scratch);
    try {
      return await body(pool);
    } finally {
      await pool.close();
    }
  });
}

/** Like `Promise.all`, but waits for every job, since each run must put its files back before an error ends the command. */
export async function allEnded<Jobs extends readonly unknown[] | []>(jobs: Jobs) {
  await Promise.allSettled(jobs);
  return await Promise.all(jobs);
}

class Pool implements Recorder {
  readonly #waiting = new Map<string, Run>();
  /** The folder of notebooks that were deleted is made again while the command lasts, since paths pass through it. */
  readonly #madeFolders: string[] = [];

  constructor(readonly context: Context, readonly scratch: string) {}

  prepare(launch: Launch, imports: string[]): void {
    this.#waiting.set(keyOf(launch), this.#take(launch).preload(imports));
  }

  async record({ subject, select, rewind, earlier, ...rest }: RunRequest): Promise<Ran> {
    const { activity, settings: { parameters } } = rest;
    const run = this.#take({ ...rest, asNotebook: subject.kind === "notebook" });
    try {
      const ready = subject.kind === "notebook"
        ? { ...subject, notebook: await parameterized(subject.notebook, parameters) }
        : subject;
      this.context.onProgress?.({ activity });
      return await run.record(ready, select, { rewind, earlier });
    } finally {
      await run.cancel();
    }
  }

  async close(): Promise<void> {
    await Promise.all([...this.#waiting.values()].map((run) => run.cancel()));
    this.#madeFolders.forEach(removeIfEmpty);
  }

  #take(launch: Launch): Run {
    const { signal, onProgress, onWarning, provisional } = this.context;
    const { asNotebook, activity, settings } = launch;
    const waiting = this.#waiting.get(keyOf(launch));
    this.#waiting.delete(keyOf(launch));
    this.#madeFolders.push(...makeFolder(settings.cwd));
    return waiting ?? new Run(this.scratch, asNotebook, {
      ...settings,
      signal,
      onWarning,
      provisional,
      onWait: () => onProgress?.({ activity: "waiting for another nbproof that runs in this project" }),
      onCell: (cell) => onProgress?.({ activity, cell }),
    });
  }
}

function keyOf({ asNotebook, activity, settings }: Launch): string {
  return JSON.stringify([asNotebook, activity, settings]);
}
