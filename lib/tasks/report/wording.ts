import type { ColumnChange, Difference, Outcome, TableChange } from "../../lock/compare/outcome.ts";
import { failuresOf, outcomesOf, type Verdict, type Verification } from "../../lock/trial/verification.ts";
import { append, groupBy } from "../../support/collections.ts";
import { count, listed } from "../../support/text.ts";

const LONGEST_REPEATED = 16;

export function verdictWord(verdict: Verdict): string {
  return verdict.replace("_", " ").toUpperCase();
}

/** `15 outputs locked (12 variables, 3 figures); not counted: 1 unstable`. */
export function reasonLine({ reason, counts }: Pick<Verification, "reason" | "counts">): string {
  const uncounted = Object.entries(counts.not_counted).map(([why, amount]) => `${amount} ${why}`);
  return uncounted.length ? `${reason}; not counted: ${uncounted.join(", ")}` : String(reason);
}

export function differenceLine({ path, reference, candidate }: Difference): string {
  return `${path}: was ${reference}, now ${candidate}`;
}

/** A line about a part of the output `name`. A long name stands in the heading above, and is not repeated. */
export function belowHeading(name: string, line: string): string {
  if (name.length <= LONGEST_REPEATED || !line.startsWith(name)) return line;
  return line.slice(name.length).replace(/^: /, "");
}

export function failureHeading({ name, label, detail }: Outcome): string {
  // The detail of a part that could not be read starts with that part's path.
  return `${name}${label ? ` (${label})` : ""}: ${
    detail.startsWith(`${name} `) ? detail.slice(name.length + 1) : detail
  }`;
}

/** `df: of 1000 rows, 1 removed and 2 changed; matched by order`. */
export function tableLine({ path, key, rows, removed, added, changed, reordered }: TableChange): string {
  const amounts = Object.entries({ removed, added, changed }).flatMap(([what, amount]) =>
    amount ? `${amount} ${what}` : []
  );
  const told = listed([...amounts, ...reordered ? ["the order changed"] : []]);
  return `${path}: of ${count(rows, "row")}, ${told}${key.length ? `; matched by ${listed(key)}` : ""}`;
}

/** `up to 705 (12%)`. Empty unless numbers changed. */
export function largestChange({ absolute, relative }: ColumnChange): string {
  const rounded = (value: number, digits: number) => {
    const near = Number(value.toPrecision(digits));
    return near && near < 1e-4 ? near.toExponential() : `${near}`;
  };
  return !absolute
    ? ""
    : `up to ${rounded(absolute, 4)}${relative ? ` (${rounded(relative * 100, 3)}%)` : ""}`;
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
export function causesOf(verification: Verification): string[] {
  const first = failuresOf(verification).find(({ passed, moved_to }) => passed === false && !moved_to);
  const earliest = first?.label
    ? [`The earliest result that differs is ${first.name}, from ${first.label}.`]
    : [];
  return [...earliest, ...verification.causes];
}

function withPart(what: string, part?: string): string {
  return part ? `${what} (${part})` : what;
}
