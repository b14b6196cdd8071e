import { count, listed } from "../../support/text.ts";
import type { Comparison } from "./compare.ts";
import type { Exception } from "./exceptions.ts";
import { show } from "./show.ts";

export function unusedNote({ glob }: Exception): string {
  return `nbproof.toml: the glob "${glob}" matches no output.`;
}

/** What a reader should know of a comparison, though it changes no verdict. */
export function notesOn({ compared, extra, newLines, unusedExceptions }: Comparison): string[] {
  const tolerated = compared.flatMap(({ outcome }) => outcome.passed && outcome.within_tolerance || []);
  const added = extra.filter(({ role }) => role !== "printed").map(({ name }) => name);
  return [
    ...unusedExceptions.map(unusedNote),
    ...tolerated.length ? [`Equal only within the tolerance: ${listed(tolerated, 8)}.`] : [],
    ...added.length ? [`New, and not locked: ${listed(added, 8)}.`] : [],
    ...newLines.length
      ? [
        `${count(newLines.length, "new printed line")}, not locked: ${
          listed(newLines.map((line) => show(line, 60)), 3)
        }.`,
      ]
      : [],
  ];
}
