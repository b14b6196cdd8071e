import { basename } from "node:path";
import { kindOf, withInstability } from "../../lock/compare/compare.ts";
import { NOT_DATA } from "../../lock/compare/scalars.ts";
import { functionSubject } from "../../lock/project/locked_function.ts";
import type { Project } from "../../lock/project/project.ts";
import { Blobs } from "../../running/record/blobs.ts";
import { confirmFiles, needsConfirming, notesOfRun } from "../../running/record/files/confirm.ts";
import type { Footprint, SideEffect, Stored } from "../../running/record/recording.ts";
import type { Ran } from "../../running/record/run.ts";
import { defaultReferenceFolder } from "../../lock/reference/find_reference.ts";
import { leftovers } from "../../lock/reference/leftovers.ts";
import { literalVariables } from "../../lock/reference/literals.ts";
import { traitsOf } from "../../running/record/format.ts";
import { FORMAT, type Lock } from "../../lock/reference/reference.ts";
import { selectionToLock } from "../../lock/reference/selection.ts";
import { UserError } from "../../support/errors.ts";
import type { Launch, Recorder } from "../../lock/trial/recorder.ts";
import { withKnownInstability } from "./following.ts";

/** The seed of the generators that a notebook leaves to chance. */
const PIN = 0;

/** The runs of a notebook with one set of parameters, on their way to a reference. */
export interface Capture {
  /** The name of its parameter set, if it is not the main capture. */
  readonly set?: string;
  readonly conditions: Lock["conditions"];
  /** The first run, marked where later ones differed. Its `failure` is that of any of them. */
  readonly ran: Ran;
  readonly runs: number;
  /** What the main capture's first run did to the files. Every later run starts from before that. */
  readonly rewind: { footprint: Footprint; blobs: Blobs };
  /** Writes that cannot be undone, seen in the code or in the run. */
  readonly effects: SideEffect[];
  /** False when it has side effects and `--allow-side-effects` was not given. */
  readonly mayRerun: boolean;
  /** Two quick runs would agree on the time of day, so a notebook that tells it is repeated in another second. */
  readonly repeatAfter: number;
  /** The variables that the notebook binds to literals. */
  readonly literalNames: ReadonlySet<string>;
  readonly notes: string[];
}

/** The main capture, then one for each parameter set. */
export type Captures = readonly [Capture, ...Capture[]];

export function failedOf(captures: Captures): Capture | undefined {
  return captures.find(({ ran }) => ran.failure);
}

/** A run that is to be compared with an `earlier` reference describes its values, and pins chance, as that one did. */
export function conditionsOf({ cwd, options, parameters }: Project, earlier?: Lock): Lock["conditions"] {
  const format = earlier?.conditions.format ?? FORMAT.version;
  const pin = options.pin !== false && traitsOf(format).pinsChance ? PIN : undefined;
  return { cwd, hashSeed: 0, seed: options.seed, pin, parameters, format };
}

/** How the notebook is started for the run after `runs` others. Each repeat has another hash seed and other clocks. */
export function launchOf(
  { interpreter, options, function: target }: Project,
  { conditions, set, runs }: Pick<Capture, "conditions" | "set" | "runs">,
  perturbed = runs > 0,
): Launch {
  return {
    asNotebook: !target,
    activity: `running ${target ?? "the notebook"}${runs ? " again" : ""}${
      set ? ` with the set ${set}` : ""
    }`,
    settings: { ...conditions, hashSeed: runs, perturbed, interpreter, cellTimeout: options.timeout },
  };
}

/** The first run of the notebook, whose files stay in the user's folder. Those of a run that was `givenUp` are set aside. */
export async function firstRun(
  project: Project,
  recorder: Recorder,
  conditions = conditionsOf(project),
  givenUp?: Capture,
): Promise<Capture> {
  const { referenceFolder, notebook, cwd, options: { keep } } = project;
  if (keep?.length && !givenUp) {
    const { refuseUnmatchable } = await import("../../lock/reference/results.ts");
    await refuseUnmatchable(await project.analysis(), keep);
  }
  const footprint = givenUp && !givenUp.ran.failure
    ? { ...givenUp.ran.recording.footprint, overwritten: [] }
    : leftovers([referenceFolder, defaultReferenceFolder(notebook.path)], cwd);
  const launch = launchOf(project, { conditions, runs: 0 });
  const ran = await record(project, recorder, launch, { footprint, blobs: new Blobs([]) });
  const missed = footprint.created.find((name) => ran.failure?.evalue.includes(basename(name)));
  const notes = !missed ? [] : [
    `${missed} was set aside during the run, because the last capture made it. If it is an input now, delete the old reference and capture again.`,
  ];
  const rewind = { footprint: ran.recording.footprint, blobs: ran.blobs };
  return await captureOf(project, { conditions, ran, rewind, notes: [...notesOfRun(ran), ...notes] });
}

