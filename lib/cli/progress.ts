import type { Progress } from "../lock/options/context.ts";
import { write } from "./print.ts";

const BAR_WIDTH = 20;
const QUIET_MS = 5000;

/** Progress on stderr: a live bar on a terminal, and otherwise a line for each activity and each long wait. */
export class ProgressDisplay {
  #live = Deno.stderr.isTerminal();
  #current?: Progress;
  readonly #warned = new Set<string>();
  #started = 0;
  #lastLine = 0;
  #timer?: ReturnType<typeof setInterval>;

  show = (progress: Progress): void => {
    const isNew = progress.activity !== this.#current?.activity;
    this.#current = progress;
    if (isNew) this.#started = Date.now();
    if (this.#live) {
      this.#timer ??= setInterval(() => this.#draw(), 100);
      if (isNew) this.#draw();
    } else if (isNew || Date.now() - this.#lastLine > QUIET_MS) {
      this.#lastLine = Date.now();
      const { activity, cell } = progress;
      write(Deno.stderr, `${activity}${cell && !isNew ? `: cell ${cell.number} of ${cell.of}` : ""}\n`);
    }
  };

  /** Each warning is shown once, though every run gives it. */
  warn = (text: string): void => {
    if (!this.#warned.has(text)) write(Deno.stderr, `${this.#live ? "\r\x1b[K" : ""}warning: ${text}\n`);
    this.#warned.add(text);
  };

  end = (): void => {
    if (this.#timer === undefined) return;
    clearInterval(this.#timer);
    write(Deno.stderr, "\r\x1b[K");
  };

  #draw(): void {
    const { activity, cell } = this.#current ?? {};
    const filled = cell ? Math.round(BAR_WIDTH * (cell.number - 1) / cell.of) : 0;
    const bar = cell ? ` ${"█".repeat(filled).padEnd(BAR_WIDTH, "░")} cell ${cell.number} of ${cell.of}` : "";
    const elapsed = ((Date.now() - this.#started) / 1000).toFixed(1);
    // Wrapping is off while drawing, or a narrow terminal would keep every frame.
    write(Deno.stderr, `\r\x1b[K\x1b[?7l${activity}${bar}  ${elapsed} s\x1b[?7h`);
  }
}
