import { type Fields, isFields } from "../support/json_values.ts";

/** MCP's stdio binding: one JSON object a line, of any length. Lines that hold something else are skipped. */
export class Wire {
  readonly #input = Deno.stdin.readable.getReader();
  readonly #decoder = new TextDecoder();
  #lines: string[] = [];
  #unfinished = "";
  #sent: Promise<void> = Promise.resolve();
  #interrupt?: (end: { done: true; value?: undefined }) => void;

  constructor(readonly signal?: AbortSignal) {
    signal?.addEventListener("abort", () => this.#interrupt?.({ done: true }));
  }

  /** Nothing once the client has hung up, or the signal has aborted. */
  async receive(): Promise<Fields | undefined> {
    while (!this.signal?.aborted) {
      while (this.#lines.length) {
        const message = parsed(this.#lines.shift()!);
        if (isFields(message)) return message;
      }
      const { done, value } = await new Promise<ReadableStreamReadResult<Uint8Array>>((resolve, reject) => {
        this.#interrupt = resolve;
        this.#input.read().then(resolve, reject);
      });
      if (done) return undefined;
      this.#lines = this.#decoder.decode(value, { stream: true }).split("\n");
      this.#lines[0] = this.#unfinished + this.#lines[0];
      this.#unfinished = this.#lines.pop()!;
    }
  }

  get flushed(): Promise<void> {
    return this.#sent;
  }

  send(message: object): Promise<void> {
    const bytes = new TextEncoder().encode(`${JSON.stringify(message)}\n`);
    return this.#sent = this.#sent.then(async () => {
      for (let written = 0; written < bytes.length;) {
        written += await Deno.stdout.write(bytes.subarray(written));
      }
    }).catch(() => {
      // The client has gone, and `receive` will say so.
    });
  }
}

function parsed(line: string): unknown {
  try {
    return JSON.parse(line);
  } catch {
    return undefined;
  }
}
