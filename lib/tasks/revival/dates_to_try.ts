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
  const { clues, own, likelyLimit, today } = evidence;
  const all = [...own ? [own] : [], ...tried];
  const limits = all.flatMap(({ limit }) => limit ?? []).sort((a, b) => a.date.localeCompare(b.date));
  const latest = limits[0] ?? { date: today, from: "the search" };
  const earliest = [
    EARLIEST,
    ...all.filter(({ isTooEarly }) => isTooEarly).map(({ date }) => daysAfter(date, 1)),
  ].sort().at(-1);
  const clamped = (clue: Clue, limit: Clue) =>
    clue.date > limit.date ? limit : { ...clue, date: [EARLIEST, clue.date].sort()[1] };
  const first = likelyLimit && likelyLimit < latest.date
    ? { date: likelyLimit, from: "a name in its code" }
    : latest;
  const isUnexplained = own?.error && !own.limit && first.date === today;
  const guesses = [...clues.map((clue) => clamped(clue, first)), isUnexplained ? search(OLD_CODE) : first];
  const built = tried.some(({ progress }) => progress >= 0)
    ? all.filter(({ progress }) => progress >= 0)
    : [];
  const furthest = Math.max(...built.map(({ progress }) => progress));
  const best = built.filter(({ progress }) => progress === furthest).sort((a, b) =>
    a.date.localeCompare(b.date)
  );
  const others = [...LANDMARKS.map(search), latest];
  const order = !best.length
    ? [...guesses, ...nearest(guesses[0].date, others)]
    : !best[0].error
    ? [...guesses.slice(0, clues.length), ...nearest(best[0].date, others)]
    : afterFailure(best, all, guesses, others);
  const isKnown = (date: string) =>
    tried.some((other) => addsLittle(date, other.date) && !(other.limit?.date === date && date < other.date));
  return order.find(({ date }) => date >= (earliest ?? EARLIEST) && date <= latest.date && !isKnown(date));
}

/** `best` got furthest, and are in the order of their dates. A date beyond one that got less far is no better than that. */
function afterFailure(best: Tried[], all: Tried[], guesses: Clue[], others: Clue[]): Clue[] {
  const [oldest, newest] = [best[0], best[best.length - 1]];
  const worse = all.filter(({ progress }) => progress >= 0 && progress < oldest.progress).map(({ date }) =>
    date
  ).sort();
  const [floor = "", ceiling = "9"] = [
    worse.findLast((date) => date < oldest.date),
    worse.find((date) => date > newest.date),
  ];
  const repeats = all.filter(({ error }) => error === oldest.error).length;
  // The more often an error has stayed the same, the further back its cause must lie.
  const stride = 450 * 2 ** (repeats - 1);
  const target = floor ? between(floor, oldest.date) : daysAfter(oldest.date, -stride);
  const earlier = nearest(target, [...others, ...floor ? [search(target)] : []]).filter(({ date }) =>
    floor < date && date < oldest.date
  );
  const isLateToo = all.some(({ date, error }) => date > newest.date && error === oldest.error);
  const later = isLateToo || best.length > 2
    ? []
    : nearest(daysAfter(newest.date, stride), others).filter(({ date }) =>
      newest.date < date && date < ceiling
    );
  const told = guesses.filter(({ date }) => floor < date && date < (isLateToo ? oldest.date : ceiling));
  return [...oldest.limit ? [oldest.limit] : [], ...told, ...earlier, ...later];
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
