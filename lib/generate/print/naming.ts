import { basename } from "node:path";
import { calledName } from "../../source/program/expressions.ts";
import type { StageName } from "../../source/program/graph.ts";
import { isKeyword, slug } from "../../source/program/naming.ts";
import { ownerNode } from "../../source/program/uses.ts";
import { isBuiltin } from "../../source/program/walk/provided_names.ts";
import { unique } from "../../support/collections.ts";
import { STARTS_TASK, TURNS_LOOP } from "../code/event_loop.ts";
import { joinPieces } from "../code/piece.ts";
import type { Flow } from "../plan/flow.ts";
import type { Segment } from "../plan/segments.ts";

export const PURPOSE: Record<StageName, string> = {
  load: "Loads the data.",
  clean: "Cleans the data.",
  features: "Builds the features.",
  train: "Fits the models.",
  evaluate: "Evaluates the models.",
  report: "Draws and writes the results.",
};

const MOST_WORDS = 6;
const ARTICLES = /^(?:the|a|an|our|we|s|let|lets|some|now)$/;
/** A name does not end in one of these. */
const LOOSE_END = /^(?:\d+|of|and|or|to|in|for|with|on|by|from|is|are|at|as|vs|per|that|which|into|using)$/;
const NUMBERING = /^\W*(?:step|part|section|chapter|exercise|task|example|q)\s*\d[\d.]*[a-z]?\b/i;
/** A heading that only leads the reader on, such as "What happened?", names nothing. Nor does the "are" of "We are". */
const SMALL_TALK =
  /^(?:(?:what|happened|back|to|step|putting|it|all|that|this|together|next|more|again|try|introduction)(?:_|$))+$|^(?:are|will)_/;
const ORDINALS = "second third fourth fifth sixth seventh eighth ninth tenth".split(" ");
/** Variables whose names say nothing of what they hold. */
const VAGUE = /^(?:.{1,2}|_.*|df\d*|data|tmp|temp|fig.*|axe?s?\d*|rng|plt|displayed_cell.*)$/;

/**
 * A name for each segment, from its heading or else from what it makes. Unless the package is `lean`, the name starts
 * with the stage's, and is only that if the stage does not recur.
 */
export function segmentNames(
  segments: readonly (Segment & Partial<Flow>)[],
  isTaken: (name: string) => boolean,
  lean = false,
): string[] {
  const names: string[] = [];
  const isFree = (name: string) =>
    name !== "" && name !== "run" && !isTaken(name) && !isKeyword(name) && !isBuiltin(name) &&
    !names.includes(name);
  for (const segment of segments) {
    const { stage, section } = segment;
    const [title = "", outer] = section?.titles.map((text) =>
      phrase(text.replace(NUMBERING, "")).replace(SMALL_TALK, "")
    ) ?? [];
    const verb = lean ? verbOf(segment) : stage;
    const { telling, vague } = topicsOf(segment, verb);
    const opens = title !== "" && segments.find((other) => other.section === section) === segment;
    const isOnly = !lean && segments.every((other) => other === segment || other.stage !== stage);
    const wanted = [
      ...isOnly ? [stage, `${stage}_stage`] : [],
      ...verb === "set_up" && !title ? [verb] : [],
      ...opens && lean ? [title, ...outer && names.includes(title) ? [joined(outer, title)] : []] : [],
      ...[...opens ? [title] : [], ...telling, ...title ? [title] : [], ...vague].map((topic) =>
        joined(verb, topic)
      ),
      ...title ? [...telling, ...vague].map((topic) => joined(title, topic)) : [],
    ];
    const base = wanted[0] ?? `${verb}_${verb === "plot" ? "figure" : "results"}`;
    wanted.push(base, ...ORDINALS.map((ordinal) => `${base}_${ordinal}`));
    while (!wanted.some(isFree)) wanted.push(`${wanted.at(-1)}_again`);
    names.push(wanted.filter(isFree)[0]);
  }
  return names;
}

