// The words of a shell line that may be paths.
import { posixJoin } from "../../../support/text.ts";
import type { Span } from "../syntax/logical_lines.ts";

export interface ShellWord extends Span {
  /** Without its quotes. */
  text: string;
  /** The command unpacks or copies it, so it must be there. */
  isSource: boolean;
}

/** Commands that remove nothing. A mend must never turn `rm -r /content/*` on the user's own folder. */
const HARMLESS = /^! *(unzip|tar +(?:-?[a-z]*x[a-zA-Z]*)|cp|mkdir|ls|du|head|tail|cat|wc)(?= )/;
/** It has no match at an operator or a comment, nor at a word that IPython or the shell fills in. */
const WORD = / +("[^"$`{\\]*"|'[^'${]*'|(?:\\ |[^\s"'$`{\\;&|<>()#])+)(?=[\s;&|<>]|$)/gy;
const ARCHIVE = /\.(zip|tar|tgz|gz|bz2|xz)$/i;

/** Those of the line's first command, with their places in `line`. */
export function shellWords(line: string): ShellWord[] {
  const [opening, command] = HARMLESS.exec(line) ?? [];
  if (!opening) return [];
  const words = [...line.slice(opening.length).matchAll(WORD)].map(({ 0: whole, 1: word, index }) => {
    const end = opening.length + index + whole.length;
    return { start: end - word.length, end, text: word.replace(/^["']|["']$/g, "").replaceAll("\\ ", " ") };
  }).filter(({ text }) => !text.startsWith("-"));
  const isSource = (text: string, at: number) =>
    command === "cp" ? at < words.length - 1 : /^(unzip|tar)/.test(command) && at === 0 && ARCHIVE.test(text);
  return words.map((word, at) => ({ ...word, isSource: isSource(word.text, at) }));
}

/** A pattern's stars stay outside the quotes, where the shell expands them. */
export function asShellWord(text: string): string {
  return text.split("*").map((part) => part && posixJoin([part])).join("*");
}
