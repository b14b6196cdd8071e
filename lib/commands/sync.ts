import { join, resolve } from "node:path";
import { changedCells, readRecord, RECORD_FILE } from "../lock/project/package_record.ts";
import { type Conflict, MergeConflict } from "../generate/project/conflict.ts";
import { withDefaults } from "../lock/options/config.ts";
import type { Context, Result } from "../lock/options/context.ts";
import { SYNC_FLAGS, type SyncOptions } from "../lock/options/prove_flags.ts";
import { editsToFollow } from "../tasks/proof/edits.ts";
import { reopenProject } from "../tasks/proof/recapture.ts";
import { referenceOfPackage, sourceOfPackage } from "../lock/reference/find_reference.ts";
import { isReference, openReference, type Reference } from "../lock/reference/reference.ts";
import { isSample, sampleOf } from "../lock/reference/sample.ts";
import { holdTheSame, partedNotes } from "../lock/reference/siblings.ts";
import { unique } from "../support/collections.ts";
import { UserError } from "../support/errors.ts";
import { exists, typedPath } from "../support/paths.ts";
import { count, shellJoin } from "../support/text.ts";
import {
  stoppedBySideEffects,
  type Verdict,
  type Verification,
  withNotes,
} from "../lock/trial/verification.ts";
import { lockedPaths } from "../lock/reference/locked_notebook.ts";
import { withUndo } from "../running/record/files/provisional.ts";
import { packageProject } from "./pipeline.ts";
import { syncByHand } from "./sync_by_hand.ts";
import { cellNumbers, homesOf } from "../source/notebook/cell_names.ts";
import { type Prose, prose } from "../support/prose.ts";
import { startsOf } from "../source/program/parts.ts";
import type { NotebookStart } from "../source/notebook/notebook.ts";

export interface SyncResult extends Result {
  verdict: Verdict;
  reason: Prose;
  /** Where each notebook starts, if there are several. The indices below count through all of them. */
  notebooks: NotebookStart[];
  /** The indices of the cells that are new or edited. */
  changed_cells: number[];
  /** The outputs that are locked with another value now, or only now. */
  changed_outputs: string[];
  /** The files that hold lines of the owner's. */
  kept: string[];
  conflicts: Conflict[];
  /** On the files that were put back. */
  notes: string[];
  /** Null after a conflict. */
  verify: Verification | null;
}

/** Carries a notebook's edits into its package, keeps the owner's edits there, locks again and verifies. */
export async function sync(
  folder: string,
  given: SyncOptions = {},
  context: Context = {},
): Promise<SyncResult> {
  // The notebook's files stay only if the package now gives them too.
  const { value, notes } = await withUndo(
    context,
    (undoing) => followNotebook(resolve(folder), given, undoing),
    ({ verdict }) => verdict === "equivalent",
  );
  return { ...value, notes };
}

async function followNotebook(
  out: string,
  given: SyncOptions,
  context: Context,
): Promise<Omit<SyncResult, "notes">> {
  const [record, again] = [readRecord(out), shellJoin(["nbproof", "sync", typedPath(out)])];
  const source = sourceOfPackage(out);
  if (!record && (!source || exists(join(out, RECORD_FILE)))) {
    throw new UserError(
      `${typedPath(out)} has no whole ${RECORD_FILE}, which tells what nbproof wrote there.`,
      "Give a package's folder. Restore that file, or write the package again with `nbproof pipeline --force`.",
    );
  }
  const before = lockedIn(out);
  const { resolved, ...options } = withDefaults(given, SYNC_FLAGS, before.folder, before.notebook.path);
  const gone = lockedPaths(before).find((path) => !exists(path));
  if (gone) {
    throw new UserError(
      `There is nothing to follow: ${typedPath(gone)} is gone.`,
      "Edit the package itself. `nbproof check` tests it, and `nbproof accept` takes a change that you meant.",
    );
  }
  const opened = await reopenProject(before, options, context);
  const changed_cells = record && changedCells(record, opened.notebook) || [];
  const notebooks = homesOf(opened.notebook);
  const unchanged = { notebooks, changed_cells, changed_outputs: [], kept: [], conflicts: [] };
  const ending = (verify: Verification) => (
    { verdict: verify.verdict, reason: verify.reason, ...unchanged, verify, next_steps: verify.next_steps }
  );
  const { effects } = before.recording;
  if (effects.length && !options.allowSideEffects) {
    return ending(stoppedBySideEffects(effects, startsOf(before.notebook.parts), {}));
  }
  if (!record) {
    const verify = source && await syncByHand(source, before, { ...options, resolved }, context);
    return verify
      ? { ...ending(verify), changed_outputs: changedOutputs(before, openReference(before.folder)) }
      : {
        verdict: "differs",
        reason:
          `the notebook has changed, and without ${RECORD_FILE} nbproof cannot tell your lines from its own`,
        ...unchanged,
        verify: null,
        next_steps: [
          `Carry the notebook's edits into the package by hand, then run \`${again} --resolved\`.`,
          "Or write the package again with `nbproof pipeline --force`, which keeps a copy of each file that it replaces.",
        ],
      };
  }
  const project = {
    ...opened,
    follows: await editsToFollow(opened, { out, record, lock: before }, resolved),
  };
  try {
    const { package: name, env, engine, level, plain } = record;
    const form = { package: name, env, engine, form: { level, plain }, merge: { isResolved: !!resolved } };
    const made = await packageProject(project, {
      ...project.options,
      repeat: before.capture.repeat,
      lean: !!before.lean,
      keep: before.lean?.keep,
      ...form,
      out,
    }, context);
    if (!made.package) return ending(made.verify);
    const after = openReference(before.folder);
    return {
      ...ending(withNotes(made.verify, ...partedNotes(after))),
      changed_outputs: isSample(before) ? [] : changedOutputs(before, after),
      kept: made.kept,
      next_steps: made.verdict === "equivalent"
        ? [`Review ${typedPath(out)}, and commit it with the notebook.`]
        : [
          "The notebook's edits are merged and locked, but the package's results are others.",
          ...made.verify.next_steps,
        ],
    };
  } catch (error) {
    if (!(error instanceof MergeConflict)) throw error;
    const { conflicts } = error;
    const cells = unique(conflicts.flatMap(({ cells }) => cells));
    return {
      verdict: "differs",
      reason: prose(
        `${count(conflicts.length, "conflict")} with your edits`,
        cells.length ? prose(", from ", cellNumbers(cells, notebooks)) : "",
        ", so the package is as it was",
      ),
      ...unchanged,
      conflicts,
      verify: null,
      next_steps: [
        conflicts.some(({ breaks }) => breaks)
          ? `Run \`${again} --resolved\` to merge all the same, and then mend those lines.`
          : `Carry those edits into the package by hand, then run \`${again} --resolved\`.`,
      ],
    };
  }
}

/** Git leaves out the full reference of a package that has a sample. The sample's then tells how it was captured. */
function lockedIn(out: string): Reference {
  const folder = referenceOfPackage(out);
  const sample = isReference(folder) ? undefined : sampleOf({ folder });
  return sample ? { ...sample, folder } : openReference(folder);
}

function changedOutputs(before: Reference, after: Reference): string[] {
  return after.recording.outputs.filter((output) =>
    !before.recording.outputs.some((old) =>
      old.name === output.name && (output.unstable || holdTheSame(old, output))
    )
  ).map(({ name }) => name);
}
