import { STANDARD_LIBRARY } from "../../../support/standard_library.ts";
import { words } from "../../../support/text.ts";
import { isBuiltin } from "../walk/provided_names.ts";
import { ANY_VALUE, HARMLESS_METHODS } from "./any_value.ts";
import { ARRAYS } from "./arrays.ts";
import type { Fact, Row } from "./fact.ts";
import { FILES } from "./files.ts";
import { FRAMES } from "./frames.ts";
import { LEARNING } from "./learning.ts";
import { MODELS } from "./models.ts";
import { NETWORK } from "./network.ts";
import { PLOTS } from "./plots.ts";
import { PYTHON } from "./python.ts";
import { RANDOMNESS } from "./randomness.ts";

/** The table of library facts. Where several rows match a name, each field comes from the first row that has it. */
const TABLE: Row[] = [FILES, RANDOMNESS, PLOTS, PYTHON, ARRAYS, FRAMES, MODELS, LEARNING, ANY_VALUE, NETWORK]
  .flat();

const MAX_REMEMBERED = 20_000;
const facts = new Map<string, Fact>();
const matchers = new Map<string, Matcher[]>();

const [allMatchers, harmlessMatchers] = [TABLE.map(matcherOf), HARMLESS_METHODS.map(matcherOf)];

interface Matcher {
  fact: Fact;
  isMethod: boolean;
  owners: string[];
  matchesName: (name: string) => boolean;
}

/**
 * What is known of the callee with this qualified name: `numpy.random.rand`, `pandas.read_csv().dropna`, `open`, or
 * `?.fit` for a method of a value of unknown origin.
 */
export function factOf(qualified: string): Fact {
  const known = facts.get(qualified);
  if (known) return known;
  const name = isProvidedFunction(firstWord(qualified)) ? `builtins.${qualified}` : qualified;
  const isMethod = /^\?|[([]/.test(name);
  const matching = matchersFor(libraryOf(name)).filter((row) =>
    row.isMethod === isMethod && row.matchesName(name) && row.owners.some((owner) => isOwner(owner, name))
  );
  const harmless = isMethod && !matching.some(({ fact }) => fact.role)
    ? harmlessMatchers.filter((row) => row.matchesName(name))
    : [];
  const fact: Fact = Object.assign({}, ...[...matching, ...harmless].map((row) => row.fact).reverse());
  if (facts.size > MAX_REMEMBERED) facts.clear();
  facts.set(qualified, fact);
  return fact;
}

/** What holds for every method of the values that come from `qualified`. */
export function valueFactOf(qualified: string): Fact {
  return factOf(`${qualified.split("(", 1)[0]}().method`);
}

/** `pandas` of `pandas.read_csv().head`. */
export function libraryOf(qualified: string): string {
  const word = firstWord(qualified);
  return isProvidedFunction(word) ? "builtins" : word;
}

function firstWord(qualified: string): string {
  return qualified.split(/[.([]/, 1)[0];
}

/** Whether the table gives roles to calls of a top-level module, or it comes with Python. Importing it does nothing else. */
export function isKnownLibrary(library: string): boolean {
  return STANDARD_LIBRARY.has(library) ||
    matchersFor(library).some(({ owners, fact }) =>
      (fact.role || fact.importSetsUp === false) && !owners.includes("*")
    );
}

function isProvidedFunction(name: string): boolean {
  return isBuiltin(name) || name === "display" || name === "get_ipython";
}

function isOwner(owner: string, name: string): boolean {
  return owner === "*" || name.startsWith(owner) && !/\w/.test(name[owner.length] ?? "");
}

function matchersFor(library: string): Matcher[] {
  const found = matchers.get(library) ??
    allMatchers.filter(({ owners }) => owners.some((owner) => owner === "*" || libraryOf(owner) === library));
  matchers.set(library, found);
  return found;
}

function matcherOf(row: Row): Matcher {
  const { in: modules, on: types, names, ...fact } = { in: "", on: "", ...row };
  return { fact, isMethod: !!types, owners: [...words(modules || types)], matchesName: nameMatcher(names) };
}

/** Most names are plain words, and a set finds those sooner than a pattern compiles. */
function nameMatcher(names: string): (qualified: string) => boolean {
  let plain: ReadonlySet<string> | undefined;
  let pattern: RegExp | undefined;
  return (qualified) => {
    if (!plain) {
      plain = words(names);
      const globs = [...plain].filter((name) => /[*.]/.test(name));
      const sources = globs.map((glob) => glob.replace(/[.()]/g, "\\$&").replaceAll("*", "\\w*"));
      pattern = globs.length ? new RegExp(`\\.(?:${sources.join("|")})$`) : undefined;
    }
    return plain.has(qualified.slice(qualified.lastIndexOf(".") + 1)) || !!pattern?.test(qualified);
  };
}
