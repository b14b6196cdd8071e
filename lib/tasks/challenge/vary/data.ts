/** What to do to a file. */
export interface Change {
  /** Give its columns other values. */
  values: boolean;
  /** Leave one row out. */
  drop?: "first" | "last";
}

/** An input file that has been understood. */
export interface Data {
  rows: number;
  /** A plain list, in which no other file can be looking a row up. */
  isList: boolean;
  varied(change: Change): string;
}
