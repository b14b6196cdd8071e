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
import { count, listed, shellJoin } from "../../support/text.ts";
import type { Agent } from "./agents.ts";
import { changesCode, describeChanges } from "./changes.ts";
import { Examiner, type Rejection, rejectionOf } from "./examiner.ts";
import { GUARD_LIMIT } from "./guards.ts";
import { type Edits, Package } from "./package.ts";
import { promptOf } from "./prompt.ts";
import { runAgent } from "./run_agent.ts";
import type { Pass, RefactorSummary, Usage } from "../report/refactor_summary.ts";
import { costText, filesLine, passLine, totalOf } from "./wording.ts";
import { WorkingCopy } from "./working_copy.ts";

const DEFAULT_PASSES = 3;
const DEFAULT_TIMEOUT = 1800;

/** The package that `pipeline` wrote, and the verdict on it. Without `package`, none was written. */
export interface Drafted {
  out: string;
  package?: string;
  reference?: Reference;
  verification: Verification;
}

/** With `port`, the agent makes the code give its locked results, by value, on other libraries than those of `from`. */
type Job = RefactorOptions & { port?: { from: Interpreter; hints: string[] } };

export interface Refactored {
  refactor: RefactorSummary;
  /** Of the refactored package, when a pass was kept. */
  verification?: Verification;
  next_steps: string[];
}

type Kept = Required<Pick<RefactorSummary, "files" | "diff">> & { verification: Verification };
type Ending = Rejection & { verdict: Pass["verdict"]; kept?: Kept; isLast?: boolean };

/** Lets `agent` improve the draft. Unless a pass is proven, the package ends as it was, also after an interrupt. */
export async function refactor(
  agent: Agent,
  project: Project,
  recorder: Recorder,
  drafted: Drafted,
  options: Job,
): Promise<Refactored> {
  const { model = null, maxRounds = DEFAULT_PASSES, agentCommand } = options;
  const who = agentCommand && !model
    ? agent.name
    : `${agent.name} with ${model ? `the model ${model}` : "its default model"}`;
  const known = { asked: true, applied: false, agent: agent.name, model, passes: [], cost_usd: null };
  const notStarted = (why: string, ...next_steps: string[]): Refactored => ({
    refactor: { ...known, summary: `No refactor was applied: ${why}` },
    next_steps,
  });
  const { out, package: name, reference, verification } = drafted;
  if (!name || !reference || verification.verdict === "inconclusive") {
    return notStarted("no pass could be proven as things stand, so the agent was not started.");
  }
  const install = "Install Claude Code or Codex, or pass --agent-command with an agent that is installed.";
  if (!options.yes) {
    return notStarted(
      `without --yes, nothing is started.\nThe plan: ${who}, for at most ${
        count(maxRounds, "pass", "passes")
      }, in a copy of the package. This spends money on your account, and the agent's provider sees your code and may see your data.`,
      ...agent.program ? [] : [install],
      "To start the agent, run the same command with --yes.",
    );
  }
  if (!agent.program) return notStarted(`${agent.name} was not found.`, install);

  const original = new Package(out, name);
  const loop = new Loop(agent, project, recorder, original, reference, verification, options);
  const kept = await loop.run(maxRounds);
  const { passes, notes } = loop;
  const spent = `${who}, ${count(passes.length, "pass", "passes")}, ${costText(passes)}`;
  const lines = [
    kept ? `Applied: ${spent}.` : `No refactor was applied, and the package is as it was: ${spent}.`,
    ...passes.map(passLine),
    ...kept ? [filesLine(kept.files)] : [],
    ...notes,
  ];
  const summary = { ...known, passes, cost_usd: totalOf(passes, "cost_usd"), summary: lines.join("\n") };
  const limits = [GUARD_LIMIT];
  if (!kept) {
    const retry =
      "To try the refactor again, pass another --model, more --max-rounds or a longer --agent-timeout.";
    return { refactor: { ...summary, limits }, next_steps: [retry] };
  }
  const { files, diff } = kept;
  return {
    refactor: { ...summary, applied: true, files, diff, modules: original.modules(), limits },
    verification: kept.verification,
    next_steps: ["Read the agent's change, which the report shows."],
  };
}

class Loop {
  readonly passes: Pass[] = [];
  readonly notes: string[] = [];
  readonly #rejections: Rejection[] = [];
  readonly #examiner: Examiner;

