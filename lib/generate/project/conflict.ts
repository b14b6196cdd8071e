import type { Decoded } from "../../support/encoding.ts";
import type { Clash } from "./merge_lines.ts";

/** Lines that both the owner and the notebook have changed, or a line of the owner's that the change would break. */
export interface Conflict {
  /** From the package's folder. */
  module: string;
  /** As it is generated now. Null outside any function. */
  function: string | null;
  /** The indices of the cells that give that code. */
  cells: number[];
  /** In the owner's file, from 1. */
  line: number;
  yours: string[];
  generated: string[];
  /** The name that the owner's line uses, and that would be gone or take other arguments. */
  breaks?: string;
}

export class MergeConflict extends Error {
  constructor(readonly conflicts: Conflict[]) {
    super("the package and the notebook have changed the same lines");
  }
}

/** One file, as it is and as it would be. Without lines, it would be removed. */
export interface MergedFile {
  module: string;
  file?: Decoded;
  lines: string[];
  clashes: Clash[];
}
