import type { CellSyntax, Graph } from "../../source/program/graph.ts";
import type { Parameter } from "../../source/program/parameters.ts";
import type { RunFacts } from "../facts.ts";
import type { LeanRequest } from "../request.ts";
import type { Names } from "./names.ts";
import type { Parse } from "./piece.ts";

/** What each part of the generator may consult. */
export interface Draft {
  graph: Graph;
  facts?: RunFacts;
  lean?: LeanRequest & {
    /** The variables that `run()` returns. */
    fields: string[];
    /** The command line is one file, and pyplot is left as it is. A sweep needs the whole of both. */
    isBare: boolean;
  };
  /** The top-level names of the project's own modules that are copied into the package. Absent if none may be. */
  copied?: Set<string>;
  /** The one module for all the code, if the package holds several notebooks. */
  module?: string;
  cwd: string;
  parameters: Parameter[];
  names: Names;
  parse: Parse;
  parseCell: (source: string) => CellSyntax;
}
