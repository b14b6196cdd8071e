import type { Probe } from "../../running/record/files/states.ts";
import type { Fields } from "../../support/json_values.ts";
import type { Action, Setting } from "../../source/program/effects/subjects.ts";
import type { Stream } from "../../source/program/library/fact.ts";

/** A message of Jupyter's IOPub channel: `execute_input`, `stream`, `display_data`, `clear_output` and so on. */
export interface KernelMessage {
  type: string;
  content: Fields;
}

/** What the code that last ran was seen to do. */
export interface Observation {
  /** The names that it bound, deleted or changed in place. */
  changed: string[];
  /** The random streams that it moved, and `process` if it changed the folder or a module of the project. */
  states: (Stream | "process")[];
  /** The names whose objects are too large to tell. */
  unsure: string[];
  /** By name, a checksum of each value that is plain data. Equal ones mean equal values. */
  digests: Record<string, number>;
  /** The same for the random streams. */
  streams: Record<string, number>;
  /** The names that it wrote, whose objects have no part in common with those that it read. */
  independent: string[];
  /** What it learned of files other than by reading them. */
  probes: Probe[];
  /** By path. */
  files: Record<string, Action>;
  /** By path, the name of each module of the project that it loaded. */
  modules: Record<string, string>;
}

/** A process that runs code and keeps its variables. One that we started dies with this process, however this one ends. */
export interface Kernel {
  /** Also the id of its process group. A kernel without one is attached: it is someone else's, and is never ended. */
  readonly pid?: number;
  /** Says which program it is, once that takes code. Rejects if it does not start. */
  readonly ready: Promise<string>;
  /** Settles, with how it ended, when the process is gone or detached. */
  readonly ended: Promise<string>;
  /** One call at a time. `execute_input` comes first. Scratch code takes no execution count. */
  execute(code: string, options: { isScratch: boolean }): Promise<"ok" | "error" | "died">;
  /** The JSON from a function of `kernel_inspect.py`. Nothing if the kernel is not Python's, or has ended. */
  inspect(question: "variables" | "widgets"): Promise<string | undefined>;
  /** Only nbproof's own Python kernel is watched. It gets the names that the code uses and sets. */
  observe?(reads: string[], writes: string[]): Promise<Observation | undefined>;
  /** Unbinds names. With `modules`, the project's modules are run again when next imported. */
  forget?(names: string[], modules: boolean): Promise<unknown>;
  /** Moves a variable to another name, or with `keepsOld` gives it both. */
  rename?(from: string, to: string, keepsOld: boolean): Promise<unknown>;
  /** Saves a setting under a number, or puts it back and says whether it could. */
  settings?(action: "save" | "restore", setting: Setting, mark: number): Promise<boolean>;
  interrupt(): void;
  /** Gives an idle kernel a moment to tidy up, then kills it. An attached kernel is only detached. */
  stop(): Promise<void>;
  kill(): Promise<void>;
}

export type MessageListener = (message: KernelMessage) => void;
