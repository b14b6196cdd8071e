import { dirname } from "node:path";
import { findInterpreter } from "../../running/environment/interpreter.ts";
import type { Analysis } from "../findings/mod.ts";
import type { Notebook } from "../../source/notebook/notebook.ts";
import { readPythonNotebook } from "../../source/notebook/read.ts";
import { type Config, readConfig } from "../options/config.ts";
import type { Context } from "../options/context.ts";
import type { CaptureOptions } from "../options/prove_flags.ts";
import type { Mend } from "../../source/program/mends/mend.ts";
import { mended } from "../../source/program/mends/mended.ts";
import { joinNotebooks } from "../../source/program/parts.ts";
import type { ParameterValues } from "../../running/record/subject.ts";
import { UserError } from "../../support/errors.ts";
import { realPath, statOf, typedPath } from "../../support/paths.ts";
import { parametersOfTarget } from "./locked_function.ts";
import { declaredIndexes } from "./declared_indexes.ts";
import type { Placed } from "./environments.ts";

/** A notebook, or several that are joined, with all that is settled before it first runs. */
export interface Project extends Placed {
  readonly notebook: Notebook;
  /** The function that is run in the notebook's place, as a reference stores it. `notebook` is then its file. */
  readonly function?: string;
  /** Set when the lock follows the notebook's edits. */
  readonly follows?: {
    /** The cells that the edits can reach. */
    reached: ReadonlySet<number>;
    /** The first edited cell, if the lock may hold accepted fixes that an earlier release did not mark. */
    fixesAbove?: number;
  };
  /** What `--revive` found. `notebook` has them in its code. */
  readonly mends?: Mend[];
  readonly options: CaptureOptions;
  /** Where its reference is to be stored. */
  readonly referenceFolder: string;
  readonly config: Config;
  readonly cwd: string;
  readonly parameters: ParameterValues;
  readonly sets: ReadonlyMap<string, ParameterValues>;
  /** Starts on the first call, which is best made once Python is starting. */
  analysis(): Promise<Analysis>;
}

/** The configuration of a reference: the `nbproof.toml` nearest to it, over the one nearest to its notebook. */
export function configOf(referenceFolder: string, notebook: string): Config {
  return readConfig(referenceFolder, notebook);
}

export function workingDirectory(path: string): string {
  if (statOf(path)?.isDirectory) return realPath(path);
  throw new UserError(
    `The working directory ${typedPath(path)} does not exist.`,
    "Pass --cwd with the folder that the code should run in.",
  );
}

/** Several notebooks are joined in the order given. */
export async function openProject(
  paths: string | string[],
  referenceFolder: string,
  options: CaptureOptions & Pick<Project, "function">,
  context: Context,
): Promise<Project> {
  const notebook = readNotebooks([paths].flat(), options);
  const config = configOf(referenceFolder, notebook.path);
  const cwd = workingDirectory(options.cwd ?? dirname(notebook.path));
  checkSeed(options.seed);
  const interpreter = findInterpreter(dirname(notebook.path), {
    python: options.python,
    kernelName: notebook.kernelName,
  });
  const known = {
    ...withAnalysis(notebook, cwd),
    options,
    referenceFolder,
    config,
    cwd,
    interpreter,
    function: options.function,
  };
  const project = { ...known, ...await parametersOf(known) };
  // The search takes runs, so `revived` settles its date.
  const isBuiltNow = options.asOf ? !isSearched(options) : options.install;
  if (!isBuiltNow) return { ...project, indexes: await declaredIndexes(notebook, cwd) };
  const { installed, installedAsOf } = await import("./environments.ts");
  return {
    ...project,
    ...await (options.asOf ? installedAsOf(options.asOf, project, context) : installed(project, context)),
  };
}

/** The project, with its notebooks in another order. */
export function inOrder(project: Project, paths: string[]): Project {
  return {
    ...project,
    ...withAnalysis(mended(readNotebooks(paths, project.options), project.mends), project.cwd),
  };
}

export function isRevived({ revive, map }: CaptureOptions): boolean {
  return !!revive || !!map?.length;
}

/** Whether it takes runs to find the notebook's surroundings. */
export function isSearched(options: CaptureOptions): boolean {
  return options.asOf === "auto" || isRevived(options);
}

/** `project` has its notebook as it was saved. */
export function withMends(project: Project, mends: Mend[] = []): Project {
  if (!mends.length) return project;
  return { ...project, mends, ...withAnalysis(mended(project.notebook, mends), project.cwd) };
}

function readNotebooks(paths: string[], { cwd }: CaptureOptions): Notebook {
  const notebooks = paths.map(readPythonNotebook);
  return notebooks.length > 1 ? joinNotebooks(notebooks, { shareFolder: !!cwd }) : notebooks[0];
}

export function withAnalysis(notebook: Notebook, cwd: string): Pick<Project, "notebook" | "analysis"> {
  let started: Promise<Analysis> | undefined;
  const analyze = async () => {
    const [{ analyzeNotebook }, { analyzeParts }] = await Promise.all([
      import("../findings/mod.ts"),
      import("../findings/analyze_parts.ts"),
    ]);
    const whole = await analyzeNotebook(notebook, { cwd });
    const findings = (await analyzeParts(whole)).flatMap(({ findings }) => findings);
    return { notebook, graph: whole.graph, stages: whole.stages, findings };
  };
  return { notebook, analysis: () => started ??= analyze() };
}

function checkSeed(seed: number | undefined): void {
  if (seed === undefined || (Number.isInteger(seed) && seed < 2 ** 32)) return;
  throw new UserError(
    `--seed ${seed} is not a seed that numpy takes.`,
    "Give a whole number below 4294967296.",
  );
}

async function parametersOf(
  { options: { param = [], params }, analysis, function: target }: Pick<
    Project,
    "options" | "analysis" | "function"
  >,
): Promise<Pick<Project, "parameters" | "sets">> {
  if (!param.length && !params) return { parameters: {}, sets: new Map() };
  const [{ parametersIn }, { setsFromFile, valuesFromFlags }] = await Promise.all([
    import("../findings/analyze_parts.ts"),
    import("./parameters.ts"),
  ]);
  const { graph } = await analysis();
  const known = target
    ? parametersOfTarget(target, graph.cells.map(({ syntax }) => syntax.tree))
    : await parametersIn(await analysis());
  return {
    parameters: valuesFromFlags(param, known),
    sets: params ? setsFromFile(params, known) : new Map(),
  };
}

/** The notebook, reading the parameters that have another value from the worker. */
export async function parameterized(notebook: Notebook, values: ParameterValues): Promise<Notebook> {
  if (!Object.keys(values).length) return notebook;
  const [{ analyzeNotebook }, { parametersIn }, { withParameters }] = await Promise.all([
    import("../findings/mod.ts"),
    import("../findings/analyze_parts.ts"),
    import("./parameters.ts"),
  ]);
  return withParameters(notebook, await parametersIn(await analyzeNotebook(notebook)), values);
}
