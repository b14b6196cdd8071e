import type { Kernel } from "./kernel.ts";
import { within } from "../../support/timers.ts";

/** An interrupt that comes sooner than this may reach the kernel before the code does, and be ignored. */
const SETTLING_SECONDS = 0.05;
const GRACE_SECONDS = 5;

export interface ExecutionOptions {
  isScratch: boolean;
  /** In seconds. */
  timeout?: number;
  /** Called when the time is up, before the interrupt. */
  onTimeout(): void;
}

/** One piece of code on its way through a kernel. */
export class Execution {
  readonly outcome: ReturnType<Kernel["execute"]>;
  readonly #kernel: Kernel;
  readonly #settled: Promise<boolean>;
  #hasEnded = false;

  constructor(kernel: Kernel, code: string, { isScratch, timeout, onTimeout }: ExecutionOptions) {
    this.#kernel = kernel;
    this.outcome = kernel.execute(code, { isScratch }).finally(() => this.#hasEnded = true);
    this.#settled = within(SETTLING_SECONDS, this.outcome);
    if (timeout) this.#limit(timeout, onTimeout);
  }

  async interrupt(): Promise<void> {
    await this.#settled;
    if (!this.#hasEnded) this.#kernel.interrupt();
  }

  /** Some code ignores an interrupt, so a kill stands behind it. */
  async #limit(seconds: number, onTimeout: () => void): Promise<void> {
    if (await within(seconds, this.outcome)) return;
    onTimeout();
    await this.interrupt();
    if (!await within(GRACE_SECONDS, this.outcome)) await this.#kernel.kill();
  }
}
