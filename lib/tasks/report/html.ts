import { escapeXml } from "../../support/text.ts";
import { VERDICT_COLOURS } from "./card.ts";
import { type Block, type Picture, type Section, sectionsOf, titleOf } from "./document.ts";
import type { Report } from "./report.ts";
import { stageGraph } from "./stage_graph.ts";
import { reasonLine, verdictWord } from "./wording.ts";

/** Gives a PNG in base64 by its file name. */
type Images = (file: string) => string | undefined;

const STYLE = `
:root { color-scheme: light dark; --line: #8884; --tint: #8881; }
body { font: 15px/1.5 system-ui, sans-serif; max-width: 68rem; margin: 2rem auto; padding: 0 1rem; }
h1 { font-size: 1.6rem; }
h2 { font-size: 1.15rem; margin-top: 2.2rem; }
h1, p, li, figcaption { overflow-wrap: anywhere; }
li { white-space: pre-wrap; }
.verdict { border-left: 6px solid var(--verdict); background: var(--tint); padding: .8rem 1rem; }
.verdict b { color: var(--verdict); font-size: 1.3rem; margin-right: .6rem; }
.wide { overflow-x: auto; margin-bottom: 1.2rem; }
table { border-collapse: collapse; font-variant-numeric: tabular-nums; min-width: min(100%, 32rem); }
th, td { text-align: left; vertical-align: top; padding: .3rem 1.2rem .3rem 0; border-bottom: 1px solid var(--line); }
td { overflow-wrap: anywhere; min-width: 4rem; }
figure td, figure th { white-space: nowrap; min-width: 0; font-size: .9em; }
code, pre { font: .9em ui-monospace, monospace; background: var(--tint); border-radius: 3px; }
pre { padding: .8rem; overflow-x: auto; }
.pictures { display: grid; grid-template-columns: repeat(auto-fill, minmax(min(100%, 17rem), 1fr)); gap: 1rem; margin: 1rem 0; }
figure { margin: 0; } figcaption { font-weight: 600; font-size: .9em; margin-bottom: .2rem; }
img { max-width: 100%; box-sizing: border-box; border: 1px solid var(--line); background: #fff; }
svg { max-width: 100%; height: auto; }
.flow { display: grid; grid-template-columns: 1fr auto 1fr auto 1fr; gap: .5rem; align-items: center; }
.flow b, .flow span { display: block; padding: .3rem .6rem; margin: .2rem 0; border-radius: 6px; overflow-wrap: anywhere; }
.flow b { background: #8883; } .flow span { border: 1px solid var(--line); font-size: .85em; }
.flow small { display: block; opacity: .7; } .flow i { font-style: normal; text-align: center; }
details { border-top: 1px solid var(--line); padding: .5rem 0; } details:first-of-type { margin-top: 2.5rem; }
summary { cursor: pointer; font-weight: 600; }
@media (max-width: 40rem) {
  .flow { grid-template-columns: 1fr; gap: 0; } .flow i { rotate: 90deg; justify-self: center; } .flow .end { margin-bottom: 1.5rem; }
  .rows tr, .rows td { display: block; border: 0; padding: 0; } .rows tr:first-child, .rows td:empty { display: none; }
  .rows tr { padding: .4rem 0; border-bottom: 1px solid var(--line); }
  .rows td::before { content: attr(data-column) ": "; opacity: .6; }
}
@media (prefers-color-scheme: dark) { .verdict { --verdict: var(--on-dark) !important; } }`;

/** One page that needs nothing else, and may load nothing. `previews` show the locked results. */
export function reportHtml(report: Report, images: Images, previews: Block[] = []): string {
  const [title, { onLight, onDark }] = [escapeXml(titleOf(report)), VERDICT_COLOURS[report.verdict]];
  const link = report.verify.counts.failed ? ' <a href="#what-differs">See what differs.</a>' : "";
  return `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="generator" content="nbproof">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; img-src data:; style-src 'unsafe-inline'">
<title>${title}: ${verdictWord(report.verdict)}</title>
<style>${STYLE}</style>
<h1>${title}</h1>
<p class="verdict" style="--verdict: ${onLight}; --on-dark: ${onDark}"><b>${verdictWord(report.verdict)}</b>
${inline(reasonLine(report.verify))}.${link}</p>
${sectionsOf(report, previews).map((section) => sectionHtml(section, images)).join("\n")}
</html>
`;
}

function sectionHtml({ heading, blocks, size, isFolded }: Section, images: Images): string {
  const body = blocks.map((block) => blockHtml(block, images)).join("\n");
  return isFolded
    ? `<details><summary>${heading}${size ? ` (${size})` : ""}</summary>\n${body}\n</details>`
    : `<h2 id="${heading.toLowerCase().replaceAll(" ", "-")}">${heading}</h2>\n${body}`;
}

function blockHtml(block: Block, images: Images): string {
  if ("text" in block) return each("p", [block.text]);
  if ("list" in block) return `<ul>${each("li", block.list)}</ul>`;
  if ("code" in block) return `<pre>${escapeXml(block.code)}</pre>`;
  if ("stages" in block) return stageGraph(block.stages);
  if ("flow" in block) return flowHtml(block.flow);
  if ("pictures" in block) return picturesHtml(block.pictures);
  if ("sides" in block) {
    return picturesHtml(
      Object.entries(block.sides).map(([caption, file]) => ({ caption, png: images(file) ?? "" })),
    );
  }
  const cell = (text: string, at: number) =>
    `<td data-column="${escapeXml(block.columns[at])}">${inline(text)}</td>`;
  const rows = block.rows.map((cells) => `<tr>${cells.map(cell).join("")}</tr>`).join("\n");
  const table = `<div class="wide"><table>\n<tr>${each("th", block.columns)}</tr>\n${rows}\n</table></div>`;
  return block.caption
    ? `<figure>${each("figcaption", [block.caption])}${table}</figure>`
    : `<div class="rows">${table}</div>`;
}

function picturesHtml(pictures: Picture[]): string {
  const figures = pictures.map(({ caption, png }) =>
    `<figure>${each("figcaption", [caption])}<img alt="${
      escapeXml(caption)
    }" src="data:image/png;base64,${png}"></figure>`
  );
  return `<div class="pictures">${figures.join("")}</div>`;
}

/** A row for each notebook: what it reads, and from which other notebook, then what it writes. */
function flowHtml(notebooks: Extract<Block, { flow: unknown }>["flow"]): string {
  const rows = notebooks.map(({ path, reads, writes }) => {
    const file = (name: string) => {
      const writer = notebooks.find((other) => other.path !== path && other.writes.includes(name));
      return `<span>${inline(name)}${writer ? each("small", [`from ${writer.path}`]) : ""}</span>`;
    };
    const arrow = (files: string[]) => `<i>${files.length ? "&rarr;" : ""}</i>`;
    return `<div>${reads.map(file).join("")}</div>${arrow(reads)}${each("b", [path])}${arrow(writes)}` +
      `<div class="end">${each("span", writes)}</div>`;
  });
  return `<div class="flow">${rows.join("\n")}</div>`;
}

function each(tag: string, texts: string[]): string {
  return texts.map((text) => `<${tag}>${inline(text)}</${tag}>`).join("");
}

function inline(text: string): string {
  return escapeXml(text).replace(/`([^`]+)`/g, "<code>$1</code>");
}
