import type { Comparison } from "../compare/compare.ts";
import type { Outcome } from "../compare/outcome.ts";
import type { Role } from "../../running/record/recording.ts";
import { count } from "../../support/text.ts";
import { breakdown, type Counts, type Verdict, type Verification } from "./verification.ts";

/** The verdict that the outcomes of a comparison add up to. */
export function decided({ compared, renamed }: Comparison): Partial<Verification> {
  const outcomes = compared.map(({ outcome }) => outcome);
  const [passed, failed] = [true, false].map((wanted) =>
    outcomes.filter((outcome) => outcome.passed === wanted)
  );
  const open = outcomes.find(({ status }) => status === "inconclusive");
  const [verdict, reason]: [Verdict, string] = failed.length
    ? ["differs", whatChanged(failed, passed.length + failed.length)]
    : open
    ? ["inconclusive", open.undecided ? open.detail : `${open.name}: ${open.detail}`]
    : passed.length
    ? ["equivalent", whatHolds(passed)]
    : ["inconclusive", "nothing could be compared"];
  const ofRoles = (...roles: Role[]) => outcomes.filter(({ role }) => roles.includes(role));
  const cells = failed.flatMap(({ cell, moved_to }) => moved_to ? [] : cell ?? []);
  return {
    verdict,
    reason,
    artifacts: ofRoles("variable", "displayed", "display"),
    files: ofRoles("file"),
    figures: ofRoles("figure", "chart"),
    printed: ofRoles("printed")[0] ?? null,
    counts: countsOf(outcomes, passed.length, failed.length),
    renamed,
    first_differing_cell: cells.length ? Math.min(...cells) : null,
  };
}

function whatChanged(failed: Outcome[], compared: number): string {
  const moved = failed.filter(({ moved_to }) => moved_to).length;
  const ofAll = (amount: number) => `${amount} of ${count(compared, "output")}`;
  if (moved === failed.length) return `no value changed, but ${ofAll(moved)} moved to another name`;
  return `${ofAll(failed.length - moved)} changed${moved ? `, and ${moved} moved to another name` : ""}`;
}

function whatHolds(passed: Outcome[]): string {
  const whole = passed.filter(({ in_part }) => !in_part);
  const inPart = passed.length - whole.length;
  if (!whole.length) return `${count(inPart, "output")} compared in part`;
  return `${count(whole.length, "output")} locked (${breakdown(whole)})${
    inPart ? `, ${inPart} in part` : ""
  }`;
}

function countsOf(outcomes: Outcome[], passed: number, failed: number): Counts {
  const not_counted: Record<string, number> = {};
  for (const { status, passed, left_out } of outcomes) {
    const whole = passed !== null || status === "inconclusive" ? [] : [status.replace("_", " ")];
    const reasons = new Set([...whole, ...left_out.map(({ why }) => why)]);
    for (const why of reasons) not_counted[why] = (not_counted[why] ?? 0) + 1;
  }
  const through_atol = outcomes.reduce((sum, outcome) => sum + outcome.through_atol, 0);
  const in_part = outcomes.filter((outcome) => outcome.in_part).length;
  return { compared: passed + failed, passed, failed, in_part, not_counted, through_atol };
}
