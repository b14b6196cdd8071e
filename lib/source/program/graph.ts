import type { Cell, Notebook } from "../notebook/notebook.ts";
import type { SyntaxNode } from "./syntax_node.ts";

/** A statement in IPython's own syntax. Offsets are into `CellText.code`. */
export interface Escape {
  /** `!ls` is `shell`, `%time f()` and an automagic are `magic`, `len?` is `help`. */
  kind: "shell" | "magic" | "help";
  /** The magic's name. For a shell line, `system`, or `sx` when its output is captured (`!!ls`, `x = !ls`). */
  name: string;
  /** What follows the name or the `!`, with continued lines joined. For help, the subject. */
  argument: string;
  /** The left side of `a, b = !cmd`. */
  target?: string;
  indent: string;
  /** From the `%` or `!` (after any target) to the end of its last line. */
  start: number;
  end: number;
  /** Where the Python statement of `%time`, `%timeit` or `%prun` starts, after the options. It runs to `end`. */
  codeStart?: number;
}

/** A `%%name argument` line. Its body is the rest of the cell. */
export interface CellMagic {
  name: string;
  argument: string;
  start: number;
  bodyStart: number;
  /** `python` binds globals (`%%time`), `scoped` is Python whose names are lost (`%%timeit`), `foreign` is not ours. */
  body: "python" | "scoped" | "foreign";
}

/** A cell, with IPython's syntax told apart from Python's. */
export interface CellText {
  /** The source without pasted prompts and a common indent, as IPython cleans it. Lines keep their numbers. */
  code: string;
  /** As long as `code`. Each escape is a `0` and spaces; cell magics and a foreign body are spaces. */
  python: string;
  /** Outermost first: `%%capture` may wrap `%%time`. */
  cellMagics: CellMagic[];
  escapes: Escape[];
}

export interface CellSyntax extends CellText {
  /** The `module` of `python`. An escape is an `integer` node with the escape's `start`. */
  tree: SyntaxNode;
  /** By the `start` of an escape or cell magic, a `module` for each piece of Python in it: `%time`'s code, `{expr}`, `$name`. */
  embedded: Map<number, SyntaxNode[]>;
  /** Why Python would refuse the cell. Such a cell has no statements. */
  error?: { line: number; reason: string };
}

/** Where something happens in a top-to-bottom run. */
export interface Site {
  /** The cell that is running. */
  cell: Cell;
  /** The top-level statement that is running. */
  statement: Statement;
  /** The code that does it, which for a called function lies in the cell that defined it. */
  node: SyntaxNode;
  /** The code in `cell` that led there: `node` itself, or the use of the function. */
  at: SyntaxNode;
  /** The notebook's function, or the script, that `cell` ran to get there. */
  via?: string;
  /** It happens in every run of its cell, whatever the data. */
  certain: boolean;
  /** It is in a branch that the notebook's own constants rule out. A parameter may yet open it. */
  unreachable: boolean;
  /** It is in a method that nothing is seen to call, of an object that `cell` uses. */
  guessed: boolean;
  /** The outermost loop statement around `at`. */
  loop?: SyntaxNode;
  /** Its place in the run: a later site has a higher number. */
  order: number;
}

export type BindingKind =
  | "assignment"
  | "augmented"
  | "import"
  | "function"
  | "class"
  | "for"
  | "with"
  | "parameter"
  | "other";

export interface Binding extends Site {
  name: string;
  kind: BindingKind;
  /** The expression whose value it got, when it got the whole of one. */
  value?: SyntaxNode;
  /** The expression that it got an item of, in a loop or by unpacking. */
  itemOf?: SyntaxNode;
  /** The dotted name of what it holds, where imports tell: `numpy.random`, `requests.Session()`. */
  origin?: string;
  /** The first binding of the same object, after `b = a`. */
  aliasOf?: Binding;
}

export interface Read extends Site {
  name: string;
  /** The bindings that it may see. Empty for a builtin, and for a name that is not defined. */
  sources: Binding[];
  /** The name is bound on every path that leads here. */
  sure: boolean;
  /** The code expects that the name may be missing (`except NameError`), or is not harmed by it. */
  guarded: boolean;
  /** The `del`, or the end of the `except` block, that took the name away. */
  deletion?: Site;
}

