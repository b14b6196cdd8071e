import { type Attempt, type Proving, retried } from "./attempt.ts";
import { isEdited, writeDraft } from "./draft.ts";

const MOST_TRIES = 6;

/** Joins steps until they are proven: first around each value that cannot be saved, and at last each notebook's. */
export async function inCoarserSteps(proving: Proving, first: Attempt): Promise<Attempt> {
  const { project, scope, options } = proving;
  let attempt = first;
  for (let tries = 1; !isEdited(attempt.draft) && !attempt.draft.form.steps?.unparted; tries++) {
    const failed = attempt.trial.verification.proofs?.find(({ kind, passed }) => kind === "steps" && !passed);
    if (!failed) break;
    const { form, form: { steps: { unpassable = [] } = {} } } = attempt.draft;
    const isNew = failed.unpassable && !unpassable.includes(failed.unpassable) && tries < MOST_TRIES;
    const steps = isNew && failed.unpassable ? { unpassable: [...unpassable, failed.unpassable] } : {
      unparted: failed.unpassable
        ? `\`${failed.unpassable}\` cannot be saved to a file`
        : "its stages do not give the same results when they run apart",
    };
    attempt = await retried(
      proving,
      attempt,
      await writeDraft(project, attempt.captures, scope, options, { ...form, steps }),
    );
  }
  return attempt;
}
