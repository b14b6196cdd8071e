import type { Difference } from "./outcome.ts";
import type { Place } from "./place.ts";
import type { Tally } from "./tally.ts";

const DEFAULTS = { rtol: 1e-7, rtolOfFloat32: 1e-5, atol: 1e-10 };
/** Below this a float64 holds every whole number, so one is likely an id or a count. */
const LARGEST_ID = 1e15;
/** A clock may be read in days, seconds, milliseconds, microseconds or nanoseconds. */
const PER_SECOND = [1 / 86_400, 1, 1e3, 1e6, 1e9];

/** A judge of pairs of floats that are not `===`. It notes in the tally how each pair passed or failed. */
export function floatJudge(place: Place, tally: Tally, isFloat32: boolean) {
  const given = { rtol: place.leeway.rtol ?? tally.rules.rtol, atol: place.leeway.atol ?? tally.rules.atol };
  const rtol = given.rtol ?? (isFloat32 ? DEFAULTS.rtolOfFloat32 : DEFAULTS.rtol);
  const atol = given.atol ?? DEFAULTS.atol;
  const idsAreExact = !isFloat32 && given.rtol === undefined && given.atol === undefined;
  const isId = (value: number) => Number.isInteger(value) && Math.abs(value) < LARGEST_ID;
  const { now } = tally.rules;
  // `time.time()` stays within rtol for three minutes, so it would look stable and fail a little later.
  const isTime = (value: number) => !!now && PER_SECOND.some((unit) => Math.abs(value / unit - now) < 86_400);

  return (reference: number, candidate: number, describe: () => Difference): void => {
    if (Number.isNaN(reference) && Number.isNaN(candidate)) return;
    if (!Number.isFinite(reference) || !Number.isFinite(candidate)) return tally.differ(place.unit, describe);
    if (idsAreExact && isId(reference) && isId(candidate)) return tally.differ(place.unit, describe);
    const [gap, allowed] = [Math.abs(reference - candidate), rtol * Math.abs(reference)];
    if (gap <= allowed + atol && !isTime(reference)) {
      tally.inexact = true;
      if (gap > allowed) tally.throughAtol++;
      return;
    }
    tally.drifted(place.unit, describe);
    if (!tally.drift) return;
    tally.drift.absolute = Math.max(tally.drift.absolute ?? 0, gap);
    tally.drift.relative = Math.max(
      tally.drift.relative ?? 0,
      Math.min(gap / Math.abs(reference), Number.MAX_VALUE),
    );
  };
}