/** How an object is changed in place. */
export interface Change {
  means: "item assignment" | "attribute assignment" | "deletion" | "operator" | "call" | "fit";
  /** The method that does it. */
  method?: string;
  /** As a message shows it: `.append()`, `item assignment`. */
  how: string;
  /** Doing it twice gives another result than doing it once. */
  accumulates: boolean;
}

/** A change in place to the object that `binding` holds. */
export interface Mutation extends Site, Change {
  name: string;
  binding: Binding;
  /** The other name of the object, through which it was changed. */
  through?: Binding;
}

export interface Call extends Site {
  /** The callee by its imports: `numpy.random.rand`, `requests.Session().post`, `open`; `?.fit` when they do not tell. */
  name: string;
  /** The objects that its arguments name, in lists and tuples too, each by its first binding. */
  given: Binding[];
}

/** A shell line, or the body of `%%bash` and its like. */
export interface ShellCommand extends Site {
  command: string;
}

/** A function, lambda or generator, where it is made, with the globals that its code names. */
export interface Deferred extends Site {
  reads: SyntaxNode[];
  writes: SyntaxNode[];
}

/** Code that may bind names that cannot be listed: a star import, `exec`, `globals()`, `%run` of an unknown file. */
export interface Wildcard extends Site {
  /** Set for a star import. */
  module?: string;
}

/** A top-level statement, or the line of a cell magic. What a called function does counts where it is called. */
export interface Statement {
  cell: Cell;
  /** Its `type` is the kind of statement, and its `start` and `end` are the range. */
  node: SyntaxNode;
  /** Set when the statement is an escape or assigns one. The range then ends at the escape's `end`. */
  escape?: Escape;
}

/** A runnable cell. */
export interface CellFacts {
  cell: Cell;
  syntax: CellSyntax;
  statements: Statement[];
  defines: Set<string>;
  /** Names that it needs from other cells; no builtins, unless a cell has rebound them. */
  reads: Set<string>;
  mutates: Set<string>;
  deletes: Set<string>;
  /** Top-level names of the modules that it imports, in functions too. */
  imports: Set<string>;
  /** Modules of `from module import *`. */
  starImports: string[];
}

/** Cell `to` uses what cell `from` bound (`data`) or changed in place (`mutation`), or what only a later cell binds (`forward`). */
export interface Edge {
  from: number;
  to: number;
  kind: "data" | "mutation" | "forward";
  names: string[];
}

/** What a top-to-bottom run does with its global names. Every list is in the order of that run. */
export interface Graph {
  notebook: Notebook;
  /** The runnable cells; none for a notebook in another language. */
  cells: CellFacts[];
  edges: Edge[];
  bindings: Map<string, Binding[]>;
  reads: Read[];
  /** Reads, in a called function, of a variable of its own that it has not assigned yet. */
  unboundLocals: (Site & { name: string })[];
  mutations: Mutation[];
  deletions: (Site & { name: string })[];
  /** Calls into libraries and builtins. */
  calls: Call[];
  commands: ShellCommand[];
  /** Each `assert` and `raise`. */
  checks: Site[];
  deferred: Deferred[];
  wildcards: Wildcard[];
  /** The project's modules that are imported, by name, and what each `%run` runs, by the integer that stands for it. */
  modules: Map<string, CellSyntax[]>;
  scripts: Map<SyntaxNode, CellSyntax[]>;
  /** The bindings that each name may have when the run ends. */
  final: Map<string, Binding[]>;
  /** For an identifier that was read, local or global, the last binding that it may see. */
  resolved: Map<SyntaxNode, Binding>;
}

export const STAGE_NAMES = ["load", "clean", "features", "train", "evaluate", "report"] as const;

export type StageName = (typeof STAGE_NAMES)[number];

/** A proposal by what cells do. It is not an order in which they can safely run. */
export interface Stage {
  stage: StageName;
  /** Every runnable cell is in one stage. */
  cells: number[];
  /** Data, not imports or definitions, that it takes from other stages and gives to them. */
  inputs: string[];
  outputs: string[];
  /** By cell index, the reason that the cell is here. */
  why: Record<number, string>;
}
