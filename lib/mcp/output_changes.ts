import type { CellOutput } from "../source/notebook/notebook.ts";
import { count } from "../support/text.ts";

/** A shorter text is shown whole, since its other lines give the changed ones their meaning. */
const LONGEST_WHOLE = 600;
/** A warning names its cell by a number that is another in every run. */
const RUN_NUMBER = /<ipython-input-\d+-\w+>|ipykernel_\d+[\\/]\d+\.py/g;

/** Whether a run has shown just what the cell showed before. An error is always news. */
export function areSameOutputs(before: CellOutput[], now: CellOutput[]): boolean {
  const contentOf = (outputs: CellOutput[]) =>
    JSON.stringify(
      outputs.map((output) =>
        "data" in output
          ? Object.entries(output.data).map((
            [mime, value],
          ) => [mime, typeof value === "string" ? value.trim() : value]).sort()
          : output.output_type === "stream" && [output.name, output.text.replace(RUN_NUMBER, "")]
      ),
    );
  return now.every(({ output_type }) => output_type !== "error") && contentOf(before) === contentOf(now);
}

/** `text` without the lines that stand at the same place in `before`, counted from the start or from the end. */
export function changedLines(before: string, text: string): string {
  const [old, lines] = [before.split("\n"), text.split("\n")];
  // The first line is often a table's heading.
  const isSame = lines.map((line, at) =>
    at > 0 && (line === old[at] || line === old[at - lines.length + old.length])
  );
  const same = isSame.filter(Boolean).length;
  if (text.length <= LONGEST_WHOLE || same < lines.length / 2 || same === lines.length - 1) return text;
  const shown: string[] = [];
  for (let at = 0, skipped = 0; at <= lines.length; at++) {
    if (isSame[at]) {
      skipped++;
      continue;
    }
    if (skipped) shown.push(`[… ${count(skipped, "line")} as before …]`);
    shown.push(...lines.slice(at, at + 1));
    skipped = 0;
  }
  return shown.join("\n");
}

/** `cells 0-11, 13, 15-29`. */
export function cellRanges(indices: number[]): string {
  const sorted = [...new Set(indices)].sort((a, b) => a - b);
  const starts = sorted.filter((index, at) => sorted[at - 1] !== index - 1);
  const ends = sorted.filter((index, at) => sorted[at + 1] !== index + 1);
  const ranges = starts.map((start, at) => start === ends[at] ? `${start}` : `${start}-${ends[at]}`);
  return `${sorted.length === 1 ? "cell" : "cells"} ${ranges.join(", ")}`;
}
