import { withInstability } from "../../lock/compare/compare.ts";
import type { Difference } from "../../lock/compare/outcome.ts";
import { parametersIn } from "../../lock/findings/analyze_parts.ts";
import { analyzeNotebook } from "../../lock/findings/mod.ts";
import { type Notebook, runnableCells } from "../../source/notebook/notebook.ts";
import { pathOf } from "../../running/record/names.ts";
import type { Subject } from "../../running/record/subject.ts";
import { lockedNotebook } from "../../lock/reference/locked_notebook.ts";
import type { Reference } from "../../lock/reference/reference.ts";
import { messageOf } from "../../support/errors.ts";
import { count, listed } from "../../support/text.ts";
import type { Candidate, TrialSetup } from "../../lock/trial/candidate.ts";
import { type ChallengeResult, notCounted } from "../../lock/trial/challenge_result.ts";
import { errorOf } from "../../lock/trial/failure.ts";
import { reachOf } from "../../lock/trial/reach.ts";
import { judge, type Trial } from "../../lock/trial/judge.ts";
import type { Rules } from "../../lock/trial/rules.ts";
import { confirmed } from "../../lock/trial/trial.ts";
import { failuresOf, isRefuted, outcomesOf } from "../../lock/trial/verification.ts";
import { asLocked, type Baseline, findBaselines } from "./baselines.ts";
import { VariedCopy } from "./varied_copy.ts";
import { namesOf, UNVARIED } from "./varied_inputs.ts";

const DIFFERENCES_SHOWN = 6;

interface Prepared {
  copy: VariedCopy;
  notebook: Subject;
  baselines: Baseline[];
}

interface Terms {
  /** It is asked after a failure, and may say why that does not count. */
  excuse?: (failing: Trial) => Promise<string | undefined>;
  /** Other rules than the setup's, for a pipeline that has renamed its results. */
  rules?: Rules;
}

/** Holds pipelines against the notebook on varied inputs, in a scratch copy. The notebook's runs are made once. */
export class Challenge {
  #prepared?: Prepared | ChallengeResult;

  /** The recorder seeds each pipeline with `seed`. */
  constructor(
    private readonly reference: Reference,
    private readonly setup: TrialSetup,
    private readonly seed?: number,
  ) {}

