// Of a notebook's Markdown, a package keeps what describes the code, and what warns.
import type { Notebook } from "../../../source/notebook/notebook.ts";
import { type Outline, type Section, sectionsOf } from "../outline.ts";
import { type Group, linesOf } from "../cut/units.ts";

/** A paragraph that a reader of the code must not miss. */
const WARNS =
  /\b(?:warning|caution|beware|todo|leak\w*)\b|⚠|^(?:important|careful)|(?:^|[.:!] )(?:do not|don't|never|always)\b(?! worry)/i;
/** A sentence that speaks to the notebook's reader, of its layout, or of what one run showed. */
const NARRATES =
  /\b(?:let['’]?s|let us|you|your|I|me|my|we['’]ll|we will|we need|we can|we see|we have|we['’](?:re|ve)|see|seems?|looks?|notice|above|below|here|earlier|previous\w*|following|notebook|chapter|section|cell|lesson|tutorial|example|author|license)\b|https?:|[?!:,$\\]\W*$|\$|^(?:so|but|and|now|next|first|finally|ok\w*|this|that|these|it)\b/i;
/** A second sentence is kept if the two have fewer characters than this. */
const SHORT = 160;

/** The docstring of each group: from the prose right above its cells, a sentence or two and the warnings. */
export function proseOf(groups: readonly Group[], { sections }: Outline): string[][] {
  const found = groups.map((): Section["prose"] => []);
  const sectionOf = ({ units }: Group) => sections.get(units[units.length - 1].cell);
  for (const section of new Set(groups.flatMap((group) => sectionOf(group) ?? []))) {
    const peers = groups.filter((group) => sectionOf(group) === section);
    for (const paragraph of section.prose.filter(({ opens }) => !opens || section.titles.length)) {
      const below = peers.filter(({ units }) => units.some(({ cell }) => cell === paragraph.above));
      const [largest] = below.toSorted((a, b) => linesOf(b.units) - linesOf(a.units));
      const next = peers.find(({ units }) => units.some(({ cell }) => cell > paragraph.above)) ??
        peers.at(-1);
      const owner = largest ?? (paragraph.opens || WARNS.test(paragraph.text) ? next : undefined);
      if (owner && (paragraph.opens || WARNS.test(paragraph.text) || speaksOf(paragraph.text, owner))) {
        found[groups.indexOf(owner)].push(paragraph);
      }
    }
  }
  return found.map(abridged);
}

/** What the notebook says under its title, and the warnings that no section with code would carry. */
export function introductionOf(notebook: Notebook): string[] {
  const { sections: [opening, ...others] } = sectionsOf(notebook);
  const warnings = others.filter(({ firstCell }) => firstCell === undefined).flatMap(({ prose }) => prose)
    .filter(({ text }) => WARNS.test(text));
  return abridged([...opening.prose.filter(({ opens }) => opens), ...warnings]);
}

/** Whether a text has a word that the code has too. */
function speaksOf(text: string, { units }: Group): boolean {
  const stems = (source: string) =>
    source.toLowerCase().match(/\p{L}{4,}/gu)?.map((word) => word.slice(0, 5)) ?? [];
  const own = new Set(stems(units.map(({ code }) => code.node?.text).join(" ")));
  return stems(text).some((stem) => own.has(stem));
}

function abridged(paragraphs: Section["prose"]): string[] {
  const texts = paragraphs.map(({ text }) => text);
  const opening = texts.find((text) => !WARNS.test(text)) ?? "";
  const [first, second = ""] = opening.split(/(?<=[.?!:])(?<!\b(?:e\.g|i\.e|vs)\.)\s+(?=\p{Lu})/u);
  const describes = (sentence: string) => /\S+ \S+ \S/.test(sentence) && !NARRATES.test(sentence);
  // A sentence after one that is left out may refer to it.
  const goesOn = describes(second) && first.length + second.length < SHORT;
  const summary = !describes(first) ? [] : [goesOn ? `${first} ${second}` : first];
  return [...summary, ...texts.filter((text) => WARNS.test(text))];
}
