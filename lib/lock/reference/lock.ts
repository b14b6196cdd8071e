import type { Recipe } from "../../running/environment/shared.ts";
import type { Indexes } from "../../running/environment/indexes.ts";
import type { Mend } from "../../source/program/mends/mend.ts";
import type { Finding } from "../findings/finding.ts";
import type { NotebookResult } from "../../source/program/mod.ts";
import type { Part } from "../../source/program/parts.ts";
import type { Recording } from "../../running/record/recording.ts";
import type { Conditions } from "../../running/record/subject.ts";
import type { Aliases } from "./aliases.ts";
import type { FormatVersion } from "../../running/record/format.ts";

/** What a reference says, wherever it is stored. Paths are absolute here. */
export interface Lock {
  notebook: {
    path: string;
    sha256: string;
    codeCells: number;
    kernelName?: string;
    /** For several notebooks, in their order, with the files that each read and wrote. `path` is then one of them. */
    parts?: (Part & { reads: string[]; writes: string[] })[];
  };
  /** Their `format` is stored as the reference's version. A reference keeps the one that it was captured with. */
  conditions: Conditions & { format: FormatVersion };
  /** How it was captured. */
  capture: {
    repeat: number;
    /** Set when a function is locked, and no notebook: `module:func`, or `file.py:func` from the working directory. */
    function?: string;
    /** By the name of an output whose change in the package was accepted, a hash of what the notebook itself gave. */
    accepted?: Record<string, string>;
    /** The values that are no results because they change between runs. */
    unstable?: string[];
    artifacts?: string[];
    allGlobals?: boolean;
    expectSavedErrors?: boolean;
    /** The private environment that `--install` made. */
    environment?: string;
    /** How to build the environment of `--as-of` again. */
    recipe?: Recipe;
    /** The indexes, other than the public one, that its packages come from. They have no logins. */
    indexes?: Indexes;
    /** What `--revive` changes in the notebook's code before each run. */
    mends?: Mend[];
    /** The generators that the notebook drew from without a seed, and that `conditions.pin` held still. */
    pinned?: string[];
    /** How long the run took, when that bears on the default timeout. */
    seconds?: number;
  };
  /** What the generator needs to know of each cell, by its index. */
  cells: {
    /** Those whose result was a figure. */
    figureResults: number[];
    /** Those that left a figure open. */
    leavingFigures: number[];
    /** Those whose blank lines IPython emptied. */
    withEmptiedLines?: number[];
    /** The types of the names that each bound. */
    types?: Record<number, Record<string, string>>;
  };
  /** Those that only a run can give. */
  findings: Finding[];
  /** The names of the parameter sets, each a reference in `sets/<name>`. */
  sets: string[];
  /** The outputs that are constants of the notebook. They cannot carry a verdict alone. */
  literals?: string[];
  /** Set when only the notebook's results are locked. */
  lean?: Lean;
  aliases?: Aliases;
  /** Set when its values stay out of git. */
  privacy?: Privacy;
  recording: Recording;
}

export interface Privacy {
  /** The files that git does not take, or the other sources, that the run read. */
  sources: string[];
  /** The parts of file and variable names that came from the data. */
  names?: string[];
}

export interface Lean {
  results: Omit<NotebookResult, "output">[];
  /** What `--keep` was given. */
  keep?: string[];
  /** The user chose the results, by `--keep` or by a tag, so none may be left out whole. */
  areNamed: boolean;
  /** What `--predict` was given, and the result that this is. A package must then have a proven predictor. */
  predict?: { asked: string; result: string };
  /** The package checks its input tables. */
  contract?: true;
  /** The package has steps, which must give the same results when they run apart. */
  steps?: true;
}
