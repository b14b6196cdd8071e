import { basename } from "node:path";
import type { Finding } from "../lock/findings/finding.ts";
import type { AcceptResult } from "../commands/accept.ts";
import type { CaptureResult } from "../commands/capture.ts";
import type { CheckResult } from "../commands/check.ts";
import type { PipelineResult } from "../commands/pipeline.ts";
import type { ReportResult } from "../commands/report.ts";
import type { ScaffoldResult } from "../commands/scaffold.ts";
import { breakdown } from "../lock/trial/verification.ts";
import { typedPath } from "../support/paths.ts";
import { count, listed, shorten } from "../support/text.ts";
import { findingLine } from "../tasks/report/analysis_text.ts";
import { paint } from "../tasks/report/colour.ts";
import { blocksLines, nameOfChecked } from "../tasks/report/checked.ts";
import { storageText } from "../tasks/report/storage.ts";
import {
  differenceLines,
  errorLines,
  indented,
  paintedVerdict,
  paragraphs,
  pythonLine,
  verdictParagraphs,
} from "../tasks/report/verify_text.ts";
import { belowHeading, causesOf, differenceLine, reasonLine } from "../tasks/report/wording.ts";
import { cellNumbers } from "../source/notebook/cell_names.ts";

const FINDINGS_SHOWN = 6;
const OUTPUTS_SHOWN = 20;

/** The one-screen report. */
export function pipelineText(result: PipelineResult): string {
  const { stages, storage, seed, parameter_sets: sets, refactor, reference_dir } = result;
  const plain = stages.filter((stage) => stage.plain);
  const modules = refactor.modules ??
    [...new Set(stages.map(({ stage, module = stage }) => basename(module, ".py")))];
  return paragraphs(
    ...verdictParagraphs(result.verify),
    notebookLines(result.notebooks, ({ first_cell }) => `from cell ${first_cell + 1}`),
    resultLines(result, result.notebooks),
    stepLines(result),
    [
      ...seed === null ? [] : [`Seeded with --seed ${seed}, in the package too.`],
      ...setLines(sets),
      ...plain.length
        ? [
          `In the plainer form, as scripts: ${listed(plain.map(({ stage }) => stage), 6)}, because ${
            plain[0].plain
          }.`,
        ]
        : [],
    ],
    findingLines(result.findings, "in the report"),
    refactor.asked ? [paint("bold", "Refactor"), ...indented([refactor.summary])] : [],
    table([
      [
        "Package",
        result.package && `${typedPath(result.out)} (${modules.join(", ") || "pipeline"})`,
      ],
      ["Lock test", result.lock_test],
      ["Reference", storage && `${typedPath(reference_dir!)} (${storageText(storage)})`],
      ["Python", pythonLine(result.python)],
      ...reportRows(result),
    ]),
  );
}

function stepLines({ steps }: PipelineResult): string[] {
  if (!steps) return [];
  const rows = steps.map((
    { name, needs },
  ): [string, string] => [name, needs.length ? `needs ${listed(needs, 6)}` : "needs no other"]);
  return [paint("bold", "Steps"), ...indented(table(rows))];
}

export function captureText(result: CaptureResult): string {
  const {
    execution: { failed_cell: failure, cells_run },
    artifacts,
    figures,
    files_written,
    printed,
    storage,
    parameter_sets: sets,
  } = result;
  const python: Row = ["Python", pythonLine(result.python)];
  const notebooks = notebookLines(
    result.notebooks ?? [],
    ({ reference_dir }) => reference_dir ? "locked" : "not locked",
  );
  if (!failure && result.notebooks) {
    const stopped = result.stopped ? [`${paintedVerdict("inconclusive")} - ${result.stopped}`] : [];
    return paragraphs(
      [`${paint("green", "CAPTURED")} - ${count(result.notebooks.length, "notebook")}`],
      notebooks,
      stopped,
      result.notes,
      table([python]),
    );
  }
  if (failure) {
    const heading = `${paint("red", "FAILED")} - ${failure.label ?? "the run"} stops with ${failure.ename}.${
      result.notebooks ? "" : " Nothing was locked."
    }`;
    return paragraphs([heading], indented(errorLines(failure)), notebooks, result.notes, table([python]));
  }
  const all = [...artifacts, ...figures, ...files_written, ...printed ? [printed] : []];
  const rows = all.slice(0, OUTPUTS_SHOWN).map((
    { name, summary, stable },
  ): Row => [
    shorten(name, 30),
    `${shorten(summary.text, 70)}${stable ? "" : paint("yellow", " (unstable)")}`,
  ]);
  return paragraphs(
    [`${paint("green", "CAPTURED")} - ${count(all.length, "output")}${
      all.length ? ` (${breakdown(all)})` : ""
    } from ${count(cells_run, "cell")}`],
    indented([
      ...table(rows),
      ...all.length > rows.length ? [`and ${all.length - rows.length} more, in summary.md`] : [],
    ]),
    resultLines(result),
    [
      ...setLines(sets),
      ...result.stopped ? [`${paintedVerdict("inconclusive")} - ${result.stopped}`] : [],
      ...result.notes,
    ],
    findingLines(result.runtime_findings, "with --json"),
    table([["Reference", `${typedPath(result.reference_dir!)} (${storageText(storage!)})`], python]),
  );
}

export function scaffoldText(result: ScaffoldResult): string {
  const { out, package: name, written, stages, reference_dir } = result;
  return paragraphs(
    [`Wrote the package ${paint("bold", name)} to ${typedPath(out)}: ${count(written.length, "file")}.`],
    indented(
      table(
        stages.map((
          { stage, module, plain },
        ) => [stage, plain ? `${module} (plainer form: ${plain})` : module]),
      ),
    ),
    resultLines(result),
    result.notes,
    table([["Reference", reference_dir && typedPath(reference_dir)]]),
  );
}

