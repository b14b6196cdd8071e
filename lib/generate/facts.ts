import type { Indexes } from "../running/environment/indexes.ts";
import type { Packages } from "../running/environment/packages.ts";
/** What a run of the notebook showed, which its code alone cannot tell. */
export interface RunFacts {
  /** The variables that `run()` must return. */
  variables: string[];
  /** By cell index: the last expression was data, locked as `displayed_cell_<n>`, or a figure or chart to show. */
  displayed: Map<number, "data" | "figure">;
  /** The cells that ended with a pyplot figure open, which Jupyter then showed and closed. */
  cellsLeavingFigures: Set<number>;
  /** By cell index, how many pyplot figures it showed or closed. */
  figures?: Map<number, number>;
  /** The cells whose lines of nothing but spaces IPython emptied, inside strings too, as version 9 does. */
  cellsWithEmptiedLines: Set<number>;
  /** The cells that raised and were allowed to, with the name of the type, which is locked as `error_cell_<n>`. */
  raised: Map<number, string>;
  /** By cell index, the types of the globals that it bound, such as `pandas.DataFrame`. `_` is the value that it showed. */
  types?: Map<number, Record<string, string>>;
  /** The cells that were seen to write where nothing can be put back. */
  cellsWritingOutside?: Set<number>;
  /** The `--seed` that `random` and numpy's global generator got before the first cell. */
  seed?: number;
  /** `3.12.1`. */
  pythonVersion: string;
  /** `Darwin arm64`. */
  system?: string;
  /** Versions by distribution: those that the notebook's code imported, and what they depend on. */
  packages: Packages;
  /** Where they come from, if that is not only the public index. */
  indexes?: Indexes;
  /** Files that the run read, the project's own modules too, relative to its working directory. */
  inputs: string[];
  /** Those of them that it loaded as modules. */
  modules?: string[];
  /** Files that the run wrote, likewise. */
  outputs: string[];
  /** The names of the locked `--params` sets, each a reference in `<reference>/sets/<name>`. */
  parameterSets: string[];
}
