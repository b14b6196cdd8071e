import { dirname, join, resolve } from "node:path";
import { withAnalysis } from "../lock/project/project.ts";
import { findReference } from "../lock/reference/find_reference.ts";
import { pathOf } from "../running/record/names.ts";
import { openReference, type Reference } from "../lock/reference/reference.ts";
import { tryLockedNotebook } from "../lock/reference/locked_notebook.ts";
import { lastVerifyFolder } from "../lock/reference/pending.ts";
import { changedSince } from "../lock/trial/last_verify.ts";
import {
  EXIT_OF_VERDICT,
  undecided,
  type Verdict,
  type Verification,
  withNotes,
} from "../lock/trial/verification.ts";
import { buildReport } from "../tasks/report/report.ts";
import { type ReportFiles, writeReport } from "../tasks/report/write_report.ts";
import { UserError } from "../support/errors.ts";
import { textIfThere } from "../support/file_system.ts";
import { exists, statOf, typedPath } from "../support/paths.ts";
import { shellJoin } from "../support/text.ts";
import { withDefaults } from "../lock/options/config.ts";
import type { Result } from "../lock/options/context.ts";
import { REPORT_FLAGS, type ReportOptions } from "../lock/options/prove_flags.ts";
import type { Prose } from "../support/prose.ts";
import { fromPieces } from "../lock/trial/saved_verification.ts";

export interface ReportResult extends Result, ReportFiles {
  verdict: Verdict;
  reason: Prose;
}

/** Writes the evidence of the last verify. If anything has changed since, the verdict is `inconclusive`. */
export async function report(given: ReportOptions = {}): Promise<ReportResult> {
  const options = withDefaults(given, REPORT_FLAGS, given.reference ?? ".");
  const file = options.verify &&
    (statOf(options.verify)?.isDirectory ? join(options.verify, "verify.json") : resolve(options.verify));
  const named = file ? readVerification(file) : undefined;
  const reference = openReference(
    findReference(options.reference ?? (named?.reference_dir ? pathOf(named.reference_dir, ".") : undefined)),
  );
  const last = join(lastVerifyFolder(reference.folder), "verify.json");
  const holding = stillHolding(named ?? (exists(last) ? readVerification(last) : undefined), reference);

  // The findings and stages are those of the notebook that was locked, or none.
  const notebook = tryLockedNotebook(reference);
  const isAsLocked = notebook?.sha256 === reference.notebook.sha256;
  const fate = exists(reference.notebook.path) ? "has changed since it was locked" : "is gone";
  const verification = isAsLocked
    ? holding
    : withNotes(holding, `The notebook ${fate}, so its code was not analyzed.`);
  const analysis = isAsLocked ? await withAnalysis(notebook, reference.conditions.cwd).analysis() : undefined;
  const out = resolve(options.out ?? lastVerifyFolder(reference.folder));
  const files = await writeReport(
    out,
    buildReport({ analysis, reference, verification }),
    reference,
    dirname(file || last),
  );
  const { verdict, reason } = verification;
  const next_steps = verdict === "equivalent"
    ? [`Share ${typedPath(files.report_md)}, or open ${typedPath(files.report_html)}.`]
    : verification.next_steps;
  return { verdict, reason, ...files, next_steps };
}

function readVerification(file: string): Verification {
  try {
    const saved = fromPieces(JSON.parse(textIfThere(file)!));
    if (Object.hasOwn(EXIT_OF_VERDICT, saved.verdict)) {
      return { ...undecided(saved.verdict, "", {}), ...saved };
    }
  } catch {
    // The message below covers a missing file and a broken one.
  }
  throw new UserError(
    `${typedPath(file)} is not the result of a verify.`,
    "Make one with `nbproof verify --out DIR`.",
  );
}

function stillHolding(saved: Verification | undefined, reference: Reference): Verification {
  const changed = saved && changedSince(saved, reference);
  if (saved && !changed) return saved;
  const again = shellJoin([
    "nbproof",
    "verify",
    "--pipeline",
    saved?.pipeline || "pipeline.py:run",
    "--reference",
    typedPath(reference.folder),
  ]);
  const reason = saved
    ? `${changed} has changed since the last verify`
    : "nothing has been verified against this reference yet";
  return undecided("inconclusive", reason, {
    reference_dir: reference.folder,
    next_steps: [`Run \`${again}\`, then report again.`],
  });
}
