import { join } from "node:path";
import type { Analysis } from "../findings/mod.ts";
import type { NotebookResult } from "../../source/program/mod.ts";
import { Blobs } from "../../running/record/blobs.ts";
import { isDisplayedName } from "../../running/record/output_names.ts";
import type { Output } from "../../running/record/recording.ts";
import { aliasesOf, namedAsInNotebook, namedAsLocked } from "./aliases.ts";
import { printedBy } from "./printed_cells.ts";
import { type Lean, type Lock, type Reference, setFolder, setsOf } from "./reference.ts";
import { saveReference } from "./save.ts";
import type { Observed } from "./results.ts";
import { summaryFile } from "./summary.ts";

/** Which of a run's outputs are locked, and under what names. */
export type Scope = Pick<Lock, "lean" | "aliases">;

/** A new capture keeps the scope of the `earlier` one, unless the options name other results. */
export async function scopeOf(
  analysis: Analysis,
  run: Observed | undefined,
  options: {
    lean?: boolean;
    keep?: string[];
    predict?: string;
    contract?: boolean;
    steps?: boolean;
    engine?: string;
  },
  earlier: Scope = {},
): Promise<Scope> {
  const { hasResultTag } = await import("../../source/program/mod.ts");
  const keep = options.keep?.length ? options.keep : earlier.lean?.keep;
  const areNamed = !!keep || hasResultTag(analysis.notebook);
  const [asked, contract] = [
    options.predict ?? earlier.lean?.predict?.asked,
    options.contract || earlier.lean?.contract,
  ];
  const steps = asksForSteps(options) || earlier.lean?.steps;
  const isLean = areNamed || options.lean || earlier.lean || asked || contract || steps;
  if (!isLean) return { aliases: earlier.aliases };

  const { resultsIn } = await import("./results.ts");
  const found = await resultsIn(analysis, run, keep);
  const usual = areNamed || !run ? found : [...found, ...earlierResults(earlier, run, found)];
  const predicting = asked
    ? await (await import("./predictions.ts")).withPredictions(usual, asked, analysis, run)
    : undefined;
  const chosen = predicting?.results ?? usual;
  const accepted = [...aliasesOf(earlier.aliases, "notebook")].filter(([name]) =>
    !chosen.some((result) => result.name === name)
  );
  const named = chosen.map((result) => ({
    ...result,
    name: accepted.find(([, output]) => output === result.output)?.[0] ?? result.name,
  }));
  const renamed = named.filter(({ name, output, kind }) => name !== output && kind !== "printed");
  const result = named.find(({ output }) => output === predicting?.output)?.name;
  return {
    lean: {
      results: named.map(({ output: _, ...result }) => result),
      keep,
      areNamed,
      ...asked && result && { predict: { asked, result } },
      ...contract && { contract },
      ...steps && { steps },
    },
    aliases: {
      ...earlier.aliases,
      notebook: Object.fromEntries(renamed.map(({ name, output }) => [name, output])),
    },
  };
}

/** A variable that was a result stays one while the notebook sets it, since the package's callers may rely on it. */
function earlierResults(earlier: Scope, { recording }: Observed, found: NotebookResult[]): NotebookResult[] {
  const results = earlier.lean && !earlier.lean.areNamed ? resultsOf(earlier.lean, earlier) : [];
  return results.flatMap((result) => {
    const variable = recording.outputs.find(({ role, name }) =>
      role === "variable" && name === result.output
    );
    const isFound = found.some(({ name, output }) => name === result.name || output === result.output);
    return variable?.cell && !variable.unstable?.[""] && !isFound
      ? { ...result, cell: variable.cell.index }
      : [];
  });
}

export function asksForSteps({ steps, engine }: { steps?: boolean; engine?: string }): boolean {
  return !!steps || engine === "dvc" || engine === "airflow";
}

/** The results, as the generator takes them. One notebook's variable keeps its own name in the code. */
export function resultsOf({ results }: Lean, { aliases }: Scope): NotebookResult[] {
  const inNotebook = aliasesOf(aliases, "notebook");
  return results.map((result) => {
    const output = result.kind === "printed" ? "printed" : inNotebook.get(result.name) ?? result.name;
    const isNamedAnew = isDisplayedName(output) || result.kind === "printed" || result.notebook;
    return { ...result, output, name: isNamedAnew ? result.name : output };
  });
}

/** What a package is to do with new data, as the generator takes it. */
export function newDataOf(scope: Scope): { predict?: NotebookResult; contract?: boolean } {
  const { lean } = scope;
  const at = lean?.results.findIndex(({ name }) => name === lean.predict?.result) ?? -1;
  return { predict: lean && resultsOf(lean, scope)[at], contract: lean?.contract };
}

/** What is locked of the outputs of a notebook's run. */
export function inScope(outputs: Output[], blobs: Blobs, { lean, aliases }: Scope): Output[] {
  const named = namedAsLocked(outputs, aliases);
  if (!lean) return named;
  const names = new Set(lean.results.map(({ name }) => name));
  const printing = lean.results.filter(({ kind }) => kind === "printed").map(({ cell }) => cell);
  return named.flatMap((output) => {
    if (output.role === "printed") return printedBy(printing, output, blobs) ?? [];
    // Other parameters may give more files and figures, or other names.
    const isAlwaysResult = !lean.areNamed && (output.role === "file" || output.role === "figure");
    return isAlwaysResult || names.has(output.name) ? output : [];
  });
}

/** A reference as the notebook's run gave it, as far as it holds that. */
export function asRun(reference: Reference): Reference {
  const outputs = namedAsInNotebook(reference.recording.outputs, reference.aliases);
  return { ...reference, recording: { ...reference.recording, outputs } };
}

/** Saves what is in `scope` of a reference and its parameter sets to a new `folder`. */
export function copyInScope(reference: Reference, scope: Scope, folder: string): Reference {
  const blobs = new Blobs([join(folder, "blobs"), ...reference.blobs.folders]);
  const { recording } = asRun(reference);
  const outputs = inScope(recording.outputs, blobs, scope);
  const lock = { ...reference, ...scope, recording: { ...recording, outputs } };
  const copy = saveReference(folder, lock, blobs, summaryFile(lock, blobs));
  for (const [name, ofSet] of setsOf(reference)) copyInScope(ofSet, scope, setFolder(folder, name));
  return copy;
}
