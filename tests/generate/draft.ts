import assert from "node:assert/strict";
import { analyzeNotebook } from "../../lib/lock/findings/mod.ts";
import { readNotebook } from "../../lib/source/notebook/read.ts";
import { type PackageRequest, type RunFacts, writePackage } from "../../lib/generate/mod.ts";
import { type CellSpec, type Project, PYTHON } from "../support/project.ts";

export const tagged = (source: string, ...tags: string[]): CellSpec => ({ source, tags });

/** Writes the cells as a notebook, and its package to `pkg`, without running anything. */
export async function draft(
  project: Project,
  cells: CellSpec[],
  { name, ...request }: Partial<PackageRequest> & { name?: string } = {},
) {
  const analysis = await analyzeNotebook(await readNotebook(project.notebook(cells, name)));
  return writePackage({
    analysis,
    out: project.path("pkg"),
    cwd: project.dir,
    python: PYTHON,
    env: "pip",
    ...request,
  });
}

export function facts(given: Partial<RunFacts> = {}): RunFacts {
  return {
    variables: [],
    displayed: new Map(),
    cellsLeavingFigures: new Set(),
    cellsWithEmptiedLines: new Set(),
    raised: new Map(),
    pythonVersion: "3.11.9",
    packages: { direct: {}, indirect: {} },
    inputs: [],
    outputs: [],
    parameterSets: [],
    ...given,
  };
}

/** Runs Python where it finds the package in `pkg`. It must end with `exitCode`. */
export async function python(project: Project, args: string[], exitCode = 0, cwd = ".") {
  const done = await project.run([PYTHON, ...args], { cwd, env: { PYTHONPATH: project.path("pkg", "src") } });
  assert.equal(done.code, exitCode, done.text);
  return done;
}
