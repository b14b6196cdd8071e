// A plan says where each statement of one notebook goes. It is only data: further plans change it, and `print/`
// turns it into modules without deciding anything.
import type { Graph, StageName } from "../../source/program/graph.ts";
import type { Context } from "../code/context.ts";
import type { Import } from "../code/imports.ts";
import type { Piece } from "../code/piece.ts";
import type { Prose } from "../../support/prose.ts";

/** What a stage is for. Only a statement that does two of these, such as a loop, makes a stage do two. */
export type Kind = "sets up" | "reads" | "computes" | "draws" | "writes";

/** An argument of a stage, a value that it returns, or a result of `run()`. */
export interface Value {
  name: string;
  /** Its annotation. */
  type: string;
  /** The Python that gives it, where that is not its name: `root / orders_csv`, `split.X_train`, `take_figure()`. */
  expression?: string;
  /** Only some paths set it. On the others it is None, or `UNBOUND` if the notebook's code can tell the difference. */
  unset?: "None" | "UNBOUND";
}

/** One function of the package. `run()` calls it, and holds its outputs in variables of their names. */
export interface Stage {
  name: string;
  kind: Kind;
  /** The part of the work that it belongs to, which names its module in a large package. */
  topic: StageName;
  cells: number[];
  statements: Piece[];
  inputs: Value[];
  outputs: Value[];
  /** The inputs that it may change in place. Those that it is seen to change are outputs too. */
  mutates: string[];
  /** The inputs that it deletes, and that `run()` lets go of. */
  deletes: string[];
  /** Its module, where a further plan has chosen one. */
  module?: string;
  /** A `stage:` tag chose its topic. */
  isTagged?: boolean;
  /** The paragraphs of its docstring. */
  prose: string[];
}

/** A constant, a function or a class at module level. */
export interface Definition {
  name: string;
  kind: "constant" | "code";
  statements: Piece[];
}

/** A keyword of `run()`. */
export interface Keyword {
  name: string;
  type: string;
  /** As Python. */
  default: string;
  /** The comment lines above it, each with its line end. */
  comments?: string;
}

export interface Plan {
  /** The paragraphs of its module's docstring. */
  prose: string[];
  keywords: Keyword[];
  /** The keyword for the folder that all its paths start at, if it has one. */
  root?: string;
  /** The decorators of `run()` without their `@`, and the statements that it starts with. */
  decorators: string[];
  opening: string[];
  imports: Import[];
  definitions: Definition[];
  /** In the order of a run. */
  stages: Stage[];
  results: Value[];
  /** Expressions for dicts of further results, whose names only a run can tell. */
  moreResults?: string[];
  /** By module, a function that a further plan has added, as Python. */
  functions?: Map<string, string>;
  /** Set if the stages are scripts, with no inputs or outputs. `plain` says why. The namespace starts with `given`. */
  scripts?: { plain: Prose; namespace: string; given: Value[] };
}

/** One notebook's plan, with what it was made from. */
export interface Planned {
  plan: Plan;
  context: Context;
  /** Of the lowered code, whose statements the plan's pieces name. */
  graph: Graph;
}
