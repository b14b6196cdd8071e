// Turns English, file names and variables into the words of a name.
import { slug } from "../../source/program/naming.ts";
import { words } from "../../support/text.ts";

const MOST_WORDS = 5;
const MOST_LETTERS = 31;
const FILLERS = words(
  "the a an our we s let lets some now its their this that these those my your is are will first then also just",
);
/** A name does not end in one of these, and is cut at one if it is too long. */
const LINKS = words(
  "of and or to in for with on by from at as vs versus per which into using over after before when where via between",
);
const NUMBERING =
  /^\W*(?:step|part|section|chapter|exercise|task|example|figure|fig|q)\b\.?\s*(?:\d[\d.]*[a-z]?\b|(?=:))/i;
/** A heading of these words alone, such as "What happened?", only leads the reader on. */
const SMALL_TALK = words(
  `what happened back to step putting it all together next more again try introduction intro overview summary conclusion
  imports import libraries packages example examples code main solution exercise note notes about background`,
);
const VERBS = words(
  `add aggregate apply assign build calculate check choose clean cluster combine compare compute convert count create define
  derive detect display draw drop encode engineer estimate evaluate explore export extract fetch fill filter find fit fix
  flag format generate get group handle impute inspect join keep load make map measure merge normalize parse pick plot
  predict prepare preprocess print process rank read reduce remove rename replace report resample reshape run sample save
  scale score select set show simulate solve sort split standardize store sum summarize test train transform tune update
  use validate visualise visualize write`,
);
/** What the short names of a notebook stand for. The empty ones say nothing. */
const SHORT: Record<string, string> = {
  ...Object.fromEntries(
    "df data tmp temp fig figure ax axs axes rng rs res out val arr obj new xx yy zz idx".split(" ").map((
      word,
    ) => [word, ""]),
  ),
  acc: "accuracy",
  cm: "confusion_matrix",
  cols: "columns",
  corr: "correlations",
  pred: "predictions",
  predicted: "predictions",
  preds: "predictions",
  proba: "probabilities",
  probs: "probabilities",
};

export function isVerb(word: string): boolean {
  return VERBS.has(word);
}

/** The first words of a text, as a name: `load_orders` for "1. Loading the orders". */
export function phrase(text: string): string {
  const plain = text.replace(NUMBERING, "").replace(/\\[nt]/g, ": ").replace(
    /\$[^$]*\$|\{[^}]*\}?|%[-.\d]*[a-z]|\([^)]*\)?/gi,
    " ",
  )
    .replace(/^\W*(\d)-?d\b(.{0,30})/i, "$2 $1d").replace(/([a-z])([A-Z])/g, "$1 $2");
  const clauses = plain.split(/[:;,.!?\n](?:\s|$)|\s[-–—=]\s/).map((clause) =>
    slug(clause).split("_").filter((word) => word && !FILLERS.has(word))
  );
  const all = clauses.find((clause) => !clause.every((word) => SMALL_TALK.has(word))) ?? [];
  const kept = all.slice(0, MOST_WORDS).map((word, at) => at ? word : imperative(word));
  while (kept.join("_").length > MOST_LETTERS) kept.pop();
  const lastLink = kept.findLastIndex((word) => LINKS.has(word));
  if (kept.length < all.length && !LINKS.has(all[kept.length]) && lastLink > 1) kept.length = lastLink;
  while (LINKS.has(kept.at(-1) ?? "") || /^\d+$/.test(kept.at(-1) ?? "")) kept.pop();
  while (LINKS.has(kept[0])) kept.shift();
  return kept.join("_").replace(/^[\d_]+/, "");
}

function imperative(word: string): string {
  const stem = word.replace(/ing$/, "");
  return [stem, `${stem}e`, stem.slice(0, -1)].find((one) => stem !== word && VERBS.has(one)) ?? word;
}

/** A phrase without its verb: `orders` of `load_orders`. */
export function objectOf(name: string): string {
  const all = name.split("_");
  const start = all.findIndex((word, at) =>
    !(VERBS.has(word) && (!at || all[at - 1] === "and")) && !LINKS.has(word) && word !== "up"
  );
  return start === -1 ? "" : all.slice(start).join("_");
}

/** What a variable's name says of its value, if anything: `orders` of `orders_df`, and nothing of `X`. */
export function meaningOf(variable: string): string {
  if (/^_|^(displayed|error)_cell_/.test(variable)) return "";
  const parts = slug(variable.replace(/([a-z])([A-Z])/g, "$1 $2")).split("_").map((word) =>
    word.replace(/(?<=[a-z]{2})\d+$/, "")
  );
  const telling = parts.map((word) => Object.hasOwn(SHORT, word) ? SHORT[word] : word).filter((word) =>
    word && !/^[xyz]$|^\d+$/.test(word)
  );
  const meaning = phrase(telling.join(" ")).replace(/^(train|test|val|valid)$/, "$1_data");
  return meaning.length > 2 && !/^(clf|reg|est|mod)$/.test(meaning) ? meaning : "";
}

/** Two phrases as one, with no word twice. */
export function joined(first: string, second: string): string {
  const own = first.split("_");
  return [...own, ...second.split("_").filter((word) => !own.includes(word))].filter(Boolean).join("_");
}
