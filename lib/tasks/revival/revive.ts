// `--as-of auto`: looks for a date on whose libraries the notebook runs, and gives what its author saw.
import { cluesOf } from "../../running/environment/evidence.ts";
import type { Needs } from "../../running/environment/install.ts";
import { mayBeAge } from "../../running/environment/releases.ts";
import {
  checkUv,
  environmentAsOf,
  environmentFrom,
  type Shared,
  today,
} from "../../running/environment/shared.ts";
import { CannotBuild } from "../../running/environment/tools.ts";
import { savedOutputChanged } from "../../lock/findings/after_run/saved_output_changed.ts";
import { externalWrite } from "../../lock/findings/mod.ts";
import { cellLabel, runnableCells } from "../../source/notebook/notebook.ts";
import type { Context } from "../../lock/options/context.ts";
import { needsOf } from "../../lock/project/environments.ts";
import type { Project } from "../../lock/project/project.ts";
import { Blobs } from "../../running/record/blobs.ts";
import type { Ran } from "../../running/record/run.ts";
import { defaultReferenceFolder } from "../../lock/reference/find_reference.ts";
import { leftovers } from "../../lock/reference/leftovers.ts";
import { tryOpenReference } from "../../lock/reference/reference.ts";
import { EXIT, UserError } from "../../support/errors.ts";
import { count, shorten } from "../../support/text.ts";
import { missingModule } from "../../lock/trial/failure.ts";
import { type Recorder, withRecorder } from "../../lock/trial/recorder.ts";
import { conditionsOf, launchOf } from "../proof/capture.ts";
import { nextDate, type Tried } from "./dates_to_try.ts";

const MOST_ATTEMPTS = 8;
/** Once the notebook runs, better agreement with its saved outputs is worth this many attempts in all. */
const ATTEMPTS_FOR_AGREEMENT = 3;

const NOTHING_RECORDED = {
  outputs: [],
  inputs: [],
  modules: [],
  effects: [],
  connected: false,
  environment: { python: "", packages: { direct: {}, indirect: {} }, machine: {} },
};

interface Attempt extends Tried {
  /** For the user: the date, why it was tried and how it went. */
  line: string;
  /** What to do about an environment that could not be built. */
  help?: string;
  shared?: Shared;
  ran?: Ran;
  /** The cells whose saved output it did not give. */
  disagrees?: number;
}

/**
 * The project in the environment that the search chose. If the notebook ran in none, that is the one in which it got
 * furthest, so that the capture fails with the most useful error. The user's files end as they were.
 */
export function revived(project: Project, context: Context): Promise<Project> {
  return withRecorder(context, (recorder) => search(project, recorder));
}

async function search(project: Project, recorder: Recorder): Promise<Project> {
  const { notebook, options, interpreter, referenceFolder } = project;
  const locked = tryOpenReference(referenceFolder);
  if (locked?.capture.recipe && locked.notebook.sha256 === notebook.sha256) {
    return { ...project, ...await environmentFrom(locked.capture.recipe, interpreter, recorder.context) };
  }
  checkUv();
  const { graph } = await project.analysis();
  const [needs, clues] = await Promise.all([needsOf(project), cluesOf(notebook, recorder.context)]);
  if (!options.allowSideEffects && [...externalWrite(graph)].length) {
    const { date, from } = nextDate(clues, [], undefined, today()) ?? { date: today(), from: "no clue" };
    const shared = await environmentAsOf({ ...needs, asOf: date }, interpreter, recorder.context);
    const note =
      `The notebook writes to a server, so --as-of auto tried only ${date} (from ${from}). --allow-side-effects lets it search.`;
    return { ...project, ...shared, notes: [note, ...shared.notes] };
  }

  const now = await rehearse(project, recorder, "your own Python");
  const hasStars = graph.cells.some(({ starImports }) => starImports.length);
  const isHopeless = ({ failure }: Ran) => !!failure && !mayBeAge(failure, hasStars);
  if (isHopeless(now)) {
    return { ...project, notes: ["No date can mend this error, so --as-of auto tried none."] };
  }
  const errorNow = errorOf(now);
  const attempts: Attempt[] = [];
  let clue = nextDate(clues, attempts, errorNow, today());
  while (clue && attempts.length < MOST_ATTEMPTS) {
    const attempt = await attemptAsOf(clue, { ...needs }, project, recorder);
    attempts.push(attempt);
    recorder.context.onProgress?.({ activity: attempt.line });
    const best = bestOf(attempts);
    if (best?.disagrees === 0 || best?.disagrees && attempts.length >= ATTEMPTS_FOR_AGREEMENT) break;
    if (!best?.disagrees && attempt.ran && isHopeless(attempt.ran)) break;
    // A library can need a module that no cell names, as pandas needs xlrd. That is no fault of the date.
    const missing = attempt.ran?.failure && missingModule(attempt.ran.failure);
    if (missing && ![...needs.modules, ...needs.own].includes(missing) && isOptional(attempt.ran)) {
      needs.modules = [...needs.modules, missing];
    } else clue = nextDate(clues, attempts, errorNow, today());
  }

  const lines = attempts.map(({ line }, at) => `Attempt ${at + 1} of at most ${MOST_ATTEMPTS}: ${line}`);
  const { shared, error, date, help } = bestOf(attempts) ?? {};
  if (!shared) {
    throw new UserError(
      `--as-of auto could build no environment.\n${lines.join("\n")}`,
      help ?? "Pass --as-of with a date.",
      EXIT.runFailed,
    );
  }
  const chosen = error
    ? `No date ran the notebook. It got furthest as of ${date}.`
    : `--as-of auto chose ${date}.`;
  return { ...project, ...shared, notes: [...lines, chosen, ...shared.notes] };
}

