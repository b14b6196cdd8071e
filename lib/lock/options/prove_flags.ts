import type { Flags } from "./flag.ts";
import type { Strictness } from "../compare/strictness.ts";

/** Where and with what the user's code runs. */
export interface RunOptions {
  /** The interpreter. By default `$NBPROOF_PYTHON`, the nearest `.venv`, and so on. */
  python?: string;
  /** The working directory. By default the notebook's folder. */
  cwd?: string;
  /** Run again what writes to a server, which cannot be undone. */
  allowSideEffects?: boolean;
}

export interface LeanOptions {
  /** Lock only the notebook's results, and write only the code that they need. */
  lean?: boolean;
  /** Globs that name the results: variables, files or figures. It implies `lean`. */
  keep?: string[];
}

export interface CaptureOptions extends RunOptions, LeanOptions {
  /** The reference's folder. */
  out?: string;
  /** Seconds that a cell may run. */
  timeout?: number;
  /** Lock only these variables. */
  artifacts?: string[];
  /** Lock `_names` and loop temporaries too. */
  allGlobals?: boolean;
  /** How many runs are compared to find what is unstable. */
  repeat?: number;
  /** Seeds `random` and numpy's global generator before the first cell. */
  seed?: number;
  /** On by default: generators that the notebook does not seed get a recorded seed, in every run. */
  pin?: boolean;
  /** Make a private environment with what the notebook imports. */
  install?: boolean;
  /** Run on the Python and libraries of this date, such as `2021-03-01`. `auto` looks for one. */
  asOf?: string;
  /** `asOf: "auto"`, and also mends paths, folders for outputs and calls to Colab. The notebook stays as it is. */
  revive?: boolean;
  /** Each is `OLD=NEW`: a path of the notebook, and where it is here. It implies `revive`. */
  map?: string[];
  /** Each is `NAME=VALUE`. */
  param?: string[];
  /** A TOML or JSON file with a table for each parameter set. */
  params?: string;
  /** A cell whose saved output is an error may raise that error again. */
  expectSavedErrors?: boolean;
  /** Also lock a run on about so many rows of each input table, which is kept beside the reference. */
  sample?: number;
  /** The columns whose values are replaced in the sample. */
  mask?: string[];
}

export interface CompareOptions extends Strictness {
  /** Compare only these variables. */
  artifacts?: string[];
  /** Each is `REF=NEW`. */
  rename?: string[];
  /** On by default, as is `figures`. */
  files?: boolean;
  figures?: boolean;
}

export interface VerifyOptions extends RunOptions, CompareOptions {
  /** `file.py:func`, `module:func`, a script, a module or a notebook. */
  pipeline?: string;
  /** A shell command, in place of `pipeline`. */
  cmd?: string;
  /** A reference's folder, or its notebook. */
  reference?: string;
  /** A folder for `verify.json` and diff images. */
  out?: string;
  /** Seconds that the whole pipeline may run. */
  timeout?: number;
  /** Also compare notebook and pipeline on varied inputs. */
  challenge?: boolean;
}

export interface ScaffoldOptions extends LeanOptions {
  /** The package's folder. */
  out?: string;
  /** The package's import name. */
  package?: string;
  reference?: string;
  /** Overwrite files that were changed, and a reference that differs. */
  force?: boolean;
  env?: "uv" | "pip";
  /** Make the package runnable in steps. It implies `lean`. */
  steps?: boolean;
  /** `dask` adds a sweep. The others imply `steps`, and write the file that runs them. */
  engine?: "dask" | "dvc" | "airflow";
}

export interface RefactorOptions {
  refactor?: boolean;
  agent?: "claude" | "codex";
  agentCommand?: string;
  model?: string;
  maxRounds?: number;
  /** Seconds that one pass may take. */
  agentTimeout?: number;
  /** Start the agent, which may spend money. */
  yes?: boolean;
}

export interface NewDataOptions {
  /** The variable that holds the predictions. The package then scores new rows in the same way. It implies `lean`. */
  predict?: string;
  /** Check each input table against a pandera schema of what the code needs. It implies `lean`. */
  contract?: boolean;
}

export interface PipelineOptions
  extends CaptureOptions, Omit<ScaffoldOptions, "reference">, NewDataOptions, RefactorOptions {
  /** 1 runs one Python at a time. */
  jobs?: number;
}

export interface UpgradeOptions extends RunOptions, RefactorOptions {
  /** Requirements for the new environment, such as `pandas==3.*`. By default, the latest of everything. */
  to?: string[];
  /** Seconds that one run may take. */
  timeout?: number;
}

export interface ReportOptions {
  reference?: string;
  /** A `verify.json`, in place of the last one. */
  verify?: string;
  out?: string;
}

