import { headingsOf } from "../../source/notebook/headings.ts";
import type { Notebook } from "../../source/notebook/notebook.ts";
import type { StageName } from "../../source/program/graph.ts";
import { proposeStages } from "../../source/program/stages.ts";
import type { Context } from "../code/context.ts";

/** Where each cell stands in the notebook. */
export interface Outline {
  sections: Map<number, Section>;
  topics: Map<number, StageName>;
  /** The cells whose topic a `stage:` tag gives. */
  tagged: Set<number>;
  apart: Context["apart"];
}

/** A heading, and the cells up to the next. */
export interface Section {
  /** Its own heading, then those that it stands under. None for the cells under the notebook's title. */
  titles: string[];
  /** Each paragraph, with the index of the code cell that follows it. */
  prose: { text: string; above: number; opens: boolean }[];
  firstCell?: number;
}

const NOT_SHOWN = /<(style|script)\b[^]*?<\/\1>|<!--[^]*?-->|:[a-z]+:(?=`)|(?<=:`)~/gi;

export function outlineOf({ graph, apart }: Context): Outline {
  const topics = new Map(
    proposeStages(graph).flatMap(({ stage, cells }) => cells.map((cell) => [cell, stage])),
  );
  const tagged = graph.notebook.cells.filter(({ tags, index }) =>
    tags.includes(`stage:${topics.get(index)}`)
  );
  return {
    sections: sectionsOf(graph.notebook).byCell,
    apart,
    topics,
    tagged: new Set(tagged.map(({ index }) => index)),
  };
}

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
