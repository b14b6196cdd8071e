import { badInputs, VariedCopy, type VariedInputs } from "../challenge/mod.ts";
import type { Reference } from "../../lock/reference/reference.ts";
import type { Candidate, TrialSetup } from "../../lock/trial/candidate.ts";
import { reachOf } from "../../lock/trial/reach.ts";
import {
  areAlike,
  type Check,
  type CheckedCode,
  checksIn,
  checkThatStopped,
  keepsLimitsOf,
  lostChecks,
} from "./checks.ts";
import { codeIn } from "./code.ts";
import type { Rejection } from "./rejection.ts";

/** Bad data that one of the draft's checks refuses. */
interface Stop {
  check: Check;
  inputs: VariedInputs;
  /** What is wrong with it: `a negative number`. */
  fault: string;
}

/**
 * A check does nothing on good data, so equal results say nothing of it. A pass must stop on each bad input that a
 * check of the draft stops on. A check that no such input reaches must still be in the code, with the same condition.
 */
export class CheckProof {
  #found?: Promise<{ copy?: VariedCopy; stops: Stop[] }>;

  /** `name` is the package's. */
  constructor(
    private readonly draft: CheckedCode,
    private readonly name: string,
    private readonly reference: Reference,
    private readonly setup: TrialSetup,
  ) {}

  /** `ofDraft` and `ofPass` are the two runs on the real data, and `source` is the folder of the pass's code. */
  async faultOf(ofDraft: Candidate, ofPass: Candidate, source: string): Promise<Rejection | undefined> {
    const { draft, name } = this;
    if (!draft.checks.length) return undefined;
    const pass = checksIn(await codeIn(source));
    const lost = new Set(lostChecks(draft, pass));
    const { copy, stops } = await (this.#found ??= this.#findStops(ofDraft));
    for (const { check, inputs, fault } of stops) {
      const { failure } = await copy!.runAgain(ofPass, inputs, "trying the checks on bad data");
      if (failure?.kind !== "error") {
        return {
          reason: `with ${fault} in the data, the notebook stops at \`${check.text}\`, and it does not`,
        };
      }
      const stopped = checkThatStopped(failure, name, pass);
      const isReworded = stopped && !draft.checks.some((other) => areAlike(other, stopped));
      if (isReworded && keepsLimitsOf(check, pass)) lost.delete(check);
    }
    const [first, ...others] = [...lost].map(({ text }) => `\`${text}\``);
    if (!first) return undefined;
    return {
      reason: `it drops or changes the notebook's check ${first}${
        others.length ? `, and ${others.length} more` : ""
      }`,
      details: [...others, "Keep each check's condition as it is, in code that run() calls."],
    };
  }

  async #findStops(ofDraft: Candidate): Promise<{ copy?: VariedCopy; stops: Stop[] }> {
    if (ofDraft.failure || reachOf(ofDraft.recording, ofDraft.cwd)) return { stops: [] };
    const copy = new VariedCopy(this.reference, this.setup);
    const stops: Stop[] = [];
    for (const [fault, inputs] of await badInputs(copy, ofDraft)) {
      const { failure } = await copy.runAgain(ofDraft, inputs, "seeking bad data that the checks refuse");
      const check = failure && checkThatStopped(failure, this.name, this.draft);
      if (check) stops.push({ check, inputs, fault });
    }
    return { copy, stops };
  }
}
