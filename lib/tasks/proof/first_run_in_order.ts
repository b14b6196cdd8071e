import { partAt, partsOf, pathOfPart } from "../../source/program/parts.ts";
import { inOrder, type Project } from "../../lock/project/project.ts";
import { pathOf } from "../../running/record/names.ts";
import { lockedPaths } from "../../lock/reference/locked_notebook.ts";
import type { Lock } from "../../lock/reference/reference.ts";
import type { Recorder } from "../../lock/trial/recorder.ts";
import { type Capture, firstRun } from "./capture.ts";
import { blockedNote, findOrder } from "./find_order.ts";

/** The first run, and the project with its notebooks in the order that the run confirmed. An `earlier` order is tried first. */
export async function firstRunInOrder(
  given: Project,
  recorder: Recorder,
  conditions: Capture["conditions"],
  earlier?: Lock,
): Promise<{ project: Project; first: Capture }> {
  const paths = partsOf(given.notebook)?.map((part) => pathOfPart(given.notebook, part));
  if (!paths) return { project: given, first: await firstRun(given, recorder, conditions) };
  const known = earlier ? lockedPaths(earlier).filter((path) => paths.includes(path)) : [];
  const { value, failed, blocked } = await findOrder<{ project: Project; first: Capture }>(
    [...new Set([...known, ...paths])],
    async (order, last) => {
      const project = inOrder(given, order);
      const first = await firstRun(project, recorder, conditions, last?.first);
      const { failure, parts } = first.ran;
      const absolute = (names: string[]) => names.map((name) => pathOf(name, project.cwd));
      const part = partAt(partsOf(project.notebook), failure?.cell?.index);
      const notebook = part ? pathOfPart(project.notebook, part) : order[parts.length - 1] ?? order[0];
      return {
        value: { project, first },
        uses: new Map(
          parts.map((
            { reads, writes },
            at,
          ) => [order[at], { reads: absolute(reads), writes: absolute(writes) }]),
        ),
        listings: new Map(parts.map(({ lists }, at) => [order[at], absolute(lists)])),
        failed: failure && { notebook, error: `${failure.ename}: ${failure.evalue}` },
        mayRerun: first.mayRerun,
      };
    },
  );
  const notes = [...value.first.notes, ...failed ? blockedNote(failed.notebook, blocked) : []];
  return { ...value, first: { ...value.first, notes } };
}