export function reportText(result: ReportResult): string {
  return paragraphs([`${paintedVerdict(result.verdict)} - ${result.reason}`], table(reportRows(result)));
}

export function acceptText({ accepted, remaining, also_updated, notes }: AcceptResult): string {
  const change = ({ was, now, moved_to }: AcceptResult["accepted"][number]) => {
    if (moved_to) return `still locked, as ${moved_to}`;
    return now === null ? "no longer locked" : was === now ? `new values, ${now}` : `was ${was}, now ${now}`;
  };
  // What changed inside a file or a table, which its summary does not show.
  const insideOf = ({ name, differences }: AcceptResult["accepted"][number]) =>
    indented(
      differences.filter(({ path }) => path !== name).map((one) => differenceLine(belowHeading(name, one))),
    );
  return paragraphs(
    [
      `Accepted ${count(accepted.length, "output")}:`,
      ...indented(
        table(accepted.map((one) => [one.name, change(one)])).flatMap((
          line,
          at,
        ) => [line, ...insideOf(accepted[at])]),
      ),
    ],
    remaining.length ? [`Still as it was locked: ${listed(remaining, 10)}.`] : [],
    also_updated.map((folder) => `${typedPath(folder)} locks the same notebook, and took the change too.`),
    notes,
  );
}

export function checkText({ notebooks, packages, retired, notes }: CheckResult): string {
  const all = [...notebooks, ...packages];
  const untested = retired.filter((folder) => !packages.some((one) => one.reference_dir === folder));
  const lines = all.filter(({ skipped }) => !skipped).flatMap((one) => {
    const { verdict, updated, verify } = one;
    return [
      `${updated ? paint("yellow", "UPDATED") : paintedVerdict(verdict)} ${nameOfChecked(one)} - ${
        reasonLine(verify)
      }`,
      ...indented([
        ...differenceLines(verify),
        ...causesOf(verify),
        ...blocksLines(one),
        ...verify.exceptions,
        ...verify.notes.map(String),
      ]),
    ];
  });
  const skipped = all.filter((one) => one.skipped).length;
  const updated = all.filter((one) => one.updated).length;
  const passed = all.filter(({ verdict }) => verdict === "equivalent").length;
  return paragraphs(
    [
      ...lines,
      ...untested.map((folder) => `${paint("dim", "SKIPPED")} ${typedPath(folder)} - its notebook is gone`),
      ...notes,
    ],
    [`${passed - skipped} passed, ${all.length - passed - updated} failed${
      updated ? `, ${updated} updated` : ""
    }${skipped ? `, ${skipped} skipped as unchanged since they passed` : ""}`],
  );
}

function notebookLines<One extends { path: string; needs: string[] }>(
  notebooks: One[],
  about: (one: One) => string,
): string[] {
  const rows = notebooks.map((one): Row => [
    typedPath(one.path),
    `${about(one)}${one.needs.length ? `; needs ${listed(one.needs.map((path) => basename(path)), 4)}` : ""}`,
  ]);
  return rows.length > 1 ? [paint("bold", "Notebooks, in order"), ...indented(table(rows))] : [];
}

function setLines(sets: string[]): string[] {
  return sets.length
    ? [`Also locked: the parameter ${sets.length > 1 ? "sets" : "set"} ${listed(sets, 6)}.`]
    : [];
}

/** What a lean lock holds and why, and how much of the notebook that needs. */
function resultLines(
  { results, dropped_cells, lines }: Partial<Pick<PipelineResult, "results" | "dropped_cells" | "lines">>,
  notebooks: PipelineResult["notebooks"] = [],
): string[] {
  if (!results) return [];
  const rows = results.map(({ name, cell, why }): Row => [
    name,
    `${why}${cell === null ? "" : paint("dim", ` (${cellNumbers([cell], notebooks)})`)}`,
  ]);
  const dropped = dropped_cells?.length
    ? `Dropped ${cellNumbers(dropped_cells, notebooks)}.`
    : "No cell was dropped.";
  return [
    paint("bold", "Results"),
    ...indented([
      ...table(rows),
      ...lines ? [`${count(lines.before, "line")} of code became ${lines.after}. ${dropped}`] : [],
    ]),
  ];
}

function findingLines(findings: Finding[], where: string): string[] {
  const shown = findings.filter(({ severity }) => severity !== "info").slice(0, FINDINGS_SHOWN);
  const kinds = [...new Set(findings.filter((finding) => !shown.includes(finding)).map(({ kind }) => kind))];
  const rest = kinds.length
    ? [
      paint(
        "dim",
        `${findings.length - shown.length}${shown.length ? " more" : ""} ${where}: ${listed(kinds, 8)}`,
      ),
    ]
    : [];
  return findings.length
    ? [paint("bold", "Findings"), ...indented([...shown.map(findingLine), ...rest])]
    : [];
}

type Row = [label: string, value: string | null];

function reportRows(
  { card, report_md, report_html }: Pick<ReportResult, "card" | "report_md" | "report_html">,
): Row[] {
  return [["Card", typedPath(card.png)], ["Report", `${typedPath(report_md)}, ${basename(report_html)}`]];
}

function table(rows: Row[]): string[] {
  const filled = rows.filter(([, value]) => value);
  const width = Math.max(...filled.map(([label]) => label.length));
  return filled.map(([label, value]) => `${label.padEnd(width)}  ${value}`);
}
