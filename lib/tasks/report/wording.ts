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
  return `${reason}${notCounted(counts)}`;
}

/** `; not counted: 1 unstable`, or nothing. */
export function notCounted({ not_counted }: Verification["counts"]): string {
  const amounts = Object.entries(not_counted).map(([why, amount]) => `${amount} ${why}`);
  return amounts.length ? `; not counted: ${amounts.join(", ")}` : "";
}

export function differenceLine({ path, reference, candidate }: Difference): string {
  return atPath(path, `was ${reference}, now ${candidate}`);
}

/** A part of the output `name`. A long name stands in the heading above, and is left out of the part's path. */
export function belowHeading<Part extends { path: string }>(name: string, part: Part): Part {
  const isRepeated = name.length > LONGEST_REPEATED && part.path.startsWith(name);
  return isRepeated ? { ...part, path: part.path.slice(name.length) } : part;
}

export function failureHeading({ name, label, detail, undecided }: Outcome): string {
  const origin = label ? ` (${label})` : "";
  return undecided === name ? `${name}${origin}${detail.slice(name.length)}` : `${name}${origin}: ${detail}`;
}

/** `df: of 1000 rows, 1 removed and 2 changed; matched by order`. */
export function tableLine({ path, key, rows, removed, added, changed, reordered }: TableChange): string {
  const amounts = Object.entries({ removed, added, changed }).flatMap(([what, amount]) =>
    amount ? `${amount} ${what}` : []
  );
  const told = listed([...amounts, ...reordered ? ["the order changed"] : []]);
  return atPath(path, `of ${count(rows, "row")}, ${told}${key.length ? `; matched by ${listed(key)}` : ""}`);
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
    const lines = left_out.filter(({ line }) => line !== undefined);
    const others = left_out.filter(({ line }) => line === undefined);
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

function atPath(path: string, text: string): string {
  return path ? `${path}: ${text}` : text;
}
