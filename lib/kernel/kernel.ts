import type { Fields } from "../support/json_values.ts";

/** A message of Jupyter's IOPub channel: `execute_input`, `stream`, `display_data`, `clear_output` and so on. */
export interface KernelMessage {
  type: string;
  content: Fields;
}

/** A process that runs code and keeps its variables. It dies with this process, however this one ends. */
export interface Kernel {
  /** Also the id of its process group. */
  readonly pid: number;
  /** Says which program it is, once that takes code. Rejects if it does not start. */
  readonly ready: Promise<string>;
  /** Settles, with how it ended, when the process is gone. */
  readonly ended: Promise<string>;
  /** One call at a time. `execute_input` comes first. Scratch code takes no execution count. */
  execute(code: string, options: { isScratch: boolean }): Promise<"ok" | "error" | "died">;
  interrupt(): void;
  /** Gives an idle kernel a moment to tidy up, then kills it. */
  stop(): Promise<void>;
  kill(): Promise<void>;
}

export type MessageListener = (message: KernelMessage) => void;
