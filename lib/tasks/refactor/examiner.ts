import { join } from "node:path";
import { Challenge } from "../challenge/mod.ts";
import type { Interpreter } from "../../running/environment/interpreter.ts";
import type { Project } from "../../lock/project/project.ts";
import { type Reference, setsOf } from "../../lock/reference/reference.ts";
import { copyReference } from "../../lock/reference/save.ts";
import { isSample, sampleOf } from "../../lock/reference/sample.ts";
import { differenceLines, errorLines } from "../report/verify_text.ts";
import { trialOnAny } from "../sample/mod.ts";
import { type Candidate, defaultTimeout, runCandidate, type TrialSetup } from "../../lock/trial/candidate.ts";
import { challengeLines, type ChallengeResult } from "../../lock/trial/challenge_result.ts";
import type { Trial } from "../../lock/trial/judge.ts";
import type { Recorder } from "../../lock/trial/recorder.ts";
import { lockTestRules } from "../../lock/trial/rules.ts";
import { packageLabel, packageSubject } from "../../lock/trial/target.ts";
import { isRefuted, type Verification } from "../../lock/trial/verification.ts";
import { faultOfRun } from "./guards.ts";
import type { Package } from "./package.ts";

/** Outside nbproof only the package's own seeding counts, so the recorder does not apply `--seed` here. */
const UNSEEDED = { seed: undefined };

/** Why a pass is not kept: a line for people, and the details for the next prompt. */
export interface Rejection {
  reason: string;
  details?: string[];
}

/** Judges code by its own copy of the reference and by the settings that held before any agent ran. */
export class Examiner {
  readonly #reference: Reference;
  readonly #sets: Map<string, Reference>;
  readonly #setup: TrialSetup;
  readonly #challenge: Challenge;
  #draft?: Candidate;

  /** `isDraftProven` says whether the draft can vouch for the challenge. */
  constructor(
    { interpreter, config, options: { allowSideEffects } }: Project,
    recorder: Recorder,
    private readonly original: Package,
    private readonly locked: Reference,
    private readonly isDraftProven: boolean,
    portedFrom?: Interpreter,
  ) {
    const folder = join(Deno.makeTempDirSync({ dir: recorder.scratch }), "reference");
    this.#reference = { ...copyReference(locked, folder), folder: locked.folder, checksum: locked.checksum };
    this.#sets = setsOf({ ...locked, folder });
    const rules = { ...lockTestRules(config), ...portedFrom && { byValue: true } };
    const label = packageLabel(original.source);
    this.#setup = {
      recorder,
      interpreter,
      portedFrom,
      rules,
      label,
      activity: "running the draft",
      allowSideEffects,
    };
    this.#challenge = new Challenge(this.#reference, this.#setup);
  }

  /** Everything that the code in `source` must pass, the cheapest first. */
  async examine(source: string, activity: string): Promise<Rejection | { challenge: ChallengeResult }> {
    const subject = packageSubject(this.original.source);
    const draft = this.#draft ??= await runCandidate(this.#reference, subject, this.#setup, {
      ...UNSEEDED,
      interpreter: this.#setup.portedFrom ?? this.#setup.interpreter,
    });
    const sample = sampleOf(this.locked);
    const onSample = sample && (await this.#try(source, sample, activity)).verification;
    if (onSample && isRefuted(onSample)) return rejectionOf(onSample);
    const main = await this.#passed(source, this.#reference, draft, activity);
    if ("reason" in main) return main;
    for (const [set, reference] of this.#sets) {
      const found = await this.#passed(source, reference, draft, activity);
      if ("reason" in found) return { ...found, reason: `with the set ${set}, ${found.reason}` };
    }
    const excuse = async (failing: Trial) => {
      if (!this.isDraftProven) return await this.#challenge.faultOfTheCopy(main, failing);
      const { passed } = await this.#challenge.try(draft, () => Promise.resolve(undefined));
      return passed === false ? "the draft fails it too, so it cannot count against the refactor" : undefined;
    };
    const challenge = await this.#challenge.try(main, excuse);
    if (challenge.passed !== false) return { challenge };
    const [reason, ...details] = challengeLines(challenge);
    return { reason: reason.replace(/^T/, "t").replace(/\.$/, ""), details };
  }

  /** The verdict on the package as it now lies on disk. */
  verifyInPlace(): Promise<Trial> {
    return this.#try(this.original.source, this.#reference, "running the refactored package");
  }

  /** The run of `source`, if it passes the guards and matches `reference`. */
  async #passed(
    source: string,
    reference: Reference,
    draft: Candidate,
    activity: string,
  ): Promise<Candidate | Rejection> {
    const { verification, candidate } = await this.#try(source, reference, activity);
    const baseline = {
      draft: { ran: draft, source: this.original.source },
      reference,
      locked: this.locked.folder,
    };
    const fault = candidate && faultOfRun({ ran: candidate, source }, baseline);
    if (fault) return { reason: fault };
    if (candidate && verification.verdict === "equivalent") return candidate;
    const { reason, details } = rejectionOf(verification);
    return { reason, details: details?.map((line) => line.replaceAll(source, `src/${this.original.name}`)) };
  }

  #try(source: string, reference: Reference, activity: string): Promise<Trial> {
    const most = defaultTimeout(reference.capture.seconds);
    // A pass with an endless loop should not cost half an hour.
    const timeout =
      this.#draft && this.isDraftProven && (reference === this.#reference || isSample(reference))
        ? Math.min(most, Math.ceil(60 + 20 * this.#draft.seconds))
        : most;
    const [subject, setup] = [{ ...packageSubject(source), timeout }, { ...this.#setup, activity }];
    return trialOnAny(reference, subject, setup, UNSEEDED);
  }
}

export function rejectionOf(verification: Verification): Rejection {
  const { verdict, reason, error } = verification;
  const details = error ? errorLines(error).slice(-30) : differenceLines(verification);
  const first = error ? "" : ` (${details.slice(0, 2).map((line) => line.trim()).at(-1) ?? verdict})`;
  return { reason: `${verdict === "pipeline_failed" ? "it stops with " : ""}${reason}${first}`, details };
}