  /** `proven` is the pipeline's run on the user's own data, which matched the reference. */
  async try(proven: Candidate, { rules = this.setup.rules, ...terms }: Terms = {}): Promise<ChallengeResult> {
    const { excuse = (failing: Trial) => this.faultOfTheCopy(proven, failing, rules) } = terms;
    const reach = reachOf(proven.recording, proven.cwd, sourcesOf(proven.subject));
    if (reach && !this.#prepared) return notCounted("skipped", `the run ${reach}`);
    const prepared = this.#prepared ??= await this.#prepare(proven);
    if ("status" in prepared) return prepared;
    if (reach) return notCounted("skipped", `the pipeline ${reach}`);
    const { baselines } = prepared;
    const varied = baselines.flatMap(({ inputs }) => namesOf(inputs));
    const [changed, compared] = [new Set<string>(), new Set<string>()];
    for (const baseline of baselines) {
      const trial = await this.#tryOn(prepared, baseline, proven, rules);
      if (isRefuted(trial.verification)) {
        const why = await excuse(trial);
        return why ? notCounted("skipped", why, varied) : failed(baseline, trial);
      }
      for (const { name } of outcomesOf(trial.verification).filter(({ passed }) => passed)) {
        if (Object.hasOwn(baseline.inputs.parameters, name)) compared.delete(name);
        else (baseline.changed.includes(name) ? changed : compared).add(name);
      }
    }
    if (!changed.size) {
      return notCounted(
        "no_output_changed",
        "the varied inputs changed none of the outputs that are compared",
        varied,
      );
    }
    const unchanged = [...compared].filter((name) => !changed.has(name));
    const summary = `The challenge passed: with ${
      listed(varied, 5)
    } varied, the pipeline followed the notebook in ${count(changed.size, "changed output")}.${
      unchanged.length ? ` Unmoved, and so not tested: ${listed(unchanged, 6)}.` : ""
    }`;
    return {
      status: "passed",
      passed: true,
      summary,
      varied,
      changed: [...changed],
      unchanged,
      differences: [],
    };
  }

  /** Why a failure may be the copy's doing and not the pipeline's. */
  async faultOfTheCopy(proven: Candidate, failing: Trial, rules: Rules): Promise<string | undefined> {
    const { copy, baselines } = this.#prepared as Prepared;
    const { mirror } = copy;
    const read = new Set(failing.candidate?.recording.inputs.map(({ name }) => pathOf(name, mirror.cwd)));
    const fixed = baselines.flatMap(({ inputs }) => [...inputs.files.keys()])
      .find((name) => read.has(mirror.original(pathOf(name, mirror.cwd))));
    if (fixed) return `the pipeline reads ${fixed} by an absolute path, which no copy can stand in for`;
    const [{ unvaried, timeout }] = baselines;
    const plain = await copy.tryOn(UNVARIED, unvaried, copy.moved(proven, timeout), rules, this.seed);
    const { verdict, reason } = plain.verification;
    return verdict === "equivalent"
      ? undefined
      : `in a copy of the folder, the pipeline does not match the notebook even on the same data (${reason})`;
  }

  async #prepare(first: Candidate): Promise<Prepared | ChallengeResult> {
    const { reference } = this;
    let notebook: Notebook;
    try {
      notebook = lockedNotebook(reference);
    } catch (error) {
      return notCounted("skipped", `it needs the notebook (${messageOf(error).replace(/\.$/, "")})`);
    }
    const subject = {
      kind: "notebook",
      notebook,
      expectSavedErrors: reference.capture.expectSavedErrors,
    } as const;
    const reach = reachOf(reference.recording, reference.conditions.cwd, sourcesOf(subject));
    if (reach) return notCounted("skipped", `the notebook ${reach}`);
    const keywords = first.subject.kind === "notebook"
      ? (await parametersIn(await analyzeNotebook(first.subject.notebook))).map(({ name }) => name)
      : first.transcript.keywords;
    const copy = new VariedCopy(reference, this.setup);
    const baselines = await findBaselines(
      copy,
      subject,
      (name) => keywords.includes(name) || keywords.includes("**"),
    );
    return "status" in baselines ? baselines : { copy, notebook: subject, baselines };
  }

  async #tryOn(
    { copy, notebook }: Prepared,
    { inputs, expected, timeout }: Baseline,
    proven: Candidate,
    rules: Rules,
  ): Promise<Trial> {
    const first = await copy.tryOn(inputs, expected, copy.moved(proven, timeout), rules, this.seed);
    const { candidate } = first;
    if (!candidate) return first;
    const last = await confirmed({ expected, trial: first }, proven.seconds, async (state, repeat) => {
      const activity = "challenge: running the notebook on varied inputs again";
      const again = await copy.runNotebook({ ...notebook, timeout }, inputs, activity, repeat);
      if (again.failure) return undefined;
      const outputs = await withInstability(
        state.expected,
        asLocked(again, this.reference),
        this.setup.rules.config.exceptions,
        this.reference.conditions.format,
      );
      const marked = { ...expected, recording: { ...expected.recording, outputs } };
      return {
        expected: marked,
        trial: await judge(copy.referenceTo(marked), candidate, { ...this.setup, rules }),
      };
    });
    return last.trial;
  }
}

function failed({ inputs, changed }: Baseline, { verification, candidate }: Trial): ChallengeResult {
  const [varied, failures] = [namesOf(inputs), failuresOf(verification)];
  const differences = failures.flatMap(({ name, detail, differences }): Difference[] =>
    differences.length
      ? differences.slice(0, 2)
      : [{ path: name, reference: "it", candidate: `not (${detail})` }]
  ).slice(0, DIFFERENCES_SHOWN);
  const how = candidate?.failure
    ? `the notebook runs and the pipeline stops with ${errorOf(candidate.failure)}`
    : `the pipeline does not follow the notebook in ${listed(failures.map(({ name }) => name), 6)}`;
  const summary = `The challenge failed: with ${listed(varied, 5)} varied, ${how}.`;
  return { status: "failed", passed: false, summary, varied, changed, unchanged: [], differences };
}

function sourcesOf(subject: Subject): string[] {
  return subject.kind === "notebook" ? runnableCells(subject.notebook).map(({ source }) => source) : [];
}
