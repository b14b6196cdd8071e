import { type Block, sectionsOf, titleOf } from "./document.ts";
import type { Report } from "./report.ts";
import { reasonLine, verdictWord } from "./wording.ts";

const MARKDOWN_MARK = "<!-- Written by nbproof -->";

export function reportMarkdown(report: Report): string {
  const head = [
    MARKDOWN_MARK,
    `# ${inline(titleOf(report))}`,
    `**${verdictWord(report.verdict)}** - ${inline(reasonLine(report.verify))}`,
  ];
  const sections = sectionsOf(report).flatMap((
    { heading, blocks },
  ) => [`## ${heading}`, ...blocks.map(blockText)]);
  return `${[...head, ...sections].filter(Boolean).join("\n\n")}\n`;
}

function blockText(block: Block): string {
  const row = (cells: string[]) => `| ${cells.join(" | ")} |`;
  if ("text" in block) return inline(block.text);
  if ("list" in block) return block.list.map((item) => `- ${inline(item)}`).join("\n");
  if ("code" in block) return block.code.replace(/\r/g, "").replace(/^/gm, "    ");
  if ("sides" in block) {
    return Object.entries(block.sides).map(([side, file]) => `![${side}](${file})`).join(" ");
  }
  if ("flow" in block) {
    const rows = block.flow.map(({ path, reads, writes }) => [path, reads.join(", "), writes.join(", ")]);
    return blockText({ columns: ["notebook", "reads", "writes"], rows });
  }
  if ("stages" in block || "pictures" in block) return "";
  return [
    row(block.columns),
    row(block.columns.map(() => "---")),
    ...block.rows.map((cells) => row(cells.map(inline))),
  ].join("\n");
}

/** Code spans stay, and nothing else in the text can become markup, a link or a mention. */
function inline(text: string): string {
  return text.replace(/\s*[\r\n]\s*/g, " ").replace(
    /`[^`|<]+`|[\\`*[\]<>|&~$@]|(?<![\p{L}\d])_|_(?![\p{L}\d])|^[#+-]|:(?=\/\/)/gu,
    (found) => found.length > 1 ? found : found === "<" ? "&lt;" : `\\${found}`,
  );
}
