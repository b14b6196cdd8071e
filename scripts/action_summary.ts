// What the Action says of a command's result: the job summary, and the text of an annotation.
import type { Outcome } from "../lib/lock/compare/outcome.ts";
import type { Checked } from "../lib/tasks/report/checked.ts";
import { differenceLines, errorLines } from "../lib/tasks/report/verify_text.ts";
import { causesOf, reasonLine, verdictWord } from "../lib/tasks/report/wording.ts";
import { typedPath } from "../lib/support/paths.ts";
import { escapeXml, shorten } from "../lib/support/text.ts";
import { failuresOf, type Verification } from "../lib/lock/trial/verification.ts";
import { fenced } from "./github.ts";

// GitHub drops a summary of more than 1 MiB.
const MOST_VERDICTS = 50;
const MOST_ROWS = 20;
const CELL_CHARACTERS = 200;
const TEXT_CHARACTERS = 100_000;

interface Judged {
  /** The notebook or script that the verdict is about, if that is known. */
  file: string;
  passed: boolean;
  verification: Verification;
}

/** The verdicts in any command's result, failures first. `subject` is what `verify` ran. */
export function verdictsIn(result: object, subject: string): Judged[] {
  const { notebooks = [], ...whole } = result as Partial<Checked> & { notebooks?: Partial<Checked>[] };
  const parts = "counts" in result ? [{ verify: result as Verification }] : [whole, ...notebooks];
  return parts.flatMap(({ notebook, verify, updated }: Partial<Checked>) =>
    verify
      ? {
        file: typeof notebook === "string" ? typedPath(notebook) : subject,
        passed: verify.verdict === "equivalent" || !!updated,
        verification: verify,
      }
      : []
  ).sort((a, b) => Number(a.passed) - Number(b.passed));
}

export function problemOf(verification: Verification): string {
  const details = verification.error ? errorLines(verification.error) : differenceLines(verification);
  return [reasonLine(verification), ...details, ...causesOf(verification)].join("\n");
}

export function summaryOf(heading: string, verdicts: Judged[], text: string): string {
  const output = fenced(shorten(text, TEXT_CHARACTERS));
  return [
    `## ${asText(heading)}`,
    ...verdicts.slice(0, MOST_VERDICTS).map(verdictHtml),
    verdicts.length ? `<details><summary>All output</summary>\n\n${output}\n\n</details>` : output,
  ].join("\n\n");
}

/** One line of HTML, inside which Markdown does nothing. */
function verdictHtml({ file, verification }: Judged): string {
  const failures = failuresOf(verification);
  const row = (tag: string, cells: string[]) =>
    `<tr>${cells.map((cell) => `<${tag}>${asText(cell)}</${tag}>`).join("")}</tr>`;
  const rows = [
    row("th", ["result", "cell", "where", "was", "now"]),
    ...failures.slice(0, MOST_ROWS).map((outcome) => row("td", cellsOf(outcome))),
    failures.length > MOST_ROWS ? row("td", [`and ${failures.length - MOST_ROWS} more`]) : "",
  ];
  const verdict = `<b>${verdictWord(verification.verdict)}</b> ${asText(file)}`.trim();
  const table = failures.length ? `<table>${rows.join("")}</table>` : "";
  return `<p>${verdict} - ${asText(reasonLine(verification))}</p>${table}`;
}

function cellsOf({ name, label = "", detail, moved_to, drift, differences: [first] }: Outcome): string[] {
  const change = moved_to
    ? [`moved to ${moved_to}`, "", ""]
    : first && !drift?.pixels
    ? [first.path, first.reference, first.candidate]
    : [detail, "", ""];
  return [name, String(label), ...change];
}

function asText(text: string): string {
  return escapeXml(shorten(text.replace(/\s+/g, " "), CELL_CHARACTERS));
}
