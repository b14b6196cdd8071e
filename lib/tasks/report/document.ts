import { basename } from "node:path";
import { categoryOf } from "../../lock/findings/finding.ts";
import type { Difference, Outcome, TableChange } from "../../lock/compare/outcome.ts";
import { challengeLines } from "../../lock/trial/challenge_result.ts";
import { failuresOf, outcomesOf } from "../../lock/trial/verification.ts";
import { count, listed } from "../../support/text.ts";
import type { Report } from "./report.ts";
import { storageText } from "./storage.ts";
import { errorLines } from "./verify_text.ts";
import { causesOf, failureHeading, largestChange, leftOutOf, tableLine } from "./wording.ts";
import { cellNumbers } from "../../source/notebook/cell_names.ts";
import type { Prose } from "../../support/prose.ts";

const FILES_DRAWN = 8;
const SIDES = ["where", "reference", "candidate"];

/** A part of the full report. Its strings are plain text, in which only `code` has a meaning. */
export type Block =
  | { text: string }
  | { list: string[] }
  | { code: string }
  | { columns: string[]; rows: string[][]; caption?: string }
  /** The files of a changed figure's pictures, by what each shows. */
  | { sides: Record<string, string> }
  | { pictures: Picture[] }
  | { flow: { path: string; reads: string[]; writes: string[] }[] }
  | { stages: Report["stages"] };

export interface Picture {
  caption: string;
  /** In base64. */
  png: string;
}

export interface Section {
  heading: string;
  blocks: Block[];
  /** How many rows or items it has. */
  size?: number;
  /** A reviewer opens it only if they want to know more. */
  isFolded?: boolean;
}

export function titleOf({ notebook, notebooks }: Report): string {
  return notebooks.length > 1
    ? `${basename(notebooks[0].path)} and ${count(notebooks.length - 1, "more notebook")}`
    : basename(notebook.path);
}

/** What the full report says below its verdict, for Markdown and HTML alike. */
export function sectionsOf(report: Report, previews: Block[] = []): Section[] {
  const { verify, findings, stages, outputs, refactor, results } = report;
  const section = (heading: string, blocks: Block[]): Section[] => blocks.length ? [{ heading, blocks }] : [];
  const list = (heading: string, items: Prose[]): Section[] =>
    items.length ? [{ heading, blocks: [{ list: items.map(String) }], size: items.length }] : [];
  const table = (heading: string, columns: string[], rows: string[][], ...before: Block[]): Section[] =>
    rows.length ? [{ heading, blocks: [...before, { columns, rows }], size: rows.length }] : [];
  const open = [
    ...section("The error", verify.error ? [{ code: errorLines(verify.error).join("\n") }] : []),
    ...section("Results", previews),
    ...section("What differs", differenceBlocks(failuresOf(verify))),
    ...list("Challenge", challengeLines(verify.challenge)),
    ...list("Where to look", causesOf(verify)),
    ...list("What to do", report.verdict === "equivalent" ? [] : verify.next_steps),
    ...list("Exceptions", verify.exceptions),
    ...list("Refactor", refactor?.asked ? refactor.summary.split("\n") : []),
    ...section("Notebooks and files", flowOf(report)),
  ];
  const folded = [
    ...table(
      "Why these are the results",
      ["result", "from", "why"],
      results?.map((
        { name, cell, why },
      ) => [name, cell === null ? "" : String(cellNumbers([cell], report.notebooks)), why]) ?? [],
    ),
    ...table(
      "The same only by value",
      SIDES,
      outcomesOf(verify).flatMap(({ by_value }) => by_value ? [rowOf(by_value)] : []),
    ),
    ...list("Left out", [...leftOutOf(verify)].map(([why, items]) => `${why}: ${listed(items, 50)}`)),
    ...list("Notes", verify.notes),
    ...section("What the refactor changed", refactor?.diff ? [{ code: refactor.diff }] : []),
    ...table(
      "Findings",
      ["category", "severity", "kind", "what"],
      findings.map(({ kind, severity, message }) => [categoryOf(kind), severity, kind, String(message)]),
    ),
    ...table(
      "Stages",
      ["stage", "cells", "takes", "gives", "form"],
      stages.map((stage) => stageRow(stage, report)),
      { stages },
    ),
    ...table("Outputs", ["output", "kind", "in the reference", "result"], outputs.map(outputRow)),
    ...section("The run", [{ columns: ["what", "value"], rows: runRows(report) }]),
    ...list("Limits of the proof", report.limits),
  ];
  return [...open, ...folded.map((one) => ({ ...one, isFolded: true }))];
}