export interface CheckOptions extends Omit<RunOptions, "cwd"> {
  timeout?: number;
  byValue?: boolean;
  update?: boolean;
  /** Skip each notebook for which all is as when it last passed here. */
  changed?: boolean;
  jobs?: number;
  shard?: string;
  junit?: string;
}

const RUN_FLAGS: Flags<RunOptions> = {
  python: {
    kind: "text",
    placeholder: "PATH",
    help: "the interpreter (default: the nearest .venv, and so on)",
  },
  cwd: { kind: "path", placeholder: "DIR", help: "the working directory (default: the notebook's folder)" },
  allowSideEffects: { kind: "switch", help: "run again what writes to a server" },
};

const REFERENCE = {
  kind: "path",
  short: "r",
  placeholder: "PATH",
  help: "a reference's folder, or its notebook",
} as const;

const folder = (help: string) => ({ kind: "path", short: "o", placeholder: "DIR", help } as const);
const seconds = (help: string) => ({ kind: "number", placeholder: "SECONDS", help } as const);

const LEAN_FLAGS: Flags<LeanOptions> = {
  lean: { kind: "switch", help: "lock only the results, and write only the code that they need" },
  keep: {
    kind: "list",
    placeholder: "A,B",
    help: "the results: variables, files or figures; implies --lean",
  },
};

export const CAPTURE_FLAGS: Flags<CaptureOptions> = {
  out: folder("the reference's folder (default: .nbproof/<name>/reference)"),
  ...LEAN_FLAGS,
  ...RUN_FLAGS,
  timeout: seconds("how long a cell may run (default: no limit)"),
  artifacts: { kind: "list", placeholder: "A,B", help: "lock only these variables" },
  allGlobals: { kind: "switch", help: "lock _names and loop temporaries too" },
  repeat: { kind: "count", placeholder: "N", help: "runs to compare, to find what is unstable (default: 1)" },
  seed: { kind: "number", placeholder: "N", help: "seed random and numpy before the first cell" },
  pin: { kind: "negated", help: "leave unseeded generators to chance, and their results out of the lock" },
  install: { kind: "switch", help: "install what is declared or imported in a private environment" },
  asOf: {
    kind: "text",
    placeholder: "DATE",
    help: "use the Python and libraries of this date; auto finds one",
  },
  revive: { kind: "switch", help: "--as-of auto, and mend paths, output folders and Colab calls" },
  map: {
    kind: "repeated",
    placeholder: "OLD=NEW",
    help: "where a path of the notebook is here; implies --revive",
  },
  param: { kind: "repeated", placeholder: "NAME=VALUE", help: "give a parameter another value" },
  params: { kind: "path", placeholder: "FILE", help: "also lock each parameter set of a TOML or JSON file" },
  expectSavedErrors: { kind: "switch", help: "let a cell raise the error that it has saved" },
  sample: {
    kind: "count",
    placeholder: "ROWS",
    help: "also lock a sample of the inputs, for CI; git ignores the full reference",
  },
  mask: { kind: "list", placeholder: "A,B", help: "replace these columns' values in the sample" },
};

export const VERIFY_FLAGS: Flags<VerifyOptions> = {
  pipeline: {
    kind: "text",
    short: "p",
    placeholder: "TARGET",
    help: "file.py:func, module:func, a script, a module or a notebook",
  },
  cmd: { kind: "text", placeholder: "COMMAND", help: "any command; compares files and printed lines only" },
  reference: REFERENCE,
  out: folder("also write verify.json and diff images here"),
  ...RUN_FLAGS,
  timeout: seconds("how long the pipeline may run (default: 1800, or ten times the notebook's run)"),
  artifacts: { kind: "list", placeholder: "A,B", help: "compare only these variables" },
  rename: { kind: "list", placeholder: "REF=NEW", help: "the pipeline has this result under another name" },
  rtol: { kind: "number", placeholder: "X", help: "relative tolerance for floats (default: 1e-9)" },
  atol: {
    kind: "number",
    placeholder: "X",
    help: "absolute tolerance for floats (default: 1e-13 of an array's largest)",
  },
  ignoreRowOrder: { kind: "switch", help: "a table's rows may come in any order" },
  ignoreColumnOrder: { kind: "switch", help: "a table's columns may come in any order" },
  ignoreIndex: { kind: "switch", help: "do not compare a table's index" },
  checkDtype: { kind: "negated", help: "compare values whatever their dtypes" },
  files: { kind: "negated", help: "do not compare written files" },
  figures: { kind: "negated", help: "do not compare figures and charts" },
  strict: { kind: "switch", help: "a missing figure, displayed value or printed line is a difference" },
  byValue: { kind: "switch", help: "compare the data, whatever type holds it, and what figures plot" },
  challenge: { kind: "switch", help: "also compare with the notebook on varied inputs" },
};

