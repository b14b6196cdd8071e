import { join } from "node:path";
import { structuredPatch } from "diff";
import { type Edits, exactText } from "./package.ts";
import type { ChangedFile } from "../report/refactor_summary.ts";

const LONGEST_DIFF = 200_000;

/** Whether `edits` to the files in `out` differ from the `earlier` ones by more than blank lines and spaces at line ends. */
export function changesCode(out: string, edits: Edits, earlier: Edits = new Map()): boolean {
  const bare = (all: Edits, name: string) =>
    ((all.has(name) ? all.get(name) : exactText(join(out, name))) ?? "").replace(/\s*\n/g, "\n").trimEnd()
      .replace(/^\n/, "");
  return [...edits.keys(), ...earlier.keys()].some((name) => bare(edits, name) !== bare(earlier, name));
}

/** The files that changed between two versions, and a unified diff of them. */
export function describeChanges(before: Edits, after: Edits): { files: ChangedFile[]; diff: string } {
  const lines: string[] = [];
  const files = [...after].filter(([name, text]) => text !== before.get(name)).map(
    ([name, text]): ChangedFile => {
      const old = before.get(name) ?? null;
      const { hunks } = structuredPatch(name, name, old ?? "", text ?? "");
      lines.push(
        `--- ${old === null ? "/dev/null" : `a/${name}`}`,
        `+++ ${text === null ? "/dev/null" : `b/${name}`}`,
      );
      for (const { oldStart, oldLines, newStart, newLines, lines: body } of hunks) {
        const range = (start: number, length: number) => `${length ? start : start - 1},${length}`;
        lines.push(`@@ -${range(oldStart, oldLines)} +${range(newStart, newLines)} @@`, body.join("\n"));
      }
      const marked = (sign: string) =>
        hunks.flatMap(({ lines }) => lines).filter((line) => line[0] === sign).length;
      const change = old === null ? "added" : text === null ? "removed" : "changed";
      return { name, change, lines_added: marked("+"), lines_removed: marked("-") };
    },
  );
  const diff = lines.join("\n");
  return {
    files,
    diff: diff.length > LONGEST_DIFF ? `${diff.slice(0, LONGEST_DIFF)}\n(the rest is cut)` : diff,
  };
}
