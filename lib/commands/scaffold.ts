import { dirname, resolve } from "node:path";
import { analyzeNotebook } from "../lock/findings/mod.ts";
import { defaultPackageFolder, findReference, referenceOfPackage } from "../lock/reference/find_reference.ts";
import { isReference, openReference, type Reference, setsOf } from "../lock/reference/reference.ts";
import { checkRoomForReference, copyReference } from "../lock/reference/save.ts";
import {
  asksForSteps,
  asRun,
  copyInScope,
  newDataOf,
  resultsOf,
  type Scope,
  scopeOf,
} from "../lock/reference/scope.ts";
import type { Report } from "../tasks/report/report.ts";
import { withScratch } from "../support/file_system.ts";
import type { Notebook } from "../source/notebook/notebook.ts";
import { mended } from "../source/program/mends/mended.ts";
import { readPythonNotebook } from "../source/notebook/read.ts";
import { findInterpreter } from "../running/environment/interpreter.ts";
import { withWorkflowAtRoot, writePackage, type WrittenPackage } from "../generate/mod.ts";
import { EXIT, UserError } from "../support/errors.ts";
import { realPath, typedPath } from "../support/paths.ts";
import { shellJoin } from "../support/text.ts";
import { withDefaults } from "../lock/options/config.ts";
import type { Context } from "../lock/options/context.ts";
import { SCAFFOLD_FLAGS, type ScaffoldOptions } from "../lock/options/prove_flags.ts";
import { runFacts } from "../tasks/proof/run_facts.ts";

export interface ScaffoldResult
  extends Omit<WrittenPackage, "lean">, Pick<Report, "results" | "dropped_cells" | "lines"> {
  out: string;
  /** The package's own reference, or null when the notebook has not been captured. */
  reference_dir: string | null;
}

/** Writes the notebook as a package, with a copy of its reference. Runs none of the notebook's code. */
export function scaffold(
  notebookPath: string,
  given: ScaffoldOptions = {},
  context: Context = {},
): Promise<ScaffoldResult> {
  return withScratch((scratch) => {
    const notebook = readPythonNotebook(notebookPath);
    return scaffolded(notebook, withDefaults(given, SCAFFOLD_FLAGS, notebook.path), context, scratch);
  });
}

async function scaffolded(
  notebook: Notebook,
  options: ScaffoldOptions,
  { onProgress, mayWrite }: Context,
  scratch: string,
): Promise<ScaffoldResult> {
  const out = resolve(options.out ?? defaultPackageFolder(notebook.path));
  const home = referenceOfPackage(out);
  const offered = options.reference
    ? openReference(findReference(options.reference))
    : capturedBefore(notebook);
  const held = isReference(home) && !(offered && options.force) ? openReference(home) : undefined;
  const reference = held ?? offered;
  for (const one of [offered, held]) if (one) checkIsOf(notebook, one);
  if (offered && !held) checkRoomForReference(home);

  onProgress?.({ activity: "writing the package" });
  const cwd = reference?.conditions.cwd ?? dirname(notebook.path);
  const analysis = await analyzeNotebook(mended(notebook, reference?.capture.mends), { cwd });
  const scope: Scope = reference?.lean && !options.keep && !asksForSteps(options)
    ? { lean: reference.lean, aliases: reference.aliases }
    : await scopeOf(analysis, reference && asRun(reference), options, reference);
  const inScope = (one: Reference) =>
    scope.lean ? copyInScope(one, scope, Deno.makeTempDirSync({ dir: scratch })) : one;
  const locked = reference && inScope(reference);
  const keepsHeld = held && offered && locked && contentOf(locked) !== contentOf(inScope(offered));
  const hasStars = analysis.graph.wildcards.length > 0;
  const parameters = (reference ? [reference, ...setsOf(reference).values()] : [])
    .flatMap(({ conditions }) => Object.keys(conditions.parameters));
  const inPackage = await writePackage({
    ...options,
    analysis,
    out,
    cwd,
    facts: reference && runFacts(asRun(reference)),
    python: hasStars || scope.lean?.contract
      ? findInterpreter(dirname(notebook.path), notebook).path
      : undefined,
    lean: scope.lean && { results: resultsOf(scope.lean, scope), level: "tight", parameters },
    steps: scope.lean?.steps && { slowCells: [] },
    ...newDataOf(scope),
  });
  const { lean, ...written } = withWorkflowAtRoot(inPackage, out, mayWrite);
  if (locked && locked.folder !== realPath(home)) copyReference(locked, home);

  const [path, folder] = [notebook.path, home].map(typedPath);
  const relock = `\`${shellJoin(["nbproof", "capture", path, "--out", folder])}\`, then scaffold again.`;
  const advice = [
    !reference && `The lock test has no reference yet, and the package's results are a guess. Run ${relock}`,
    reference && reference.notebook.sha256 !== notebook.sha256 &&
    `The notebook changed after it was captured. If its cells did, run ${relock}`,
    lean &&
    "The slice has not been run. The lock test proves it, and `nbproof pipeline --lean` keeps more code where it must.",
    keepsHeld &&
    `Kept ${folder}, which differs from ${typedPath(offered.folder)}. Add --force to replace it.`,
  ];
  return {
    out,
    reference_dir: reference ? home : null,
    ...written,
    results: scope.lean?.results ?? null,
    dropped_cells: lean?.dropped_cells ?? null,
    lines: lean?.lines ?? null,
    notes: [...written.notes, ...lean?.notes ?? []],
    kept: [...written.kept, ...keepsHeld ? ["tests/reference"] : []],
    next_steps: [...advice.filter((line) => typeof line === "string"), ...written.next_steps],
  };
}

function capturedBefore(notebook: Notebook): Reference | undefined {
  let folder: string;
  try {
    folder = findReference(notebook.path);
  } catch (error) {
    if (error instanceof UserError && error.exitCode === EXIT.noReference) return undefined;
    throw error;
  }
  const reference = openReference(folder);
  return reference.notebook.parts ? undefined : reference;
}

function checkIsOf(notebook: Notebook, { folder, notebook: locked }: Reference): void {
  if (!locked.parts && (locked.path === realPath(notebook.path) || locked.sha256 === notebook.sha256)) return;
  throw new UserError(
    `${typedPath(folder)} is the reference of ${
      locked.parts ? "several notebooks" : typedPath(locked.path)
    }, not of ${typedPath(notebook.path)}.`,
    "Pass --reference with this notebook's, and --out with a folder of its own.",
  );
}

/** What a reference locks, wherever it lies. */
function contentOf(reference: Reference): string {
  const { conditions, recording } = reference;
  const inSets = [...setsOf(reference)].map(([name, ofSet]) => [name, contentOf(ofSet)]);
  return JSON.stringify([conditions, recording.outputs, inSets]);
}
