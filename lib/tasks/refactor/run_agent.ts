import type { Interpreter } from "../../running/environment/interpreter.ts";
import { Worker, WorkerDied } from "../../running/python/worker.ts";
import type { Usage } from "../report/refactor_summary.ts";
import { descendantsOf, signalGroup } from "../../support/processes.ts";
import { shorten, withoutColour } from "../../support/text.ts";
import host from "./agent_host.py" with { type: "text" };
import { timeLimit } from "../../support/timers.ts";
import type { Agent } from "./agents.ts";

const OUTPUT_KEPT = 4e6;
const WORDS_KEPT = 4000;

export interface AgentRun {
  usage: Usage;
  failure?: string;
  /** On one line. They may report a bug, or say why the agent did nothing. */
  lastWords: string;
  hung: boolean;
}

export interface AgentSettings {
  cwd: string;
  prompt: string;
  check?: string;
  env: Record<string, string>;
  interpreter: Interpreter;
  /** Seconds, or 0 for no limit. */
  timeout: number;
  signal?: AbortSignal;
}

/** One pass. When this returns, the agent and what it started have ended, so nothing edits the copy any more. */
export async function runAgent(agent: Agent, settings: AgentSettings): Promise<AgentRun> {
  const { cwd, prompt, check, env, interpreter, timeout, signal } = settings;
  signal?.throwIfAborted();
  const output = { stdout: "", stderr: "" };
  const worker = new Worker({
    interpreter,
    service: { module: "agent_host", sources: { agent_host: host } },
    cwd,
    env: { ...env, PWD: cwd },
    onText: (stream, text) => output[stream] = (output[stream] + text).slice(-OUTPUT_KEPT),
    onEvent() {},
  });
  // Agents start their shell commands in groups of their own, which the watchdog's signal would miss.
  const end = () => {
    for (const pid of worker.isAlive ? descendantsOf(worker.pid) : []) signalGroup(pid, "SIGKILL");
    worker.kill();
  };
  let hung = false;
  const timer = timeLimit(timeout, () => (hung = true, end()));
  signal?.addEventListener("abort", end);
  let ending: number | string;
  try {
    ending = await worker.request<number | string>("run", {
      words: [agent.program, ...agent.args(check)],
      prompt,
    });
  } catch (error) {
    if (!(error instanceof WorkerDied)) throw error;
    ending = -1;
  } finally {
    clearTimeout(timer);
    signal?.removeEventListener("abort", end);
    await worker.kill();
  }
  const { turns = null, cost_usd = null, tokens = null, error, said } = agent.read(output.stdout);
  const [lastOut, lastErr] = [output.stdout, output.stderr].map((text) => text.trim().replace(/^[^]*\n/, ""));
  const oneLine = (text: string) => withoutColour(text).replace(/[\s\p{Cc}]+/gu, " ").trim();
  const complaint = shorten(oneLine(error ?? (lastErr || lastOut)), 300);
  const failure = hung
    ? `the agent was ended after ${timeout} s`
    : typeof ending === "string"
    ? `the agent did not start: ${ending}`
    : ending < 0
    ? "the agent was interrupted"
    : ending || error
    ? `the agent failed${ending ? ` with exit code ${ending}` : ""}${complaint && `: ${complaint}`}`
    : undefined;
  return {
    usage: { turns, cost_usd, tokens },
    failure,
    lastWords: shorten(oneLine((said ?? lastOut) || lastErr), WORDS_KEPT),
    hung,
  };
}
