/** The version of the reference format that a new capture is stored in. */
export const NEWEST_FORMAT = 3;

/** A run that is compared with a stored reference is described in that reference's version. */
export type FormatVersion = 1 | 2 | typeof NEWEST_FORMAT;
