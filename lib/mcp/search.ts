import { RE2JS } from "re2js";
import { withoutBase64 } from "../source/notebook/base64.ts";
import type { Cell } from "../source/notebook/notebook.ts";
import { messageOf, UserError } from "../support/errors.ts";
import { count } from "../support/text.ts";

/** RE2 takes time in proportion to the pattern's program times the text, so both have a bound. */
const [LARGEST_PROGRAM, MOST_MS] = [2000, 10_000];
const LONGEST_LINE = 300;

/** A regular expression, in any letter case, applied to each line of some cells. */
export class Search {
  readonly #pattern: RE2JS;
  #spentMs = 0;

  constructor(pattern: string, readonly contextLines: number) {
    try {
      const lookbehinds = /\(\?<[=!]/.test(pattern) ? RE2JS.LOOKBEHINDS : 0;
      if (pattern.length > 10 * LARGEST_PROGRAM) throw new Error("it is too long");
      this.#pattern = RE2JS.compile(pattern, RE2JS.CASE_INSENSITIVE | lookbehinds);
      if (this.#pattern.programSize() > LARGEST_PROGRAM) throw new Error("it is too complex");
    } catch (error) {
      throw new UserError(
        `The pattern is not a valid regex: ${messageOf(error).replace("error parsing regexp: ", "")}.`,
        "Escape ( [ . * + ? with a backslash to find them as text. The syntax is RE2's: no lookahead, no backreferences.",
      );
    }
  }

  /** For each cell with a match, its lines as grep prints them: `3:` before a match, `4-` before context. */
  in(cells: Cell[]): string[] {
    return cells.flatMap((cell) => {
      const lines = withoutBase64(cell.source).split("\n");
      const starts = lines.map((line) => this.#find(line));
      const found = starts.filter((start) => start !== undefined).length;
      if (!found) return [];
      const shown: string[] = [];
      for (let at = 0, next = 0; at < lines.length; at++) {
        if (starts[at] === undefined) continue;
        const end = Math.min(lines.length, at + this.contextLines + 1);
        for (next = Math.max(next, at - this.contextLines); next < end; next++) {
          shown.push(
            `${next + 1}${starts[next] === undefined ? "-" : ":"} ${around(lines[next], starts[next] ?? 0)}`,
          );
        }
      }
      return [
        `--- cell ${cell.index} (${cell.type}, ${count(found, "match", "matches")})\n${shown.join("\n")}`,
      ];
    });
  }

  #find(line: string): number | undefined {
    const started = performance.now();
    const isMatch = this.#pattern.test(line);
    const matcher = isMatch && line.length > LONGEST_LINE && line.length < 1e5
      ? this.#pattern.matcher(line)
      : undefined;
    const start = matcher?.find() ? matcher.start() : 0;
    this.#spentMs += performance.now() - started;
    if (this.#spentMs > MOST_MS) {
      throw new UserError(
        `The search was stopped after ${MOST_MS / 1000} s.`,
        "Use a simpler pattern, or search less.",
      );
    }
    return isMatch ? start : undefined;
  }
}

function around(line: string, at: number): string {
  if (line.length <= LONGEST_LINE) return line;
  const start = Math.max(0, at - LONGEST_LINE / 3);
  const end = start + LONGEST_LINE;
  return `${start ? "…" : ""}${line.slice(start, end)}${end < line.length ? "…" : ""}`;
}
