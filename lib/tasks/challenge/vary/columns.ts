// Other values for a column, which stay of its type, within its range and among its categories.

/** Columns that identify or order rows. Other values there would break joins and calendars, and test nothing more. */
export const KEY_NAME =
  /(^|[^a-z])(id|key|idx|index|code|zip|no|t|time|timestamp|date|year|quarter|month|week|day|hour|version)s?$|^unnamed/;
const NUMBER = /^-?(0|[1-9]\d*)(?:([.,])(\d+))?([eE][-+]?\d+)?$/;
const MOST_CATEGORIES = 20;

export function isKey(name: string): boolean {
  return KEY_NAME.test(name.replace(/([a-z])([A-Z])/g, "$1_$2").toLowerCase().trim());
}

export function isNumber(text: string): boolean {
  return NUMBER.test(text);
}

/** What is no number, such as a gap, stays. A column that is mostly text stays whole. */
export function variedColumn(name: string, texts: string[]): string[] {
  const numbers = texts.filter(isNumber);
  const words = texts.filter((text) => !/^(|na|n\/a|nan|null|none|\?|-)$/i.test(text));
  if (isKey(name) || !numbers.length || numbers.length * 2 < words.length) return texts;
  const values = numbers.map(valueOf);
  const distinct = new Set(values).size;
  const isDiscrete = values.every(Number.isInteger) ||
    (distinct <= MOST_CATEGORIES && distinct * 2 <= values.length);
  const varied = texts.length === 1
    ? [nearby(numbers[0])]
    : isDiscrete
    ? borrowed(numbers)
    : squeezed(numbers);
  let next = 0;
  return texts.map((text) => isNumber(text) ? varied[next++] : text);
}

/** The last row that can go without a category going with it. */
export function spareRow(columns: string[][], rows: number): number | undefined {
  const categories = columns.map((texts) => ({ texts, counts: countsOf(texts) }))
    .filter(({ counts }) => counts.size * 2 <= rows);
  for (let row = rows - 1; row > 0; row--) {
    if (categories.every(({ texts, counts }) => counts.get(texts[row]) !== 1)) return row;
  }
}

/** Every third value that differs from the next becomes the next, so order holds and no value is new. */
function borrowed(texts: string[]): string[] {
  const counts = countsOf(texts);
  const isCategory = counts.size * 2 <= texts.length;
  let steps = 0;
  return texts.map((text, at) => {
    const next = texts[at + 1] ?? text;
    if (next === text || (isCategory && counts.get(text) === 1) || steps++ % 3) return text;
    counts.set(text, (counts.get(text) ?? 0) - 1);
    return next;
  });
}

/** A rising curve from the range into itself: the order holds, while extremes, means and correlations move. */
function squeezed(texts: string[]): string[] {
  const values = texts.map(valueOf);
  const [low, high] = [Math.min, Math.max].map((pick) => values.reduce((best, value) => pick(best, value)));
  if (low === high || !Number.isFinite(high - low)) return texts;
  const decimals = texts.reduce((most, text) => Math.max(most, NUMBER.exec(text)?.[3]?.length ?? 0), 1);
  const mark = texts.some((text) => text.includes(",")) ? "," : ".";
  return values.map((value, at) => {
    const share = (value - low) / (high - low);
    const moved = low + (high - low) * (0.06 + share * (0.7 + 0.15 * share));
    // Zero often means "none", and a sign means something too.
    if (Math.sign(moved) !== Math.sign(value)) return texts[at];
    return (/e/i.test(texts[at])
      ? moved.toExponential(Math.min(decimals, 16))
      : moved.toFixed(Math.min(decimals, 20)))
      .replace(".", mark);
  });
}

/** For a value that stands alone, such as a setting. */
function nearby(text: string): string {
  if (/^-?\d+$/.test(text)) return String(BigInt(text) + (text.startsWith("-") ? -1n : 1n));
  const moved = String(otherFloat(valueOf(text)));
  return (/[.e]/.test(moved) ? moved : `${moved}.0`).replace(".", text.includes(",") ? "," : ".");
}

/** A value between 0 and 1 stays there, and keeps its sign. */
export function otherFloat(value: number, factor = 0.9): number {
  return value ? Number((value * factor).toPrecision(12)) : 0.1;
}

function valueOf(text: string): number {
  return Number(text.replace(",", "."));
}

function countsOf(texts: string[]): Map<string, number> {
  const counts = new Map<string, number>();
  for (const text of texts) counts.set(text, (counts.get(text) ?? 0) + 1);
  return counts;
}
