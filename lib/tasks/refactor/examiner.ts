import { join } from "node:path";
import { Challenge } from "../challenge/mod.ts";
import type { Interpreter } from "../../running/environment/interpreter.ts";
import type { Project } from "../../lock/project/project.ts";
import { type Reference, setsOf } from "../../lock/reference/reference.ts";
import { copyReference } from "../../lock/reference/save.ts";
import { isSample, sampleOf } from "../../lock/reference/sample.ts";
import type { Renamed } from "../report/refactor_summary.ts";
import { maskedValueIn, trialOnAny } from "../sample/mod.ts";
import { type Candidate, defaultTimeout, runCandidate, type TrialSetup } from "../../lock/trial/candidate.ts";
import { challengeLines, type ChallengeResult } from "../../lock/trial/challenge_result.ts";
import type { Trial } from "../../lock/trial/judge.ts";
import type { Recorder } from "../../lock/trial/recorder.ts";
import { lockTestRules } from "../../lock/trial/rules.ts";
import { packageLabel, packageSubject } from "../../lock/trial/target.ts";
import { failuresOf, isRefuted, type Verification } from "../../lock/trial/verification.ts";
import { CheckProof } from "./check_proof.ts";
import type { CheckedCode } from "./checks.ts";
import { faultOfRun } from "./guards.ts";
import type { Package } from "./package.ts";
import { type Rejection, rejectionOf } from "./rejection.ts";
import { refusedRenames, renamableIn, renamesSeenIn, rulesWith } from "./renames.ts";
import { treeOf } from "./tree.ts";

/** Outside nbproof only the package's own seeding counts, so the recorder does not apply `--seed` here. */
const UNSEEDED = { seed: undefined };

/** The package before any pass. */
export interface Draft {
  original: Package;
  reference: Reference;
  verification: Verification;
  code: CheckedCode;
  /** Where it still runs, when the job is a port to other libraries. */
  portedFrom?: Interpreter;
}

/** What a pass has shown. */
export interface Proven {
  challenge: ChallengeResult;
  renamed: Renamed[];
}

/** The code of one pass, on its way through the proofs. */
interface Attempt {
  source: string;
  activity: string;
  renamed: Renamed[];
}

/** Judges code by its own copy of the reference and by the settings that held before any agent ran. */
export class Examiner {
  /** The results that a pass may give other names. */
  readonly renamable: string[];
  readonly #reference: Reference;
  readonly #sets: Map<string, Reference>;
  readonly #setup: TrialSetup;
  readonly #challenge: Challenge;
  readonly #checks: CheckProof;
  #ofDraft?: Candidate;

  constructor(private readonly project: Project, recorder: Recorder, private readonly draft: Draft) {
    const { interpreter, config, options: { allowSideEffects } } = project;
    const { original, reference: locked, code, portedFrom } = draft;
    const folder = join(Deno.makeTempDirSync({ dir: recorder.scratch }), "reference");
    this.#reference = { ...copyReference(locked, folder), folder: locked.folder, checksum: locked.checksum };
    this.#sets = setsOf({ ...locked, folder });
    const rules = { ...lockTestRules(config), ...portedFrom && { byValue: true } };
    const label = packageLabel(original.source);
    const activity = "running the draft";
    this.#setup = { recorder, interpreter, portedFrom, rules, label, activity, allowSideEffects };
    this.#challenge = new Challenge(this.#reference, this.#setup);
    this.#checks = new CheckProof(code, original.name, this.#reference, this.#setup);
    this.renamable = portedFrom ? [] : renamableIn(locked, rules);
  }

