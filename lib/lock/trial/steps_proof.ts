// The proof of `--steps`. Each step runs in a fresh Python, and together they must give the reference's outputs.
import { dirname, join } from "node:path";
import { environmentOf, type Interpreter } from "../../running/environment/interpreter.ts";
import { count } from "../../support/text.ts";
import type { Reference } from "../reference/reference.ts";
import { type Candidate, runCandidate, type TrialSetup } from "./candidate.ts";
import { judge } from "./judge.ts";
import { failuresOf, type ProofOutcome } from "./verification.ts";
import { type Prose, prose } from "../../support/prose.ts";

const LIST_STEPS = "import json, runpy, sys; print(json.dumps([*runpy.run_path(sys.argv[1])['STEPS']]))";
/** What the package raises for a value that it cannot save. Its message is the variable's name. */
const UNPASSABLE = "UnpassableValue";

export async function proveSteps(
  reference: Reference,
  { subject, interpreter, variation }: Candidate,
  setup: TrialSetup,
): Promise<ProofOutcome | undefined> {
  if (!reference.lean?.steps || subject.kind !== "pipeline" || !subject.standsAlone) return undefined;
  const table = join(dirname(subject.where), "steps", "__init__.py");
  const names = await stepsIn(table, interpreter);
  if (!names?.length) return unproven("steps/__init__.py has no table STEPS that can be read");

  const steps = { names, work: Deno.makeTempDirSync({ dir: setup.recorder.scratch }) };
  const inSteps = { ...setup, activity: "running the steps" };
  const candidate = await runCandidate(reference, { ...subject, steps }, inSteps, variation);
  Deno.removeSync(steps.work, { recursive: true });
  const { failure } = candidate;
  if (failure?.ename === UNPASSABLE) {
    return { ...unproven(`\`${failure.evalue}\` cannot be saved to a file`), unpassable: failure.evalue };
  }
  const { verification } = await judge(reference, candidate, inSteps);
  if (verification.verdict === "equivalent") {
    const detail = `The steps are proven: ${
      count(names.length, "step")
    }, each in a Python of its own, gave the same results`;
    return { kind: "steps", passed: true, detail, next_steps: [] };
  }
  const [first] = failuresOf(verification);
  const stopped = failure && prose(`${names[candidate.parts.length - 1]} stops with `, verification.reason);
  return unproven(stopped || `run apart, they give another ${first?.name ?? "result"}`);
}

function unproven(why: Prose): ProofOutcome {
  return {
    kind: "steps",
    passed: false,
    detail: prose("the steps are not proven: ", why),
    next_steps: [
      "`run()` gives the notebook's results. Make each `run_step()` in steps/ do its part of what `run()` does.",
    ],
  };
}

/** The owner may have changed the table, so Python reads it. */
async function stepsIn(table: string, interpreter: Interpreter): Promise<string[] | undefined> {
  const options = { args: ["-I", "-c", LIST_STEPS, table], env: environmentOf(interpreter) };
  const { success, stdout } = await new Deno.Command(interpreter.path, options).output();
  return success ? JSON.parse(new TextDecoder().decode(stdout).trim().split("\n").at(-1) ?? "[]") : undefined;
}
