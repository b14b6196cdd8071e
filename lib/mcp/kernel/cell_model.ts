import type { CellKey } from "../../source/notebook/revision.ts";

/** What a runnable cell takes from a kernel and leaves in it. A subject is a global's name, or state in angle brackets. */
export interface CellModel {
  key: CellKey;
  index: number;
  /** Without comments. It also changes when a module of the project that the cell imports does. */
  code: string;
  /** For each subject that it reads, the cell above that last wrote it. A name without one must be unbound. */
  needs: Map<string, CellModel | undefined>;
  /** For each subject that it writes, a text that stands for the value, where the code alone decides that. */
  writes: Map<string, string | undefined>;
  /** Its statements that change a setting, with the subject of each. Its key stands for a change that must not repeat. */
  settings: Map<string | CellKey, string>;
  /** The settings that its results depend on. */
  sees: Set<string>;
  importsOwnModule?: boolean;
  /** The names that a star import or an `exec` above it was seen to bind. */
  fromWildcards?: string[];
}

/** What runs were seen to do. */
export interface Sightings {
  /** What is done to each subject, for as long as the cell holds `source`. */
  cells: Map<CellKey, { source: string; actions: Map<string, Action>; loadsModules: boolean }>;
  /** The top-level names of the project's modules, and how often their files have changed. */
  modules: Set<string>;
  moduleEdits: number;
}

/** A cell's source, or scratch code under a key of its own. */
export interface Code {
  key: CellKey;
  source: string;
}

export type Action = "reads" | "sets" | "changes";

export function kindOf(subject: string): "name" | "setting" | "file" | "disk" | "import" | "stream" {
  if (!subject.startsWith("<")) return "name";
  if (/^<(settings|plot style|print options)>$/.test(subject)) return "setting";
  return (["file", "disk", "import"] as const).find((kind) => subject.startsWith(`<${kind}`)) ?? "stream";
}
