// The order in which `--as-of auto` tries dates. It runs nothing.
import type { Clue } from "../../running/environment/evidence.ts";
import { daysBetween, lastDayWithout } from "../../running/environment/releases.ts";
import { EARLIEST } from "../../lock/project/environments.ts";

/** Days shortly before a wave of breaking releases. */
const LANDMARKS = [
  EARLIEST,
  "2019-11-01",
  "2020-11-01",
  "2021-09-01",
  "2022-11-30",
  "2023-08-01",
  "2024-05-01",
  "2025-06-01",
];
/** What a run as of one date showed. */
export interface Tried {
  date: string;
  /** The error and its cell, or undefined if it ran. */
  error?: string;
}

/** `errorNow` is the error on the user's own Python. The next date is near the best clue, and within what errors rule out. */
export function nextDate(
  clues: Clue[],
  tried: Tried[],
  errorNow: string | undefined,
  today: string,
): Clue | undefined {
  const errors = [errorNow, ...tried.map(({ error }) => error)];
  const limits = errors.flatMap((error) => error && lastDayWithout(error) || []);
  // A date that fails just as today does is too late, unless the cause is a library that the user lacks.
  const tooLate = tried.filter(({ error }) => error && error === errorNow).map(({ date }) => date);
  const [latest] = [today, ...limits, ...tooLate].sort();
  // The libraries before the second landmark are seldom needed, and often fail to install.
  const [floor] = [LANDMARKS[1], latest].sort();
  const within = clues.map((clue) => ({ ...clue, date: [floor, clue.date, latest].sort()[1] }));
  const centre = tried.find(({ error }) => !error)?.date ?? within[0]?.date ??
    (errorNow && latest === today ? LANDMARKS[4] : latest);
  const distance = (date: string) => Math.abs(daysBetween(date, centre)) * (date === EARLIEST ? 3 : 1);
  const others = [...LANDMARKS.filter((date) => date < latest), latest].sort((a, b) =>
    distance(a) - distance(b)
  )
    .map((date) => ({ date, from: limits.includes(date) ? "the error" : "the search" }));
  return [...within, ...others].find(({ date }) => !tried.some((other) => addsLittle(date, other.date)));
}

/** A date shortly after one that was tried gives nearly the same libraries. An earlier one may lie before a wave. */
function addsLittle(date: string, tried: string): boolean {
  const days = daysBetween(tried, date);
  return days > -30 && days < 120;
}
