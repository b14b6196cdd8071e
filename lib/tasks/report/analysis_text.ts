import { categoryOf, type Finding } from "../../lock/findings/finding.ts";
import { groupBy } from "../../support/collections.ts";
import type { Stage } from "../../source/program/graph.ts";
import { typedPath } from "../../support/paths.ts";
import { count, listed } from "../../support/text.ts";
import type { Analyses, AnalysisJson, Summary } from "./analysis_json.ts";
import { paint } from "./colour.ts";
import { cellNumbers } from "../../source/notebook/cell_names.ts";

const COLOURS = { error: "red", warning: "yellow", info: "dim" } as const;

/** For one notebook, every finding and the stages. For several, the errors and warnings, a line each. */
export function analysisText(result: AnalysisJson | Analyses): string {
  return ("notebooks" in result ? manyLines(result) : oneLines(result)).join("\n");
}

function oneLines({ notebook, summary, findings, stages, results }: AnalysisJson): string[] {
  const name = paint("bold", typedPath(notebook.path));
  if (notebook.language !== "python") {
    return [`${name}: not analyzed, its language is ${notebook.language}`];
  }
  const verdict = summary.predicts_top_to_bottom_failure
    ? [paint("red", "A top-to-bottom run will fail.")]
    : [];
  return [
    `${name}: ${count(notebook.code_cells, "code cell")}, ${tally(summary)}`,
    ...verdict,
    ...[...groupBy(findings, ({ kind }) => categoryOf(kind))].flatMap(([category, own]) => [
      "",
      paint("bold", category),
      ...own.map((finding) => `  ${findingLine(finding)}`),
    ]),
    ...stages.length ? ["", paint("bold", "proposed stages"), ...stages.map(stageLine)] : [],
    ...results.length ? ["", paint("bold", "proposed results, for --lean"), ...resultLines(results)] : [],
  ];
}

function manyLines({ notebooks, unreadable, summary }: Analyses): string[] {
  const failing = notebooks.filter(({ summary }) => summary.predicts_top_to_bottom_failure).length;
  const notes = [
    ...failing ? [`${failing} will fail top to bottom`] : [],
    ...unreadable.length ? [`${count(unreadable.length, "file")} could not be read`] : [],
  ];
  return [
    ...notebooks.flatMap(({ notebook, findings }) =>
      findings.filter(({ severity }) => severity !== "info").map((finding) =>
        `${paint("bold", typedPath(notebook.path))}:${finding.file_line}: ${findingLine(finding)}`
      )
    ),
    ...unreadable.map(({ error }) => `${paint("red", "unreadable")}: ${error}`),
    [`${count(notebooks.length, "notebook")}: ${tally(summary)}`, ...notes].join("; "),
  ];
}

export function findingLine({ severity, kind, message }: Finding): string {
  return `${paint(COLOURS[severity], severity)} ${kind}: ${message}`;
}

function stageLine({ stage, cells, inputs, outputs }: Stage): string {
  const flow = [["takes", inputs], ["gives", outputs]] as const;
  const parts = flow.filter(([, names]) => names.length).map(([verb, names]) => `${verb} ${listed(names)}`);
  return `  ${stage.padEnd(9)}${[cellNumbers(cells), ...parts].join("; ")}`;
}

function resultLines(results: AnalysisJson["results"]): string[] {
  return [...groupBy(results, ({ why }) => why)].map(([why, own]) => {
    const names = own.map(({ name, kind, cell }) =>
      kind === "printed" ? String(cellNumbers([cell ?? 0])) : name
    );
    return `  ${listed(names, Infinity)}: ${why}`;
  });
}

function tally({ findings: { error, warning, info } }: Summary): string {
  return error + warning + info
    ? `${count(error, "error")}, ${count(warning, "warning")}, ${info} info`
    : "no findings";
}
