// The first release kept no record in git. Its lines cannot be told from the owner's, so every edit is a conflict.
import { join } from "node:path";
import type { Context } from "../lock/options/context.ts";
import type { SyncOptions } from "../lock/options/prove_flags.ts";
import { lockedNotebook } from "../lock/reference/locked_notebook.ts";
import type { Reference } from "../lock/reference/reference.ts";
import { withRecorder } from "../lock/trial/recorder.ts";
import type { Verification } from "../lock/trial/verification.ts";
import { EXIT, UserError } from "../support/errors.ts";
import { recapture } from "../tasks/proof/recapture.ts";
import { verify } from "./verify.ts";

/** Verifies the package in `source`. With `resolved`, it first locks the notebook again. Undefined at a conflict. */
export async function syncByHand(
  source: string,
  reference: Reference,
  { resolved, ...options }: SyncOptions,
  context: Context,
): Promise<Verification | undefined> {
  if (!resolved && lockedNotebook(reference).sha256 !== reference.notebook.sha256) return undefined;
  if (resolved && !await withRecorder(context, (recorder) => recapture(reference, options, recorder))) {
    throw new UserError(
      "The notebook does not run top to bottom, so the lock is as it was.",
      "`nbproof check` shows where it stops.",
      EXIT.noReference,
    );
  }
  const { python, allowSideEffects } = options;
  const pipeline = `${join(source, "pipeline.py")}:run`;
  return await verify(
    { pipeline, reference: reference.folder, strict: true, python, allowSideEffects },
    context,
  );
}
