import { basename, dirname, resolve } from "node:path";
import { findInterpreter, type Interpreter } from "../running/environment/interpreter.ts";
import { withDefaults } from "../lock/options/config.ts";
import type { Context, Result } from "../lock/options/context.ts";
import { type CaptureOptions, UPGRADE_FLAGS, type UpgradeOptions } from "../lock/options/prove_flags.ts";
import { configOf, openProject, type Project, withMends, workingDirectory } from "../lock/project/project.ts";
import { findReference, referenceOfPackage, sourceOfPackage } from "../lock/reference/find_reference.ts";
import { readPending, writePending } from "../lock/reference/pending.ts";
import { openReference, type Reference, setsOf } from "../lock/reference/reference.ts";
import type { Subject } from "../running/record/subject.ts";
import { sideOf } from "../lock/reference/aliases.ts";
import type { RefactorSummary } from "../tasks/report/refactor_summary.ts";
import { UserError } from "../support/errors.ts";
import { exists, statOf, typedPath } from "../support/paths.ts";
import { shellJoin } from "../support/text.ts";
import { interpreterFor, type TrialSetup } from "../lock/trial/candidate.ts";
import { judge, type Trial } from "../lock/trial/judge.ts";
import { saveTrial } from "../lock/trial/last_verify.ts";
import { withRecorder } from "../lock/trial/recorder.ts";
import { lockTestRules, notebookRules } from "../lock/trial/rules.ts";
import { fileOf, packageLabel, packageSubject, subjectOf } from "../lock/trial/target.ts";
import { sampleOf } from "../lock/reference/sample.ts";
import { trialOnAny } from "../tasks/sample/trial_on_sample.ts";
import { isRefuted, type Verdict, type Verification } from "../lock/trial/verification.ts";
import { explained, type Explanation, hintsOf } from "../tasks/upgrade/explanation.ts";
import { newerEnvironment, type Target } from "../tasks/upgrade/newer_environment.ts";
import type { Prose } from "../support/prose.ts";

/** What `upgrade` found. */
export interface UpgradeResult extends Result, Explanation {
  verdict: Verdict;
  /** The comparison by value, in the newer environment. */
  verify: Verification;
  refactor: RefactorSummary | null;
}

/** Runs a locked notebook or package on newer libraries, and says which of them changed which result. */
export async function upgrade(
  path: string,
  given: UpgradeOptions = {},
  context: Context = {},
): Promise<UpgradeResult> {
  const reference = openReference(findReference(path));
  const options = withDefaults(given, UPGRADE_FLAGS, reference.folder, reference.notebook.path);
  if (given.python && given.to) {
    throw new UserError("upgrade takes --python or --to, not both.", "Leave one of them out.");
  }
  const name = statOf(path)?.isDirectory ? packageIn(path, reference) : undefined;
  if (options.refactor && !name) {
    throw new UserError(
      "--refactor ports a package, not a notebook.",
      "Write one with `nbproof pipeline`, and give its folder.",
    );
  }
  const refactoring = options.refactor ? await import("../tasks/refactor/mod.ts") : undefined;
  const agent = refactoring?.agentOf(options);
  const source = name && resolve(path, "src", name);
  const subject = {
    ...source ? packageSubject(source) : subjectOf(resolve(path), reference),
    timeout: options.timeout,
  };
  const config = configOf(reference.folder, reference.notebook.path);
  const rules = { ...(source ? lockTestRules : notebookRules)(config), byValue: true };
  const cwd = options.cwd ? workingDirectory(options.cwd) : reference.conditions.cwd;
  const python = given.to ? undefined : given.python;
  const base = findInterpreter(dirname(reference.notebook.path), {
    python,
    kernelName: reference.notebook.kernelName,
  });
  const target = python
    ? { interpreter: base }
    : await newerEnvironment(reference, options.to ?? [], base, context);

  return await withRecorder(context, async (recorder) => {
    const label = source ? packageLabel(source) : typedPath(resolve(path));
    const { allowSideEffects } = options;
    const setupOn = (interpreter: Interpreter): TrialSetup => (
      {
        recorder,
        interpreter,
        rules,
        label,
        allowSideEffects,
        activity: `running ${label} (${interpreter.why})`,
      }
    );
    /** Gives the first parameter set that does not pass, if the notebook's own values do. */
    const tryAll = async (): Promise<[Reference, Trial]> => {
      const tryOne = async (one: Reference) =>
        keptForAccept(one, await trialOnAny(one, subject, setupOn(target.interpreter), { cwd }), target);
      const [main, sample] = [await tryOne(reference), sampleOf(reference)];
      // Whatever the verdict, so that `accept` can move the sample along with the full reference.
      if (sample && main.comparison) await tryOne(sample);
      for (const one of main.verification.verdict === "equivalent" ? setsOf(reference).values() : []) {
        const tried = await tryOne(one);
        if (tried.verification.verdict !== "equivalent") return [one, tried];
      }
      return [reference, main];
    };
    const [against, first] = await tryAll();
    const tryOn = (interpreter: Interpreter) => trialOnAny(against, subject, setupOn(interpreter), { cwd });
    const { notes, ...explanation } = await explained(against, first, target, base, tryOn, context);

    const ported = agent && isRefuted(first.verification) && await refactoring?.refactor(
          agent,
          { ...await projectToPort(reference, subject, { cwd, allowSideEffects }, context), ...target },
          recorder,
          {
            out: resolve(path),
            package: name,
            reference,
            verification: first.verification,
          },
          {
            ...options,
            port: {
              from: await interpreterFor(reference, undefined, subject, context),
              hints: hintsOf(explanation),
            },
          },
        ) || undefined;
    const { verification } = ported?.refactor.applied ? (await tryAll())[1] : first;
    const steps = nextSteps(verification, path, reference, !!name && !agent);
    return {
      verdict: verification.verdict,
      verify: verification,
      ...explanation,
      refactor: ported?.refactor ?? null,
      notes: [
        ...target.notes ?? [],
        ...against === reference
          ? []
          : [`It is the parameter set in ${typedPath(against.folder)} that fails.`],
        ...notes,
      ],
      next_steps: [...ported?.next_steps ?? [], ...steps],
    };
  });
}

