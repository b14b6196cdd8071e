import { basename, delimiter, dirname, isAbsolute, join, resolve } from "node:path";
import { UserError } from "../../support/errors.ts";
import { exists, IS_WINDOWS, upwards } from "../../support/paths.ts";
import { which } from "../../support/which.ts";
import { findKernelspec, type Kernelspec } from "./kernelspec.ts";

export interface Interpreter {
  path: string;
  /** Why this one: `from --python`. */
  why: string;
  /** What the notebook's kernelspec sets. It may hold secrets, and a function never reaches JSON or a report. */
  env?: () => Record<string, string>;
}

/** The Python for code in `folder`. One that was asked for and is not there is an error, never a fallback. */
export function findInterpreter(
  folder: string,
  { python, kernelName }: { python?: string; kernelName?: string } = {},
): Interpreter {
  const [kernel, settings] = [kernelspecFor(folder, kernelName), kernelSettings(folder, kernelName)];
  const asked = [
    ["--python", python],
    ...["NBPROOF_PYTHON", "NB2P_PYTHON"].map((name) => [`$${name}`, Deno.env.get(name)]),
  ];
  for (const [source, value] of asked) {
    if (!value) continue;
    // A folder comes first, or `--python env` would mean the program /usr/bin/env.
    const path = pythonOfEnvironment(value) ?? which(value) ?? which(resolve(value));
    if (path) return { path, why: `from ${source}`, ...settings };
    throw new UserError(
      `There is no Python at ${value} (from ${source}).`,
      `Point ${source} at Python 3.7 or later.`,
    );
  }
  for (const [path, why] of candidates(environmentsAbove(folder), kernel)) {
    if (path) return { path, why, ...settings };
  }
  throw new UserError("No Python was found.", "Install Python 3.7 or later, or pass --python with its path.");
}

/** The part of an interpreter that the notebook's kernelspec decides, whichever Python runs it. */
export function kernelSettings(folder: string, kernelName?: string): Pick<Interpreter, "env"> {
  const env = kernelspecFor(folder, kernelName)?.env ?? {};
  return Object.keys(env).length ? { env: () => env } : {};
}

function kernelspecFor(folder: string, name?: string): Kernelspec | undefined {
  return name ? findKernelspec(name, environmentsAbove(folder)) : undefined;
}

function environmentsAbove(folder: string): string[] {
  return [...upwards(folder)].map((above) => join(above, ".venv"));
}

function* candidates(environments: string[], kernel?: Kernelspec): Iterable<[string | undefined, string]> {
  for (const prefix of environments) yield [pythonOfEnvironment(prefix), "the nearest .venv"];
  for (
    const [name, why] of [["VIRTUAL_ENV", "the active virtualenv"], [
      "CONDA_PREFIX",
      "the active conda environment",
    ]]
  ) {
    const prefix = Deno.env.get(name);
    if (prefix) yield [pythonOfEnvironment(prefix), why];
  }
  const [program] = kernel?.argv ?? [];
  if (kernel && /^(python|pypy)/i.test(basename(program))) {
    // A bare `python` is that of the environment in whose share/jupyter/kernels the kernelspec lies.
    // Every environment has a `python3`, so that name says nothing.
    const own = kernel.name === "python3" ? undefined : pythonOfEnvironment(join(kernel.dir, "../../../.."));
    const path = isAbsolute(program) ? which(program) : own;
    yield [path, `the notebook's kernel, ${kernel.name}`];
  }
  // On Windows, python3 is often only a link to the app store.
  for (const name of IS_WINDOWS ? ["python", "python3"] : ["python3", "python"]) {
    yield [which(name), `${name} on the PATH`];
  }
}

export function pythonOfEnvironment(prefix: string): string | undefined {
  return (IS_WINDOWS ? ["Scripts/python.exe", "python.exe"] : ["bin/python"]).map((name) =>
    resolve(prefix, name)
  ).find(exists);
}

/** As if its environment were active, so that `!python` and `!pip` in a cell mean the same Python. */
export function environmentOf(interpreter: Interpreter): Record<string, string> {
  const folder = dirname(interpreter.path);
  const env = interpreter.env?.();
  const path = env?.PATH ?? Deno.env.get("PATH") ?? "";
  return {
    ...env,
    ...!path.split(delimiter).includes(folder) && { PATH: folder + delimiter + path },
  };
}
