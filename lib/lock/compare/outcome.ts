import type { Role } from "../../running/record/recording.ts";
import type { Prose } from "../../support/prose.ts";

export interface Difference {
  path: string;
  reference: string;
  candidate: string;
}

export type Status =
  | "identical"
  | "close"
  | "differs"
  | "missing"
  | "inconclusive"
  | "not_compared"
  | Reason;

/** Why a part is not compared. */
export type Reason = "unstable" | "opaque" | "timing" | "secret" | "ignored";

export interface LeftOut {
  path: string;
  why: Reason;
  /** For an opaque part. */
  type?: string;
  /** What of it is left out, if not all. */
  part?: string;
  /** For a printed line, its number from 1. */
  line?: number;
}

/** How far floats or pixels moved, when nothing else did. */
export interface Drift {
  absolute?: number;
  relative?: number;
  pixels?: number;
  /** The tolerances that would admit it: `atol` for the floats near zero, `rtol` for the others. */
  rtol?: number;
  atol?: number;
}

/** How the rows of a table differ. */
export interface TableChange {
  path: string;
  /** The columns that the rows were matched by. Empty if it has no key. */
  key: string[];
  /** How many the reference has. */
  rows: number;
  removed: number;
  added: number;
  changed: number;
  reordered: boolean;
  columns: ColumnChange[];
}

export interface ColumnChange {
  name: string;
  /** In how many rows it changed. */
  rows: number;
  /** For numbers: the largest change, and the largest as a share of the reference's value. */
  absolute?: number;
  relative?: number;
}

/** How one output of the reference fared. */
export interface Outcome {
  name: string;
  /** Its Python type, or `figure`, `file` or `printed`. */
  kind: string;
  role: Role;
  status: Status;
  /** Null when it does not count for the verdict. */
  passed: boolean | null;
  detail: string;
  /** The first few of `difference_count`. */
  differences: Difference[];
  difference_count: number;
  /** The tables in it whose rows differ. */
  tables?: TableChange[];
  left_out: LeftOut[];
  /** Floats that only `atol` let pass. */
  through_atol: number;
  /** The paths of the parts that passed only by a tolerance. */
  within_tolerance?: string[];
  /** It passed, but a part of it could not be read. */
  in_part?: boolean;
  /** If it is inconclusive for that reason: the path of the first part that could not be read or drawn. */
  unread?: string;
  /** If it is inconclusive because of one part: that part's path, with which `detail` starts. */
  undecided?: string;
  /** If it passed only by value: the first thing that looks different. */
  by_value?: Difference;
  /** If it is missing: the name or path under which the candidate has its value. */
  moved_to?: string;
  /** If it is missing, and no one place fits best: those that hold its value. */
  may_be?: string[];
  drift?: Drift;
  /** The index of the notebook's cell that made it. */
  cell?: number;
  /** Where it was made, in words: `cell 8`, or among several notebooks `04_report, cell 8`. */
  label?: Prose;
  /** The index of that cell. For a file whose cell is not known, that of its notebook's last. */
  position?: number;
  /** The candidate's output that it was compared with. */
  paired_with?: string;
  /** For a figure that differs: files in the verify's folder. */
  images?: { reference: string; candidate: string; diff: string };
  /** The absolute path of `images.diff`. */
  diff_image?: string;
}
