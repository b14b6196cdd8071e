import type { Difference } from "./outcome.ts";
import type { Place } from "./place.ts";
import type { Tally } from "./tally.ts";

const RTOL = { float64: 1e-9, float32: 1e-5 };
/** The default `atol`, as a share of the largest magnitude in the same array or column. */
const SHARE_OF_LARGEST = 1e-13;
/** From here up, one number that dwarfs all others marks what is missing, as in netCDF or after `nan_to_num`. */
const SMALLEST_FILL_VALUE = 1e20;
/** Below this a float64 holds every whole number, so one is likely an id or a count. */
const LARGEST_ID = 1e15;
/** A clock may be read in days, hours, minutes, seconds, milliseconds, microseconds or nanoseconds. */
const PER_SECOND = [1 / 86_400, 1 / 3600, 1 / 60, 1, 1e3, 1e6, 1e9];
/** A float that moves by more than this share of itself is near zero, or has really changed. */
const LARGEST_RTOL = 1e-2;

/** The tolerance for the floats at one place. */
export class Tolerance {
  readonly #rtol: number;
  readonly #atol: number;
  readonly #idsAreExact: boolean;

  constructor(private readonly place: Place, private readonly tally: Tally, isFloat32 = false) {
    const [rtol, atol] = [place.leeway.rtol ?? tally.rules.rtol, place.leeway.atol ?? tally.rules.atol];
    this.#rtol = rtol ?? (isFloat32 ? RTOL.float32 : RTOL.float64);
    this.#atol = atol ?? SHARE_OF_LARGEST * place.scale;
    this.#idsAreExact = !isFloat32 && rtol === undefined && atol === undefined;
  }

  admits(reference: number, candidate: number): boolean {
    return !this.#mustBeEqual(reference, candidate) && !this.#isTime(reference) &&
      Math.abs(reference - candidate) <= this.#rtol * Math.abs(reference) + this.#atol;
  }

  /** Notes in the tally how two floats that are not `===` passed or failed. */
  judge(reference: number, candidate: number, describe: () => Difference): void {
    const { place, tally } = this;
    if (Number.isNaN(reference) && Number.isNaN(candidate)) return;
    if (this.#mustBeEqual(reference, candidate)) return tally.differ(place.unit, describe);
    const [gap, size] = [Math.abs(reference - candidate), Math.abs(reference)];
    if (this.admits(reference, candidate)) {
      tally.tolerate(place);
      if (gap > this.#rtol * size) tally.throughAtol++;
      return;
    }
    tally.drifted(place.unit, describe);
    const { drift } = tally;
    if (!drift) return;
    const raise = (measure: keyof typeof drift, value: number) =>
      drift[measure] = Math.max(drift[measure] ?? 0, Math.min(value, Number.MAX_VALUE));
    raise("absolute", gap);
    raise("relative", gap / size);
    if (gap / size < LARGEST_RTOL) raise("rtol", gap / size);
    else raise("atol", gap);
  }

  #mustBeEqual(reference: number, candidate: number): boolean {
    return !Number.isFinite(reference) || !Number.isFinite(candidate) ||
      (this.#idsAreExact && reference !== candidate && isId(reference) && isId(candidate));
  }

  /** `time.time()` stays within rtol for a moment, so it could look stable and fail a little later. */
  #isTime(value: number): boolean {
    const { now } = this.tally.rules;
    return !!now && PER_SECOND.some((unit) => Math.abs(value / unit - now) < 86_400);
  }
}

function isId(value: number): boolean {
  return Number.isInteger(value) && Math.abs(value) < LARGEST_ID;
}

/** The largest finite magnitude among the first `length` values. A fill value would admit any change of the rest. */
export function largestOf(length: number, valueAt: (position: number) => number): number {
  let [largest, second] = [0, 0];
  for (let at = 0; at < length; at++) {
    const size = Math.abs(valueAt(at));
    if (size > largest && size < Infinity) [second, largest] = [largest, size];
    else if (size > second && size < largest) second = size;
  }
  return largest >= SMALLEST_FILL_VALUE && second < SHARE_OF_LARGEST * largest ? second : largest;
}
