import { errorOf } from "../../lock/trial/failure.ts";
import { Mirror } from "../../lock/trial/mirror.ts";
import type { Project } from "../../lock/project/project.ts";
import { type Capture, firstRun, repeatedUpTo } from "../proof/capture.ts";
import type { Stored } from "../../running/record/recording.ts";
import type { Reference } from "../../lock/reference/reference.ts";
import { asRun } from "../../lock/reference/scope.ts";
import { UserError } from "../../support/errors.ts";
import type { Recorder } from "../../lock/trial/recorder.ts";
import { blindSpots } from "./blind.ts";
import type { Cut, Cutter } from "./cutter.ts";
import { checkNothingElseIsPrivate } from "./private_files.ts";
import { checkStaysIn } from "./trial_on_sample.ts";

/** Each row more is real data that is committed, so a sample grows to at most so many times what was asked for. */
const MOST_GROWTH = 64;

/** The notebook's runs on one cut of its inputs. */
export interface SampleCapture extends Cut {
  mirror: Mirror;
  capture: Capture;
  /** The outputs that are empty here, and not on the full data. */
  empty: string[];
  /** Why the cut is larger than was asked for. */
  grewBecause?: string;
}

/** Runs the notebook on ever larger cuts, until it takes one and no result is empty. None grows into the whole data. */
export async function captureSample(
  project: Project,
  recorder: Recorder,
  full: Reference,
  cutter: Cutter,
  { rows, code }: { rows: number; code: string },
): Promise<SampleCapture> {
  // Passing `earlier` makes the recorder undo every write, even one outside the mirror.
  const undoing: Recorder = {
    context: recorder.context,
    scratch: recorder.scratch,
    prepare() {},
    record: (run) =>
      recorder.record({ ...run, earlier: run.earlier ?? full, activity: `${run.activity} on the sample` }),
  };
  let [best, first]: [SampleCapture?, string?] = [];
  let rejection = "";
  for (let size = rows; size <= rows * MOST_GROWTH && best?.empty.length !== 0; size *= 2) {
    const cut = await cutter.cut(size);
    if (size > rows && cut.tables.every(({ rows, of }) => rows === of)) break;
    const mirror = Mirror.below(recorder.scratch, full, cut.files);
    const capture = await firstRun({ ...project, cwd: mirror.cwd }, undoing, {
      ...full.conditions,
      cwd: mirror.cwd,
    });
    checkStaysIn(mirror, capture.ran);
    checkNothingElseIsPrivate(capture.ran, cutter.tables, project, code);
    const { failure } = capture.ran;
    const empty = failure ? [] : emptyIn(capture.ran, asRun(full));
    if (failure) rejection = errorOf(failure);
    else if (!best || empty.length < best.empty.length) {
      best = { ...cut, mirror, capture, empty, grewBecause: first };
    }
    first ??= failure ? `the notebook stopped with ${rejection}` : `${empty[0]} came out empty`;
  }
  const runs = Math.max(full.capture.repeat, 2);
  const capture = best &&
    await repeatedUpTo(runs, { ...project, cwd: best.mirror.cwd }, undoing, best.capture);
  if (best && capture && !capture.ran.failure) return { ...best, capture };
  throw new UserError(
    `No sample was made: on each that was tried, the notebook stops with ${
      capture?.ran.failure ? errorOf(capture.ran.failure) : rejection
    }.`,
    "Pass --sample with more rows. With --mask, name both sides of each join, and no column whose values the code spells out.",
  );
}

/** The outputs with no rows or items, or that are the mean of nothing. */
function emptyIn(sample: Stored, full: Stored): string[] {
  const wasMade = (name: string) => sample.recording.outputs.some((output) => output.name === name);
  return blindSpots(sample, full)
    .filter(({ output, column, why }) => !column && (why === "empty" || why === "missing") && wasMade(output))
    .map(({ output }) => output);
}
