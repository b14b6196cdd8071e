// The strings of a cell that may be paths, and their replacement.
import { unescaped } from "../literals.ts";
import { logicalLines, type StringSpan } from "../syntax/logical_lines.ts";
import { asShellWord, shellWords } from "./shell_words.ts";

/** A path that is `from`, or lies below it, starts with `to` instead. Both have forward slashes. */
export interface PathRule {
  from: string;
  to: string;
  /** `from` is the end of a path that the code puts together, so only that very string is meant. */
  isTail?: boolean;
}

export interface PathString {
  /** Its text up to the first field of an f-string, with forward slashes. */
  text: string;
  /** As far as the code around it tells, a path starts with it. */
  isStart: boolean;
  /** The code changes into it as its working folder. */
  isEntered: boolean;
  /** The code lists what is below it. */
  isListed?: boolean;
  /** A shell command unpacks or copies it, and raises no error if it is missing. */
  isSource?: boolean;
  /** The cell's source, with `text` replaced. Only the source from this string on moves. */
  replaced(source: string, text: string): string;
}

const MAGIC_WITH_PATH = /^(%(?:cd|run)(?: +-\w)* +)(["'][^"']*["']|(?:\\ |\S)+)/;
/** A single word is a path only here. Elsewhere, `"data"` is as likely the name of a column. */
const TAKES_A_PATH =
  /(?:\b(?:path\.\w+|Path|listdir|scandir|walk|chdir|makedirs|mkdir)\(|(?:dir|path|folder|root|base)\w*\s*=)\s*$/i;
const CONTINUES_A_PATH = /(?:[+/]|\bjoin(?:path)?\((?:[^()]|\([^()]*\))*,)\s*$/;

export function withSlashes(path: string): string {
  return path.replace(/\\+/g, "/");
}

export function pathStrings(source: string): PathString[] {
  return [...logicalLines(source)].flatMap((line) => {
    const [, magic, argument] = MAGIC_WITH_PATH.exec(source.slice(line.start, line.end)) ?? [];
    if (magic) {
      return /[{$]/.test(argument)
        ? []
        : inMagic(line.start + magic.length, argument, magic.startsWith("%cd"));
    }
    const strings = line.strings.flatMap((span) => inPython(source, span, line.start) ?? []);
    if (line.escapeAt === undefined) return strings;
    return [...strings, ...inShell(source.slice(line.escapeAt, line.end), line.escapeAt)];
  });
}

function inShell(line: string, offset: number): PathString[] {
  return shellWords(line).map(({ text, isSource, start, end }) => ({
    text,
    isStart: true,
    isEntered: false,
    isSource,
    replaced: (source, value) =>
      source.slice(0, offset + start) + asShellWord(value) + source.slice(offset + end),
  }));
}

function inMagic(start: number, argument: string, isEntered: boolean): PathString {
  return {
    text: withSlashes(argument.replaceAll("\\ ", " ").replace(/^["']|["']$/g, "")),
    isStart: true,
    isEntered,
    replaced: (source, text) =>
      source.slice(0, start) + (/^[\w./-]+$/.test(text) ? text : JSON.stringify(text)) +
      source.slice(start + argument.length),
  };
}

function inPython(
  source: string,
  { start, end, prefix, closed }: StringSpan,
  lineStart: number,
): PathString | undefined {
  const [quote, written] = [source[start - 1], source.slice(start, end)];
  const isTriple = source.slice(start - 3, start) === quote.repeat(3);
  if (!closed || isTriple || /[bt]/.test(prefix) || !written || written.includes("://")) return undefined;
  const fixed = prefix.includes("f") ? written.split(/[{}]/)[0] : written;
  const text = withSlashes(prefix.includes("r") ? fixed : unescaped(fixed));
  const opening = start - 1 - prefix.length;
  const before = source.slice(Math.max(lineStart, opening - 200), opening);
  const rest = written.slice(fixed.length).replace(prefix.includes("r") ? /\\+/g : /\\\\/g, "/");
  const literal = (value: string) => {
    if (!rest) return JSON.stringify(value);
    // A name with a quote or a brace in it stands apart, where it is only text.
    const isPlain = !/["'\\{}\p{C}]/u.test(value);
    return `${isPlain ? "" : `${JSON.stringify(value)} `}${prefix}${quote}${
      isPlain ? value : ""
    }${rest}${quote}`;
  };
  return {
    text,
    isStart: !CONTINUES_A_PATH.test(before) && (/[./]/.test(text) || TAKES_A_PATH.test(before)),
    isEntered: /\bchdir\(\s*$/.test(before),
    isListed: /\b(?:walk|listdir|scandir)\(\s*$/.test(before),
    replaced: (source, value) => source.slice(0, opening) + literal(value) + source.slice(end + 1),
  };
}

/** By the rule with the longest `from`, and of those the last. Undefined if none holds. */
export function mendedPath(
  { text, isStart }: Pick<PathString, "text" | "isStart">,
  rules: PathRule[],
): string | undefined {
  const bare = (path: string) => path.replace(/^(\.\/)+/, "");
  const holds = ({ from, isTail }: PathRule) =>
    isTail ? text === from : isStart && `${bare(text)}/`.startsWith(`${bare(from)}/`);
  const rule = rules.filter(holds).sort((a, b) => a.from.length - b.from.length).at(-1);
  if (!rule || rule.isTail) return rule?.to;
  return (rule.to + bare(text).slice(bare(rule.from).length)).replace(/^\.\/(?=.)/, "");
}

export function withPaths(source: string, rules: PathRule[]): string {
  return (rules.length ? pathStrings(source) : []).reduceRight((result, string) => {
    const text = mendedPath(string, rules);
    return text === undefined ? result : string.replaced(result, text);
  }, source);
}
