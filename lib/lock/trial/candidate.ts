import { dirname, resolve } from "node:path";
import {
  findInterpreter,
  type Interpreter,
  kernelSettings,
  pythonOfEnvironment,
} from "../../running/environment/interpreter.ts";
import type { Context } from "../options/context.ts";
import type { Stored } from "../../running/record/recording.ts";
import type { Ran } from "../../running/record/run.ts";
import type { Conditions, RunSettings, Subject } from "../../running/record/subject.ts";
import type { Lock } from "../reference/reference.ts";
import { isSample } from "../reference/sample.ts";
import { selectionToCompare } from "../reference/selection.ts";
import { UserError } from "../../support/errors.ts";
import { portableRelative } from "../../support/paths.ts";
import { packageRoot } from "../project/package_root.ts";
import type { Launch, Recorder } from "./recorder.ts";
import { renamesOf, type Rules } from "./rules.ts";

const DEFAULT_TIMEOUT = 1800;

/** What the trials of one command have in common. */
export interface TrialSetup {
  recorder: Recorder;
  interpreter: Interpreter;
  /** Where the notebook runs, when the candidate is a port to other libraries. */
  portedFrom?: Interpreter;
  rules: Rules;
  /** What to call the candidate in a verdict. */
  label: string;
  /** For progress: `running the package`. */
  activity: string;
  allowSideEffects?: boolean;
}

/** How a run departs from the reference's: other parameters, another folder, another Python. */
export type Variation = Partial<Launch["settings"]>;

/** A run that is to be compared with a reference. It has left no file changed. */
export interface Candidate extends Ran {
  subject: Subject;
  interpreter: Interpreter;
  cwd: string;
  variation?: Variation;
}

export async function interpreterFor(
  { notebook, capture }: Lock,
  python: string | undefined,
  subject: Subject,
  context: Context,
): Promise<Interpreter> {
  const kernelName = (subject.kind === "notebook" && subject.notebook.kernelName) || notebook.kernelName;
  const folder = dirname(notebook.path);
  if (!python && capture.recipe) {
    const { lockedEnvironment } = await import("../project/environments.ts");
    return (await lockedEnvironment(capture.recipe, folder, kernelSettings(folder, kernelName), context))
      .interpreter;
  }
  const path = !python && capture.environment && pythonOfEnvironment(capture.environment);
  return path
    ? { path, why: "made by --install", ...kernelSettings(folder, kernelName) }
    : findInterpreter(folder, { python, kernelName });
}

export function defaultTimeout(referenceSeconds = 0): number {
  return Math.max(DEFAULT_TIMEOUT, Math.ceil(10 * referenceSeconds));
}

export function settingsOfCandidate(
  conditions: Conditions,
  { interpreter }: Pick<TrialSetup, "interpreter">,
  variation: Variation = {},
): RunSettings {
  return { ...conditions, interpreter, ...variation };
}

/** From the working directory, so that it moves with a run in a copy of the project. */
function rootFor({ root, standsAlone }: Subject & { kind: "pipeline" }, lock: Lock): string | undefined {
  const { conditions: { cwd }, recording: { inputs, outputs }, capture } = lock;
  if (root || standsAlone) return root && portableRelative(cwd, resolve(cwd, root));
  const files = [...inputs, ...outputs.filter(({ role }) => role === "file")].map(({ name }) => name);
  return portableRelative(cwd, packageRoot(cwd, capture.function ? [] : files));
}

/** Runs `subject` from the files that the reference's run started with, and puts the user's files back. */
export async function runCandidate(
  reference: Stored & Lock,
  subject: Subject,
  setup: TrialSetup,
  variation?: Variation,
): Promise<Candidate> {
  const { recording, blobs, conditions, capture, notebook } = reference;
  const timeout = subject.timeout ?? defaultTimeout(capture.seconds);
  const settings = settingsOfCandidate(conditions, setup, variation);
  // A sample's reference runs only in a mirror. Otherwise `accept` could commit real data.
  if (isSample(reference) && settings.cwd === conditions.cwd) {
    throw new UserError("This is the reference of a sample.", "Name the full reference, tests/reference.");
  }
  const predictions = reference.lean?.predict?.result;
  const recorded = await setup.recorder.record({
    subject: {
      ...subject,
      timeout,
      ...subject.kind === "pipeline" &&
        { parts: notebook.parts?.map(({ name }) => name), root: rootFor(subject, reference) },
    },
    activity: setup.activity,
    settings,
    select: async () => ({
      ...await selectionToCompare(reference, subject, renamesOf(setup.rules, reference, subject)),
      ...predictions && subject.kind === "pipeline" && !subject.steps &&
        { predictor: { predictions, folder: Deno.makeTempDirSync({ dir: setup.recorder.scratch }) } },
    }),
    rewind: { footprint: recording.footprint, blobs },
    earlier: reference,
  });
  return { ...recorded, subject, interpreter: settings.interpreter, cwd: settings.cwd, variation };
}
