import { headingsOf } from "../../source/notebook/headings.ts";
import type { Notebook } from "../../source/notebook/notebook.ts";

/** A heading, and the cells up to the next. */
export interface Section {
  /** Its own heading, then those that it stands under. None for the cells under the notebook's title. */
  titles: string[];
  /** Each paragraph, with the index of the code cell that follows it. */
  prose: { text: string; above: number; opens: boolean }[];
  firstCell?: number;
}

/** A paragraph that a reader of the code must not miss. */
const WARNS =
  /\b(?:warning|caution|beware|todo|leak\w*)\b|⚠|^(?:note:|important|careful)|(?:^|[.:!] )(?:do not|don't|never|always)\b/i;
const NOT_SHOWN = /<(style|script)\b[^]*?<\/\1>|<!--[^]*?-->|:[a-z]+:(?=`)|(?<=:`)~/gi;
/** Prose of more characters than this is a text to read, and a docstring takes only its start and its warnings. */
const LONG = 400;

/** The section of each code cell, by index. The first section is what stands under the notebook's title. */
export function sectionsOf({ cells }: Notebook): { sections: Section[]; byCell: Map<number, Section> } {
  const headings = headingsOf(cells);
  const isTitle = headings.slice(1).every(({ level }) => level > headings[0].level);
  const opening: Section = { titles: [], prose: [] };
  const sections = [opening];
  const byCell = new Map<number, Section>();
  let [section, open, seen]: [Section, { level: number; title: string }[], number] = [opening, [], 0];
  for (const cell of cells) {
    if (cell.type === "code") {
      byCell.set(cell.index, section);
      section.firstCell ??= cell.index;
    }
    if (cell.type !== "markdown") continue;
    const above = cells.find(({ index, type }) => index > cell.index && type === "code")?.index ??
      cells.length;
    // Under a heading of ours, the paragraphs above the cell's first heading are found too.
    const blocks = headingsOf([{ ...cell, source: `# Above\n\n${cell.source.replace(NOT_SHOWN, "")}` }]);
    for (const [at, { level, plainTitle: title, prose }] of blocks.entries()) {
      if (at > 0 && (seen++ > 0 || !isTitle)) {
        open = [{ level, title }, ...open.filter((outer) => outer.level < level)];
        sections.push(section = { titles: open.map((one) => one.title), prose: [] });
      }
      const opens = section.firstCell === undefined;
      section.prose.push(
        ...prose.filter((text) => /\p{L}/u.test(text)).map((text) => ({ text, above, opens })),
      );
    }
  }
  return { sections, byCell };
}

/** For a docstring: the section's opening and its warnings, as far as they stand above cells that are ours. */
export function proseFor({ prose, titles }: Section, isOurs: (cell: number) => boolean): string[] {
  return abridged(
    prose.filter(({ text, above, opens }) => isOurs(above) && (opens ? titles.length : WARNS.test(text))),
  );
}

/** For a comment: the other paragraphs right above a cell. */
export function proseAbove({ prose }: Section, cell: number): string[] {
  return abridged(prose.filter(({ text, above, opens }) => above === cell && !opens && !WARNS.test(text)));
}

/** What the notebook says under its title, and the warnings that no section with code would carry. */
export function introductionOf(notebook: Notebook): string[] {
  const { sections: [opening, ...others] } = sectionsOf(notebook);
  const isLost = ({ firstCell }: Section) => firstCell === undefined;
  const warnings = others.filter(isLost).flatMap(({ prose }) => prose).filter(({ text }) => WARNS.test(text));
  return abridged([...opening.prose.filter(({ opens }) => opens), ...warnings]);
}

function abridged(prose: Section["prose"]): string[] {
  const all = prose.map(({ text }) => text);
  return all.join("").length > LONG ? all.filter((text, at) => !at || WARNS.test(text)) : all;
}
