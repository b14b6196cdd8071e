import { categoryOf } from "../../lock/findings/finding.ts";
import { breakdown, outcomesOf, type Verdict } from "../../lock/trial/verification.ts";
import { escapeXml } from "../../support/text.ts";
import { titleOf } from "./document.ts";
import type { Report } from "./report.ts";
import { notCounted, verdictWord } from "./wording.ts";

const [WIDTH, HEIGHT, MARGIN] = [900, 420, 48];
const RED = { onDark: "#ff7b72", onLight: "#d9382f" };

export const VERDICT_COLOURS: Record<Verdict, { onDark: string; onLight: string }> = {
  equivalent: { onDark: "#4ade80", onLight: "#1a8a43" },
  inconclusive: { onDark: "#fbbf24", onLight: "#b07500" },
  differs: RED,
  pipeline_failed: RED,
  reference_invalid: RED,
};

interface Style {
  size: number;
  colour?: string;
  bold?: boolean;
}

/** The notebook's name, the verdict, what is locked, and the hidden state that was caught. */
export function cardSvg(report: Report): string {
  const { verdict, verify, locked, findings } = report;
  const colour = VERDICT_COLOURS[verdict].onDark;
  const caught = findings.filter(({ kind, severity }) =>
    severity !== "info" && /hidden|shared/.test(categoryOf(kind))
  );
  // The code and the run may each show the same problem.
  const problems = new Set(caught.map(({ kind, names }) => `${categoryOf(kind)} ${names[0] ?? kind}`));
  const counted = outcomesOf(verify).filter(({ passed }) => passed !== null);
  const sentence = verdict === "equivalent"
    ? `The pipeline gives the notebook's results${notCounted(verify.counts)}`
    : String(verify.reason);
  const half = (WIDTH - 2 * MARGIN) / 2;
  const figure = (x: number, amount: number, [one, many]: string[], detail: string) => [
    line(String(amount), x, 304, half, { size: 48, bold: true }),
    line(amount === 1 ? one : many, x, 334, half, { size: 20 }),
    line(detail, x, 360, half - 16, { size: 14, colour: "#94a3b8" }),
  ];
  return [
    `<svg xmlns="http://www.w3.org/2000/svg" width="${WIDTH}" height="${HEIGHT}" viewBox="0 0 ${WIDTH} ${HEIGHT}" font-family="DejaVu Sans, Verdana, sans-serif">`,
    "<desc>Written by nbproof</desc>",
    `<rect width="${WIDTH}" height="${HEIGHT}" fill="#0f172a"/><rect width="12" height="${HEIGHT}" fill="${colour}"/>`,
    line(titleOf(report), MARGIN, 72, 2 * half, { size: 26 }, 14),
    line(verdictWord(verdict), MARGIN, 152, 2 * half, { size: 60, bold: true, colour }),
    line(sentence, MARGIN, 194, 2 * half, { size: 17, colour: "#cbd5e1" }),
    `<path d="M${MARGIN} 232H${WIDTH - MARGIN}" stroke="#334155"/>`,
    ...figure(MARGIN, locked, ["output locked", "outputs locked"], breakdown(counted)),
    ...figure(MARGIN + half + 24, problems.size, [
      "hidden-state problem caught",
      "hidden-state problems caught",
    ], [...new Set(caught.map(({ kind }) => kind))].join(", ")),
    `<text x="${WIDTH - 24}" y="${
      HEIGHT - 18
    }" font-size="14" font-weight="bold" fill="#64748b" text-anchor="end">nbproof</text>`,
    "</svg>\n",
  ].join("\n");
}

/** One line that fits `room`. What is too long loses its middle, and keeps its last `tail` characters. */
function line(
  text: string,
  x: number,
  y: number,
  room: number,
  { size, colour = "#f1f5f9", bold }: Style,
  tail = 0,
): string {
  const letters = [...text.replace(/\s+/g, " ")].slice(0, 1000);
  const fits = (shown: string[]) =>
    shown.reduce((sum, letter) => sum + widthOf(letter), 0) * size * (bold ? 1.12 : 1) <= room;
  let shown = letters;
  for (let head = letters.length - tail - 1; head > 0 && !fits(shown); head--) {
    shown = [...letters.slice(0, head), "…", ...letters.slice(letters.length - tail)];
  }
  return `<text x="${x}" y="${y}" font-size="${size}" fill="${colour}"${bold ? ' font-weight="bold"' : ""}>${
    escapeXml(shown.join(""))
  }</text>`;
}

/** In DejaVu Sans, as a share of the size, and never too little. */
function widthOf(letter: string): number {
  if (/[ijlIJ.,:;'| ]/.test(letter)) return 0.34;
  if (/[ftr()[\]/-]/.test(letter)) return 0.42;
  if (/[_sckzvxy]/.test(letter)) return 0.56;
  return /[^ -~]|[mwMW@%]/.test(letter) ? 1 : /[A-Z&#<>=+~^]/.test(letter) ? 0.78 : 0.64;
}
