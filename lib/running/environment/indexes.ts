// Where packages come from.
import { unique } from "../../support/collections.ts";
import { UserError } from "../../support/errors.ts";

/** Each place is a line of a requirements file, such as `--index-url URL` or `--find-links URL`, or a flat index. */
export interface Indexes {
  /** Where any package may come from. */
  indexes: string[];
  /** By distribution, the one place that it may come from. */
  sources?: Record<string, string>;
}

const PUBLIC_INDEX = /^--(extra-)?index-url https?:\/\/pypi\.(python\.)?org\/(simple|pypi)\/?$/;
const HIDDEN = "***";

export function urlOf(place: string): string {
  return place.replace(/^\S+ ?/, "");
}

export function isPublicIndex(place: string): boolean {
  return PUBLIC_INDEX.test(place);
}

export function isMainIndex(place: string): boolean {
  return /^(-i|--index-url) /.test(place);
}

/** uv's `format = "flat"`, for which pip has no option. Unlike with `--find-links`, a name that it has comes only from there. */
export function isFlatIndex(place: string): boolean {
  return place.startsWith("--flat-index ");
}

/**
 * The addresses that hold for some packages beside the main index. Only uv keeps a package to one of them: pip pools
 * its indexes, so a stranger's namesake can win even at a pinned version.
 */
export function sideIndexes({ indexes, sources = {} }: Indexes): string[] {
  const extra = indexes.filter((place) => place.startsWith("--extra-index-url ") || isFlatIndex(place));
  const tied = Object.values(sources).filter((place) => place !== indexes.find(isMainIndex));
  return unique([...extra, ...tied].map((place) => withoutTokens(urlOf(place))));
}

/**
 * The nearest first. uv takes a package from the first index that has it, and asks the main one last. So only the last
 * main index stays one, and none does where the public index is an extra one.
 */
export function combinedIndexes(parts: Partial<Indexes>[]): Required<Indexes> {
  // To name the public index says nothing, and would shut out a mirror of it.
  const isOwn = (place: string) => !PUBLIC_INDEX.test(place);
  const given = parts.flatMap(({ indexes = [] }) => indexes);
  const all = given.filter(isOwn);
  const main = given.some((place) => !isOwn(place) && !isMainIndex(place))
    ? undefined
    : all.findLast(isMainIndex);
  const sources = parts.toReversed().flatMap(({ sources = {} }) => Object.entries(sources));
  return {
    indexes: unique(
      all.map((place) => isMainIndex(place) && place !== main ? `--extra-index-url ${urlOf(place)}` : place),
    ),
    sources: Object.fromEntries(sources.filter(([, place]) => isOwn(place))),
  };
}

/** As pip and uv fill in `${NAME}`. */
export function withVariables(text: string): string {
  return text.replace(/\$\{([A-Z\d_]+)\}/g, (whole, name) => Deno.env.get(name) ?? whole);
}

export function withoutPasswords(text: string): string {
  return text.replace(/(https?:\/\/)[^/\s]+@/g, "$1");
}

/** Some indexes take their token as a part of the path, or in the query. */
function withoutTokens(place: string): string {
  const token =
    /(?<=https?:\/\/\S+\/)(?=[\w-]*\d)(?=[\w-]*[a-z])[\w-]*[a-z\d]{12}[\w-]*(?=\/|$)|(?<=\?)\S+/gi;
  return withoutPasswords(place).replace(token, HIDDEN);
}

function mapped({ indexes, sources = {} }: Indexes, change: (place: string) => string): Required<Indexes> {
  const changed = Object.entries(sources).map(([name, place]) => [name, change(place)]);
  return { indexes: indexes.map(change), sources: Object.fromEntries(changed) };
}

/** What a reference may record. */
export function withoutLogins(given: Indexes): Indexes {
  const { indexes, sources } = mapped(given, withoutTokens);
  return Object.keys(sources).length ? { indexes, sources } : { indexes };
}

/** Undefined if there is only the public index. */
export function recordOf(given: Indexes): Indexes | undefined {
  const bare = withoutLogins(given);
  return bare.indexes.length || bare.sources ? bare : undefined;
}

/** The `recorded` places, each with the login that it has among the `known` ones. */
export function withLogins(recorded: Indexes, known: Indexes): Required<Indexes> {
  const urls = [...known.indexes, ...Object.values(known.sources ?? {})].map(urlOf);
  return mapped(recorded, (place) => {
    const url = urls.find((url) => withoutTokens(url) === urlOf(place));
    return url ? `${place.split(" ")[0]} ${url}` : place;
  });
}

/** The places as an installer takes them. To go on without one would give a private package's name to a stranger. */
export function usable(given: Indexes): Required<Indexes> {
  return mapped(given, (written) => {
    const place = withVariables(written);
    const unknown = /\$\{?\w+\}?|\{.*?\}/.exec(place)?.[0] ??
      (place.includes(HIDDEN) ? "a token" : undefined);
    if (!unknown) return place;
    throw new UserError(
      `The index ${withoutTokens(urlOf(written))} needs ${unknown}, which is not set here.`,
      "Set it in the environment, give the whole address in PIP_INDEX_URL, or pass --python with an environment that is ready.",
    );
  });
}
