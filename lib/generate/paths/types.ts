import type { Graph, SyntaxNode } from "../../source/program/mod.ts";
import type { Parameter } from "../../source/program/parameters.ts";
import type { Import } from "../code/imports.ts";

/** The kept code of one notebook, as plain Python. */
export interface NotebookCode {
  graph: Graph;
  /** Absolute; where it runs. */
  cwd: string;
  parameters: Parameter[];
  /** The variables that `run()` returns, which must keep their values. */
  results: string[];
  /** It imports a module that is not copied, and so has to run in its folder. */
  needsFolder?: boolean;
}

/** How the code of one notebook gets its paths from `run()`. */
export interface NotebookPaths {
  /** No two overlap. */
  edits: { node: SyntaxNode; text: string }[];
  /** The top-level statements that only built a path, and that nothing reads any more. */
  dropped: SyntaxNode[];
  /** The names that the edits use, each with the expression that gives it in `run()`. */
  variables: { name: string; type: string; expression: string }[];
  /** `root` is first. One with the name of a parameter of the notebook takes its place. */
  keywords: { name: string; type: string; default: string }[];
  /** The statements that `run()` starts with, and its decorators without their `@`. */
  opening: string[];
  decorators: string[];
  imports: Import[];
}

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
  /** As the code spells them, with `*` for a part that varies. The name of a file may be private, and these are not. */
  spelled: PathOfPackage[];
  /** Glob patterns from the root, by which `run()` knows a folder that holds its inputs. */
  inputs: string[];
  /** The parameters of the notebook that now start at the root, with their defaults. */
  rebased: Map<string, string>;
}
