import type { Packages } from "../environment/packages.ts";
import type { Blobs } from "./blobs.ts";
import type { Blob, Data } from "./node.ts";

/**
 * `displayed` is a cell's last expression or the error that it was allowed to raise, `display` a call of
 * `display()`, and `chart` a Plotly, Altair or Bokeh chart. The data of these and of a `variable` is a tree of
 * nodes; a `figure`'s is a PNG, a `file`'s its content, and that of `printed` a list of `PrintedLine`.
 */
export type Role = "variable" | "displayed" | "display" | "chart" | "figure" | "file" | "printed";

/** By the path of a part that changes between runs (`""` is the whole), what must still hold of it. */
export type Masks = Record<string, "type" | "presence" | "nothing">;

export type PrintedLine = [text: string, cell: number | null];

/** Enough to find a cell again after others were added or moved. */
export interface CellMark {
  index: number;
  id?: string;
  /** The start of its source's hash. */
  source: string;
}

export interface Output {
  name: string;
  role: Role;
  /** Null for a figure that could not be drawn. */
  data: Data | null;
  /** A file's data as a tree of nodes, where Python has a reader for its format. */
  content?: Data;
  /**
   * What a figure, or the figure saved in a file, plots, as a tree of nodes. Absent if a part cannot be read.
   * For a figure that could not be drawn, it is the node of that error.
   */
  plotted?: Data;
  /** Those that must be stored with it. */
  blobs: Blob[];
  /** The cell that made it, or last changed it. */
  cell?: CellMark;
  /** The parts that could not be read, by reason and type. */
  unread?: [why: string, type: string][];
  unstable?: Masks;
  /**
   * Set when only hashes of its values are stored. `steady` is the hash of its tree without the unstable parts, and
   * `cuts` are the hashes of their paths.
   */
  hashed?: { steady?: string; cuts?: string[] };
}

/** A file as it was before the run. Its name is relative to the working directory, absolute, or starts with `~`. */
export interface Input extends Blob {
  name: string;
}

/** What a run did to the files, which the next run must not find done. */
export interface Footprint {
  /** Files that it made, or wrote from scratch just as they were. */
  created: string[];
  /** Of those, the ones that it appended to or updated, so that they may gather more than a rerun gives. */
  grown: string[];
  /** Files that it changed or removed. */
  overwritten: (Input & { /** Set if it was a link, to where that led. */ link?: string })[];
  /** Of those, the ones that it removed. */
  deleted?: string[];
  /** Files that changed while a program that it had started was running. They are compared, and never moved. */
  inPlace?: string[];
  folders: string[];
}

export interface SideEffect {
  what: string;
  cell?: number;
}

/** A secret from the environment, or from a settings file that git leaves out. */
export interface Setting {
  name: string;
  /** A few digits of its value's hash. */
  fingerprint: string;
  /** It is a password of so few letters that ordinary words would hold it. */
  isTooShortToHide?: true;
  file?: string;
}

export interface Environment {
  python: string;
  packages: Packages;
  /** `system`, `cpu`, and where they were loaded `blas`, `threads` and `fonts`. */
  machine: Record<string, string>;
}

/** One run, of a notebook or a pipeline. */
export interface Recording {
  outputs: Output[];
  inputs: Input[];
  /** The project's own modules that it loaded. */
  modules: Input[];
  footprint: Footprint;
  /** Writes that nobody can take back. */
  effects: SideEffect[];
  /** It opened a network connection. */
  connected: boolean;
  /** The clients of database servers that it loaded. They may connect unseen. */
  drivers?: string[];
  settings?: Setting[];
  environment: Environment;
}

/** A recording, and where its blobs lie. */
export interface Stored {
  recording: Recording;
  blobs: Blobs;
}

export const NO_FOOTPRINT: Footprint = { created: [], grown: [], overwritten: [], folders: [] };

export function holdsTree({ role }: Output): boolean {
  return role !== "figure" && role !== "file" && role !== "printed";
}

export function touchedFiles({ created, overwritten }: Footprint): string[] {
  return [...created, ...overwritten.map(({ name }) => name)];
}
