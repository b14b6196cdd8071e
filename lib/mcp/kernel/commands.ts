// `status`, `watch` and `cleanup`: what can be told and done from the records alone, outside any server.
import { removeSharedEnvironments } from "../../running/environment/cache.ts";
import type { Context, Result } from "../../lock/options/context.ts";
import { EXIT, UserError } from "../../support/errors.ts";
import { isRunning, type ProcessIdentity, signalGroup } from "../../support/processes.ts";
import { isUnfinished, type JobState, readRecord, readRecords, removeRecords, statePath } from "./records.ts";

const JOBS_SHOWN = 20;
const POLL_MS = 100;
const POLLS_A_SERVER_CHECK = 10;

/** A job is `lost` when its server ended first. */
type SeenState = JobState | "lost";

export interface Status extends Result {
  kernels: { notebook: string; language: string; pid: number; server_pid: number; orphaned: boolean }[];
  /** The latest first. */
  jobs: { id: string; notebook: string; what: string; state: SeenState; submitted: string }[];
}

export function status(): Status {
  const isAlive = remembering(isRunning);
  const records = readRecords("kernels");
  const kernels = records.filter(({ process }) => isRunning(process)).map((
    { notebook, language, process, server },
  ) => (
    { notebook, language, pid: process.pid, server_pid: server.pid, orphaned: !isAlive(server) }
  ));
  const jobs = readRecords("jobs").sort((a, b) => b.submitted.localeCompare(a.submitted))
    .filter(({ state }, at) => at < JOBS_SHOWN || isUnfinished(state))
    .map(({ server, ...job }) => ({
      ...job,
      state: isUnfinished(job.state) && !isAlive(server) ? "lost" as const : job.state,
    }));
  const running = jobs.find(({ state }) => state === "running");
  const next_steps = [
    ...running ? [`Follow the running job: nbproof watch --job ${running.id}`] : [],
    ...records.some(({ server }) => !isAlive(server))
      ? ["Remove what ended servers left: nbproof cleanup"]
      : [],
  ];
  return {
    kernels,
    jobs,
    next_steps: next_steps.length
      ? next_steps
      : ["Kernels start when an agent runs a cell through `nbproof mcp`."],
  };
}

/** Passes on a job's log, from its start, until the job ends. */
export async function watch(
  id: string,
  onText: (text: string) => void,
  { signal }: Context,
): Promise<SeenState> {
  if (!readRecord("jobs", id)) {
    throw new UserError(
      `There is no job ${id}.`,
      "`nbproof status` lists the recent jobs. It must see the server's $NBPROOF_STATE_DIR.",
      EXIT.runFailed,
    );
  }
  const log = Deno.openSync(statePath("jobs", `${id}.log`), { read: true, append: true, create: true });
  const [buffer, decoder] = [new Uint8Array(1 << 16), new TextDecoder()];
  try {
    for (let polls = 0;; polls++) {
      // In this order, so that all that was written before the end is seen.
      const server = readRecord("jobs", id)?.server;
      const isLost = !server || (polls % POLLS_A_SERVER_CHECK === 0 && !isRunning(server));
      const state = readRecord("jobs", id)?.state ?? "lost";
      for (let size = log.readSync(buffer); size; size = log.readSync(buffer)) {
        onText(decoder.decode(buffer.subarray(0, size), { stream: true }));
      }
      if (state === "lost" || !isUnfinished(state)) return state;
      if (isLost) return "lost";
      await new Promise((resolve) => setTimeout(resolve, POLL_MS));
      signal?.throwIfAborted();
    }
  } finally {
    log.close();
  }
}

/** Ends the recorded kernels whose server is gone, and removes the records of such servers. */
export function cleanup(): Result & {
  ended: number[];
  removed: { kernels: number; jobs: number; environments: number };
} {
  const isAlive = remembering(isRunning);
  const kernels = readRecords("kernels").filter(({ server }) => !isAlive(server));
  const jobs = readRecords("jobs").filter(({ server }) => !isAlive(server));
  const ended = kernels.filter(({ process }) => isRunning(process)).map(({ process }) => process.pid);
  for (const pid of ended) signalGroup(pid, "SIGKILL");
  removeRecords("kernels", kernels.map(({ id }) => id));
  removeRecords("jobs", jobs.map(({ id }) => id));
  return {
    ended,
    removed: { kernels: kernels.length, jobs: jobs.length, environments: removeSharedEnvironments() },
    next_steps: ["See what is left: nbproof status"],
  };
}

/** Each question to the system starts a process, and one server has many records. */
function remembering(ask: (process: ProcessIdentity) => boolean): typeof ask {
  const answers = new Map<string, boolean>();
  return (process) => {
    const key = `${process.pid} ${process.started}`;
    const answer = answers.get(key) ?? ask(process);
    answers.set(key, answer);
    return answer;
  };
}
