/** The worker reports no shorter secret. */
const SHORTEST = 6;

/** Finds any of many strings in a text, in a time that does not grow with their number. */
export class Needles {
  readonly #all = new Set<string>();
  /** By their first letters, their lengths, longest first. */
  readonly #lengths = new Map<string, number[]>();
  /** Rules out most places in a text at a glance. */
  readonly #mayStart = new Uint8Array(1 << 16);

  add(needle: string): void {
    const start = needle.slice(0, SHORTEST);
    this.#all.add(needle);
    this.#mayStart[slotAt(needle, 0)] = 1;
    this.#lengths.set(
      start,
      [...new Set([...this.#lengths.get(start) ?? [], needle.length])].sort((a, b) => b - a),
    );
  }

  /** From left to right, the longest at each place. */
  *findIn(text: string): Generator<[at: number, needle: string]> {
    for (let at = 0; this.#all.size && at < text.length; at++) {
      if (!this.#mayStart[slotAt(text, at)]) continue;
      const found = this.#lengths.get(text.slice(at, at + SHORTEST))?.map((length) =>
        text.slice(at, at + length)
      )
        .find((part) => this.#all.has(part));
      if (!found) continue;
      yield [at, found];
      at += found.length - 1;
    }
  }
}

function slotAt(text: string, at: number): number {
  return (text.charCodeAt(at) * 961 + text.charCodeAt(at + 1) * 31 + text.charCodeAt(at + 2)) & 0xffff;
}