async function attemptAsOf(
  { date, from }: { date: string; from: string },
  needs: Needs,
  project: Project,
  recorder: Recorder,
): Promise<Attempt> {
  const start = `${date} (from ${from})`;
  let shared: Shared;
  try {
    shared = await environmentAsOf({ ...needs, asOf: date }, project.interpreter, recorder.context);
  } catch (error) {
    if (!(error instanceof CannotBuild)) throw error;
    return { date, error: error.message, line: `${start}: ${error.message}`, help: error.nextStep };
  }
  const ran = await rehearse({ ...project, ...shared }, recorder, `the libraries of ${date}`);
  const [error, on] = [errorOf(ran), `${start} on Python ${shared.recipe.python}`];
  if (error) return { date, error, shared, ran, line: `${on}: ${shorten(error, 200)}` };
  const saved =
    runnableCells(project.notebook).filter(({ index, outputs }) =>
      outputs.some((output) => output.output_type === "stream" && output.name === "stdout") ||
      ran.transcript.resultTexts.has(index)
    ).length;
  const disagrees = [...savedOutputChanged(ran, project.notebook)].flatMap(({ cells }) => cells).length;
  const agreement = saved
    ? `agrees with the saved text of ${saved - disagrees} of ${count(saved, "cell")}`
    : "has no saved text to agree with";
  return { date, shared, ran, disagrees, line: `${on}: it runs, and ${agreement}.` };
}

/** A run that leaves no file changed. One that wrote to a server ends the search, since the next would write again. */
async function rehearse(project: Project, recorder: Recorder, on: string): Promise<Ran> {
  const { notebook, options, referenceFolder, cwd } = project;
  const rewind = {
    footprint: leftovers([referenceFolder, defaultReferenceFolder(notebook.path)], cwd),
    blobs: new Blobs([]),
  };
  const ran = await recorder.record({
    ...launchOf(project, { conditions: conditionsOf(project), runs: 0 }),
    activity: `trying ${on}`,
    subject: { kind: "notebook", notebook, expectSavedErrors: options.expectSavedErrors },
    select: () => Promise.resolve({ wanted: [], onlyWanted: true }),
    rewind,
    // A run that follows another is always undone.
    earlier: { recording: { ...NOTHING_RECORDED, footprint: rewind.footprint }, blobs: rewind.blobs },
  });
  const [effect] = ran.recording.effects;
  if (!effect || options.allowSideEffects) return ran;
  throw new UserError(
    `With ${on}, the notebook made ${effect.what}, which cannot be undone, so the search stopped.`,
    "If doing that again does no harm, pass --allow-side-effects. Otherwise tag the cell `skip-execution`.",
    EXIT.runFailed,
  );
}

function errorOf({ failure }: Ran): string | undefined {
  return failure &&
    `${failure.cell ? cellLabel(failure.cell) : "it"} stops with ${failure.ename}: ${
      failure.evalue.trim().split("\n")[0]
    }`;
}

/** Whether an installed library asked for the missing module. A name in the user's own code may be anybody's. */
function isOptional(ran?: Ran): boolean {
  return /optional dependency|`Import \w+` failed/.test(ran?.failure?.evalue ?? "") ||
    !!ran?.failure?.traceback.some((line) => line.includes("site-packages"));
}

/** One that ran and agrees best, else the one that got furthest. The earlier attempt wins a tie. */
function bestOf(attempts: Attempt[]): Attempt | undefined {
  const rank = ({ ran, disagrees }: Attempt) =>
    disagrees ?? Number.MAX_SAFE_INTEGER - (ran?.cellsRun ?? -1) - 1;
  return attempts.toSorted((a, b) => rank(a) - rank(b))[0];
}