  /** Everything that the code in `source` must pass, the cheapest first. */
  async examine(source: string, activity: string): Promise<Rejection | Proven> {
    const ofDraft = await this.#runDraft();
    const asNamed: Attempt = { source, activity, renamed: [] };
    const sample = sampleOf(this.draft.reference);
    const onSample = sample && (await this.#try(asNamed, sample)).verification;
    if (onSample && isRefuted(onSample) && !onlyLacksResults(onSample)) return rejectionOf(onSample);

    // Values on the sample are often equal by chance, so only the full run can tell what was renamed.
    const first = await this.#try(asNamed, this.#reference);
    const renamed = renamesSeenIn(first.verification, this.renamable);
    const attempt = { ...asNamed, renamed };
    const full = renamed.length ? await this.#try(attempt, this.#reference) : first;
    const ofPass = this.#passed(attempt, full, this.#reference, ofDraft);
    if ("reason" in ofPass) return ofPass;
    const asRenamed = sample && renamed.length ? (await this.#try(attempt, sample)).verification : onSample;
    // What the draft proves on the sample, a pass must prove too.
    if (asRenamed && (this.#isDraftProven ? asRenamed.verdict !== "equivalent" : isRefuted(asRenamed))) {
      return rejectionOf(asRenamed);
    }
    for (const [set, reference] of this.#sets) {
      const found = this.#passed(attempt, await this.#try(attempt, reference), reference, ofDraft);
      if ("reason" in found) return { ...found, reason: `with the set ${set}, ${found.reason}` };
    }
    return await this.#leakIn(source) ?? await this.#checks.faultOf(ofDraft, ofPass, source) ??
      await this.#challenged(attempt, ofPass, ofDraft);
  }

  /** The verdict on the package as it now lies on disk. `reference` is for a lock that has taken the new names. */
  verifyInPlace(renamed: Renamed[], reference = this.#reference): Promise<Trial> {
    const { source } = this.draft.original;
    return this.#try({ source, activity: "running the refactored package", renamed }, reference);
  }

  /** For the agent's words, which go into the report. It may have read the project's settings. */
  async withoutSecrets(text: string): Promise<string> {
    return text && (await this.#runDraft()).scrubber.hideSecrets(text);
  }

  async #runDraft(): Promise<Candidate> {
    const { interpreter, portedFrom = interpreter } = this.#setup;
    const subject = packageSubject(this.draft.original.source);
    return this.#ofDraft ??= await runCandidate(this.#reference, subject, this.#setup, {
      ...UNSEEDED,
      interpreter: portedFrom,
    });
  }

  async #challenged(attempt: Attempt, ofPass: Candidate, ofDraft: Candidate): Promise<Rejection | Proven> {
    const { rules } = this.#setupOf(attempt);
    const excuse = async (failing: Trial) => {
      if (!this.#isDraftProven) return await this.#challenge.faultOfTheCopy(ofPass, failing, rules);
      const { passed } = await this.#challenge.try(ofDraft, { excuse: () => Promise.resolve(undefined) });
      return passed === false ? "the draft fails it too, so it cannot count against the refactor" : undefined;
    };
    const challenge = await this.#challenge.try(ofPass, { excuse, rules });
    if (challenge.passed !== false) return { challenge, renamed: attempt.renamed };
    const [reason, ...details] = challengeLines(challenge);
    return { reason: reason.replace(/^T/, "t").replace(/\.$/, ""), details };
  }

  /** The agent has seen the real data. */
  async #leakIn(source: string): Promise<Rejection | undefined> {
    const { project, draft: { reference } } = this;
    const leak = await maskedValueIn(
      [...treeOf([source]).keys()],
      source,
      project,
      reference,
      this.#setup.recorder,
    );
    return leak ? { reason: `it puts a masked value in ${leak}` } : undefined;
  }

  /** The trial's run, if it passes the guards and matches `reference`. */
  #passed(
    { source }: Attempt,
    trial: Trial,
    reference: Reference,
    ofDraft: Candidate,
  ): Candidate | Rejection {
    const { verification, candidate } = trial;
    const { original, reference: { folder: locked } } = this.draft;
    const baseline = { draft: { ran: ofDraft, source: original.source }, reference, locked };
    const fault = candidate && faultOfRun({ ran: candidate, source }, baseline);
    if (fault) return { reason: fault };
    if (candidate && verification.verdict === "equivalent") return candidate;
    const { reason, details = [] } = rejectionOf(verification);
    const lines = details.map((line) => line.replaceAll(source, `src/${original.name}`));
    return { reason, details: [...refusedRenames(verification, this.renamable), ...lines] };
  }

  #try(attempt: Attempt, reference: Reference): Promise<Trial> {
    const most = defaultTimeout(reference.capture.seconds);
    // A pass with an endless loop should not cost half an hour.
    const timeout =
      this.#ofDraft && this.#isDraftProven && (reference === this.#reference || isSample(reference))
        ? Math.min(most, Math.ceil(60 + 20 * this.#ofDraft.seconds))
        : most;
    return trialOnAny(
      reference,
      { ...packageSubject(attempt.source), timeout },
      this.#setupOf(attempt),
      UNSEEDED,
    );
  }

  #setupOf({ activity, renamed }: Attempt): TrialSetup {
    return {
      ...this.#setup,
      activity,
      rules: renamed.length ? rulesWith(renamed, this.#setup.rules) : this.#setup.rules,
    };
  }

  get #isDraftProven(): boolean {
    return this.draft.verification.verdict === "equivalent";
  }
}

function onlyLacksResults(verification: Verification): boolean {
  return !verification.error && failuresOf(verification).every(({ status }) => status === "missing");
}
