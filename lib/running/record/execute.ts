import { splitIPython } from "../../source/program/syntax/ipython.ts";
import { type Cell, runnableCells, runsInKernel } from "../../source/notebook/notebook.ts";
import { type CellError, type Worker, WorkerDied } from "../python/worker.ts";
import { timeLimit } from "../../support/timers.ts";
import { type Portion, type RunSettings, savedErrorOf, type Subject } from "./subject.ts";
import type { Transcript } from "./transcript.ts";

/** Why a run did not reach its end. */
export interface Failure extends CellError {
  /** Only an `error` was raised by the code. The others have an `ename` just for reports. */
  kind: "error" | "timeout" | "died";
  cell?: Cell;
}

export interface Execution {
  failure?: Failure;
  cellsRun: number;
  /** The cells that ended with a pyplot figure open. */
  leavingFigures: number[];
  /** The cells whose lines of nothing but spaces the shell emptied. */
  withEmptiedLines: number[];
  /** By name, the last cell that bound it. */
  boundIn: Map<string, Cell>;
  /** By cell, the types of the names that it bound. `_` is its result. */
  types: Record<number, Record<string, string>>;
  /** By cell, how long it ran. */
  cellSeconds: Map<number, number>;
}

interface CellDone {
  error: CellError | null;
  leftFigures: boolean;
  emptiedLines: boolean;
  rebound: string[];
  types: Record<string, string>;
}

export function newExecution(): Execution {
  return {
    cellsRun: 0,
    leavingFigures: [],
    withEmptiedLines: [],
    boundIn: new Map(),
    types: {},
    cellSeconds: new Map(),
  };
}

/** Runs the user's code on a started worker, to its end or its first failure, and adds to `execution`. */
export async function execute(
  worker: Worker,
  subject: Portion,
  settings: RunSettings,
  transcript: Transcript,
  execution: Execution,
): Promise<void> {
  let timedOut: number | undefined;
  const limit = (seconds?: number) =>
    timeLimit(seconds, () => {
      timedOut = seconds;
      worker.kill();
    });

  async function runCells(
    { notebook, expectSavedErrors }: Subject & { kind: "notebook" },
  ): Promise<CellError | null> {
    const cells = runnableCells(notebook);
    for (const [at, cell] of cells.entries()) {
      transcript.cell = cell;
      settings.onCell?.({ number: at + 1, of: cells.length });
      const [timer, started] = [limit(settings.cellTimeout), performance.now()];
      const done = await worker.request<CellDone>(
        "cell",
        {
          source: cell.source,
          is_script: notebook.format === "script",
          in_loop: runsInKernel(notebook),
          locks_result: notebook.format !== "script" && !endsInMagic(cell.source),
          wants_text: cell.outputs.some((output) => output.output_type === "execute_result"),
        },
      ).finally(() => clearTimeout(timer));
      execution.cellSeconds.set(cell.index, (performance.now() - started) / 1000);
      if (done.leftFigures) execution.leavingFigures.push(cell.index);
      if (done.emptiedLines) execution.withEmptiedLines.push(cell.index);
      for (const name of done.rebound) execution.boundIn.set(subject.prefix + name, cell);
      if (Object.keys(done.types).length) execution.types[cell.index] = done.types;
      if (done.error) {
        const isExpected = expectSavedErrors && savedErrorOf(cell) === done.error.ename;
        if (!isExpected && !cell.tags.includes("raises-exception")) return done.error;
        // In a stage function, a name that is not set raises this subclass.
        transcript.raised(done.error.ename.replace(/^UnboundLocalError$/, "NameError"));
      }
      execution.cellsRun++;
    }
    transcript.cell = undefined;
    return null;
  }

  const timer = limit(subject.timeout);
  try {
    const error = subject.kind === "notebook"
      ? await runCells(subject)
      : subject.kind === "command"
      ? await worker.request<CellError | null>("command", { line: subject.line })
      : await worker.request<CellError | null>("pipeline", {
        where: subject.where,
        is_file: subject.isFile,
        function: subject.function,
        parts: subject.parts ?? [],
        stands_alone: !!subject.standsAlone,
        root: subject.root ?? null,
        step: subject.step ?? null,
        takes_any_result: !!subject.takesAnyResult,
      });
    if (error) execution.failure = { kind: "error", ...error, cell: transcript.cell };
  } catch (error) {
    execution.failure = failureOfDeath(error, transcript, timedOut);
  } finally {
    clearTimeout(timer);
  }
}

/** Throws any other error again. */
export function failureOfDeath(death: unknown, { cell, stderr }: Transcript, timedOut?: number): Failure {
  if (!(death instanceof WorkerDied)) throw death;
  const traceback = (stderr.get(cell?.index) ?? "").trimEnd().split("\n").slice(-20).filter(Boolean);
  return timedOut
    ? { kind: "timeout", ename: "Timeout", evalue: `it ran for more than ${timedOut} s`, traceback, cell }
    : { kind: "died", ename: "PythonDied", evalue: death.message, traceback, cell };
}

/** What `%pwd` or `%env` gives back is the magic's message. `%time f()` gives the value of `f()`. */
function endsInMagic(source: string): boolean {
  const { code, escapes, cellMagics } = splitIPython(source);
  const last = escapes.at(-1);
  const endsInEscape = last && !/^\s*[^\s#]/m.test(code.slice(last.end));
  return cellMagics.some(({ name }) => name !== "time") || (!!endsInEscape && last.name !== "time");
}
