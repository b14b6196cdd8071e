// Turns English, file names and variables into the words of a name.
import { slug } from "../../../source/program/naming.ts";
import { words } from "../../../support/text.ts";

const MOST_WORDS = 5;
const MOST_LETTERS = 30;
const FILLERS = words(
  "the a an our we s let lets some now its their this that these those my your is are will then also just",
);
/** A name does not end in one of these, and is cut at one if it is too long. */
const LINKS = words(
  `of and or to in for with on by from at as vs versus per which into using over under after before when where via
  between without`,
);
const NUMBERING =
  /^\W*(?:step|part|section|chapter|exercise|task|example|figure|fig|q)\b\.?\s*(?:\d[\d.]*[a-z]?\b|(?=:))/i;
/** A heading of these words alone, such as "What happened?", only leads the reader on. */
const SMALL_TALK = words(
  `what happened back to step putting it all together next more again try introduction intro overview conclusion and
  imports import libraries packages example examples code main solution exercise note notes about background setup
  quick look first final eda misc`,
);
const VERBS = words(
  `add adjust aggregate analyse analyze append apply assign attach build calculate classify collect check choose clean combine compare compute convert count create define
  derive detect display draw drop encode engineer estimate evaluate explore export extract extend fetch fill filter find fit fix
  flag format generate get group handle identify impute initialize inspect join keep load make measure merge normalize parse pick plot predict prepare
  preprocess print process rank read recode reduce remove rename replace report resample reshape run save scale score select set
  show simulate solve sort split standardize store sum summarize train transform tune update use validate visualise
  visualize write`,
);
/** As the subject of a name, these say nothing. */
const GENERIC =
  /^(?:data_?(?:set|frame)?s?|series|arrays?|figures?|plots?|charts?|results?|outputs?|values?)$/;
const VAGUE_VARIABLES = words(
  "df data tmp temp fig figure ax axs axes rng rs res out val arr obj new xx yy zz idx plot",
);
const ABBREVIATIONS = new Map(Object.entries({
  acc: "accuracy",
  clf: "classifier",
  clfs: "classifiers",
  cm: "confusion_matrix",
  cols: "columns",
  corr: "correlations",
  feat: "features",
  feats: "features",
  img: "image",
  pred: "predictions",
  predicted: "predictions",
  preds: "predictions",
  proba: "probabilities",
  probs: "probabilities",
}));

export function startsWithVerb(name: string): boolean {
  return VERBS.has(name.split("_")[0]);
}

/** Whether a phrase says what its subject is taken by, as `revenue_by_region` does. */
export function isQualified(name: string): boolean {
  return /_(by|per)_/.test(name);
}

/** The first words of a text, as a name: `load_orders` for "1. Loading the orders". */
export function phrase(text: string): string {
  const prose = text.replace(NUMBERING, "").replace(/\\[nt]/g, " ")
    .replace(/\$[^$]*\$|\{[^}]*\}?|%[-.\d]*[a-z]|\([^)]*\)?/gi, " ").replace(
      /^\W*(\d)-?d\b(.{0,30})/i,
      "$2 $1d",
    );
  const clauses = prose.split(/[:;,.!?](?:\s|$)|\s[-–—=]\s/)
    .map((clause) => slug(clause).split("_").filter((word) => word && !FILLERS.has(word)));
  const all = clauses.find((clause) => !clause.every((word) => SMALL_TALK.has(word))) ?? [];
  const kept = all.slice(0, MOST_WORDS);
  while (kept.join("_").length > MOST_LETTERS) kept.pop();
  const lastLink = kept.findLastIndex((word) => LINKS.has(word));
  if (kept.length < all.length && !LINKS.has(all[kept.length]) && lastLink > 1) kept.length = lastLink;
  while (LINKS.has(kept.at(-1) ?? "") || /^\d+$/.test(kept.at(-1) ?? "")) kept.pop();
  while (LINKS.has(kept[0]) && !/^(by|per)$/.test(kept[0])) kept.shift();
  return kept.join("_").replace(/^[\d_]+/, "");
}

/** The words of a name in the code: `random_forest` of `RandomForest`. */
export function phraseOfName(name: string): string {
  return phrase(name.replace(/([a-z])([A-Z])|([A-Z])([A-Z][a-z])/g, "$1$3 $2$4").replaceAll("_", " "));
}

/** A heading as an order, if it has a verb: `clean_data` for "Cleaning the data", "Data cleaning" or "Cleaning of data". */
export function phraseOfHeading(text: string): string {
  const all = phrase(text).split("_");
  const [first, last] = [verbIn(all[0]), verbIn(all[all.length - 1])];
  const isNoun = all.length > 1 && all[0].endsWith("ion") && all[1] !== "of";
  if (first && !isNoun) {
    return [first, ...all.slice(all[1] === "of" ? 2 : 1)].map((word, at, own) =>
      own[at - 1] === "and" && verbIn(word) || word
    ).join("_");
  }
  const endsInAction = last && last !== all[all.length - 1] && !all.some((word) => LINKS.has(word));
  return (endsInAction ? [last, ...all.slice(0, -1)] : all).join("_");
}

/** `clean` of "cleaning", and `evaluate` of "evaluation". */
function verbIn(word: string): string | undefined {
  const stem = word.replace(/ing$|ions?$/, "");
  const forms = stem === word ? [word] : [
    stem,
    `${stem}e`,
    stem.slice(0, -1),
    stem.replace(/at$/, "e"),
    stem.replace(/at$/, ""),
    stem.replace(/it$/, "e"),
  ];
  return forms.find((one) => VERBS.has(one));
}

/** A phrase without its verbs: `orders` of `load_orders`. */
export function objectOf(name: string): string {
  const all = name.split("_");
  const isVerbAt = (at: number) => VERBS.has(all[at]) && (!at || all[at - 1] === "and");
  const start = all.findIndex((word, at) => !isVerbAt(at) && !LINKS.has(word) && word !== "up");
  return start === -1 ? "" : all.slice(start).join("_");
}

/** The same, or nothing if that would fit any notebook. */
export function subjectOf(name: string): string {
  return objectOf(name).replace(GENERIC, "");
}

/** What a variable's name says of its value, if anything: `orders` of `orders_df`, and nothing of `X`. */
export function meaningOf(variable: string): string {
  if (/^_|^(displayed|error)_cell_/.test(variable)) return "";
  const meaning = phraseOfName(variable.replace(/(?<=[a-z]{2})\d+/g, "")).split("_")
    .filter((word) => !VAGUE_VARIABLES.has(word) && !/^[xyz]\d*$/.test(word))
    .map((word) => ABBREVIATIONS.get(word) ?? word).join("_");
  return meaning.length > 2 ? meaning.replace(/^(train|test|valid|raw|clean|\w+ed)$/, "$1_data") : "";
}

/** Whether a variable's name would fit any table. */
export function isPlaceholder(variable: string): boolean {
  return /^(df|data|tmp|temp|res|out)_?\d*$/.test(variable);
}

/** Two phrases as one, with no word twice. */
export function joined(first: string, second: string): string {
  const own = first.split("_");
  return [...own, ...second.split("_").filter((word) => !own.includes(word))].filter(Boolean).join("_");
}