  constructor(
    private readonly agent: Agent,
    private readonly project: Project,
    private readonly recorder: Recorder,
    private readonly original: Package,
    private readonly reference: Reference,
    private readonly draft: Verification,
    private readonly options: Job,
  ) {
    this.#examiner = new Examiner(
      project,
      recorder,
      original,
      reference,
      draft.verdict === "equivalent",
      options.port?.from,
    );
  }

  /** Stops at the first pass that is kept. */
  async run(most: number): Promise<Kept | undefined> {
    const { signal, onProgress } = this.recorder.context;
    for (let at = 0; at < most; at++) {
      const usage: Usage = { turns: null, cost_usd: null, tokens: null };
      const ending = await this.#pass(`pass ${at + 1} of ${most}`, usage).catch((error): Ending => {
        if (!signal?.aborted) throw error;
        return { verdict: "failed", reason: "it was interrupted", isLast: true };
      });
      this.passes.push({ ...usage, verdict: ending.verdict, reason: ending.reason });
      this.#rejections.push(ending);
      onProgress?.({ activity: passLine(this.passes[at], at) });
      if (ending.kept || ending.isLast) return ending.kept;
    }
  }

  /** Fills `usage` in as soon as it is known, since it is spent however the pass ends. */
  async #pass(label: string, usage: Usage): Promise<Ending> {
    const {
      agent,
      original,
      reference,
      options,
      project: { notebook, interpreter, config },
      recorder: { context },
    } = this;
    context.onProgress?.({ activity: `${label}: ${agent.name} is working` });
    const configs = config.files;
    const restore = original.protect(
      [...lockedPaths(reference), ...configs],
      Deno.makeTempDirSync({ dir: this.recorder.scratch }),
    );
    let trespassed: string[] = [];
    const { run, work } = await withScratch(async (scratch) => {
      const sources = runnableCells(notebook).map(({ source }) => source);
      const copy = new WorkingCopy(original, reference, {
        scratch,
        python: interpreter.path,
        byValue: !!options.port,
        sources,
        configs,
      });
      const draft = this.draft.verdict === "equivalent" ? undefined : rejectionOf(this.draft);
      const run = await runAgent(agent, {
        cwd: copy.folder,
        prompt: promptOf({
          package: original.name,
          reference,
          check: copy.check,
          draft,
          portHints: options.port?.hints,
          earlier: this.#rejections,
        }),
        check: copy.check,
        env: { NBPROOF_COMMAND: shellJoin(selfCommand()), NBPROOF_MODEL: options.model ?? "" },
        interpreter,
        timeout: options.agentTimeout ?? DEFAULT_TIMEOUT,
        signal: context.signal,
      });
      return { run, work: copy.work() };
    }).finally(() => {
      const { changed, notes } = restore();
      trespassed = changed;
      this.notes.push(...notes);
    });
    Object.assign(usage, run.usage);
    context.signal?.throwIfAborted();
    if (run.failure) return { verdict: "failed", reason: run.failure, isLast: run.hung };
    if (trespassed.length) {
      return {
        verdict: "rejected",
        reason: `${listed(trespassed, 3)} changed outside the working copy, and is restored`,
      };
    }
    if (work.fault) return { verdict: "rejected", reason: work.fault };
    const leftBehind = work.leftBehind.length
      ? [`Only the stages are taken from a pass, so this was left behind: ${listed(work.leftBehind, 5)}.`]
      : [];
    const ending: Ending = changesCode(original.out, work.edits) ? await this.#prove(work.edits, label) : {
      verdict: "unchanged",
      reason: `it changed none of the code${run.lastWords && `, and said: ${run.lastWords}`}`,
    };
    if (ending.kept) this.notes.push(...leftBehind);
    return { ...ending, details: [...ending.details ?? [], ...leftBehind] };
  }

  /** The code enters the package only once it is proven, and is then verified where it lies. */
  async #prove(edits: Edits, label: string): Promise<Ending> {
    const { original } = this;
    const found = await original.withStaged(
      edits,
      (source) => this.#examiner.examine(source, `${label}: verifying`),
    );
    if ("reason" in found) return { ...found, verdict: "rejected" };
    let undo: Edits | undefined = original.install(edits);
    try {
      const trial = await this.#examiner.verifyInPlace();
      const { candidate } = trial;
      if (!candidate || trial.verification.verdict !== "equivalent") {
        return { ...rejectionOf(trial.verification), verdict: "rejected" };
      }
      const { files, diff } = describeChanges(undo, edits);
      const challenged = { ...trial.verification, challenge: found.challenge };
      const verification = saveTrial(this.reference, { ...trial, verification: challenged });
      original.describeModules();
      undo = undefined;
      const kept = { files, diff: candidate.scrubber.hideSecrets(diff), verification };
      return { verdict: "kept", reason: "equivalent", kept };
    } finally {
      if (undo) original.install(undo);
    }
  }
}
