/** A file that the package reads or writes, as `--json` prints it. */
export interface PathOfPackage {
  /** From the root. */
  path: string;
  role: "read" | "write";
  /** The keyword of `run()` that moves it: its own, its folder's, or else `root`. */
  parameter: string;
}

/** What the files around the code need to know of its paths. */
export interface PackagePaths {
  files: PathOfPackage[];
  /** Glob patterns from the root, by which `run()` knows a folder that holds its inputs. */
  inputs: string[];
}
