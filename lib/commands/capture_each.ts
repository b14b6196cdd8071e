import { withListings } from "../lock/project/listings.ts";
import { needsOf } from "../lock/project/order.ts";
import { blockedNote, findOrder } from "../tasks/proof/find_order.ts";
import { pathOf } from "../running/record/names.ts";
import { touchedFiles } from "../running/record/recording.ts";
import type { Captured, CaptureResult } from "./capture_result.ts";
import { uniqueProse } from "../support/prose.ts";

/** Captures each notebook after those whose files it reads. One that fails stops only those that it blocks. */
export async function captureEach(
  paths: string[],
  captureOne: (path: string) => Promise<Captured>,
): Promise<CaptureResult> {
  /** In the order of their last runs. */
  const done = new Map<string, Captured>();
  const uses = () => new Map([...done].map(([path, one]) => [path, usesOf(one)]));
  const listings = () => new Map([...done].map(([path, one]) => [path, listedBy(one)]));
  const isCurrent = (path: string, order: string[]) => {
    const later = [...done.keys()].slice([...done.keys()].indexOf(path));
    return !!done.get(path)?.result.reference_dir &&
      !needsOf(path, withListings(order, uses(), listings())).some((needed) => later.includes(needed));
  };
  const attempt = async (order: string[]) => {
    for (
      const path of order.filter((path) =>
        !done.get(path)?.result.reference_dir || done.get(path)?.main.mayRerun
      )
    ) {
      if (isCurrent(path, order)) continue;
      const one = await captureOne(path);
      done.delete(path);
      done.set(path, one);
      const { failed_cell: cell } = one.result.execution;
      const failed = cell ? { notebook: path, error: `${cell.ename}: ${cell.evalue}` } : undefined;
      if (failed) {
        return { value: one, uses: uses(), listings: listings(), failed, mayRerun: one.main.mayRerun };
      }
    }
    const all = [...done.values()];
    return {
      value: all[all.length - 1],
      uses: uses(),
      listings: listings(),
      mayRerun: all.every(({ main }) => main.mayRerun),
    };
  };

  const [order, notes]: string[][] = [[], []];
  let shown: Captured | undefined;
  do {
    const found = await findOrder(paths.filter((path) => !order.includes(path)), attempt);
    const { failed, blocked } = found;
    order.push(
      ...failed
        ? [...found.order.slice(0, found.order.indexOf(failed.notebook) + 1), ...blocked]
        : found.order,
    );
    notes.push(...failed ? blockedNote(failed.notebook, blocked) : []);
    if (!shown || shown.result.reference_dir) shown = found.value;
  } while (order.length < paths.length);

  const results = [...done.values()].map(({ result }) => result);
  const { result } = shown;
  return {
    ...result,
    stopped: results.find(({ stopped }) => stopped)?.stopped ?? null,
    notes: uniqueProse([...notes, ...results.flatMap(({ notes }) => notes)]),
    notebooks: order.map((path) => ({
      path,
      needs: needsOf(path, uses()),
      reference_dir: done.get(path)?.result.reference_dir ?? null,
    })),
    next_steps: result.reference_dir
      ? ["After an edit, compare them all with `nbproof check . --changed`."]
      : result.next_steps,
  };
}

function listedBy({ main: { ran, conditions } }: Captured): string[] {
  return ran.parts.flatMap(({ lists }) => lists).map((name) => pathOf(name, conditions.cwd));
}

function usesOf({ main: { ran, conditions } }: Captured): { reads: string[]; writes: string[] } {
  const absolute = (names: string[]) => names.map((name) => pathOf(name, conditions.cwd));
  return {
    reads: absolute([...ran.recording.inputs.map(({ name }) => name), ...ran.overwrittenInputs]),
    writes: ran.failure ? [] : absolute(touchedFiles(ran.recording.footprint)),
  };
}