/** Once the notebook is gone, a port has no cells to look at. */
async function projectToPort(
  { notebook: { path }, folder, capture }: Reference,
  subject: Subject,
  options: CaptureOptions,
  context: Context,
): Promise<Project> {
  if (exists(path)) return withMends(await openProject(path, folder, options, context), capture.mends);
  const project = await openProject(fileOf(subject) ?? path, folder, options, context);
  return { ...project, notebook: { ...project.notebook, path, cells: [] } };
}

function packageIn(folder: string, reference: Reference): string {
  const source = sourceOfPackage(folder);
  if (source && exists(referenceOfPackage(folder))) return basename(source);
  throw new UserError(
    `${typedPath(resolve(folder))} is no package that nbproof wrote.`,
    `Give such a package, or a locked notebook such as ${typedPath(reference.notebook.path)}.`,
  );
}

/** `accept` must take every difference, also those that passed by value, or the lock would not pass on the new libraries. */
async function keptForAccept(reference: Reference, tried: Trial, { recipe }: Target): Promise<Trial> {
  const { candidate, rules, subject, verification: { pipeline: label } } = tried;
  const exact = candidate && tried.comparison &&
    await judge(reference, candidate, { rules: { ...rules, byValue: false }, label });
  const verification = saveTrial(reference, { ...tried, comparison: exact?.comparison });
  if (candidate && exact) {
    const { inputs, environment } = candidate.recording;
    const pending = {
      reference: reference.checksum,
      changes: [],
      side: sideOf(subject),
      inputs,
      environment,
    };
    writePending(reference, { ...pending, ...readPending(reference), upgrade: { recipe } });
  }
  return { ...tried, verification };
}

function nextSteps(
  { verdict, next_steps }: Verification,
  path: string,
  reference: Reference,
  mayAskAgent: boolean,
): Prose[] {
  const accept = `\`${shellJoin(["nbproof", "accept", "--reference", typedPath(reference.folder)])}\``;
  if (verdict === "equivalent") return [`${accept} moves the lock and the pins to the new environment.`];
  if (verdict === "inconclusive") return next_steps;
  return [
    `Port the code, and run \`${shellJoin(["nbproof", "upgrade", path])}\` again as before.${
      mayAskAgent ? " With --refactor, a coding agent ports it." : ""
    }`,
    ...verdict === "differs" ? [`If the new results are the right ones, ${accept} takes them.`] : [],
  ];
}
