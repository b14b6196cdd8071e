import type { Interpreter } from "../../running/environment/interpreter.ts";
import type { RefactorOptions } from "../../lock/options/prove_flags.ts";
import { lockedPaths } from "../../lock/reference/locked_notebook.ts";
import type { Reference } from "../../lock/reference/reference.ts";
import { runnableCells } from "../../source/notebook/notebook.ts";
import { saveTrial } from "../../lock/trial/last_verify.ts";
import type { Project } from "../../lock/project/project.ts";
import type { Recorder } from "../../lock/trial/recorder.ts";
import type { Verification } from "../../lock/trial/verification.ts";
import { withScratch } from "../../support/file_system.ts";
import { selfCommand } from "../../support/self.ts";
import { listed, shellJoin, shorten } from "../../support/text.ts";
import type { Pass, RefactorSummary } from "../report/refactor_summary.ts";
import type { Agent } from "./agents.ts";
import { changesCode, describeChanges } from "./changes.ts";
import { describePackage, type Description } from "./describe.ts";
import { type Draft, Examiner } from "./examiner.ts";
import type { Edits } from "./package.ts";
import { promptOf } from "./prompt.ts";
import { type Rejection, rejectionOf } from "./rejection.ts";
import { moveLock } from "./renames.ts";
import { type AgentRun, runAgent } from "./run_agent.ts";
import { passLine } from "./wording.ts";
import { type Work, WorkingCopy } from "./working_copy.ts";

const DEFAULT_TIMEOUT = 1800;

/** With `port`, the agent makes the code give its locked results, by value, on other libraries than those of `from`. */
export type Job = RefactorOptions & { port?: { from: Interpreter; hints: string[] } };

/** The package after the pass that was kept. */
export interface Kept extends Description, Required<Pick<RefactorSummary, "files" | "diff" | "renamed">> {
  reference: Reference;
  verification: Verification;
}

type Ending = Rejection & { verdict: Pass["verdict"]; kept?: Kept; isLast?: boolean };
type Told = Omit<Pass, "verdict" | "reason">;

/** Gives the agent one pass after another, each in a scratch copy, until one is proven. */
export class Loop {
  readonly passes: Pass[] = [];
  readonly notes: string[] = [];
  readonly #rejections: Rejection[] = [];
  readonly #examiner: Examiner;
  /** The code that the next pass goes on from. It is not in the package. */
  #unfinished?: { edits: Edits; pass: number; wasExamined: boolean };

  constructor(
    private readonly agent: Agent,
    private readonly project: Project,
    private readonly recorder: Recorder,
    private readonly draft: Draft,
    private readonly options: Job,
  ) {
    this.#examiner = new Examiner(project, recorder, draft);
  }

