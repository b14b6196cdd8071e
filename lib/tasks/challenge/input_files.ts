import type { Interpreter } from "../../running/environment/interpreter.ts";
import { VARY_SERVICE } from "../../running/python/input_sources.ts";
import { Worker } from "../../running/python/worker.ts";

/** What to do to a file. */
export interface Change {
  /** Give its columns other values. */
  values: boolean;
  /** Leave one row out. */
  drop?: "first" | "last";
}

/** An input file that can be varied. */
export interface Input {
  rows: number;
  /** A plain list, in which no other file can be looking a row up. */
  isList: boolean;
  /** False when the change makes no difference to it. */
  write(change: Change, target: string): Promise<boolean>;
  /** Writes it with a fault in its data. False where it has no room for that one. */
  spoil(way: string, target: string): Promise<boolean>;
}

/** Reads input files in the user's Python, which starts with the first one. */
export class InputFiles {
  #worker?: Worker;

  constructor(private readonly interpreter: Interpreter, private readonly scratch: string) {}

  /** Undefined for a format that is not varied. */
  async open(path: string): Promise<Input | undefined> {
    const { interpreter, scratch: cwd } = this;
    const worker = this.#worker ??= new Worker({
      interpreter,
      service: VARY_SERVICE,
      cwd,
      onText() {},
      onEvent() {},
    });
    const opened = await worker.request<Pick<Input, "rows" | "isList"> | null>("open", { path });
    const write: Input["write"] = ({ values, drop }, target) =>
      worker.request("vary", { path, target, values, drop: drop ?? null });
    const spoil: Input["spoil"] = (way, target) => worker.request("spoil", { path, target, way });
    return opened ? { ...opened, write, spoil } : undefined;
  }

  async close(): Promise<void> {
    await this.#worker?.kill();
  }
}
