import type { Project } from "../../lock/project/project.ts";
import type { Reference } from "../../lock/reference/reference.ts";
import type { Recorder } from "../../lock/trial/recorder.ts";
import type { Verification } from "../../lock/trial/verification.ts";
import { count } from "../../support/text.ts";
import type { RefactorSummary } from "../report/refactor_summary.ts";
import type { Agent } from "./agents.ts";
import { checksIn } from "./checks.ts";
import { codeIn } from "./code.ts";
import { GUARD_LIMIT } from "./guards.ts";
import { type Job, Loop } from "./loop.ts";
import { Package } from "./package.ts";
import { costText, filesLine, passLine, renamesLines, saidLines, totalOf } from "./wording.ts";

const DEFAULT_PASSES = 3;

/** The package that `pipeline` wrote, and the verdict on it. Without `package`, none was written. */
export interface Drafted {
  out: string;
  package?: string;
  reference?: Reference;
  verification: Verification;
}

export interface Refactored {
  refactor: RefactorSummary;
  /** Of the refactored package, when a pass was kept. Its lock has the new names of the results. */
  verification?: Verification;
  reference?: Reference;
  next_steps: string[];
}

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
  // Where only a further proof is lacking, the results are the same, and a pass can supply it.
  const isUnprovable = verification.verdict === "inconclusive" && !verification.proofs;
  if (!name || !reference || isUnprovable) {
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
  const code = checksIn(await codeIn(original.source));
  const draft = { original, reference, verification, code, portedFrom: options.port?.from };
  const loop = new Loop(agent, project, recorder, draft, options);
  const kept = await loop.run(maxRounds);
  const { passes, notes } = loop;
  const spent = `${who}, ${count(passes.length, "pass", "passes")}, ${costText(passes)}`;
  const lines = [
    kept ? `Applied: ${spent}.` : `No refactor was applied, and the package is as it was: ${spent}.`,
    ...passes.map(passLine),
    ...kept ? [filesLine(kept.files), ...renamesLines(kept.renamed)] : [],
    ...saidLines(passes),
    ...notes,
  ];
  const summary = { ...known, passes, cost_usd: totalOf(passes, "cost_usd"), summary: lines.join("\n") };
  const limits = [GUARD_LIMIT];
  if (!kept) {
    const retry =
      "To try the refactor again, pass another --model, more --max-rounds or a longer --agent-timeout.";
    return { refactor: { ...summary, limits }, next_steps: [retry] };
  }
  const { files, diff, renamed, modules, stages, lines: length } = kept;
  return {
    refactor: { ...summary, applied: true, files, diff, renamed, modules, stages, lines: length, limits },
    reference: kept.reference,
    verification: kept.verification,
    next_steps: ["Read the agent's change, which the report shows."],
  };
}
