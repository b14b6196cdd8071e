/** A table of names, written as running text. */
export function words(text: string): ReadonlySet<string> {
  return new Set(text.trim().split(/\s+/));
}

/** `a`, `b` and `c`, with a count in place of a long tail. */
export function listed(items: readonly string[], limit = 4): string {
  const shown = items.length > limit
    ? [...items.slice(0, limit - 1), `${items.length - limit + 1} more`]
    : items;
  return shown.length > 1 ? `${shown.slice(0, -1).join(", ")} and ${shown.at(-1)}` : shown.join("");
}

export function quoted(names: Iterable<string>): string {
  return listed([...names].map((name) => `\`${name}\``));
}

/** `cell 3`, `cells 3 and 5`, from indices. */
export function cellNumbers(indices: readonly number[]): string {
  const numbers = indices.toSorted((a, b) => a - b).map((index) => String(index + 1));
  return `${indices.length > 1 ? "cells" : "cell"} ${listed(numbers, 6)}`;
}
