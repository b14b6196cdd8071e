import { resolve } from "node:path";
import { changedCells, readRecord } from "../lock/project/package_record.ts";
import { withDefaults } from "../lock/options/config.ts";
import type { Context } from "../lock/options/context.ts";
import { VERIFY_FLAGS, type VerifyOptions } from "../lock/options/prove_flags.ts";
import { configOf, workingDirectory } from "../lock/project/project.ts";
import type { Subject } from "../running/record/subject.ts";
import { findReference, referenceAbove, referenceOfPackage } from "../lock/reference/find_reference.ts";
import { tryLockedNotebook } from "../lock/reference/locked_notebook.ts";
import { openReference, type Reference } from "../lock/reference/reference.ts";
import { isSample } from "../lock/reference/sample.ts";
import { trialOnAny } from "../tasks/sample/trial_on_sample.ts";
import { EXIT, UserError } from "../support/errors.ts";
import { checkResultFile } from "../support/result_file.ts";
import { typedPath } from "../support/paths.ts";
import { listed, shellJoin } from "../support/text.ts";
import { changedFiles } from "../lock/trial/blame.ts";
import { interpreterFor } from "../lock/trial/candidate.ts";
import { saveTrial } from "../lock/trial/last_verify.ts";
import { withRecorder } from "../lock/trial/recorder.ts";
import { checkNames } from "../lock/trial/rules.ts";
import { subjectOf } from "../lock/trial/target.ts";
import { undecided, type Verification, withNotes } from "../lock/trial/verification.ts";
import { cellNumbers } from "../source/notebook/cell_names.ts";
import { joinProse, type Prose, prose } from "../support/prose.ts";
import { startsOf } from "../source/program/parts.ts";

/** Runs a pipeline and compares its outputs with a reference. The user's files end as they were. */
export function verify(given: VerifyOptions, context: Context = {}): Promise<Verification> {
  return orInvalid(async () => {
    const { reference: named, pipeline } = withDefaults(given, VERIFY_FLAGS, ".");
    const reference = openReference(findReference(named ?? referenceAbove(pipeline ?? ".")));
    const options = withDefaults(given, VERIFY_FLAGS, reference.folder, reference.notebook.path, ".");
    // What was typed wins over a default of the other kind.
    if (given.cmd && !given.pipeline) options.pipeline = undefined;
    if (given.pipeline && !given.cmd) options.cmd = undefined;
    if (options.out?.endsWith(".json")) checkResultFile("--out", options.out, /^\{\s*"verdict":/);
    const verification = withNotes(await verifyAgainst(reference, options, context), ...syncNote(reference));
    return !reference.sets.length ? verification : withNotes(
      verification,
      `This did not run the parameter sets (${
        listed(reference.sets)
      }). The lock test does, and so does --reference with a folder of sets/.`,
    );
  });
}

/** A package passes against its lock whatever has become of the notebook, and of the modules that it copied. */
function syncNote(reference: Reference): Prose[] {
  const { folder, lean, recording, conditions } = reference;
  const out = resolve(folder, isSample(reference) ? "../../.." : "../..");
  const record = isSample(reference) || referenceOfPackage(out) === folder ? readRecord(out) : undefined;
  const notebook = record && tryLockedNotebook(reference);
  const cells = notebook && changedCells(record, notebook);
  const modules = record && lean ? changedFiles(recording.modules, conditions.cwd) : [];
  const where = [
    ...cells?.length ? [cellNumbers(cells, startsOf(reference.notebook.parts))] : [],
    ...modules.map(({ name }) => name),
  ];
  if (!cells && !where.length) return [];
  const command = shellJoin(["nbproof", "sync", typedPath(out)]);
  return [
    prose(
      "The notebook has changed since the package was written",
      where.length ? prose(" (", joinProse(where, "; "), ")") : "",
      `. \`${command}\` carries that over.`,
    ),
  ];
}

/** A reference that is missing or damaged is a verdict, not an error. */
export async function orInvalid(body: () => Promise<Verification>): Promise<Verification> {
  try {
    return await body();
  } catch (error) {
    if (!(error instanceof UserError) || error.exitCode !== EXIT.noReference) throw error;
    return undecided("reference_invalid", error.problem, { next_steps: [error.nextStep] });
  }
}

async function verifyAgainst(
  reference: Reference,
  options: VerifyOptions,
  context: Context,
): Promise<Verification> {
  const { pipeline, cmd, timeout, python, allowSideEffects, out } = options;
  const label = pipeline || cmd;
  if (!label || (pipeline && cmd)) {
    throw new UserError(
      "verify needs either --pipeline or --cmd.",
      "For example: nbproof verify --pipeline pipeline.py:run --reference analysis.ipynb",
    );
  }
  const rules = { ...options, config: configOf(reference.folder, reference.notebook.path) };
  checkNames(rules, reference);
  const subject: Subject = cmd ? { kind: "command", line: cmd } : subjectOf(label, reference);
  if (isSample(reference) && options.challenge) {
    throw new UserError("--challenge varies the full data.", "Pass --reference with the full reference.");
  }
  const cwd = options.cwd ? workingDirectory(options.cwd) : reference.conditions.cwd;
  const interpreter = await interpreterFor(reference, python, subject, context);
  return withRecorder(context, async (recorder) => {
    const setup = { recorder, interpreter, rules, label, activity: `running ${label}`, allowSideEffects };
    const tried = await trialOnAny(reference, { ...subject, timeout }, setup, { cwd });
    const challenge = options.challenge ? await import("../tasks/challenge/mod.ts") : undefined;
    const final = await challenge?.challenged(tried, reference, setup) ?? tried;
    return saveTrial(reference, final, out && resolve(out));
  });
}
