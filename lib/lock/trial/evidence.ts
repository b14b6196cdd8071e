import type { Lock } from "../reference/reference.ts";
import { listed } from "../../support/text.ts";
import { outcomesOf, type Verification } from "./verification.ts";

/** The user asked for these, or the candidate need not give them. */
const BY_CHOICE = ["ignored", "not_compared"];

/** Nothing differed. If that proves nothing, since what matters was left out, this withholds the pass. */
export function withoutEvidence(
  verification: Verification,
  { literals = [], lean }: Lock,
): Partial<Verification> | undefined {
  const outcomes = outcomesOf(verification);
  const passed = outcomes.filter(({ passed }) => passed).map(({ name }) => name);
  const leftOut = outcomes.filter(({ passed, status }) => passed === null && !BY_CHOICE.includes(status));
  const names = listed(leftOut.map(({ name, status }) => `${name} (${status})`), 4);
  const reason = lean?.areNamed
    ? `a result that was asked for is left out: ${names}`
    : passed.every((name) => literals.includes(name)) &&
      `all that was computed is left out: ${names}. Only constants were compared: ${listed(passed, 4)}`;
  return !leftOut.length || !reason ? undefined : {
    verdict: "inconclusive",
    reason,
    next_steps: [
      "Make the result the same in every run, with a seed or a fixed date. If it cannot be read, keep its data in a variable. Then capture again.",
    ],
  };
}
