import { STANDARD_LIBRARY } from "../../../support/standard_library.ts";
import { words } from "../../../support/text.ts";
import { rememberedByText } from "../remembered.ts";
import { isBuiltin } from "../walk/provided_names.ts";
import { ANY_VALUE, HARMLESS_METHODS } from "./any_value.ts";
import { ARRAYS } from "./arrays.ts";
import { KNOWN_COMPUTATIONS } from "./computations.ts";
import { DEFINITIONS } from "./definitions.ts";
import type { Fact, Row } from "./fact.ts";
import { FILES } from "./files.ts";
import { FRAMES } from "./frames.ts";
import { LEARNING } from "./learning.ts";
import { MODELS } from "./models.ts";
import { NETWORK } from "./network.ts";
import { PATHS } from "./paths.ts";
import { PLOTS } from "./plots.ts";
import { PYTHON } from "./python.ts";
import { QUERIES } from "./queries.ts";
import { RANDOMNESS } from "./randomness.ts";
import { STAGES } from "./stages.ts";

/** The table of library facts. Where several rows match a name, each field comes from the first row that has it. */
const TABLE: Row[] = [
  FILES,
  RANDOMNESS,
  PLOTS,
  PYTHON,
  ARRAYS,
  FRAMES,
  KNOWN_COMPUTATIONS,
  MODELS,
  LEARNING,
  ANY_VALUE,
  NETWORK,
  QUERIES,
  DEFINITIONS,
  PATHS,
  STAGES,
]
  .flat();

/** A row, ready to be matched. */
interface Matcher {
  fact: Fact;
  isMethod: boolean;
  owners: string[];
  matchesName: (name: string) => boolean;
}

const [MATCHERS, HARMLESS_MATCHERS] = [TABLE.flatMap(matchersOf), HARMLESS_METHODS.flatMap(matchersOf)];

/**
 * What is known of the callee with this qualified name: `numpy.random.rand`, `pandas.read_csv().dropna`, `open`, or
 * `?.fit` for a method of a value of unknown origin.
 */
export const factOf = rememberedByText((qualified): Fact => {
  const library = libraryOf(qualified);
  const name = library === "builtins" && !qualified.startsWith(library) ? `builtins.${qualified}` : qualified;
  const isMethod = /^\?|[([]/.test(name);
  const matching = matchersFor(library).filter((row) =>
    row.isMethod === isMethod && row.owners.some((owner) => isOwner(owner, name)) && row.matchesName(name)
  );
  const lacksRole = isMethod && !matching.some(({ fact }) => fact.role);
  const harmless = lacksRole ? HARMLESS_MATCHERS.filter((row) => row.matchesName(name)) : [];
  return Object.assign({}, ...[...matching, ...harmless].map((row) => row.fact).reverse());
});

/** What holds for every method of the values that come from `qualified`. */
export const valueFactOf = rememberedByText((qualified) => factOf(`${qualified.split("(", 1)[0]}().method`));

/** Whether the table describes the values that come from `qualified`, so that going through one runs no unknown code. */
export function isKnownValue(qualified: string): boolean {
  const { role, isData } = valueFactOf(qualified);
  return !!role || !!isData;
}

/** `pandas` of `pandas.read_csv().head`. */
export const libraryOf = rememberedByText((qualified) => {
  const [word] = qualified.split(/[.([]/, 1);
  return isBuiltin(word) || word === "display" || word === "get_ipython" ? "builtins" : word;
});

/** Whether a top-level module comes with Python, or the table describes it. Importing it does nothing else. */
export const isKnownLibrary = rememberedByText((library) =>
  STANDARD_LIBRARY.has(library) ||
  matchersFor(library).some(({ owners, fact }) =>
    (fact.role || fact.importSetsUp === false) && !owners.includes("*")
  )
);

const matchersFor = rememberedByText((library) =>
  MATCHERS.filter(({ owners }) => owners.some((owner) => owner === "*" || isOwner(library, owner)))
);

function isOwner(owner: string, name: string): boolean {
  return owner === "*" || name.startsWith(owner) && ".([".includes(name[owner.length] ?? ".");
}

function matchersOf(row: Row): Matcher[] {
  const { in: modules, on: types, names, ...fact } = { in: "", on: "", ...row };
  const matchesName = nameMatcher(names);
  return [modules, types].flatMap((owners, at) =>
    owners ? { fact, isMethod: at === 1, owners: owners.split(/\s+/), matchesName } : []
  );
}

/** Most names are plain words, and a set finds those sooner than a pattern compiles. */
function nameMatcher(names: string): (qualified: string) => boolean {
  if (names === "*") return (qualified) => /\.\w*$/.test(qualified);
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
