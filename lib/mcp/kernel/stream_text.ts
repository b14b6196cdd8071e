/** What is kept of each end of a stream that grows past four times as much. */
const KEPT = 250_000;

/** A stream as Jupyter shows it: carriage returns and backspaces are applied, and a flood loses its middle. */
export class StreamText {
  #head = "";
  #leftOut = 0;
  #lines = "";
  /** The unfinished line. Where it holds a carriage return, the cursor is after what follows that. */
  #line = "";

  get length(): number {
    return this.#head.length + this.#lines.length + this.#line.length;
  }

  append(text: string): void {
    const open = this.#line + text;
    const lineStart = open.length - open.lastIndexOf("\n") > KEPT ? open.length : open.lastIndexOf("\n") + 1;
    const [finished, line] = [open.slice(0, lineStart), open.slice(lineStart)];
    // A terminal ends its lines with \r\n, and Jupyter stores those as they are.
    this.#lines += /\r(?!\n)|[\b]/.test(finished)
      ? finished.split(/(\r?\n)/).map((piece) => piece.endsWith("\n") ? piece : overwritten(piece)).join("")
      : finished;
    const cursor = line.lastIndexOf("\r");
    this.#line = cursor === -1 ? line : overwritten(line.slice(0, cursor)) + line.slice(cursor);
    if (this.length > 4 * KEPT) this.#dropMiddle();
  }

  toString(): string {
    const note = this.#leftOut ? `\n[... ${this.#leftOut} characters of output left out ...]\n` : "";
    return this.#head + note + this.#lines + overwritten(this.#line);
  }

  #dropMiddle(): void {
    if (!this.#head) {
      this.#head = this.#lines.slice(0, breakNear(this.#lines, KEPT));
      this.#lines = this.#lines.slice(this.#head.length);
    }
    const cut = breakNear(this.#lines, this.#lines.length - KEPT);
    this.#leftOut += cut;
    this.#lines = this.#lines.slice(cut);
  }
}

function overwritten(line: string): string {
  return line.split("\r").map(backspaced).reduce((shown, next) => next + shown.slice(next.length));
}

function backspaced(text: string): string {
  return text.split("\b").reduce((typed, next) => typed.slice(0, -1) + next);
}

/** The start of a line close to `at`, or else a place that splits no character. */
function breakNear(text: string, at: number): number {
  const ahead = text.slice(at, at + 1000).search(/(?<=\n)/);
  return at + (ahead !== -1 ? ahead : /[\udc00-\udfff]/.test(text.charAt(at)) ? 1 : 0);
}
