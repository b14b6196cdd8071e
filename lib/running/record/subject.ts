import { join } from "node:path";
import type { Cell, Notebook } from "../../source/notebook/notebook.ts";
import type { Interpreter } from "../environment/interpreter.ts";
import { partAlone, partsOf, qualified } from "../../source/program/parts.ts";
import { realPath } from "../../support/paths.ts";
import type { FormatVersion } from "./format.ts";
import type { Provisional } from "./files/provisional.ts";

/** What is run, and how many seconds all of it may take. */
export type Subject =
  & { timeout?: number }
  & (
    | {
      kind: "notebook";
      notebook: Notebook;
      /** Cells whose saved output is an error may raise it again. */
      expectSavedErrors?: boolean;
    }
    | {
      kind: "pipeline";
      where: string;
      isFile: boolean;
      function: string | null;
      /** The modules beside it that stand for several notebooks. */
      parts?: string[];
      /** It is a package that nbproof wrote to stand alone, so the run is only observed. */
      standsAlone?: boolean;
      /** What a function that takes `root` is given. It may start at the working directory. */
      root?: string;
      /** A value that is no collection of named results is one result, and no error. */
      takesAnyResult?: boolean;
      /** Run these steps of the package in place of the function, with `work` as their work folder. */
      steps?: { names: string[]; work: string };
    }
    | { kind: "command"; line: string }
  );

/** What one Python runs: the whole subject, one of its steps, or one part of joined notebooks. Its variables get the `prefix`. */
export type Portion = Subject & { cwd: string; prefix: string; step?: { name: string; work: string } };

export function portionsOf(subject: Subject, cwd: string): Portion[] {
  if (subject.kind === "pipeline" && subject.steps) {
    const { names, work } = subject.steps;
    return names.map((name) => ({ ...subject, cwd, prefix: "", step: { name, work } }));
  }
  const parts = subject.kind === "notebook" && partsOf(subject.notebook);
  if (!parts) return [{ ...subject, cwd, prefix: "" }];
  return parts.map((part) => ({
    ...subject,
    notebook: partAlone(subject.notebook, part),
    cwd: realPath(join(cwd, part.folder)),
    prefix: qualified(part, ""),
  }));
}

/** Each is the name of a Python type and a JSON value. */
export type ParameterValues = Record<string, [type: string, value: unknown]>;

/** What every run of one notebook, and of its pipeline, has in common. */
export interface Conditions {
  /** Absolute, with links resolved. */
  cwd: string;
  hashSeed: number;
  seed?: number;
  /** The seed of the generators that the code does not seed. Without it they are left to chance. */
  pin?: number;
  /** The version of the reference format by which values are described. The default is the newest. */
  format?: FormatVersion;
  /** Only those that were given another value. */
  parameters: ParameterValues;
}

export interface RunSettings extends Conditions {
  interpreter: Interpreter;
  /** Make clocks and uninitialized memory differ from the first run's. */
  perturbed?: boolean;
  /** Seconds for each cell of a notebook. */
  cellTimeout?: number;
  signal?: AbortSignal;
  /** Takes a first run that succeeds, to keep or undo its files later. */
  provisional?: Provisional;
  /** Another command is running in this project, and this run waits for it. */
  onWait?: () => void;
  /** Something that the user should know before the code starts. It is among the run's notes too. */
  onWarning?: (text: string) => void;
  onCell?: (cell: { number: number; of: number }) => void;
}

/** Which of the names that a run leaves are described. */
export interface Selection {
  /** Whatever they hold. */
  wanted: string[];
  onlyWanted: boolean;
  skipped?: string[];
  /** `_names` too. */
  everyName?: boolean;
  /** The modules that the code imports. */
  imports?: Set<string>;
  /** The libraries whose versions are noted, even if the run does not load them. */
  distributions?: string[];
  /** By name, the last cell that changed it in place. */
  changedIn?: Map<string, number>;
  /** The result `predictor` is not described. It is saved in `folder`, with the rows that these `predictions` are of. */
  predictor?: { predictions: string; folder: string };
}

export function savedErrorOf(cell: Cell): string | undefined {
  return cell.outputs.flatMap((output) => output.output_type === "error" ? output.ename : []).at(-1);
}
