import { dirname, resolve } from "node:path";
import type { WrittenStep } from "../generate/request.ts";
import type { PathOfPackage } from "../generate/paths/types.ts";
import { defaultPackageFolder, referenceOfPackage } from "../lock/reference/find_reference.ts";
import { checkRoomForReference } from "../lock/reference/save.ts";
import { exposureNotes } from "../lock/reference/privacy.ts";
import { partedNotes } from "../lock/reference/siblings.ts";
import { sampleOf } from "../lock/reference/sample.ts";
import { isHeldBack } from "../tasks/sample/hold_back.ts";
import type { Sampled } from "../tasks/sample/mod.ts";
import { type ExecutionJson, executionOf } from "../tasks/proof/execution.ts";
import { notebooksNamed } from "../lock/project/order.ts";
import { isSearched, openProject, type Project } from "../lock/project/project.ts";
import { withRecorder } from "../lock/trial/recorder.ts";
import type { DraftOptions } from "../tasks/proof/draft.ts";
import type { Agent } from "../tasks/refactor/agents.ts";
import { prove } from "../tasks/proof/prove.ts";
import { undecided, type Verification, withNotes } from "../lock/trial/verification.ts";
import { prepareCard } from "../tasks/report/card_png.ts";
import type { RefactorSummary } from "../tasks/report/refactor_summary.ts";
import { buildReport, type Report } from "../tasks/report/report.ts";
import { evidenceFolder, type ReportFiles, writeReport } from "../tasks/report/write_report.ts";
import { type MendJson, mendsJson } from "../source/program/mends/mend.ts";
import { picked } from "../support/collections.ts";
import { UserError } from "../support/errors.ts";
import { withFolder } from "../support/file_system.ts";
import { statOf, typedPath } from "../support/paths.ts";
import { shellJoin } from "../support/text.ts";
import { withDefaults } from "../lock/options/config.ts";
import type { Context, Result } from "../lock/options/context.ts";
import { PIPELINE_FLAGS, type PipelineOptions } from "../lock/options/prove_flags.ts";
import { prose } from "../support/prose.ts";

const TRY_LEAN = "For a small package with only the results and the code that they need, add --lean.";

const FROM_REPORT = [
  "verdict",
  "reason",
  "notebooks",
  "locked",
  "execution",
  "findings",
  "stages",
  "storage",
  "seed",
  "parameter_sets",
  "results",
  "dropped_cells",
  "lines",
  "verify",
] as const;

/** What `pipeline` did and found. */
export interface PipelineResult extends Result, ReportFiles, Pick<Report, (typeof FROM_REPORT)[number]> {
  notebook: string;
  out: string;
  /** The import name. Null when no package was written. */
  package: string | null;
  reference_dir: string | null;
  python: { path: string; why: string; version: string };
  /** The shell command that runs the generated test. */
  lock_test: string | null;
  /** The files that a lean package reads and writes, each with its keyword. */
  paths: PathOfPackage[];
  /** In an order that runs. Null without `--steps`. */
  steps: WrittenStep[] | null;
  /** Files in `out` that the user had changed, and that stay as they are. */
  kept: string[];
  refactor: RefactorSummary;
  /** What `--revive` changed in the notebook's surroundings. */
  mends: MendJson[];
  /** What the package's sample holds, if it has one. */
  sample: Sampled["sample"] | null;
}

/** Locks a notebook's outputs, writes it as a package, and proves that the package gives the same. Several notebooks, or a folder, become one package. */
export async function pipeline(
  notebooks: string | string[],
  given: PipelineOptions = {},
  context: Context = {},
): Promise<PipelineResult> {
  const [named, paths] = [[notebooks].flat(), notebooksNamed([notebooks].flat())];
  const options = withDefaults(given, PIPELINE_FLAGS, paths[0]);
  // What was typed wins over a default of the other kind.
  if (given.agent && !given.agentCommand) options.agentCommand = undefined;
  const out = resolve(options.out ?? defaultPackageFolder(named.length > 1 ? dirname(paths[0]) : named[0]));
  if (statOf(out)?.isFile) throw new UserError(`${typedPath(out)} is a file.`, "Pass --out with a folder.");
  checkRoomForReference(referenceOfPackage(out));
  const agent = options.refactor ? (await import("../tasks/refactor/mod.ts")).agentOf(options) : undefined;
  const opened = await openProject(paths, referenceOfPackage(out), options, context);
  const placed = isSearched(options)
    ? await (await import("../tasks/revival/revive.ts")).revived(opened, context)
    : opened;
  if (options.predict) {
    await (await import("../lock/reference/predictions.ts")).predictionsIn(
      await placed.analysis(),
      options.predict,
    );
  }
  if (options.contract) {
    await (await import("../running/environment/pandera.ts")).checkPandera(placed.interpreter);
  }
  return await packageProject(placed, { ...options, out }, context, agent);
}

