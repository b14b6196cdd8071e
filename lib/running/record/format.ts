/** The version of the reference format that a new capture is stored in. */
export const NEWEST_FORMAT = 3;

/** A run that is compared with a stored reference is described in that reference's version. */
export type FormatVersion = 1 | 2 | typeof NEWEST_FORMAT;

/** How a run is recorded, where formats differ. The worker's side is in `values/format_1.py` and `format_2.py`. */
export interface Traits {
  pinsChance: boolean;
  /** The project's root gets a placeholder in text, as the working directory does. */
  hidesRoot: boolean;
  /** Each setting that is not plainly harmless is a secret. */
  hidesSettings: boolean;
  /** A date like that of a statsmodels summary is removed from any printed text, and not only from a summary. */
  dropsAnyDate: boolean;
  /** The lock tells which of its values were accepted from the package. */
  marksAccepted: boolean;
}

const NEWEST: Traits = {
  pinsChance: true,
  hidesRoot: true,
  hidesSettings: true,
  dropsAnyDate: false,
  marksAccepted: true,
};
const FORMAT_2: Traits = { ...NEWEST, hidesSettings: false, marksAccepted: false };
const FORMAT_1: Traits = { ...FORMAT_2, pinsChance: false, hidesRoot: false, dropsAnyDate: true };

export function traitsOf(format: FormatVersion = NEWEST_FORMAT): Traits {
  return { 1: FORMAT_1, 2: FORMAT_2, 3: NEWEST }[format];
}
