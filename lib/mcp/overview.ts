import { Buffer } from "node:buffer";
import { basename } from "node:path";
import { withoutBase64 } from "../source/notebook/base64.ts";
import type { Revision } from "../source/notebook/revision.ts";
import type { Cell } from "../source/notebook/notebook.ts";
import { byteSize, count, shorten } from "../support/text.ts";
import { outputsSize } from "./cell_text.ts";

/** An overview is read often, so previews narrow until it costs this many bytes, or this many a cell. */
const [BUDGET, BUDGET_A_CELL] = [1950, 47];
const PREVIEW_WIDTHS = [80, 60, 48, 40, 34, 30, 26, 22, 18, 14];

export function overview({ notebook }: Revision, stale: number[], hasOutputSizes: boolean): string {
  const { cells, path } = notebook;
  const rows = cells.map((cell) => {
    const facts = [
      cell.type === "markdown" ? "md" : cell.type,
      `${cell.source && cell.source.split("\n").length || 0}L`,
      hasOutputSizes && cell.outputs.length > 0 &&
      `out:${byteSize(outputsSize(cell)).replace(/(?<=\d\d)\.\d| /g, "")}`,
      cell.outputs.some((output) => output.output_type === "error") && "error",
      stale.includes(cell.index) && "stale",
    ];
    return [`${cell.index} ${facts.filter(Boolean).join(" ")}`, firstLine(cell)];
  });
  const budget = Math.max(BUDGET, BUDGET_A_CELL * cells.length);
  let text = "";
  for (const width of PREVIEW_WIDTHS) {
    const lines = rows.map(([facts, preview]) => `${facts} | ${shorten(preview, width)}`);
    text = [`${basename(path)}: ${count(cells.length, "cell")} (L = lines)`, ...lines].join("\n");
    if (Buffer.byteLength(text) <= budget) break;
  }
  return text;
}

function firstLine({ source }: Cell): string {
  return withoutBase64(/\S.{0,999}/.exec(source)?.[0] ?? "").trimEnd();
}