/** The same, for a project that is open. */
export async function packageProject(
  placed: Project,
  options: DraftOptions,
  context: Context,
  agent?: Agent,
): Promise<PipelineResult> {
  const { out } = options;
  const needsSample = options.sample || options.mask || sampleOf({ folder: referenceOfPackage(out) }) ||
    isHeldBack(out);
  const sampling = needsSample
    ? (await import("../tasks/sample/mod.ts")).startSampling(placed, out, options)
    : undefined;
  return await withRecorder(context, async (recorder) => {
    const proving = withFolder(out, () => prove(placed, recorder, { ...options, hasSample: !!sampling }));
    // These take a moment to load, which the notebook's run hides.
    placed.analysis().then(async () => (await import("../generate/mod.ts")).prepareFormatter(options.lean))
      .then(
        prepareCard,
      )
      .catch(() => {});
    const { project, captures, reference, draft, ...proof } = await proving;
    const execution = await executionOf(captures, project);
    const sampled = reference && draft && await sampling?.lock(project, recorder, reference, draft.source);
    const onFull = proof.verification ?? unrunnable(execution);
    // A pass on the sample adds nothing to the verdict, and a failure there takes a pass away.
    const ofDraft = onFull.verdict === "equivalent" && sampled?.failure || onFull;
    const drafted = { out, package: draft?.package, reference, verification: ofDraft };
    const refactored = agent &&
      await (await import("../tasks/refactor/mod.ts")).refactor(agent, project, recorder, drafted, options);
    const written = draft &&
      (await import("../generate/mod.ts")).withWorkflowAtRoot(draft, out, context.mayWrite);
    const notes = [
      ...project.notes ?? [],
      ...captures.flatMap(({ notes }) => notes),
      ...proof.notes ?? [],
      ...reference ? [...partedNotes(reference), ...exposureNotes(reference)] : [],
      ...written?.lean?.notes ?? [],
      ...sampled?.notes ?? [],
    ];
    const verification = withNotes(refactored?.verification ?? ofDraft, ...notes);
    const refactor = refactored?.refactor ??
      { asked: false, applied: false, summary: "no refactor was asked for" };

    const python = { ...project.interpreter, version: captures[0].ran.recording.environment.python };
    const analysis = await project.analysis();
    const report = buildReport({
      analysis,
      reference: refactored?.reference ?? reference,
      verification,
      execution,
      python,
      written,
      refactor,
    });
    const files = await writeReport(evidenceFolder(out), report, refactored?.reference ?? reference);
    context.signal?.throwIfAborted();
    const isProven = report.verdict === "equivalent";
    return {
      ...picked(report, FROM_REPORT),
      notebook: project.notebook.path,
      out,
      package: written?.package ?? null,
      reference_dir: reference?.folder ?? null,
      python,
      lock_test: written
        ? `${shellJoin(["cd", typedPath(out)])} && ${shellJoin([python.path, "-m", "pytest"])}`
        : null,
      paths: written?.paths ?? [],
      steps: written?.steps ?? null,
      kept: written?.kept ?? [],
      ...files,
      refactor,
      mends: mendsJson(project.mends),
      sample: sampled?.sample ?? null,
      next_steps: [
        ...refactored?.next_steps ?? [],
        ...isProven ? [] : verification.next_steps,
        ...written && (isProven || written.kept.length) ? written.next_steps : [],
        ...isProven && !report.results ? [TRY_LEAN] : [],
      ],
    };
  }).finally(sampling?.end);
}

function unrunnable({ failed_cell, hint }: ExecutionJson): Verification {
  const reason = prose(
    "the notebook does not run top to bottom: ",
    failed_cell?.label ?? "it",
    ` stops with ${failed_cell?.ename}`,
  );
  return undecided("reference_invalid", reason, { error: failed_cell, next_steps: hint ? [hint] : [] });
}
