import type { Stage } from "../plan/types.ts";

/** Stages that must run in one process: those at `first`, at `last` and in between. */
export interface Tie {
  first: number;
  last: number;
  why: string;
}

/** A file that a step uses, with `{}` for each part of its path that only a run can tell. */
export interface StepFile {
  path: string;
  role: "read" | "write";
}

/** A part of the pipeline that runs in a process of its own. */
export interface Step {
  name: string;
  cells: number[];
  /** The steps that must have run before it. */
  needs: string[];
  /** The module of its notebook's `run()`, which has the defaults of its keywords. */
  notebook: string;
  keywords: string[];
  files: StepFile[];
  /** It runs code of unknown effect, which may read files beside those. */
  mayReadMore: boolean;
  /** The types of the results that it gives. */
  resultTypes: string[];
}

/** Stages in a row that become a step. */
export interface StepStages {
  name: string;
  stages: Stage[];
}
