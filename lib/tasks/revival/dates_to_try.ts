// The order in which `--as-of auto` tries dates. It runs nothing.
import { daysAfter, daysBetween, EARLIEST } from "../../running/environment/releases.ts";
import type { Clue } from "./clues.ts";

/** Days shortly before a wave of breaking releases. */
const LANDMARKS = [
  EARLIEST,
  "2019-11-01",
  "2020-11-01",
  "2021-09-01",
  "2022-08-31",
  "2022-11-30",
  "2023-08-01",
  "2024-05-01",
  "2025-06-01",
];
/** Most old code that nothing dates runs here: pandas 1, numpy with `np.float`, and seaborn's positional arguments. */
const OLD_CODE = "2022-08-31";
const FIRST_STRIDE_DAYS = 450;

/** What a run as of one date showed. */
export interface Tried {
  date: string;
  /** The error and its cell, or undefined if it ran. */
  error?: string;
  /** How far it got. Greater is further, and below 0 is an environment that could not be built. */
  progress: number;
  /** The last day before the release that caused the error, where that is known. */
  limit?: Clue;
  /** A library that the notebook imports had not come out. */
  isTooEarly?: boolean;
}

export interface Evidence {
  clues: Clue[];
  /** The run on the user's own Python, unless that only lacked a library. Its date is today. */
  own?: Tried;
  /** The last day on which the code, by the look of it, can run. */
  likelyLimit?: string;
  today: string;
}

export function nextDate(evidence: Evidence, tried: Tried[]): Clue | undefined {
  const all = [...evidence.own ? [evidence.own] : [], ...tried];
  const limits = all.flatMap(({ limit }) => limit ?? []).sort(byDate);
  const latest = limits[0] ?? search(evidence.today);
  const guesses = guessesOf(evidence, latest);
  const others = [...LANDMARKS.map(search), latest];

  const built = tried.some(({ progress }) => progress >= 0)
    ? all.filter(({ progress }) => progress >= 0)
    : [];
  const furthest = Math.max(...built.map(({ progress }) => progress));
  const best = built.filter(({ progress }) => progress === furthest).sort(byDate);
  let order: Clue[];
  if (!best.length) order = [...guesses, ...nearest(guesses[0].date, others)];
  else if (best[0].error) order = afterFailure(best, built, guesses, others);
  // A notebook that is older than every date can agree no better on a later one.
  else if (best[0].date === EARLIEST) order = [];
  else order = [...guesses.slice(0, evidence.clues.length), ...nearest(best[0].date, others)];

  const isRuledOut = (date: string) =>
    date > latest.date || all.some((one) => one.isTooEarly && date <= one.date);
  const isKnown = (date: string) =>
    tried.some((one) => addsLittle(date, one.date) && !(one.limit?.date === date && date < one.date));
  return order.find(({ date }) => !isRuledOut(date) && !isKnown(date));
}

/** The clues, none later than the errors and the code allow, and then the date to take without a clue. */
function guessesOf({ clues, own, likelyLimit, today }: Evidence, latest: Clue): Clue[] {
  const last = likelyLimit && likelyLimit < latest.date
    ? { date: likelyLimit, from: "a name in its code" }
    : latest;
  const within = clues.map((clue) =>
    clue.date > last.date ? last : { ...clue, date: [EARLIEST, clue.date].sort()[1] }
  );
  const isUnexplained = own?.error && last.date === today;
  return [...within, isUnexplained ? search(OLD_CODE) : last];
}

/** `best` stopped at the same statement, later than all other runs, and are in the order of their dates. */
function afterFailure(best: Tried[], all: Tried[], guesses: Clue[], others: Clue[]): Clue[] {
  const [oldest, newest] = [best[0], best[best.length - 1]];
  // A date beyond one that stopped sooner is no better than that one.
  const worse = all.filter((one) => !best.includes(one)).map(({ date }) => date).sort();
  const floor = worse.findLast((date) => date < oldest.date);
  const ceiling = worse.find((date) => date > newest.date);
  const isEarlier = ({ date }: Clue) => date < oldest.date && (!floor || date > floor);
  const isLater = ({ date }: Clue) => date > newest.date && (!ceiling || date < ceiling);
  // The more often an error has stayed the same, the further away its cause must lie.
  const stride = FIRST_STRIDE_DAYS * 2 ** (best.length - 1);
  const earlier = floor
    ? nearest(between(floor, oldest.date), [...others, search(between(floor, oldest.date))])
    : nearest(daysAfter(oldest.date, -stride), others);
  const later = best.length > 2 ? [] : nearest(daysAfter(newest.date, stride), others);
  return [
    ...oldest.limit ? [oldest.limit] : [],
    ...guesses.filter((clue) => isEarlier(clue) || isLater(clue)),
    ...earlier.filter(isEarlier),
    ...later.filter(isLater),
  ];
}

function byDate(left: { date: string }, right: { date: string }): number {
  return left.date.localeCompare(right.date);
}

function search(date: string): Clue {
  return { date, from: "the search" };
}

function between(earlier: string, later: string): string {
  return daysAfter(earlier, Math.floor(daysBetween(earlier, later) / 2));
}

/** Of two that are equally far, the earlier is more likely. */
function nearest(centre: string, clues: Clue[]): Clue[] {
  const distance = ({ date }: Clue) => Math.abs(daysBetween(date, centre)) * (date > centre ? 1.5 : 1);
  return clues.toSorted((a, b) => distance(a) - distance(b));
}

/** A date shortly after one that was tried gives nearly the same libraries. An earlier one may lie before a wave. */
function addsLittle(date: string, tried: string): boolean {
  const days = daysBetween(tried, date);
  return days > -30 && days < 90;
}
