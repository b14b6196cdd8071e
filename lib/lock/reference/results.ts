import { analyzeParts } from "../findings/analyze_parts.ts";
import type { Analysis } from "../findings/mod.ts";
import {
  chooseResults,
  hasResultTag,
  matchesOutput,
  mayMatchOutput,
  type NotebookResult,
  type SeenOutput,
  unmatchedKeep,
} from "../../source/program/mod.ts";
import { ownNames, type Part, partAt, qualified } from "../../source/program/parts.ts";
import type { PrintedLine, Stored } from "../../running/record/recording.ts";
import type { Ran } from "../../running/record/run.ts";
import { UserError } from "../../support/errors.ts";

export type Observed = Stored & Partial<Pick<Ran, "parts">>;

/** The results of a notebook, or of each of several. Without a `run`, they are a guess from the code. */
export async function resultsIn(
  whole: Analysis,
  run: Observed | undefined,
  keep?: string[],
): Promise<NotebookResult[]> {
  const [analyses, seen] = [await analyzeParts(whole), run && seenIn(run)];
  if (analyses.length === 1 || !run?.parts || !seen) {
    return chooseResults(whole.graph, { keep, outputs: seen });
  }

  const areNamed = !!keep || hasResultTag(whole.notebook);
  const read = run.parts.flatMap(({ reads }) => reads);
  const unmatched = new Set(keep);
  const all = analyses.flatMap((analysis, at): NotebookResult[] => {
    const [{ part, graph }, writes] = [analysis, run.parts?.[at].writes ?? []];
    if (!part) return [];
    const outputs = seenInPart(seen, part, writes);
    const own = (keep ?? []).flatMap((glob) => {
      const matching = spellingsIn(part, glob).filter((one) => matchesOutput(graph, one, outputs));
      if (matching.length) unmatched.delete(glob);
      return matching;
    });
    // A file that a later notebook reads must be written, whether it was asked for or not.
    const handedOn = outputs.filter(({ role, name }) => role === "file" && read.includes(name)).map((
      { name },
    ) => name);
    const globs = areNamed ? [...own, ...handedOn] : [];
    if (areNamed && !globs.length && !hasResultTag(graph.notebook)) return [];
    return chooseResults(graph, { keep: globs, outputs }).map((result) => ({
      ...result,
      why: areNamed && handedOn.includes(result.name) ? "a later notebook reads it" : result.why,
      output: seen.some(({ name }) => name === qualified(part, result.output))
        ? qualified(part, result.output)
        : result.output,
      notebook: part.file,
    }));
  });
  for (const glob of unmatched) throw unmatchedInAny(glob);
  return all.map((one) => {
    const isTaken = /value|chart/.test(one.kind) &&
      all.some((other) => other !== one && other.name === one.name);
    const owner = analyses.find(({ part }) => part?.file === one.notebook)?.part;
    return isTaken ? { ...one, name: `${owner?.name}_${one.name}` } : one;
  });
}

function seenIn({ recording, blobs }: Stored): SeenOutput[] {
  return recording.outputs.flatMap(({ name, role, cell, unstable, data }): SeenOutput[] => {
    if (role !== "printed" || !data) return [{ name, role, cell: cell?.index, unstable: !!unstable?.[""] }];
    const cells = new Set(blobs.json<PrintedLine[]>(data).flatMap(([, cell]) => cell ?? []));
    return [...cells].map((cell) => ({ name, role, cell }));
  });
}

function seenInPart(seen: SeenOutput[], part: Part, writes: string[]): SeenOutput[] {
  return seen.flatMap((output) => {
    if (output.role === "file") return writes.includes(output.name) ? output : [];
    const [name] = ownNames(part, [output.name]);
    return name
      ? { ...output, name }
      : !output.name.includes(".") && partAt([part], output.cell)
      ? output
      : [];
  });
}

/** Refuses a `--keep` that no run of this code could match, which saves the user the wait for the run. */
export async function refuseUnmatchable(whole: Analysis, keep: string[]): Promise<void> {
  const analyses = await analyzeParts(whole);
  const mayMatch = (glob: string) =>
    analyses.some(({ part, graph }) => spellingsIn(part, glob).some((one) => mayMatchOutput(graph, one)));
  const unmatched = keep.find((glob) => !mayMatch(glob));
  if (unmatched === undefined) return;
  throw analyses.length === 1 ? unmatchedKeep(whole.graph, unmatched) : unmatchedInAny(unmatched);
}

/** In the notebook `02_features`, `features.parquet` is a file, or its variable `parquet`. */
function spellingsIn(part: Part | undefined, glob: string): string[] {
  return [glob, ...part ? ownNames(part, [glob]) : []];
}

function unmatchedInAny(glob: string): UserError {
  return new UserError(
    `--keep ${glob} matches no variable, file or figure of these notebooks.`,
    "`nbproof analyze` lists the results of each.",
  );
}