  /** Stops at the first pass that is kept. */
  async run(most: number): Promise<Kept | undefined> {
    const { signal, onProgress } = this.recorder.context;
    for (let at = 0; at < most; at++) {
      const told: Told = { turns: null, cost_usd: null, tokens: null, said: "" };
      const ending = await this.#pass(`pass ${at + 1} of ${most}`, told).catch((error): Ending => {
        if (!signal?.aborted) throw error;
        return { verdict: "failed", reason: "it was interrupted", isLast: true };
      });
      this.passes.push({ ...told, verdict: ending.verdict, reason: ending.reason });
      this.#rejections.push(ending);
      onProgress?.({ activity: passLine(this.passes[at], at) });
      if (ending.kept || ending.isLast) return ending.kept;
    }
  }

  /** Fills `told` in as soon as it is known, since the money is spent however the pass ends. */
  async #pass(label: string, told: Told): Promise<Ending> {
    const { agent, draft: { original, reference }, project: { config }, recorder: { context, scratch } } =
      this;
    context.onProgress?.({ activity: `${label}: ${agent.name} is working` });
    const restore = original.protect(
      [...lockedPaths(reference), ...config.files],
      Deno.makeTempDirSync({ dir: scratch }),
    );
    let trespassed: string[] = [];
    const { run, work } = await withScratch((folder) => this.#runAgent(folder)).finally(() => {
      const { changed, notes } = restore();
      trespassed = changed;
      this.notes.push(...notes);
    });
    Object.assign(told, run.usage);
    context.signal?.throwIfAborted();
    told.said = await this.#examiner.withoutSecrets(run.lastWords);
    const fault = trespassed.length
      ? `${listed(trespassed, 3)} changed outside the working copy, and is restored`
      : work.fault;
    const before = this.#unfinished;
    const isNew = changesCode(original.out, work.edits, before?.wasExamined ? before.edits : undefined);
    const isDraft = !changesCode(original.out, work.edits);
    // Nothing is built on the work of a pass that tampered with the lock.
    if (!fault && isNew) {
      const pass = this.passes.length + 1;
      this.#unfinished = isDraft ? undefined : { edits: work.edits, pass, wasExamined: !run.failure };
    }
    if (run.failure) return { verdict: "failed", reason: run.failure, isLast: run.hung };
    if (fault) return { verdict: "rejected", reason: fault };
    const leftBehind = work.leftBehind.length
      ? [`Only the stages are taken from a pass, so this was left behind: ${listed(work.leftBehind, 5)}.`]
      : [];
    const ending: Ending = isNew && !isDraft ? await this.#prove(work.edits, label) : {
      verdict: "unchanged",
      reason: `it changed none of the code${told.said && `, and said: ${shorten(told.said, 300)}`}`,
    };
    if (ending.kept) this.notes.push(...leftBehind);
    return { ...ending, details: [...ending.details ?? [], ...leftBehind] };
  }

  async #runAgent(scratch: string): Promise<{ run: AgentRun; work: Work }> {
    const { agent, options, project: { notebook, interpreter, config } } = this;
    const { original, reference, verification, code } = this.draft;
    const copy = new WorkingCopy(original, reference, {
      scratch,
      python: interpreter.path,
      byValue: !!options.port,
      sources: runnableCells(notebook).map(({ source }) => source),
      configs: config.files,
    });
    if (this.#unfinished) copy.goOnFrom(this.#unfinished.edits);
    const prompt = promptOf({
      original,
      reference,
      draft: verification,
      checks: code.checks,
      renamable: this.#examiner.renamable,
      check: copy.check,
      earlier: this.#rejections,
      goesOnFrom: this.#unfinished?.pass,
      portHints: options.port?.hints,
    });
    const run = await runAgent(agent, {
      cwd: copy.folder,
      prompt,
      check: copy.check,
      env: { NBPROOF_COMMAND: shellJoin(selfCommand()), NBPROOF_MODEL: options.model ?? "" },
      interpreter,
      timeout: options.agentTimeout ?? DEFAULT_TIMEOUT,
      signal: this.recorder.context.signal,
    });
    return { run, work: copy.work() };
  }

  /** The code enters the package only once it is proven, and is then verified where it lies. */
  async #prove(edits: Edits, label: string): Promise<Ending> {
    const [{ original }, examiner] = [this.draft, this.#examiner];
    const found = await original.withStaged(
      edits,
      (source) => examiner.examine(source, `${label}: verifying`),
    );
    if ("reason" in found) return { ...found, verdict: "rejected" };
    const { renamed, challenge } = found;
    const undo = original.install(edits);
    const inPlace = await examiner.verifyInPlace(renamed).catch((error) => {
      original.install(undo);
      throw error;
    });
    const { candidate } = inPlace;
    if (!candidate || inPlace.verification.verdict !== "equivalent") {
      original.install(undo);
      return { ...rejectionOf(inPlace.verification), verdict: "rejected" };
    }
    const reference = moveLock(this.draft.reference, renamed);
    const trial = renamed.length ? await examiner.verifyInPlace([], reference) : inPlace;
    const verification = saveTrial(reference, {
      ...trial,
      verification: { ...trial.verification, challenge },
    });
    const description = await describePackage(original, this.project.notebook, renamed);
    const { files, diff } = describeChanges(undo, edits);
    const kept = {
      ...description,
      files,
      diff: candidate.scrubber.hideSecrets(diff),
      renamed,
      reference,
      verification,
    };
    return { verdict: "kept", reason: "equivalent", kept };
  }
}
