import { pathOf } from "../../running/record/names.ts";
import { touchedFiles } from "../../running/record/recording.ts";
import type { Reference } from "../../lock/reference/reference.ts";
import { isInside } from "../../support/paths.ts";

/**
 * Rounds of lanes that may run side by side. A notebook that writes has its files set aside while it runs, so those
 * that may read them go first, and two that write in one place take turns.
 */
export function schedule<Locked>(
  locked: Locked[],
  referenceOf: (one: Locked) => Reference | undefined,
): Locked[][][] {
  const [readers, writers] = [[] as Locked[][], new Map<string, Locked[]>()];
  const opened = new Map(locked.map((one) => [one, referenceOf(one)]));
  const shareFiles = [...opened.values()].some((one) => one && writes(one) && usesOtherFolders(one));
  for (const [one, reference] of opened) {
    if (!reference || !writes(reference)) readers.push([one]);
    else {
      const lane = shareFiles ? "" : reference.conditions.cwd;
      writers.set(lane, [...writers.get(lane) ?? [], one]);
    }
  }
  return [readers, [...writers.values()]];
}

function writes({ recording }: Reference): boolean {
  return touchedFiles(recording.footprint).length > 0;
}

function usesOtherFolders({ recording: { footprint, inputs }, conditions: { cwd } }: Reference): boolean {
  const names = [...touchedFiles(footprint), ...inputs.map(({ name }) => name)];
  return names.some((name) => !isInside(cwd, pathOf(name, cwd)));
}
