import { type Heading, headingsOf } from "../source/notebook/headings.ts";
import type { Cell, Notebook } from "../source/notebook/notebook.ts";
import { UserError } from "../support/errors.ts";
import { shorten } from "../support/text.ts";

export function headingLine({ cell, level, title }: Heading): string {
  return `${cell.index} ${"#".repeat(level)} ${title}`;
}

/** The cells from a heading up to the next of the same or a higher level, and the other headings that match as well. */
export function sectionOf(notebook: Notebook, header: string): { cells: Cell[]; rivals: Heading[] } {
  const headings = headingsOf(notebook.cells);
  const plain = (title: string) =>
    title.replace(/^\s*#+|[*_`]/g, "").replace(/\s+/g, " ").trim().toLowerCase();
  const wanted = plain(header);
  const level = header.trimStart().search(/[^#]|$/);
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
