import { resolve } from "node:path";
import { analyzeNotebook } from "../lock/findings/analyze_notebook.ts";
import { FINDING_KINDS, type FindingKind } from "../lock/findings/finding.ts";
import { readNotebook } from "../source/notebook/read.ts";
import { type Analyses, type AnalysisJson, analysisJson, summaryOf } from "../tasks/report/analysis_json.ts";
import { formatForPrograms } from "../tasks/report/analysis_formats.ts";
import { writeAtomically } from "../support/atomic_write.ts";
import { asUserError, UserError } from "../support/errors.ts";
import { realPath, statOf, typedPath } from "../support/paths.ts";
import { shellJoin } from "../support/text.ts";
import { ANALYZE_FLAGS, type AnalyzeOptions } from "../lock/options/analyze_flags.ts";
import { withDefaults } from "../lock/options/config.ts";
import type { Context, Result } from "../lock/options/context.ts";

/** For one file, its analysis. For folders or several files, the analyses and the files that could not be read. */
export type AnalyzeResult = (AnalysisJson | Analyses) & Result;

/** Finds hidden state and other hazards in notebooks, without running them. */
export async function analyze(
  paths: readonly string[],
  options: AnalyzeOptions = {},
  context: Context = {},
): Promise<AnalyzeResult> {
  const { out, format } = withDefaults(options, ANALYZE_FLAGS, ...paths.slice(0, 1));
  const isOneFile = paths.length === 1 && !statOf(paths[0])?.isDirectory;
  const files = isOneFile
    ? [resolve(paths[0])]
    : (await import("../source/notebook/find_notebooks.ts")).findNotebooks(paths);
  if (out) checkOut(out, files);
  const found = isOneFile
    ? await analyzeFile(files[0], options)
    : await analyzeFiles(files, options, context);
  const result = { ...found, next_steps: nextSteps(found) };
  if (out) writeAtomically(out, `${formatForPrograms(result, format)}\n`);
  return result;
}

function checkOut(out: string, files: string[]): void {
  if (
    /\.(?:ipynb|py)$/i.test(out) || files.some((file) => realPath(file) === realPath(out)) ||
    statOf(out)?.isDirectory
  ) {
    throw new UserError(
      `--out ${out} names a notebook or a folder.`,
      "Give it a file such as findings.json.",
    );
  }
}

async function analyzeFile(path: string, options: AnalyzeOptions): Promise<AnalysisJson> {
  const ignored = ignoredKinds(path, options);
  const analysis = await analyzeNotebook(readNotebook(path));
  return analysisJson({
    ...analysis,
    findings: analysis.findings.filter(({ kind }) => !ignored.includes(kind)),
  });
}

function ignoredKinds(path: string, options: AnalyzeOptions): string[] {
  const { ignore = [] } = withDefaults(options, ANALYZE_FLAGS, path);
  const unknown = ignore.find((kind) => !FINDING_KINDS.includes(kind as FindingKind));
  if (unknown === undefined) return ignore;
  throw new UserError(
    `\`${unknown}\` is not a kind of finding to ignore.`,
    `The kinds are ${FINDING_KINDS.join(", ")}.`,
  );
}

async function analyzeFiles(
  files: string[],
  options: AnalyzeOptions,
  { signal }: Context,
): Promise<Analyses> {
  const notebooks: AnalysisJson[] = [];
  const unreadable: Analyses["unreadable"] = [];
  for (const path of files) {
    // A bad setting is no fault of one file, so it stops them all.
    ignoredKinds(path, options);
    // Lets Ctrl-C be heard.
    await new Promise((resume) => setTimeout(resume));
    signal?.throwIfAborted();
    try {
      notebooks.push(await analyzeFile(path, options));
    } catch (error) {
      const { message, nextStep } = asUserError(error);
      unreadable.push({ path, error: message, next_step: nextStep });
    }
  }
  return { notebooks, unreadable, summary: summaryOf(notebooks.flatMap(({ findings }) => findings)) };
}

function nextSteps(found: AnalysisJson | Analyses): string[] {
  const command = (verb: string, { notebook }: AnalysisJson, ...rest: string[]) =>
    `\`${shellJoin(["nbproof", verb, typedPath(notebook.path), ...rest])}\``;
  const { error, warning } = found.summary.findings;
  const silence = error + warning ? ["To accept a finding, add `# nbproof: ignore[KIND]` to its cell."] : [];
  if ("notebooks" in found) {
    const worst = found.notebooks.find(({ summary }) => summary.findings.error) ?? found.notebooks[0];
    const look = worst
      ? `See all the findings and the stages of one notebook with ${command("analyze", worst)}.`
      : "Name a notebook, or a folder that holds .ipynb files or .py files with `# %%` cells.";
    return [...new Set(found.unreadable.map((file) => file.next_step)), look, ...silence];
  }
  if (found.notebook.language !== "python") {
    return ["Name a Python notebook: no other is analyzed."];
  }
  const copy = typedPath(found.notebook.path).replace(/(\.\w+)?$/, "-repaired$1");
  const canMove = found.findings.some(({ kind, cells }) => kind === "use_before_def" && cells.length > 1);
  return [
    ...canMove
      ? [`Put the cells in an order that runs with ${command("repair", found, "--out", copy)}.`]
      : [],
    error
      ? "Fix the errors: each one stops a top-to-bottom run."
      : `Lock the outputs and draft a package with ${
        command("pipeline", found)
      }. Add \`--lean\` for only the results.`,
    ...found.predictions && !error
      ? [
        `To score new rows as \`${found.predictions}\` was scored, use ${
          command("pipeline", found, "--predict", found.predictions)
        }.`,
      ]
      : [],
    ...silence,
  ];
}
