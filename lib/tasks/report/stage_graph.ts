import { count, escapeXml, shorten } from "../../support/text.ts";
import type { Report } from "./report.ts";

const BOX = { width: 120, height: 52, gap: 56 };
const ARC_RISE = 24;

/** The stages in a row, with an arrow wherever one takes what another gives. */
export function stageGraph(stages: Report["stages"]): string {
  const flows = stages.flatMap((from, start) =>
    stages.map((to, end) => ({ start, end, names: from.outputs.filter((name) => to.inputs.includes(name)) }))
  ).filter(({ start, end, names }) => start !== end && names.length);
  const top = 4 +
    ARC_RISE * Math.max(0, ...flows.map(({ start, end }) => end === start + 1 ? 0 : Math.abs(end - start)));
  const left = (at: number) => 2 + at * (BOX.width + BOX.gap);
  const middle = top + BOX.height / 2;
  const arrows = flows.map(({ start, end, names }) => {
    const span = end - start;
    const [from, to] = [left(start) + BOX.width / 2 + 8 * span, left(end) + BOX.width / 2 - 8 * span];
    const peak = top - ARC_RISE * 1.3 * Math.abs(span);
    const path = span === 1
      ? `M${left(start) + BOX.width} ${middle}H${left(end)}`
      : `M${from} ${top}C${from} ${peak} ${to} ${peak} ${to} ${top}`;
    return `<path d="${path}" fill="none" stroke="#888" stroke-width="1.5" marker-end="url(#tip)"><title>${
      escapeXml(shorten(names.join(", "), 200))
    }</title></path>`;
  });
  const boxes = stages.map(({ stage, cells }, at) =>
    `<g transform="translate(${left(at)} ${top})" text-anchor="middle" fill="currentColor">` +
    `<rect width="${BOX.width}" height="${BOX.height}" rx="8" fill="#8882" stroke="#888"/>` +
    `<text x="${BOX.width / 2}" y="23" font-weight="600">${escapeXml(stage)}</text>` +
    `<text x="${BOX.width / 2}" y="41" font-size="12">${count(cells.length, "cell")}</text></g>`
  );
  const [width, height] = [left(stages.length) - BOX.gap + 2, top + BOX.height + 12];
  const tip =
    '<marker id="tip" viewBox="0 0 8 8" refX="8" refY="4" markerWidth="6" markerHeight="6" orient="auto"><path d="M0 0L8 4L0 8z" fill="#888"/></marker>';
  return `<svg role="img" aria-label="The stages" width="${width}" height="${height}" viewBox="0 0 ${width} ${height}">${tip}${
    arrows.join("")
  }${boxes.join("")}</svg>`;
}
