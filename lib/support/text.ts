import { split } from "shlex";

export { stripVTControlCharacters as withoutColour } from "node:util";

/** `1 cell`, `2 cells`. */
export function count(amount: number, noun: string, plural = `${noun}s`): string {
  return `${amount} ${amount === 1 ? noun : plural}`;
}

/** The start of `text`, at most `limit` characters long. */
export function shorten(text: string, limit: number): string {
  return text.length <= limit ? text : `${text.slice(0, limit - 1).replace(/[\ud800-\udbff]$/, "")}…`;
}

export function byteSize(bytes: number): string {
  const power = Math.min(3, Math.floor(Math.log10(Math.max(bytes, 1)) / 3));
  return power === 0
    ? `${bytes} B`
    : `${(bytes / 1000 ** power).toFixed(1)} ${["kB", "MB", "GB"][power - 1]}`;
}

/** A command for the user to type: for a POSIX shell, or on Windows for both cmd and PowerShell. */
export function shellJoin(words: readonly string[]): string {
  if (Deno.build.os !== "windows") return posixJoin(words);
  // In double quotes, PowerShell would run what follows a dollar sign.
  const quote = (word: string) => /[$`"]/.test(word) ? `'${word.replaceAll("'", "''")}'` : `"${word}"`;
  return words.map((word) => /^[\w+=:./\\-]+$/.test(word) ? word : quote(word)).join(" ");
}

/** One line that a POSIX shell turns back into `words`. */
export function posixJoin(words: readonly string[]): string {
  return words.map((word) => /^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`)
    .join(" ");
}

/** The words of a command line, as a POSIX shell splits them, or undefined when a quote is left open. */
export function shellSplit(line: string): string[] | undefined {
  // On Windows a backslash is part of a path, so it is hidden from the splitter.
  const hidden = Deno.build.os === "windows" ? line.replaceAll("\\", "\0") : line;
  try {
    return split(hidden).map((word) => word.replaceAll("\0", "\\"));
  } catch {
    return undefined;
  }
}

export function escapeRegExp(text: string): string {
  return text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
}

/** For Python's `glob`. */
export function escapeGlob(text: string): string {
  return text.replace(/[*?[]/g, "[$&]");
}

/** Text for XML, SVG or HTML, in an element or a quoted attribute. What XML cannot hold is replaced. */
export function escapeXml(text: string): string {
  return text.replace(/[&<>"']/g, (sign) => `&#${sign.charCodeAt(0)};`)
    .replace(/[^\t\n\r\x20-\ud7ff\ue000-\ufffd\u{10000}-\u{10ffff}]/gu, "\ufffd");
}

/** A table of names, written as running text. */
export function words(text: string): ReadonlySet<string> {
  return new Set(text.trim().split(/\s+/));
}

/** `a`, `b` and `c`, with a count in place of a long tail. */
export function listed(items: readonly string[], limit = 4, last: "and" | "or" = "and"): string {
  const shown = items.length > limit
    ? [...items.slice(0, limit - 1), `${items.length - limit + 1} more`]
    : items;
  return shown.length > 1 ? `${shown.slice(0, -1).join(", ")} ${last} ${shown.at(-1)}` : shown.join("");
}

export function quoted(names: Iterable<string>): string {
  return listed([...names].map((name) => `\`${name}\``));
}
