import { basename, dirname, join } from "node:path";
import { exists } from "../lib/support/paths.ts";
import { floorScript } from "./floor.ts";
import type { Run } from "./measure.ts";

export interface Tools {
  python: string;
  nbproof: string[];
  nb2p: string[];
  /** Another build of nbproof, such as the binary or the last release. */
  other: string[];
}

type Tool = Exclude<keyof Tools, "python">;

/** One notebook, and the commands that are timed on it. It runs in its own folder; what the tools write is removed. */
export class Subject {
  readonly name: string;
  readonly #cwd: string;
  readonly #scratch = Deno.makeTempDirSync({ prefix: "nbproof-bench-" });
  readonly #leftovers: string[];
  #folders = 0;

  constructor(readonly notebook: string, readonly tools: Tools) {
    this.name = basename(notebook, ".ipynb").slice(0, 40);
    this.#cwd = dirname(notebook);
    this.#leftovers = [".nbproof", ".nb2p"].map((name) => join(this.#cwd, name)).filter((path) =>
      !exists(path)
    );
    Deno.writeTextFileSync(join(this.#scratch, "floor.py"), floorScript(notebook));
  }

  floor(): Run {
    const env = { MPLBACKEND: "agg", PYTHONPATH: this.#cwd };
    return { words: [this.tools.python, join(this.#scratch, "floor.py")], cwd: this.#cwd, env };
  }

  pipeline(tool: Tool, out = this.freshFolder()): Run {
    const flags = ["--repeat", "2", "--package", "draft", "--out", out];
    // nb2p is timed even where its own draft differs or fails. nbproof must prove its draft.
    return {
      ...this.#run(tool, "pipeline", this.notebook, ...flags),
      exitCodes: tool === "nb2p" ? [0, 1, 3] : [0],
    };
  }

  pipelineWith(...flags: string[]): Run {
    const run = this.pipeline("nbproof");
    return { ...run, words: [...run.words, ...flags] };
  }

  capture(tool: Tool): Run {
    return this.#run(tool, "capture", this.notebook, "--out", this.freshFolder());
  }

  /** Of the package that `pipeline` wrote to `out`. */
  verify(tool: Tool, out: string): Run {
    const run = this.#run(
      tool,
      "verify",
      "-p",
      "draft.pipeline:run",
      "-r",
      join(out, "tests/reference"),
      "--cwd",
      ".",
    );
    return { ...run, env: { PYTHONPATH: join(out, "src") }, exitCodes: this.pipeline(tool).exitCodes };
  }

  freshFolder(): string {
    return join(this.#scratch, `out-${this.#folders++}`);
  }

  #run(tool: Tool, ...args: string[]): Run {
    return { words: [...this.tools[tool], ...args, "--python", this.tools.python], cwd: this.#cwd };
  }

  [Symbol.dispose](): void {
    for (const path of [this.#scratch, ...this.#leftovers].filter(exists)) {
      Deno.removeSync(path, { recursive: true });
    }
  }
}
