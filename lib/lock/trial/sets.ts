import type { ParameterValues } from "../../running/record/subject.ts";
import { type Reference, setsOf } from "../reference/reference.ts";
import type { Trial } from "./judge.ts";
import { saveTrial } from "./last_verify.ts";
import type { Verification } from "./verification.ts";
import { prose } from "../../support/prose.ts";

export function parametersOfSets(reference: Reference): Map<string, ParameterValues> {
  return new Map([...setsOf(reference)].map(([name, { conditions }]) => [name, conditions.parameters]));
}

/**
 * Saves the trial of a reference, and then tries its parameter sets. The first set that is not equivalent gives the
 * verdict, also to a later report.
 */
export async function savedWithSets(
  reference: Reference,
  main: Trial,
  trySet: (ofSet: Reference) => Promise<Trial>,
  save = saveTrial,
): Promise<Verification> {
  const verification = save(reference, main);
  for (const [name, ofSet] of verification.verdict === "equivalent" ? setsOf(reference) : []) {
    const found = save(ofSet, await trySet(ofSet));
    if (found.verdict === "equivalent") continue;
    const reason = prose(`with the set ${name}, `, found.reason);
    return save(reference, { ...main, comparison: undefined, verification: { ...found, reason } });
  }
  return verification;
}
