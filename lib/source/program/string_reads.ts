// The variables that a call looks up by the names in a string: `limit`, for `df.query("a > @limit")`.
import type { Language } from "./library/fact.ts";

const WORD = /(?<![.\p{L}\w])[\p{L}_][\p{L}\w]*/gu;
const CALLED_WORD = /(?<![.\p{L}\w])[\p{L}_][\p{L}\w]*(?=[.(])/gu;
const AFTER_AT = /(?<=@)[\p{L}\w]+/gu;
const TABLE = /(?<=\b(?:from|join)\s+)[\p{L}\w]+/giu;

/** For each language, which strings can be in it, the words that may be variables, and those that are likely to be. */
const NAMES: Record<Language, { sign: RegExp; possible: RegExp; likely: RegExp }> = {
  query: { sign: /@/, possible: AFTER_AT, likely: AFTER_AT },
  python: { sign: /./, possible: WORD, likely: WORD },
  formula: { sign: /~|\w\(/, possible: WORD, likely: CALLED_WORD },
  sql: { sign: /./, possible: WORD, likely: TABLE },
};

/** The names in a string that is one of `texts`, or is put together from them. */
export function namesInStrings(language: Language, texts: string[], which: "possible" | "likely"): string[] {
  // In `f"a > @{name}"`, another string is the name.
  const isNameApart = language === "query" && texts.some((text) => /@(?:$|[{%])/.test(text));
  const names = NAMES[isNameApart ? "python" : language];
  return texts.filter((text) => names.sign.test(text)).flatMap((text) => text.match(names[which]) ?? []);
}
