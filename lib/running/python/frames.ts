import { Buffer } from "node:buffer";

const NEWLINE = 10;

/** Splits what a worker writes to one pipe into printed text and the tagged messages among it. */
export class FrameReader {
  readonly #tag: Buffer;
  readonly #decoder = new TextDecoder("utf-8", { ignoreBOM: true });
  #unread: Buffer = Buffer.alloc(0);
  #pieces: string[] = [];

  constructor(
    tag: string,
    private readonly onText: (text: string) => void,
    private readonly onMessage: (message: Record<string, unknown>) => void,
  ) {
    this.#tag = Buffer.from(tag);
  }

  push(bytes: Uint8Array): void {
    let rest = Buffer.concat([this.#unread, bytes]);
    for (;;) {
      const start = rest.indexOf(this.#tag);
      const textEnd = start >= 0 ? start : this.#startOfCutTag(rest);
      const text = this.#decoder.decode(rest.subarray(0, textEnd), { stream: true });
      if (text) this.onText(text);
      rest = rest.subarray(textEnd);
      const end = start >= 0 ? rest.indexOf(NEWLINE) : -1;
      if (end < 0) break;
      this.#take(rest.toString("latin1", this.#tag.length, end));
      rest = rest.subarray(end + 1);
    }
    this.#unread = rest;
  }

  #take(frame: string): void {
    if (frame[0] === "^") this.#pieces = [];
    this.#pieces.push(frame.slice(2));
    if (frame[1] === "$") this.onMessage(JSON.parse(this.#pieces.splice(0).join("")));
  }

  /** A read may end in the middle of a tag. */
  #startOfCutTag(bytes: Buffer): number {
    const at = bytes.lastIndexOf(this.#tag[0]);
    const isCutTag = at >= 0 && bytes.subarray(at).equals(this.#tag.subarray(0, bytes.length - at));
    return isCutTag ? at : bytes.length;
  }
}
