import { readConfig, withDefaults } from "../options/config.ts";
import { type PipelineOptions, VERIFY_FLAGS } from "../options/prove_flags.ts";
import { defaultReferenceFolder, referenceOfPackage } from "../lock/find_reference.ts";
import { isReference, openReference, type Reference, setFolder } from "../lock/reference.ts";
import type { Run } from "../lock/run/run.ts";
import type { WrittenPackage } from "../scaffold/mod.ts";
import { UserError } from "../support/errors.ts";
import { typedPath } from "../support/paths.ts";
import type { Candidate } from "./candidate.ts";
import { Capture, captureSets } from "./capture.ts";
import { Draft } from "./draft.ts";
import { judge, type JudgeOptions } from "./judge.ts";
import { saveVerify, type Verified } from "./last_verify.ts";
import type { NotebookPlan } from "./notebook_plan.ts";
import { stoppedBySideEffects, type Verification } from "./verification.ts";

/** A run this quick is repeated a few more times before a difference is believed, and a slower one once. */
const QUICK_SECONDS = 5;
const MEMORY_OF_A_RUN = 500e6;

/** How far the proof got. With `failed`, the notebook did not run and there is nothing else. */
export type Proof =
  & { captures: Capture[] }
  & ({ failed: Capture } | {
    failed?: never;
    reference: Reference;
    verification: Verification;
    written?: WrittenPackage;
  });

/** Captures a notebook, writes its package to `out`, and verifies the one against the other. */
export async function prove(plan: NotebookPlan, options: PipelineOptions, out: string): Promise<Proof> {
  const prover = new Prover(plan, options, out);
  try {
    return await prover.prove();
  } finally {
    await Promise.all(prover.early.map((run) => run.cancel()));
  }
}

class Prover {
  /** Interpreters that were started ahead of their turn. */
  readonly early: Run[] = [];
  readonly #main: Capture;
  readonly #draft: Draft;
  readonly #home: string;
  readonly #runs: number;
  #sets = new Map<string, Capture>();

  constructor(private readonly plan: NotebookPlan, private readonly options: PipelineOptions, out: string) {
    this.#main = new Capture(plan, plan.parameters);
    this.#draft = new Draft(plan, options, out);
    this.#home = referenceOfPackage(out);
    this.#runs = options.repeat ?? 2;
  }

  get #captures(): Capture[] {
    return [this.#main, ...this.#sets.values()];
  }

  #failure(): Proof | undefined {
    const failed = this.#captures.find(({ ran }) => ran.failure);
    return failed && { captures: this.#captures, failed };
  }

