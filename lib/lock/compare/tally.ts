import type { Blobs } from "../../running/record/blobs.ts";
import type { Node } from "../../running/record/node.ts";
import type { Masks } from "../../running/record/recording.ts";
import { type MovingFields, movingFieldsIn } from "./masks.ts";
import type { Difference, Drift, LeftOut, TableChange } from "./outcome.ts";
import type { Place } from "./place.ts";
import type { FormatVersion } from "../../running/record/format.ts";
import type { Strictness } from "./strictness.ts";

const DIFFERENCES_KEPT = 5;
const TABLES_RETOLD = 3;

/** How values are compared: what the user chose, and what is known of the two runs. */
export interface Rules extends Strictness {
  /** The format of the reference. It says how the reference's files are read, and changes no rule. */
  format?: FormatVersion;
  /** Both runs were made just now, in seconds since 1970. A float near that is a time, and gets no tolerance. */
  now?: number;
  /** Just one of the two runs was on Windows, where the same code gives `\r\n` for `\n`, and `\` for `/`. */
  acrossWindows?: boolean;
}

/** Compares two parts of the outputs. Arrays and tables are handed it, since their elements may be anything. */
export type CompareNodes = (reference: Node, candidate: Node, place: Place, tally: Tally) => void;

/** The differences of one part, told in a way that a person can follow. */
export interface Retelling {
  /** The first few of `count`. */
  differences: Difference[];
  count: number;
  table?: TableChange;
}

/** What the comparison of one output has found so far. */
export class Tally {
  readonly differences: Difference[] = [];
  differenceCount = 0;
  /** How many scalars, arrays and empty containers were compared. */
  compared = 0;
  /** The paths of the parts that passed only by a tolerance. */
  readonly tolerated = new Set<string>();
  throughAtol = 0;
  /** Undefined once anything but a float or a pixel has differed. */
  drift: Drift | undefined = {};
  readonly leftOut = new Map<string, LeftOut>();
  /** Why it cannot be decided, and the path of the part at fault if that is known. */
  undecided?: { detail: string; path?: string };
  /** The path of the first part that could not be read or drawn. */
  unreadPath?: string;
  /** The parts that differed, which are the unstable ones when both runs were of the same code. */
  readonly moved: Masks = {};
  /** A person will read its differences, so it is worth the time to explain them. */
  explains = false;
  /** At this count, an array's other elements are passed over once more than floats has differed. */
  enough = Infinity;
  readonly tables: TableChange[] = [];
  /** Of `differenceCount`, those that were retold. They leave room for the first few of the others. */
  #retold = 0;

  constructor(
    readonly rules: Rules,
    readonly blobs: Blobs,
    readonly masks: Masks = {},
    readonly movingFields: Map<string, MovingFields> = movingFieldsIn(masks),
  ) {}

  get checksTypes(): boolean {
    return this.rules.checkDtype !== false && !this.rules.byValue;
  }

  get hasEnough(): boolean {
    return this.differenceCount >= this.enough && !this.drift;
  }

  get willRetell(): boolean {
    return this.explains && this.tables.length < TABLES_RETOLD;
  }

  get agrees(): boolean {
    return !this.differenceCount && !this.undecided;
  }

  /** A text without what only tells the two systems apart. */
  portable(text: string): string {
    return this.rules.acrossWindows ? text.replace(/\r(?=\n|$)/g, "").replaceAll("\\", "/") : text;
  }

  /** `describe` is called only for the first few. */
  differ(mask: string, describe: () => Difference, keeps: Masks[string] = "type"): void {
    this.drift = undefined;
    this.drifted(mask, describe, keeps);
  }

  drifted(mask: string, describe: () => Difference, keeps: Masks[string] = "type"): void {
    const difference = this.differenceCount++ - this.#retold < DIFFERENCES_KEPT && describe();
    // Each float of a line is a difference, and one description covers them all.
    if (difference && JSON.stringify(difference) !== JSON.stringify(this.differences.at(-1))) {
      this.differences.push(difference);
    }
    if (this.moved[mask] !== "nothing") this.moved[mask] = keeps;
  }

  /** No part passes unread. The first that could not be read is named. */
  unread(place: Place, what: string): void {
    if (this.unreadPath === undefined) {
      this.unreadPath = place.path;
      this.undecided = { detail: `${place.path} ${what}`, path: place.path };
    }
  }

  cannotDecide({ path }: Place, why: string): void {
    this.undecided = { detail: `${path}: ${why}`, path };
  }

  /**
   * Notes where the tally stands. The function that it gives replaces the words for all that differed since then,
   * and never whether anything did.
   */
  bookmark(): (retell: () => Retelling | undefined) => void {
    const [kept, count, tables, retold] = [
      this.differences.length,
      this.differenceCount,
      this.tables.length,
      this.#retold,
    ];
    return (retell) => {
      const told = this.explains && this.differenceCount > count && retell();
      if (!told || !told.count) return;
      this.differences.splice(kept, Infinity, ...told.differences);
      this.tables.splice(tables, Infinity, ...told.table ? [told.table] : []);
      [this.differenceCount, this.#retold] = [count + told.count, retold + told.count];
    };
  }

  tolerate(place: Place): void {
    this.tolerated.add(place.output + place.unit);
  }

  leaveOut(place: Place, details: Omit<LeftOut, "path">): void {
    const path = place.mask.includes("[*]") ? place.output + place.mask : place.path;
    this.leftOut.set(path, { path, ...details });
  }

  /** An empty tally, to ask whether two parts agree without reporting the answer. */
  scratch(otherRules?: Rules): Tally {
    return new Tally(
      otherRules ? { ...this.rules, ...otherRules } : this.rules,
      this.blobs,
      this.masks,
      this.movingFields,
    );
  }
}
