import { withoutBase64 } from "../notebook/base64.ts";
import type { Cell, Notebook } from "../notebook/notebook.ts";
import { UserError } from "../support/errors.ts";
import { shorten } from "../support/text.ts";

export interface Heading {
  cell: Cell;
  level: number;
  title: string;
  /** Words stand above it in its cell, and they belong to the section before. */
  followsText: boolean;
}

/** Markdown's `#` and underlined headings, and HTML's, outside fenced code. */
export function headingsOf({ cells }: Notebook): Heading[] {
  return cells.filter((cell) => cell.type === "markdown").flatMap((cell) => {
    const headings: Heading[] = [];
    const lines = withoutBase64(cell.source).split("\n").map((line) => line.slice(0, 1000));
    let [fence, followsText] = ["", false];
    lines.forEach((line, at) => {
      const mark = /^\s*(`{3,}(?!.*`)|~{3,})/.exec(line)?.[1];
      if (mark && mark.startsWith(fence)) fence = fence ? "" : mark;
      const words = line.replace(/<[^<>]*>/g, "").trim();
      const level = fence || mark ? 0 : levelOf(line, lines[at + 1] ?? "");
      const title = words.replace(/^#+\s*|\s+#+$/g, "");
      if (level && title) headings.push({ cell, level, title: shorten(title, 200), followsText });
      followsText ||= /[\p{L}\p{N}]/u.test(words);
    });
    return headings;
  });
}

export function headingLine({ cell, level, title }: Heading): string {
  return `${cell.index} ${"#".repeat(level)} ${title}`;
}

/** The cells from a heading up to the next of the same or a higher level, and the other headings that match as well. */
export function sectionOf(notebook: Notebook, header: string): { cells: Cell[]; rivals: Heading[] } {
  const headings = headingsOf(notebook);
  const plain = (title: string) =>
    title.replace(/^\s*#+|[*_`]/g, "").replace(/\s+/g, " ").trim().toLowerCase();
  const wanted = plain(header);
  const level = /^\s*(#*)/.exec(header)![1].length;
  const tests: ((heading: Heading) => boolean)[] = [
    (heading) => plain(heading.title) === wanted && heading.level === level,
    (heading) => plain(heading.title) === wanted,
    (heading) => wanted !== "" && plain(heading.title).includes(wanted),
  ];
  const [first, ...rivals] = tests.map((test) => headings.filter(test)).find((found) => found.length) ?? [];
  if (!first) {
    throw new UserError(
      `No heading matches ${JSON.stringify(shorten(header, 100))}.`,
      headings.length
        ? `Give one of these:\n${headings.map(headingLine).join("\n")}`
        : "The notebook has no headings; use nb_overview.",
    );
  }
  const next = headings.slice(headings.indexOf(first) + 1).find(({ level }) => level <= first.level);
  return {
    cells: notebook.cells.slice(first.cell.index, next && next.cell.index + Number(next.followsText)),
    rivals,
  };
}

function levelOf(line: string, nextLine: string): number {
  const hashes = /^ {0,3}(#{1,6})\s/.exec(line)?.[1].length;
  const tag = /^\s*(?:<[^<>]*>\s*)*?<h([1-6])[\s>]/i.exec(line)?.[1];
  const underline = /^ {0,3}([-*+>|]\s|\d+\.\s|\s|[-=]+\s*$)/.test(line.trimStart())
    ? null
    : /^ {0,3}(=+|-{2,})\s*$/.exec(nextLine);
  return hashes ?? Number(tag ?? (underline ? underline[1][0] === "=" ? 1 : 2 : 0));
}
