import { isKeyword, PLUMBING, slug } from "../../source/program/naming.ts";
import { unique } from "../../support/collections.ts";
import { words } from "../../support/text.ts";

/** A lesson is named from the text of its code, which also has aliases, keywords and the halves of longer names. */
const SYNTAX_WORDS = words("dataset np pd index axis x tolist reset to dict true false none");
const MOST_WORDS = 4;

/** A name for the value of some code: `age_median` for `df["age"].median()`. */
export function nameFrom(code: string): string {
  const found = code.replace(/([a-z])([A-Z])/g, "$1 $2").split(/[^\p{L}\d_]+/u).map(slug).filter(Boolean);
  const telling = unique(
    found.filter((word) => !PLUMBING.has(word) && !SYNTAX_WORDS.has(word) && !isKeyword(word)),
  );
  const name = (telling.length ? telling : found).slice(-MOST_WORDS).join("_") || "value";
  return isKeyword(name) ? `${name}_` : name;
}

/** `wanted`, or the same with the first number that makes it free. It is then taken. */
export function claimed(wanted: string, taken: Set<string>): string {
  let name = wanted;
  for (let number = 2; taken.has(name); number++) name = `${wanted}_${number}`;
  taken.add(name);
  return name;
}
