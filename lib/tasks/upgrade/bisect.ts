// Finds the day on which each output changed. It builds and runs nothing itself.
import { daysAfter, daysBetween } from "../../running/environment/releases.ts";

/** By library, and for `python`, the version. */
export type Versions = Record<string, string>;

export interface Day {
  date: string;
  versions: Versions;
}

export interface Prober {
  /** Undefined for a day before the locked versions came out. */
  versionsOn(date: string): Promise<Versions | undefined>;
  /** The outputs that differ with that day's versions. Undefined if that cannot be told. */
  changedOn(day: Day): Promise<string[] | undefined>;
}

/** The outputs were as locked on the day `before`, and differ on the day `after`. */
export interface Turn {
  before: Day;
  after: Day;
  outputs: string[];
}

/** Where the middle day cannot be judged, as when a release was broken, a day nearer to one end may be. */
const SHARES = [1 / 2, 1 / 4, 3 / 4];

/** Each of `outputs` differs on the day `last`. One whose turn cannot be found is in no turn. */
export async function turnsBetween(
  first: string,
  last: Day,
  outputs: string[],
  prober: Prober,
): Promise<Turn[]> {
  if (!outputs.length) return [];
  const days = daysBetween(first, last.date);
  if (days <= 1) {
    const versions = await prober.versionsOn(first);
    const changed = versions && await prober.changedOn({ date: first, versions });
    const turned = outputs.filter((name) => changed && !changed.includes(name));
    return versions && turned.length
      ? [{ before: { date: first, versions }, after: last, outputs: turned }]
      : [];
  }
  for (const share of SHARES) {
    const date = daysAfter(first, Math.max(1, Math.floor(days * share)));
    const versions = await prober.versionsOn(date);
    if (!versions) return await turnsBetween(date, last, outputs, prober);
    const changed = await prober.changedOn({ date, versions });
    if (!changed) continue;
    return [
      ...await turnsBetween(
        first,
        { date, versions },
        outputs.filter((name) => changed.includes(name)),
        prober,
      ),
      ...await turnsBetween(date, last, outputs.filter((name) => !changed.includes(name)), prober),
    ];
  }
  return [];
}
