import type { CellSyntax, Graph } from "../../source/program/graph.ts";
import type { Parameter } from "../../source/program/parameters.ts";
import type { RunFacts } from "../facts.ts";
import type { LeanRequest } from "../request.ts";
import type { OwnModules } from "../slice/own_modules.ts";
import type { Names } from "./names.ts";
import type { Parse } from "./piece.ts";

/** What each part of the generator may consult about one notebook. */
export interface Context {
  /** Of the code that is kept. */
  graph: Graph;
  facts?: RunFacts;
  lean?: LeanRequest;
  modules: OwnModules;
  /** The module for its `run()`, if the package holds several notebooks. */
  module?: string;
  cwd: string;
  /** By cell index, a label. Computing in cells with different labels is never one stage. */
  apart?: Map<number, string>;
  parameters: Parameter[];
  names: Names;
  parse: Parse;
  parseCell: (source: string) => CellSyntax;
}
