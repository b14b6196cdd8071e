import { outputOf } from "../../source/notebook/ipynb.ts";
import { fieldsOf } from "../../support/json_values.ts";
import type { CellOutput } from "../../source/notebook/notebook.ts";
import { outputSize } from "../../source/notebook/output_text.ts";
import type { KernelMessage } from "./kernel.ts";
import { StreamText } from "./stream_text.ts";

const MOST_OUTPUTS = 1000;
const MOST_CHARACTERS = 32e6;

interface Entry {
  output: CellOutput;
  size: number;
  stream?: StreamText;
  displayId?: unknown;
}

/** Folds a kernel's messages into one cell's outputs, as Jupyter does. A flood keeps its start and its end. */
export class OutputArea {
  executionCount: number | null = null;
  #entries: Entry[] = [];
  #size = 0;
  #clearsOnNext = false;
  #gap?: { at: number; outputs: number };

  get outputs(): CellOutput[] {
    const outputs = this.#entries.map(({ output, stream }) =>
      stream ? { ...output, text: `${stream}` } : output
    );
    if (!this.#gap) return outputs;
    const text = `[... ${this.#gap.outputs} outputs left out ...]\n`;
    return outputs.toSpliced(this.#gap.at, 0, { output_type: "stream", name: "stderr", text });
  }

  /** Gives the output that the message added, if it added one. */
  take({ type, content }: KernelMessage): CellOutput | undefined {
    if (type === "execute_input") this.executionCount = Number(content.execution_count) || null;
    if (type === "clear_output") content.wait ? this.#clearsOnNext = true : this.clear();
    const output = outputOf({ ...content, output_type: type });
    if (!output || (output.output_type === "stream" && !output.text)) return undefined;
    if (this.#clearsOnNext) this.clear();
    if (output.output_type === "stream") this.#print(output);
    else this.#add({ output, size: outputSize(output), displayId: fieldsOf(content.transient).display_id });
    while (
      this.#entries.length > 2 && (this.#entries.length > MOST_OUTPUTS || this.#size > MOST_CHARACTERS)
    ) {
      this.#gap ??= { at: this.#entries.length >> 1, outputs: 0 };
      this.#gap.at = Math.min(this.#gap.at, this.#entries.length - 2);
      this.#size -= this.#entries.splice(this.#gap.at, 1)[0].size;
      this.#gap.outputs++;
    }
    return output;
  }

  /** Replaces what is shown under the message's display id, and says whether anything was. */
  updateDisplay({ content }: KernelMessage): boolean {
    const id = fieldsOf(content.transient).display_id;
    const shown = id == null ? [] : this.#entries.filter((entry) => entry.displayId === id);
    for (const entry of shown) {
      entry.output = outputOf({ ...entry.output, data: content.data, metadata: content.metadata }) ??
        entry.output;
    }
    return shown.length > 0;
  }

  clear(): void {
    [this.#entries, this.#size, this.#clearsOnNext, this.#gap] = [[], 0, false, undefined];
  }

  #print(output: CellOutput & { output_type: "stream" }): void {
    let entry = this.#entries.at(-1);
    if (entry?.output.output_type !== "stream" || entry.output.name !== output.name) {
      entry = { output: { ...output, text: "" }, size: 0 };
      this.#add(entry);
    }
    const stream = entry.stream ??= new StreamText();
    stream.append(output.text);
    this.#size += stream.length - entry.size;
    entry.size = stream.length;
  }

  #add(entry: Entry): void {
    this.#entries.push(entry);
    this.#size += entry.size;
  }
}