/** The first words of a text, as a name that does not end in a number. */
function phrase(text: string): string {
  // A name cannot start with the digit of "2-D".
  const words = slug(text.replace(/^\W*(\d)-?d\b(.{0,30})/i, "$2 $1d")).split("_").filter((word) =>
    word && !ARTICLES.test(word)
  ).slice(0, MOST_WORDS);
  while (LOOSE_END.test(words.at(-1) ?? "")) words.pop();
  return words.join("_").replace(/^[\d_]+/, "");
}

function joined(first: string, second: string): string {
  return [...new Set(`${first}_${second}`.split("_"))].join("_");
}

const VERBS: [verb: string, called: RegExp][] = [
  ["fit", /^fit$/],
  ["plot", /^(?:plot|subplots|figure|show|savefig)$/],
  ["load", /^(?:read_\w+|load\w*|fetch_\w+)$/],
  ["split", /^train_test_split$/],
  ["save", /^(?:to_(?:csv|parquet|excel|json|sql)|dump|write\w*|save\w*)$/],
];

function verbOf({ pieces, stage, inputs = [], outputs = [] }: Segment & Partial<Flow>): string {
  const called = pieces.flatMap((piece) => piece.nodes("call")).map(calledName);
  const verbs = VERBS.filter(([, pattern]) => called.some((name) => pattern.test(name))).map(([verb]) =>
    verb
  );
  const prepares = called.some((name) =>
    /^(?:filterwarnings|set_option|set_theme|use|makedirs|mkdir)$/.test(name)
  );
  if (prepares && !verbs.length && !inputs.length) return "set_up";
  const otherwise = called.includes("print") || inputs.length ? "report" : "set_up";
  if (!outputs.length) return verbs.find((verb) => verb === "plot" || verb === "save") ?? otherwise;
  return verbs.find((verb) => verb !== "save") ??
    (stage === "clean" && /drop|fill/.test(called.join()) ? "clean" : "compute");
}

/** What a segment is about, best first: the titles and files that it names, and the variables that it gives and takes. */
function topicsOf({ pieces, inputs = [], outputs = [] }: Segment & Partial<Flow>, verb: string) {
  const naming = verb === "plot"
    ? /title$|^savefig$/
    : verb === "load" || verb === "save"
    ? /^(?:read|to|load)_|^open$/
    : /^$/;
  const texts = pieces.flatMap((piece) => piece.nodes("call")).filter((call) => naming.test(calledName(call)))
    .flatMap((call) => call.children[1].children.slice(0, 1)).filter(({ children }) => children.length === 3)
    .filter(({ type }) => type === "string").map(({ children }) =>
      basename(children[1].text).replace(/\.\w+$/, "")
    );
  if (verb === "load") {
    texts.push(...joinPieces(pieces).match(/(?<=\b(?:load|fetch)_)(?!dataset)\w+(?=\()/g) ?? []);
  }
  const [given, taken] = [outputs.toReversed(), inputs].map((passed) => passed.map(({ name }) => name));
  const telling = (names: string[]) => names.filter((name) => !VAGUE.test(name));
  const phrases = (topics: string[]) => unique(topics.map(phrase).filter(Boolean));
  const named = verb === "plot" ? [...texts, ...telling(given)] : [...telling(given), ...texts];
  const vague = verb === "plot"
    ? []
    : [...given, ...taken].filter((name) => !/^(?:_|displayed_cell)/.test(name));
  return { telling: phrases([...named, ...given.length ? [] : telling(taken)]), vague: phrases(vague) };
}

export function cellRange({ cells }: Segment): string {
  const [first, last] = [cells[0] + 1, Math.max(...cells) + 1];
  return first === last ? `Cell ${first}` : `Cells ${first} to ${last}`;
}

/** Whether it awaits, or counts on the event loop that is always running in Jupyter. */
export function awaits({ pieces }: Segment): boolean {
  const nodes = pieces.flatMap((piece) => piece.nodes("await", "async", "call")).filter((node) =>
    !ownerNode(node)
  );
  const calls = (pattern: RegExp) =>
    nodes.some((node) => node.type === "call" && pattern.test(node.children[0].text));
  return nodes.some((node) => node.type !== "call" && node.outer.type !== "function_definition") ||
    (calls(/\bget_running_loop$/) || calls(STARTS_TASK)) &&
      !calls(TURNS_LOOP);
}