  async prove(): Promise<Proof> {
    const [main, draft] = [this.#main, this.#draft];
    const existing = this.#existingReference();
    const first = main.run([this.#home, defaultReferenceFolder(this.plan.notebook.path)]);
    const starting = this.#startEarly();
    await Promise.allSettled([first, starting]);
    await first;
    const { forDraft, forRepeat } = await starting;
    const repeat = async () => {
      if (forRepeat && main.runs === 1 && !main.ran.failure && !main.mayNotRerun) {
        await main.repeat(forRepeat);
      }
      await main.repeatUpTo(this.#runs);
    };
    if (existing || this.plan.sets.size) await repeat();
    this.#sets = await captureSets(this.plan, main, this.#runs);
    if (this.#failure()) return this.#failure()!;
    const outdated = existing && await this.#differenceFrom(existing);
    if (outdated) return { captures: this.#captures, reference: existing, verification: outdated };

    await draft.write(this.#captures);
    const isSideBySide = !!forDraft && !main.mayNotRerun && this.#mayOverlap();
    const jobs = [repeat(), isSideBySide ? draft.run(main.ran, main, forDraft) : undefined] as const;
    // Both must have put their files back before an error ends the command.
    await Promise.allSettled(jobs);
    const [, candidate] = await Promise.all(jobs);
    if (this.#failure()) return this.#failure()!;

    let reference = this.#save();
    let verified = main.mayNotRerun
      ? {
        verification: stoppedBySideEffects(main.effects, { reference_dir: reference.folder, strict: true }),
        ...this.#sources(),
      }
      : await this.#judge(reference, candidate ?? await draft.run(reference, main, forDraft));
    if (["differs", "pipeline_failed"].includes(verified.verification.verdict)) {
      [reference, verified] = await this.#secondLook(reference, verified, isSideBySide);
    }
    if (this.#failure()) return this.#failure()!;
    saveVerify(reference, verified);
    const verification = await this.#withSets(verified.verification);
    return { captures: this.#captures, reference, verification, written: draft.written };
  }

  #existingReference(): Reference | undefined {
    try {
      return !this.options.force && isReference(this.#home) ? openReference(this.#home) : undefined;
    } catch (error) {
      throw error instanceof UserError
        ? new UserError(error.message, "Restore it, or pass --force to replace it.", error.exitCode)
        : error;
    }
  }

  /** The later runs' interpreters import the notebook's libraries while the first run goes on. */
  async #startEarly(): Promise<{ forDraft?: Run; forRepeat?: Run }> {
    if ((this.options.jobs ?? navigator.hardwareConcurrency) < 2) return {};
    const [{ graph }, { leadingImports }] = await Promise.all([
      this.plan.analysis(),
      import("../analysis/mod.ts"),
    ]);
    const ready = (run: Run) => (this.early.push(run), run.preload(leadingImports(graph)));
    return {
      forRepeat: this.#runs > 1 ? ready(this.#main.startRepeat()) : undefined,
      forDraft: ready(this.#draft.start(this.#main.conditions)),
    };
  }

  #mayOverlap(): boolean {
    const { isSelfContained, peakBytes } = this.#main.ran;
    return isSelfContained && Deno.systemMemoryInfo().available > 2 * Math.max(peakBytes, MEMORY_OF_A_RUN);
  }

  #save(): Reference {
    const reference = this.#main.save(this.#home);
    for (const [name, capture] of this.#sets) capture.save(setFolder(this.#home, name));
    return reference;
  }

  #sources(): Pick<Verified, "sources" | "exceptions"> {
    return {
      sources: readConfig(this.#home, this.plan.notebook.path).files,
      exceptions: this.plan.exceptions,
    };
  }

  /** As the lock test will judge it. */
  async #judge(
    reference: Reference,
    candidate: Candidate,
    pipeline = `${typedPath(this.#draft.file)}:run`,
  ): Promise<Verified> {
    const defaults = withDefaults({}, VERIFY_FLAGS, this.#home, this.plan.notebook.path);
    const options: JudgeOptions = { ...defaults, strict: true, exceptions: this.plan.exceptions, pipeline };
    return { ...await judge(reference, candidate, options), candidate, ...this.#sources() };
  }

  /** A reference that the notebook no longer matches is the user's to give up. */
  async #differenceFrom(existing: Reference): Promise<Verification | undefined> {
    const { ran } = this.#main;
    const outputs = existing.recording.outputs.map((output) => {
      const now = ran.recording.outputs.find(({ name, role }) =>
        name === output.name && role === output.role
      );
      return now?.unstable ? { ...output, unstable: { ...output.unstable, ...now.unstable } } : output;
    });
    const { interpreter, cwd, notebook } = this.plan;
    const masked = { ...existing, recording: { ...existing.recording, outputs } };
    const verified = await this.#judge(
      masked,
      { ...ran, interpreter, cwd, lacking: [] },
      typedPath(notebook.path),
    );
    const { verification, comparison } = verified;
    if (
      !comparison?.compared.some(({ outcome }) =>
        outcome.passed === false || outcome.status === "inconclusive"
      )
    ) return undefined;
    verification.reason = `the notebook no longer matches ${
      typedPath(existing.folder)
    }: ${verification.reason}`;
    verification.next_steps = [
      "The package and its reference are as they were. Pass --force to replace them.",
      ...verification.next_steps,
    ];
    saveVerify(existing, verified);
    return verification;
  }

  /** Two runs can agree by luck, two at once can disturb each other, and stage functions can be too clever. */
  async #secondLook(
    reference: Reference,
    first: Verified,
    wasSideBySide: boolean,
  ): Promise<[Reference, Verified]> {
    const [main, draft] = [this.#main, this.#draft];
    const fails = ({ verification }: Verified) =>
      ["differs", "pipeline_failed"].includes(verification.verdict);
    const runAgain = async () => await this.#judge(reference, await draft.run(reference, main));
    let verified = wasSideBySide ? await runAgain() : first;
    for (
      let left = main.ran.seconds < QUICK_SECONDS ? 3 : 1;
      left > 0 && verified.verification.verdict === "differs";
      left--
    ) {
      await main.repeat();
      if (main.ran.failure) return [reference, verified];
      reference = this.#save();
      verified = await this.#judge(reference, verified.candidate!);
    }
    if (!fails(verified) || !draft.mayBePlainer) return [reference, verified];
    await draft.write(this.#captures, `the stage functions did not verify (${verified.verification.reason})`);
    const plainer = await runAgain();
    if (!fails(plainer)) return [reference, plainer];
    await draft.write(this.#captures);
    return [reference, verified];
  }

  /** The first parameter set that is not equivalent gives the verdict. */
  async #withSets(main: Verification): Promise<Verification> {
    for (const [name, capture] of main.verdict === "equivalent" ? this.#sets : []) {
      const reference = openReference(setFolder(this.#home, name));
      const verification = capture.mayNotRerun
        ? stoppedBySideEffects(capture.effects, { reference_dir: reference.folder, strict: true })
        : (await this.#judge(reference, await this.#draft.run(reference, capture))).verification;
      if (verification.verdict !== "equivalent") {
        return { ...verification, reason: `with the set ${name}, ${verification.reason}` };
      }
    }
    return main;
  }
}
