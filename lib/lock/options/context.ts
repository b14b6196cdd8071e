import type { Provisional } from "../../running/record/files/provisional.ts";
import type { Prose } from "../../support/prose.ts";

/** Where a command has got to. */
export interface Progress {
  /** What is going on: `running the notebook`. */
  activity: string;
  /** Cell `number` of `of`, counted from 1. */
  cell?: { number: number; of: number };
}

/** What a caller may give any command beside its options. */
export interface Context {
  /** Stops the command, which ends its processes and puts the user's files back before it rejects. */
  signal?: AbortSignal;
  onProgress?: (progress: Progress) => void;
  /** Something to know before the user's code starts. It is among the result's notes too. */
  onWarning?: (text: string) => void;
  /** Limits what is written outside the folders that the options name: a workflow at the repository's root. */
  mayWrite?: (path: string) => boolean;
  /** Set by `withUndo`, for a command that may take back the files of its first runs. */
  provisional?: Provisional;
}

/** Every result ends with what to do next. */
export interface Result {
  next_steps: Prose[];
}
