import { createHash } from "node:crypto";
import { escapeRegExp, withoutColour } from "../../support/text.ts";
import type { PrintedLine } from "./recording.ts";
import type { Scrubber } from "./scrub.ts";
import { type FormatVersion, traitsOf } from "./format.ts";

/** What is printed beyond this many characters is locked by its hash alone. */
const LONGEST = 16_000_000;

/** Removed from printed text: an address, the function that a class was made in, a statsmodels summary's time. */
const ACCIDENTS: [RegExp, string][] = [
  [/\bat 0x[0-9a-fA-F]{5,}/g, "at 0x"],
  [/\b\w+\.<locals>\./g, ""],
  [/^(Date:\s+\w{3}, \d\d \w{3} \d{4}.*\r?\nTime:\s+)\d\d:\d\d:\d\d/gm, "$1"],
];
const DATE = /\b(Date:\s+)(\w{3}, \d\d \w{3} \d{4}|\d{4}-\d\d-\d\d \d\d:\d\d)(?=\s+\S.*:)/g;
const DATE_IN_SUMMARY = new RegExp(`${DATE.source}(?<=\\bModel:[^]{1,600})`, "g");

/** Lines that are printed or not by how fast the machine is. */
const CHATTER = [
  // LightGBM times two ways to work, and tells of the faster one.
  /^\[LightGBM\] \[\w+\] Auto-choosing (row|col)-wise/,
  /^(You can|And if memory is not enough, you can) set `force_(row|col)_wise=true`/,
  // A progress bar of Keras or tqdm that is not yet full.
  /^\s*(\d+)\/(?!\1\b)\d+ (━{10}|\[[=>.]{10})|(^|\s)\d\d?%\|[^|]*\| \d\S*\/\d/,
];

/** Whether a line tells only of the machine. A reference of format 1 may hold such lines. */
export function isChatter(line: string): boolean {
  return CHATTER.some((pattern) => pattern.test(line));
}

/** Gathers what a run writes to stdout. */
export class Printout {
  readonly #parts: { cell: number | null; text: string }[] = [];
  readonly #overflow = createHash("sha256");
  #length = 0;

  constructor(private readonly format?: FormatVersion) {}

  add(text: string, cell: number | null): void {
    const kept = text.slice(0, Math.max(0, LONGEST - this.#length));
    this.#length += text.length;
    if (kept.length < text.length) this.#overflow.update(text.slice(kept.length));
    const last = this.#parts.at(-1);
    if (last?.cell === cell) last.text += kept;
    else this.#parts.push({ cell, text: kept });
  }

  /** By cell, as it was printed. */
  texts(): Map<number | null, string> {
    return new Map(this.#parts.map(({ cell, text }) => [cell, text]));
  }

  /** The lines that are not blank, the same wherever the code lives. `modules` are the project's own. */
  lines(scrubber: Scrubber, modules: string[]): PrintedLine[] {
    const names = ["__main__", ...modules].sort((a, b) => b.length - a.length).map(escapeRegExp);
    const qualifier = new RegExp(`(?<=<|<class '|<enum '|\\[)(?:${names.join("|")})\\.|\\b__main__\\.`, "g");
    const lines: PrintedLine[] = [];
    const date = traitsOf(this.format).dropsAnyDate ? DATE : DATE_IN_SUMMARY;
    let unfinished = "";
    this.#parts.forEach(({ cell, text }, at) => {
      const all = unfinished + text;
      const end = at === this.#parts.length - 1 ? all.length : all.lastIndexOf("\n") + 1;
      unfinished = all.slice(end);
      const plain = scrubber.clean(withoutColour(all.slice(0, end))).replace(qualifier, "");
      const cleaned = ACCIDENTS.reduce((rest, accident) => rest.replace(...accident), plain);
      for (const line of cleaned.replace(date, "$1").split("\n")) {
        const shown = line.trimEnd().split("\r").reduce((under, over) => over + under.slice(over.length))
          .trimEnd();
        if (shown && !isChatter(shown)) lines.push([shown, cell]);
      }
    });
    if (this.#length > LONGEST) {
      lines.push([
        `<${this.#length - LONGEST} more characters, sha256 ${this.#overflow.digest("hex")}>`,
        null,
      ]);
    }
    return lines;
  }
}
