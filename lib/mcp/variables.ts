import type { Session } from "./kernel/session.ts";
import { UserError } from "../support/errors.ts";
import { shorten } from "../support/text.ts";
import { within } from "../support/timers.ts";

const ANSWER_SECONDS = 10;

/** A line for each of the kernel's names, and one for all its modules. */
export async function listVariables(session: Session): Promise<string> {
  session.read();
  const busy = new UserError("The kernel is busy.", "Wait for its job with exec_status, or interrupt it.");
  if (session.activeJobs.length) throw busy;
  const { kernel } = session.runner;
  if (!kernel) return "No kernel is running for this notebook, so it has no variables.";
  const answer = session.inTurn(() => kernel.inspect("variables"));
  if (!await within(ANSWER_SECONDS, answer)) throw busy;
  const json = await answer;
  if (!json) {
    throw new UserError("This kernel cannot list its variables, as Python's can.", "Use run_scratch.");
  }
  const variables: [name: string, type: string, shape: string, preview: string][] = JSON.parse(json);
  const modules = variables.filter(([, type]) => type === "module").map(([name]) => name);
  const lines = variables.filter(([, type]) => type !== "module").map(([name, type, shape, preview]) =>
    shorten(`${name}: ${[type, shape, preview].filter(Boolean).join(" ")}`, 400)
  );
  return [...lines, ...modules.length ? [`Modules: ${modules.join(", ")}`] : []].join("\n") ||
    "The kernel has no variables.";
}