/** One table of all that changed, then the rows and columns of each changed table, and the pictures of each changed figure. */
function differenceBlocks(failures: Outcome[]): Block[] {
  const rows = failures.flatMap(({ name, label = "", detail, drift, differences, difference_count }) => {
    const more = difference_count - differences.length;
    const own = drift?.pixels || !differences.length ? [[name, "", detail]] : differences.map(rowOf);
    return [...own, ...more > 0 && differences.length ? [[name, "", `${more} more`]] : []]
      .map((row) => [String(label), ...row]);
  });
  return [
    ...rows.length ? [{ columns: ["from", ...SIDES], rows }] : [],
    ...failures.flatMap(({ tables = [] }) => tables).flatMap(tableBlocks),
    ...failures.flatMap((outcome) =>
      outcome.images ? [{ text: failureHeading(outcome) }, { sides: outcome.images }] : []
    ),
  ];
}

function tableBlocks(table: TableChange): Block[] {
  const rows = table.columns.map((column) => [column.name, `${column.rows}`, largestChange(column)]);
  return [
    { text: tableLine(table) },
    ...rows.length ? [{ columns: ["column", "rows changed", "by"], rows }] : [],
  ];
}

function rowOf({ path, reference, candidate }: Difference): string[] {
  return [path, reference, candidate];
}

function flowOf({ notebooks }: Report): Block[] {
  const few = (files: string[]) =>
    files.length > FILES_DRAWN
      ? [...files.slice(0, FILES_DRAWN - 1), `${files.length - FILES_DRAWN + 1} more`]
      : files;
  const flow = notebooks.map(({ path, reads, writes }) => ({
    path: basename(path),
    reads: few(reads),
    writes: few(writes),
  }));
  return flow.some(({ reads, writes }) => reads.length || writes.length) ? [{ flow }] : [];
}

function stageRow(
  { stage, cells, inputs, outputs, plain }: Report["stages"][number],
  { notebooks }: Report,
): string[] {
  return [
    stage,
    String(cellNumbers(cells, notebooks)),
    listed(inputs, 8),
    listed(outputs, 8),
    plain ? `plainer: ${plain}` : "function",
  ];
}

function outputRow({ name, kind, summary, status, detail }: Report["outputs"][number]): string[] {
  return [name, kind, summary, status === "differs" ? status : detail || status.replace("_", " ")];
}

function runRows(report: Report): string[][] {
  const {
    notebook,
    execution: { status, cells_run, code_cells },
    python,
    environment,
    storage,
    verify,
    seed,
    runs,
  } = report;
  const pairs = (values: object = {}, between = " ") =>
    Object.entries(values).map((pair) => pair.join(between)).join(", ");
  return [
    ["notebook", notebook.path],
    ["sha256", notebook.sha256],
    [
      "top to bottom",
      status === "ok"
        ? `all ${count(code_cells, "cell")} ran, in ${count(runs, "run")}`
        : `stopped after ${cells_run} of ${count(code_cells, "cell")}`,
    ],
    ["pipeline", verify.pipeline && `${verify.pipeline}${verify.strict ? ", compared strictly" : ""}`],
    ["seed", seed === null ? "" : `${seed}, from --seed`],
    ["parameters", Object.keys(report.parameters).length ? JSON.stringify(report.parameters) : ""],
    ["parameter sets", report.parameter_sets.join(", ")],
    ["Python", [python.version, python.path, python.why].filter(Boolean).join(", ")],
    ["packages", pairs(environment?.packages.direct)],
    ["their dependencies", pairs(environment?.packages.indirect)],
    ["machine", pairs(environment?.machine, ": ")],
    ["reference", storage ? storageText(storage) : ""],
    ["nbproof", report.nbproof],
  ].filter(([, value]) => value);
}
