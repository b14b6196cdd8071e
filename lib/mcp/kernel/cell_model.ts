import type { CellKey } from "../../source/notebook/revision.ts";
import type { Action, Setting, Subject } from "../../source/program/effects/subjects.ts";

/** What a runnable cell takes from a kernel and leaves in it. */
export interface CellModel {
  key: CellKey;
  index: number;
  /** Without comments. It also changes when a module of the project that the cell imports does. */
  code: string;
  /** For each subject that it reads, the cell above that last wrote it. A name without one must be unbound. */
  needs: Map<Subject, CellModel | undefined>;
  /** For each subject that it writes, a text that stands for the value, where the code alone decides that. */
  writes: Map<Subject, string | undefined>;
  /** Its statements that change a setting, with the setting of each. Its key stands for a change that must not repeat. */
  settings: Map<string | CellKey, Setting>;
  /** The settings that its results depend on. */
  sees: Set<Setting>;
  importsOwnModule?: boolean;
  /** The names that a star import or an `exec` above it was seen to bind. */
  fromWildcards?: string[];
}

/** What runs were seen to do. */
export interface Sightings {
  /** What is done to each subject, for as long as the cell holds `source`. */
  cells: Map<CellKey, { source: string; actions: Map<Subject, Action>; loadsModules: boolean }>;
  /** The top-level names of the project's modules, and how often their files have changed. */
  modules: Set<string>;
  moduleEdits: number;
}

/** A cell's source, or scratch code under a key of its own. */
export interface Code {
  key: CellKey;
  source: string;
}
