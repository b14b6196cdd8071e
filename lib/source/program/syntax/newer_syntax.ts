import { blanked, type Span } from "./logical_lines.ts";

/**
 * Respells what Python 3.13 to 3.15 added as syntax that the grammar knows, with every name left in its place.
 * `strings` are left alone.
 */
export function withoutNewerSyntax(python: string, strings: Span[]): string {
  const code = blanked(python, strings);
  const result = python.split("");
  const put = (at: number, text: string) => result.splice(at, text.length, ...text);
  // lazy import json
  for (const { 0: words, 1: keyword, index } of code.matchAll(/\blazy[ \t]+(import|from)\b/g)) {
    put(index, keyword.padEnd(words.length));
  }
  // [*row for row in rows]
  for (const { 0: stars, index } of code.matchAll(/\*\*?(?<=[[({]\s*\*\*?)/g)) {
    if (/^[^,]*\bfor\b/.test(outerLevel(code, index))) put(index, "+".repeat(stars.length));
  }
  // class Box[T = int]
  for (const { 0: opening, index } of code.matchAll(/\b(?:type|def|class)\s+[\p{L}\w]+\s*\[/gu)) {
    const start = index + opening.length;
    for (const found of outerLevel(code, start).matchAll(/=[^,]*/g)) {
      put(start + found.index, " ".repeat(found[0].length));
    }
  }
  return result.join("");
}

/** The code from `start` to the bracket that closes around it, with inner brackets and their contents blank. */
function outerLevel(code: string, start: number): string {
  let [text, depth] = ["", 0];
  for (let at = start; at < code.length && depth >= 0; at++) {
    if ("([{".includes(code[at])) depth++;
    text += depth ? " " : code[at];
    if (")]}".includes(code[at])) depth--;
  }
  return text.slice(0, -1);
}
