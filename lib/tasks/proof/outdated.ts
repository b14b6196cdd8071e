import type { Project } from "../../lock/project/project.ts";
import { isReference, openReference, type Reference, setsOf } from "../../lock/reference/reference.ts";
import { UserError } from "../../support/errors.ts";
import { typedPath } from "../../support/paths.ts";
import { listed } from "../../support/text.ts";
import { judge } from "../../lock/trial/judge.ts";
import { saveTrial } from "../../lock/trial/last_verify.ts";
import { notebookRules } from "../../lock/trial/rules.ts";
import { failuresOf, stoppedBySideEffects, type Verification } from "../../lock/trial/verification.ts";
import type { Capture, Captures } from "./capture.ts";
import { homesOf } from "../../source/notebook/cell_names.ts";
import { prose } from "../../support/prose.ts";

/** The reference that a new capture would replace. */
export function existingReference(folder: string): Reference | undefined {
  try {
    return isReference(folder) ? openReference(folder) : undefined;
  } catch (error) {
    throw error instanceof UserError
      ? new UserError(error.message, "Restore it, or pass --force to replace it.", error.exitCode)
      : error;
  }
}

/** How the notebook differs from an existing reference or one of its parameter sets. Only the user may give those up. */
export async function differenceFrom(
  existing: Reference,
  project: Project,
  [main, ...sets]: Captures,
): Promise<Verification | undefined> {
  let found = await differenceOfOne(existing, project, main);
  for (const [name, ofSet] of setsOf(existing)) {
    const capture = sets.find(({ set }) => set === name);
    found ??= capture
      ? await differenceOfOne(ofSet, project, capture)
      : stoppedBySideEffects(main.effects, homesOf(project.notebook), {
        reference_dir: existing.folder,
        strict: true,
      });
  }
  return found;
}

/** An output that has become unstable counts too, or a lost seed would leave the lock in silence. */
async function differenceOfOne(
  existing: Reference,
  { interpreter, cwd, notebook, config }: Project,
  { ran }: Capture,
): Promise<Verification | undefined> {
  const candidate = {
    ...ran,
    subject: { kind: "notebook", notebook } as const,
    interpreter,
    cwd,
    lacking: [],
  };
  const trial = await judge(existing, candidate, {
    rules: notebookRules(config),
    label: typedPath(notebook.path),
  });
  const { reason, notes, next_steps } = trial.verification;
  const failures = failuresOf(trial.verification).map(({ name }) => name);
  if (!failures.length) return undefined;
  const unstable = ran.recording.outputs.filter(({ name, unstable }) => unstable && failures.includes(name))
    .map(({ name }) => name);
  const verification = {
    ...trial.verification,
    reason: prose(`the notebook no longer matches ${typedPath(existing.folder)}: `, reason),
    notes: [...notes, ...unstable.length ? [`Changing between runs now: ${listed(unstable)}.`] : []],
    next_steps: [
      "The package and its reference are as they were. Pass --force to replace them.",
      ...next_steps,
    ],
  };
  return saveTrial(existing, { ...trial, verification });
}