const PACKAGE_FLAGS: Flags<Omit<ScaffoldOptions, "reference">> = {
  out: folder("the package's folder (default: <name>-pipeline beside the notebook)"),
  ...LEAN_FLAGS,
  package: { kind: "text", placeholder: "NAME", help: "the package's import name" },
  force: { kind: "switch", help: "overwrite changed files, and a reference that differs" },
  env: { kind: "text", choices: ["uv", "pip"], help: "what installs the package" },
  steps: { kind: "switch", help: "make it runnable in steps, each proven apart; implies --lean" },
  engine: {
    kind: "text",
    choices: ["dask", "dvc", "airflow"],
    help: "add a Dask sweep, or run the steps by DVC or Airflow",
  },
};

export const SCAFFOLD_FLAGS: Flags<ScaffoldOptions> = { ...PACKAGE_FLAGS, reference: REFERENCE };

export const REFACTOR_FLAGS: Flags<RefactorOptions> = {
  refactor: { kind: "switch", help: "let a coding agent improve the draft, and keep only what is proven" },
  agent: { kind: "text", choices: ["claude", "codex"], help: "the agent (default: the first one found)" },
  agentCommand: {
    kind: "text",
    placeholder: "COMMAND",
    help: "any other agent; it gets the prompt on stdin",
  },
  model: { kind: "text", placeholder: "NAME", help: "the agent's model" },
  maxRounds: { kind: "count", placeholder: "N", help: "the most passes that the agent gets (default: 3)" },
  agentTimeout: seconds("how long one pass may take (default: 1800)"),
  yes: { kind: "switch", help: "start the agent, which may spend money" },
};

export const PIPELINE_FLAGS: Flags<PipelineOptions> = {
  ...CAPTURE_FLAGS,
  ...PACKAGE_FLAGS,
  repeat: { ...CAPTURE_FLAGS.repeat, help: "runs to compare, to find what is unstable (default: 2)" },
  predict: {
    kind: "text",
    placeholder: "NAME",
    help: "also score new rows as this variable was; implies --lean",
  },
  contract: { kind: "switch", help: "check input tables with pandera; implies --lean" },
  jobs: { kind: "count", placeholder: "N", help: "1 runs one Python at a time" },
  ...REFACTOR_FLAGS,
};

export const UPGRADE_FLAGS: Flags<UpgradeOptions> = {
  ...RUN_FLAGS,
  python: { ...RUN_FLAGS.python, help: "the newer interpreter (default: one is built)" },
  to: {
    kind: "repeated",
    placeholder: "REQUIREMENT",
    help: "a version to move to (default: the latest of all)",
  },
  timeout: VERIFY_FLAGS.timeout,
  ...REFACTOR_FLAGS,
  refactor: { kind: "switch", help: "let a coding agent port the package, and keep only what is proven" },
};

export interface SyncOptions extends Pick<CaptureOptions, "python" | "allowSideEffects" | "timeout"> {
  resolved?: boolean;
}

export const SYNC_FLAGS: Flags<SyncOptions> = {
  python: RUN_FLAGS.python,
  allowSideEffects: RUN_FLAGS.allowSideEffects,
  timeout: CAPTURE_FLAGS.timeout,
  resolved: {
    kind: "switch",
    help: "at a conflict, keep the package's lines: you have carried the edit over",
  },
};

export const REPORT_FLAGS: Flags<ReportOptions> = {
  reference: REFERENCE,
  verify: { kind: "path", placeholder: "FILE", help: "a verify.json (default: the last verify)" },
  out: folder("the report's folder (default: beside the last verify)"),
};

export const ACCEPT_FLAGS: Flags<Pick<ReportOptions, "reference">> = { reference: REFERENCE };

export const CHECK_FLAGS: Flags<CheckOptions> = {
  python: RUN_FLAGS.python,
  allowSideEffects: RUN_FLAGS.allowSideEffects,
  timeout: CAPTURE_FLAGS.timeout,
  byValue: VERIFY_FLAGS.byValue,
  changed: {
    kind: "switch",
    help: "skip each notebook for which nothing has changed since it last passed here",
  },
  update: { kind: "switch", help: "capture again each notebook that differs" },
  jobs: { kind: "count", placeholder: "N", help: "notebooks to run at once (default: the number of CPUs)" },
  shard: { kind: "text", placeholder: "I/N", help: "check only the Ith of N shares" },
  junit: { kind: "path", placeholder: "FILE", help: "write the results as JUnit XML" },
};
