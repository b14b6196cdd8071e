import { escapeXml } from "../support/text.ts";
import { VERDICT_COLOURS } from "./card.ts";
import { type Block, blocksOf, titleOf } from "./document.ts";
import type { Report } from "./report.ts";
import { stageGraph } from "./stage_graph.ts";
import { reasonLine, verdictWord } from "./wording.ts";

const STYLE = `
:root { color-scheme: light dark; --line: #8884; --tint: #8881; }
body { font: 15px/1.5 system-ui, sans-serif; max-width: 68rem; margin: 2rem auto; padding: 0 1rem; }
h1 { font-size: 1.6rem; overflow-wrap: anywhere; }
h2 { font-size: 1.15rem; margin-top: 2.2rem; }
.verdict { border-left: 6px solid; background: var(--tint); padding: .8rem 1rem; }
.verdict b { font-size: 1.3rem; margin-right: .6rem; }
.wide { overflow-x: auto; }
table { border-collapse: collapse; width: 100%; }
th, td { text-align: left; vertical-align: top; padding: .3rem .8rem .3rem 0; border-bottom: 1px solid var(--line); }
td:last-child, li { overflow-wrap: anywhere; white-space: pre-wrap; }
code, pre { font: .9em ui-monospace, monospace; background: var(--tint); border-radius: 3px; }
pre { padding: .8rem; overflow-x: auto; }
.sides { display: grid; grid-template-columns: repeat(3, 1fr); gap: .8rem; }
figure { margin: 0; } img { max-width: 100%; border: 1px solid var(--line); background: #fff; }
svg { max-width: 100%; height: auto; }`;

/** One page that needs nothing else, and may load nothing. `image` gives a PNG in base64 by its file name. */
export function reportHtml(report: Report, image: (file: string) => string | undefined): string {
  const [title, colour] = [escapeXml(titleOf(report)), VERDICT_COLOURS[report.verdict].onLight];
  return `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="generator" content="nbproof">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; img-src data:; style-src 'unsafe-inline'">
<title>${title}: ${verdictWord(report.verdict)}</title>
<style>${STYLE}</style>
<h1>${title}</h1>
<p class="verdict" style="border-color: ${colour}"><b style="color: ${colour}">${
    verdictWord(report.verdict)
  }</b> ${inline(reasonLine(report.verify))}</p>
${blocksOf(report).map((block) => blockHtml(block, image)).join("\n")}
</html>
`;
}

function blockHtml(block: Block, image: (file: string) => string | undefined): string {
  const each = (tag: string, texts: string[]) =>
    texts.map((text) => `<${tag}>${inline(text)}</${tag}>`).join("");
  if ("heading" in block) return each("h2", [block.heading]);
  if ("text" in block) return each("p", [block.text]);
  if ("list" in block) return `<ul>${each("li", block.list)}</ul>`;
  if ("code" in block) return `<pre>${escapeXml(block.code)}</pre>`;
  if ("stages" in block) return stageGraph(block.stages);
  if ("figure" in block) {
    const sides = Object.entries(block.figure.images!).map(([side, file]) =>
      `<figure><img alt="${escapeXml(side)}" src="data:image/png;base64,${image(file) ?? ""}"><figcaption>${
        escapeXml(side)
      }</figcaption></figure>`
    );
    return `<div class="sides">${sides.join("")}</div>`;
  }
  const rows = block.rows.map((cells) => `<tr>${each("td", cells)}</tr>`).join("\n");
  return `<div class="wide"><table>\n<tr>${each("th", block.columns)}</tr>\n${rows}\n</table></div>`;
}

function inline(text: string): string {
  return escapeXml(text).replace(/`([^`]+)`/g, "<code>$1</code>");
}
