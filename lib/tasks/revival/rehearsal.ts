// Runs of the notebook that leave no file changed, each mending what the last one missed.
import { savedOutputChanged } from "../../lock/findings/after_run/saved_output_changed.ts";
import { type Project, withMends } from "../../lock/project/project.ts";
import type { Placed } from "../../lock/project/environments.ts";
import { defaultReferenceFolder } from "../../lock/reference/find_reference.ts";
import { leftovers } from "../../lock/reference/leftovers.ts";
import type { Recorder } from "../../lock/trial/recorder.ts";
import { Blobs } from "../../running/record/blobs.ts";
import type { Ran } from "../../running/record/run.ts";
import { type Notebook, runnableCells } from "../../source/notebook/notebook.ts";
import { logicalLines } from "../../source/program/syntax/logical_lines.ts";
import { EXIT, UserError } from "../../support/errors.ts";
import { count, shorten } from "../../support/text.ts";
import { conditionsOf, launchOf } from "../proof/capture.ts";
import type { Mender } from "./mender.ts";
import { cellLabel } from "../../source/notebook/cell_names.ts";
import { type Prose, prose } from "../../support/prose.ts";

const MOST_RUNS = 30;

const NOTHING_RECORDED = {
  outputs: [],
  inputs: [],
  modules: [],
  effects: [],
  connected: false,
  environment: { python: "", packages: { direct: {}, indirect: {} }, machine: {} },
};

/** The last of as many runs in `place` as `mender` has something to try for. */
export async function rehearse(
  saved: Project,
  place: Placed,
  recorder: Recorder,
  on: string,
  mender?: Mender,
): Promise<Ran> {
  for (let runs = 1;; runs++) {
    const ran = await runOnce(withMends({ ...saved, ...place }, mender?.mends), recorder, on);
    if (runs === MOST_RUNS || !mender) return ran;
    if (!(ran.failure ? mender.mend(ran.failure) : mender.mendWrites(ran.recording.footprint.created))) {
      return ran;
    }
  }
}

/** A run that wrote to a server ends the search, since the next would write again. */
async function runOnce(project: Project, recorder: Recorder, on: string): Promise<Ran> {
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

export function errorOf({ failure }: Ran): Prose | undefined {
  if (!failure) return undefined;
  const said = shorten(`${failure.ename}: ${failure.evalue.trim().split("\n")[0]}`, 180);
  return prose(failure.cell ? cellLabel(failure.cell) : "it", ` stops with ${said}`);
}

/** The cells that ran, and a little more for each statement of the next one. Pythons blame different lines of a statement. */
export function progressOf({ cellsRun, failure }: Ran): number {
  const line = Number(/^-+> ?(\d+) /m.exec(failure?.traceback.join("\n") ?? "")?.[1] ?? 0);
  const reached = failure?.cell?.source.split("\n").slice(0, line).join("\n") ?? "";
  return cellsRun + [...logicalLines(reached)].length / 1e6;
}

/** How a run compares with the outputs that the notebook has saved, the only witness of what its author saw. */
export interface Agreement {
  /** The cells with saved text, and those of them that gave other text. */
  saved: number;
  disagrees: number;
  /** Continues "It ...". */
  text: string;
}

export function agreementOf(ran: Ran, notebook: Notebook): Agreement {
  const saved =
    runnableCells(notebook).filter(({ index, outputs }) =>
      outputs.some((output) => output.output_type === "stream" && output.name === "stdout") ||
      ran.transcript.resultTexts.has(index)
    ).length;
  const disagrees = [...savedOutputChanged(ran, notebook)].flatMap(({ cells }) => cells).length;
  const text = saved
    ? `agrees with the saved text of ${saved - disagrees} of ${count(saved, "cell")}`
    : "has no saved text to agree with";
  return { saved, disagrees, text };
}
