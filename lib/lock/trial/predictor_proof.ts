// The proof of `--predict`. The package's run saves its predictor, and a fresh Python tries that without the data.
import { dirname, join } from "node:path";
import { PREDICTOR_SERVICE } from "../../running/python/predictor_sources.ts";
import { Worker, WorkerDied } from "../../running/python/worker.ts";
import { pathOf } from "../../running/record/names.ts";
import { projectRoot } from "../../running/record/project_root.ts";
import type { Subject } from "../../running/record/subject.ts";
import { realPath } from "../../support/paths.ts";
import { count } from "../../support/text.ts";
import { timeLimit } from "../../support/timers.ts";
import type { Lock, Reference } from "../reference/reference.ts";
import { type Candidate, defaultTimeout, type TrialSetup } from "./candidate.ts";
import type { ProofOutcome, Verification } from "./verification.ts";
import { type Prose, prose } from "../../support/prose.ts";

type Reply = { problem: string; line?: string | null } | { rows: number; of: number; alone: number };

export function unprovenPredictor(name: string, why: Prose): ProofOutcome {
  return {
    kind: "predict",
    passed: false,
    detail: prose(`new rows cannot be proven to be scored as \`${name}\` was: `, why),
    next_steps: [
      "The results are the notebook's. Do not score new rows with this package yet.",
      "Change that code in the notebook so that a row's prediction needs only that row and what training learned, or add --refactor to let an agent write the predictor.",
    ],
  };
}

export async function provePredictor(
  reference: Reference,
  candidate: Candidate,
  setup: TrialSetup,
  { artifacts }: Verification,
): Promise<ProofOutcome | undefined> {
  const [name, bundle] = [reference.lean?.predict?.result, candidate.predictor];
  if (!name || !bundle) return undefined;
  if (!artifacts.some((one) => one.name === name && one.passed && !one.in_part && !one.left_out.length)) {
    return unprovenPredictor(name, `\`${name}\` was not compared in full with the notebook's`);
  }
  const reply = "problem" in bundle ? bundle : await inFreshPython(reference, candidate, setup, bundle);
  if ("problem" in reply) {
    const line = "line" in reply && reply.line ? `, from ${reply.line}` : "";
    return unprovenPredictor(name, candidate.scrubber.hideSecrets(reply.problem + line));
  }
  const rows = reply.rows < reply.of
    ? `${reply.rows} of the notebook's ${reply.of} rows`
    : `the notebook's ${count(reply.of, "row")}`;
  const detail =
    `The predictor is proven: without the training data, ${rows} got their \`${name}\`, together and shuffled, and ${reply.alone} one at a time`;
  return { kind: "predict", passed: true, detail, next_steps: [] };
}

async function inFreshPython(
  { capture }: Lock,
  { interpreter, subject, cwd, recording }: Candidate,
  { recorder: { context } }: TrialSetup,
  { folder, path }: { folder: string; path: string[] },
): Promise<Reply> {
  context.onProgress?.({ activity: "proving the predictor" });
  const ignore = () => {};
  // Its working folder holds only the bundle.
  const worker = new Worker({
    interpreter,
    service: PREDICTOR_SERVICE,
    cwd: folder,
    env: { MPLBACKEND: "agg" },
    onText: ignore,
    onEvent: ignore,
  });
  const kill = () => void worker.kill();
  context.signal?.addEventListener("abort", kill);
  const timer = timeLimit(subject.timeout ?? defaultTimeout(capture.seconds), kill);
  const hidden = [projectRoot(cwd), ...recording.inputs.map(({ name }) => pathOf(name, cwd))].map((one) =>
    realPath(one)
  );
  try {
    return await worker.request<Reply>("prove", { folder, path, package: codeFolder(subject, cwd), hidden });
  } catch (error) {
    context.signal?.throwIfAborted();
    if (error instanceof WorkerDied) return { problem: `while it scored rows, ${error.message}` };
    throw error;
  } finally {
    clearTimeout(timer);
    context.signal?.removeEventListener("abort", kill);
    await worker.kill();
  }
}

function codeFolder(subject: Subject, cwd: string): string {
  return subject.kind === "pipeline" && subject.isFile ? dirname(subject.where) : join(cwd, "src");
}