/** Runs the notebook again from the same files, and marks what differs. */
export async function repeated(project: Project, recorder: Recorder, capture: Capture): Promise<Capture> {
  const { ran, rewind, repeatAfter } = capture;
  if (Date.now() < repeatAfter) await new Promise((resolve) => setTimeout(resolve, repeatAfter - Date.now()));
  const runAgain = (perturbed: boolean) =>
    record(project, recorder, launchOf(project, capture, perturbed), rewind, ran);
  const perturbed = await runAgain(true);
  // Some code objects to a clock that jumps.
  const again = perturbed.failure ? await runAgain(false) : perturbed;
  const [runs, notes] = [capture.runs + 1, [
    ...new Set([...capture.notes, ...notesOfRun(perturbed), ...notesOfRun(again)]),
  ]];
  if (again.failure) {
    notes.push("The notebook ran once, and failed when it was run again from the same files.");
    return { ...capture, runs, notes, ran: { ...again, recording: ran.recording } };
  }
  const [first, second] = capture.set ? [ran, again] : confirmFiles(ran, again);
  const outputs = await withInstability(first, second, project.config.exceptions, capture.conditions.format);
  const unconfirmed = [ran, again].flatMap(notesOfRun);
  const others = notes.filter((note) => !unconfirmed.includes(note));
  return {
    ...capture,
    runs,
    notes: [...new Set([...others, ...[first, second].flatMap(notesOfRun)])],
    ran: { ...first, recording: { ...first.recording, outputs } },
    rewind: capture.set ? rewind : { ...rewind, footprint: first.recording.footprint },
  };
}

/** Repeats until there are `runs` in all, or one fails. */
export async function repeatedUpTo(
  runs: number,
  project: Project,
  recorder: Recorder,
  capture: Capture,
): Promise<Capture> {
  const isFirst = capture.runs === 1 && !capture.ran.failure && !needsConfirming(capture.ran);
  const marked = isFirst && runs > 1 && withKnownInstability(project, capture.ran, capture.set);
  if (marked) return { ...capture, ran: marked, runs };
  const needed = !capture.set && needsConfirming(capture.ran) ? Math.max(runs, 2) : runs;
  const isDone = capture.runs >= needed || capture.ran.failure || !capture.mayRerun;
  return isDone ? capture : repeatedUpTo(runs, project, recorder, await repeated(project, recorder, capture));
}

/** Repeats the first run, and then runs and repeats each parameter set, up to the first that fails. */
export async function completed(
  runs: number,
  project: Project,
  recorder: Recorder,
  first: Capture,
): Promise<Captures> {
  const main = await repeatedUpTo(runs, project, recorder, first);
  const captures: [Capture, ...Capture[]] = [main];
  for (const [set, values] of main.mayRerun ? project.sets : []) {
    if (failedOf(captures)) break;
    const conditions = { ...main.conditions, parameters: { ...project.parameters, ...values } };
    const launch = launchOf(project, { conditions, set, runs: 0 });
    const ran = await record(project, recorder, launch, main.rewind, main.ran);
    const once = await captureOf(project, {
      set,
      conditions,
      ran,
      rewind: main.rewind,
      notes: notesOfRun(ran),
    });
    const ofSet = await repeatedUpTo(runs, project, recorder, once);
    const notes = ofSet.ran.failure
      ? [...ofSet.notes, `It failed with the parameter set ${set}.`]
      : ofSet.notes;
    captures.push({ ...ofSet, notes });
  }
  return captures;
}

function record(
  { notebook, options, analysis, function: target }: Project,
  recorder: Recorder,
  launch: Launch,
  rewind: Capture["rewind"],
  earlier?: Stored,
): Promise<Ran> {
  return recorder.record({
    ...launch,
    subject: target
      ? { ...functionSubject(target, launch.settings.cwd), timeout: options.timeout }
      : { kind: "notebook", notebook, expectSavedErrors: options.expectSavedErrors },
    // A function's results have nothing to do with the names in its file.
    select: async () => ({
      ...await selectionToLock(analysis(), options),
      ...target && { skipped: [], changedIn: undefined },
    }),
    rewind,
    earlier,
  });
}

async function captureOf(
  project: Project,
  first: Pick<Capture, "set" | "conditions" | "ran" | "rewind" | "notes">,
): Promise<Capture> {
  const ended = Date.now();
  if (!first.ran.failure) checkOptions(project, first);
  const [{ graph }, { externalWrite, tellsTheTime }] = await Promise.all([
    project.analysis(),
    import("../../lock/findings/mod.ts"),
  ]);
  // Ignoring this finding hides the warning, but a rerun still needs `--allow-side-effects`.
  const inCode = [...externalWrite(graph)].map(({ names, cells }) => ({
    what: `a write to a ${names[0]}`,
    cell: cells[0],
  }));
  const effects = first.ran.recording.effects.length ? first.ran.recording.effects : inCode;
  return {
    ...first,
    runs: 1,
    effects,
    mayRerun: !effects.length || !!project.options.allowSideEffects,
    repeatAfter: tellsTheTime(graph) ? Math.ceil(ended / 1000) * 1000 : 0,
    literalNames: project.function ? new Set() : await literalVariables(await project.analysis()),
  };
}

/** Mistakes in the options that only a run can show. */
function checkOptions({ options }: Project, { ran, conditions }: Pick<Capture, "ran" | "conditions">): void {
  const { recording, blobs, scrubber } = ran;
  const holdsData = (name: string) =>
    recording.outputs.some((output) => output.name === name && !NOT_DATA.includes(kindOf(output, blobs)));
  const unknown = options.artifacts?.find((name) => !holdsData(name));
  if (unknown) {
    throw new UserError(
      `The notebook leaves no variable \`${unknown}\` that holds data.`,
      "Check the names given to --artifacts.",
    );
  }
  for (const [name, [, value]] of Object.entries(conditions.parameters)) {
    if (scrubber.hideSecrets(JSON.stringify(value)) === JSON.stringify(value)) continue;
    throw new UserError(
      `The parameter \`${name}\` holds a secret, which the reference would have to store.`,
      "Read it from an environment variable in the notebook.",
    );
  }
}
