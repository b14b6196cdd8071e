import type { Drift, Outcome } from "./outcome.ts";

/** Another order of summing, or float32 in a step, moves a result by less than this. */
const ROUNDING = { rtol: 1e-4, atol: 1e-11 };

export interface Admission {
  /** How far the values moved, in words. */
  largest: string;
  /** The lines of `nbproof.toml` that would admit just that. */
  lines: string[];
  looksLikeRounding: boolean;
}

/** What would let these outputs pass, if only floats and pixels moved in them. */
export function admitting(failed: Outcome[]): Admission | undefined {
  const drifts = failed.flatMap(({ name, drift }) => drift ? [{ name, ...drift }] : []);
  if (!failed.length || drifts.length < failed.length) return undefined;
  const most = (measure: keyof Drift) => Math.max(...drifts.map((drift) => drift[measure] ?? 0));
  const largest = [
    ...most("absolute") ? [`${most("absolute").toPrecision(2)} in a float`] : [],
    ...most("pixels") ? [`${most("pixels")} pixels in a figure`] : [],
  ].join(" and ");
  const lines = drifts.flatMap(({ name, pixels, rtol, atol }) => [
    `[outputs.${JSON.stringify(name)}]`,
    ...pixels ? [`pixels = ${roundedUp(pixels)}`] : [],
    ...rtol ? [`rtol = ${roundedUp(rtol).toExponential()}`] : [],
    ...atol ? [`atol = ${roundedUp(atol).toExponential()}`] : [],
  ]);
  const looksLikeRounding = !most("pixels") && most("rtol") <= ROUNDING.rtol && most("atol") <= ROUNDING.atol;
  return { largest, lines, looksLikeRounding };
}

/** To one digit, with a little room. */
function roundedUp(value: number): number {
  const unit = 10 ** Math.floor(Math.log10(value));
  return Number((Math.floor(value / unit + 1) * unit).toPrecision(1));
}
