import type { Difference, Outcome } from "../../lock/compare/outcome.ts";
import { outcomesOf, type Verdict, type Verification } from "../../lock/trial/verification.ts";
import { append, groupBy } from "../../support/collections.ts";
import { count } from "../../support/text.ts";

export function verdictWord(verdict: Verdict): string {
  return verdict.replace("_", " ").toUpperCase();
}

/** `15 outputs locked (12 variables, 3 figures); not counted: 1 unstable`. */
export function reasonLine({ reason, counts }: Pick<Verification, "reason" | "counts">): string {
  const uncounted = Object.entries(counts.not_counted).map(([why, amount]) => `${amount} ${why}`);
  return uncounted.length ? `${reason}; not counted: ${uncounted.join(", ")}` : reason;
}

export function differenceLine({ path, reference, candidate }: Difference): string {
  return `${path}: was ${reference}, now ${candidate}`;
}

export function failureHeading({ name, cell, detail }: Outcome): string {
  return `${name}${cell === undefined ? "" : ` (cell ${cell + 1})`}: ${detail}`;
}

/** What was not compared, by why. */
export function leftOutOf(verification: Verification): Map<string, string[]> {
  const groups = new Map<string, string[]>();
  const add = (why: string, what: string) => append(groups, why, what);
  for (const { name, status, passed, detail, left_out } of outcomesOf(verification)) {
    if (status === "not_compared") add(`not compared (${detail})`, name);
    else if (passed === null && status !== "inconclusive" && !left_out.length) add(status, name);
    const [lines, others] = [true, false].map((isLine) =>
      left_out.filter(({ path }) => path.startsWith("printed line") === isLine)
    );
    for (const [part, { length }] of groupBy(lines, ({ part }) => part)) {
      add("unstable", withPart(count(length, "printed line"), part));
    }
    for (const { path, why, type, part } of others) add(why, withPart(path, why === "opaque" ? type : part));
  }
  const meanings: Record<string, string> = {
    unstable: "unstable (changes between runs)",
    opaque: "opaque (cannot be read)",
    timing: "timings",
    secret: "secrets",
    ignored: "ignored by nbproof.toml",
  };
  return new Map([...groups].map(([why, items]) => [meanings[why] ?? why, items]));
}

/** What points to the cause of a verdict other than `equivalent`. */
export function causesOf({ first_differing_cell: cell, causes }: Verification): string[] {
  return [...cell === null ? [] : [`The earliest result that differs is from cell ${cell + 1}.`], ...causes];
}

function withPart(what: string, part?: string): string {
  return part ? `${what} (${part})` : what;
}
