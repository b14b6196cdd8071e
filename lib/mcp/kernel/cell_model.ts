import type { CellKey } from "../../source/notebook/revision.ts";
import type { Action, Setting, Subject } from "../../source/program/effects/subjects.ts";
import { typedPath } from "../../support/paths.ts";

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

/** What a cell's runs were seen to do, for as long as it holds `source`. */
export interface Sighting {
  source: string;
  actions: Map<Subject, Action>;
  /** The folders that it listed and the paths that it asked about, by `keyOfProbe`. */
  probes: Set<string>;
  /** The names whose objects were too large to tell whether it changed them. */
  unsure: Set<Subject>;
  loadsModules: boolean;
}

export interface Sightings {
  cells: Map<CellKey, Sighting>;
  /** By path, the top-level name of each module of the project. */
  modules: Map<string, string>;
  /** How often their files have changed. */
  moduleEdits: number;
}

/** A cell's source, or scratch code under a key of its own. */
export interface Code {
  key: CellKey;
  source: string;
}

/** As a reply calls it. */
export function nameOfSubject(subject: Subject): string {
  if (subject.kind === "name") return `\`${subject.name}\``;
  if (subject.kind === "file") return typedPath(subject.path);
  if (subject.kind === "setting") return subject.setting === "process" ? "settings" : subject.setting;
  if (subject.kind === "stream") return "random state";
  return subject.kind === "submodule" ? `import of ${subject.module}` : "files";
}
