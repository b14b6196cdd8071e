import { join } from "node:path";
import type { PackageRequest, SliceLevel, WrittenPackage } from "../../generate/mod.ts";
import { SLICE_LEVELS } from "../../generate/request.ts";
import type { PipelineOptions } from "../../lock/options/prove_flags.ts";
import type { StepChoices } from "../../lock/project/package_record.ts";
import type { Project } from "../../lock/project/project.ts";
import { newDataOf, resultsOf, type Scope } from "../../lock/reference/scope.ts";
import type { Capture, Captures } from "./capture.ts";
import { factsOfLocks } from "./run_facts.ts";
import { lockOf } from "./store.ts";
import { type Prose, prose } from "../../support/prose.ts";

/** A step of its own costs the start of a Python and its imports, which takes less than this. */
const SLOW_SECONDS = 3;

/** The package as the generator wrote it. */
export interface Draft extends WrittenPackage {
  /** The folder of its code. */
  source: string;
  form: Form;
}

/** With `merge`, the lock follows the notebook, and `form` is the one that the package has. */
export type DraftOptions = PipelineOptions & Pick<PackageRequest, "merge" | "hasSample"> & {
  out: string;
  form?: Form;
};

/** How much of the notebook a lean package keeps, and a reason to write scripts. False takes an earlier reason back. */
export interface Form {
  level?: SliceLevel;
  plain?: Prose | false;
  /** A reason to leave the predictor out. */
  unpredicted?: Prose;
  /** Where steps cannot be cut. */
  steps?: Omit<StepChoices, "slowCells">;
}

export async function writeDraft(
  project: Project,
  [main, ...sets]: Captures,
  scope: Scope,
  { out, package: name, env, engine, force, merge, hasSample }: DraftOptions,
  form: Form = {},
): Promise<Draft> {
  const { level = "tight", plain, unpredicted } = form;
  const [{ writePackage }, analysis] = await Promise.all([
    import("../../generate/mod.ts"),
    project.analysis(),
  ]);
  const facts = factsOfLocks(lockOf(project, main), sets.map((capture) => lockOf(project, capture)));
  const parameters = [main, ...sets].flatMap(({ conditions }) => Object.keys(conditions.parameters));
  const lean = scope.lean && { results: resultsOf(scope.lean, scope), level, parameters };
  const { cwd, interpreter: { path: python } } = project;
  const request = {
    analysis,
    out,
    cwd,
    package: name,
    facts,
    env,
    engine,
    force,
    merge,
    hasSample,
    python,
    plain,
    lean,
    unpredicted,
    steps: scope.lean?.steps && { slowCells: slowCells(main), ...form.steps },
    ...newDataOf(scope),
  };
  const written = await writePackage(request);
  return { ...written, source: join(out, "src", written.package), form };
}

function slowCells({ ran: { cellSeconds } }: Capture): number[] {
  return [...cellSeconds].flatMap(([cell, seconds]) => seconds >= SLOW_SECONDS ? cell : []);
}

export function isEdited({ kept }: Draft): boolean {
  return kept.some((name) => name.startsWith("src"));
}

/**
 * The forms to try when a draft is refuted for `reason`, each safer and less readable than the last. A slice may lack
 * a statement that matters, and stage functions may change what the code means.
 */
export function saferForms(draft: Draft, reason: Prose, level: SliceLevel = "tight"): Form[] {
  if (isEdited(draft)) return [];
  const levels: Form[] = draft.lean
    ? SLICE_LEVELS.slice(SLICE_LEVELS.indexOf(level) + 1).map((level) => ({ level }))
    : [];
  const scripts: Form = { level: "whole", plain: prose("the stage functions did not verify (", reason, ")") };
  if (draft.stages.some(({ plain }) => plain)) return levels;
  const unpredicted = prose("the code that was derived for that changes the results (", reason, ")");
  return [...levels, ...draft.unpredicted === false ? [{ level, unpredicted }] : [], scripts];
}
