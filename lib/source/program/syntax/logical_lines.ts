export interface Span {
  start: number;
  end: number;
}

/** The text between a string's quotes. */
export interface StringSpan extends Span {
  /** In lower case: `f`, `rb`. */
  prefix: string;
  closed: boolean;
}

/** One statement's worth of lines, from its first character that is not indentation. */
export interface LogicalLine extends Span {
  indent: string;
  /** Where `!` or `%` turns the rest into IPython's syntax. */
  escapeAt?: number;
  strings: StringSpan[];
  /** Comments and line breaks inside brackets. */
  gaps: Span[];
  /** The end of the code, before any comment. */
  codeEnd: number;
  deepest: number;
}

const STRING_ENDS: Record<string, RegExp> = {
  "'": /\\[^]|['\n]/g,
  '"': /\\[^]|["\n]/g,
  "'''": /\\[^]|'''/g,
  '"""': /\\[^]|"""/g,
};

/** Splits Python or IPython source, however broken, skipping blank lines and comments. */
export function* logicalLines(code: string): Iterable<LogicalLine> {
  for (let at = 0; at < code.length;) {
    const start = skip(/[ \t\f]*/y, code, at);
    const blank = start === code.length || "#\n".includes(code[start]);
    const line = blank ? undefined : scanLine(code, start, code.slice(at, start));
    if (line) yield line;
    at = (line?.end ?? lineEnd(code, start)) + 1;
  }
}

export function lineEnd(code: string, from: number): number {
  const end = code.indexOf("\n", from);
  return end === -1 ? code.length : end;
}

function skip(pattern: RegExp, code: string, from: number): number {
  pattern.lastIndex = from;
  return pattern.test(code) ? pattern.lastIndex : from;
}

function scanLine(code: string, start: number, indent: string): LogicalLine {
  const line: LogicalLine = { start, end: start, codeEnd: start, indent, strings: [], gaps: [], deepest: 0 };
  if ("!%?/,;".includes(code[start])) return withEscape(line, code, start);
  let [at, depth] = [start, 0];
  while (at < code.length && (code[at] !== "\n" || depth > 0)) {
    const char = code[at];
    if (char === "#" || char === "\n") {
      const end = char === "#" ? lineEnd(code, at) : at + 1;
      if (depth > 0) line.gaps.push({ start: at, end });
      at = end;
      continue;
    }
    if (char === "=" && depth === 0) {
      const next = skip(/[ \t]*(?=![^=]|%%?\p{L})/uy, code, at + 1);
      if (next > at + 1 || "!%".includes(code[next] ?? " ")) return withEscape(line, code, next);
    }
    if ("([{".includes(char)) line.deepest = Math.max(line.deepest, ++depth);
    if (")]}".includes(char) && depth > 0) depth--;
    at = char === "'" || char === '"' ? scanString(line, code, at) : at + (char === "\\" ? 2 : 1);
    if (char !== " " && char !== "\t") line.codeEnd = at;
  }
  line.end = Math.min(at, code.length);
  return line;
}

function withEscape(line: LogicalLine, code: string, escapeAt: number): LogicalLine {
  let end = lineEnd(code, escapeAt);
  while (code[end - 1] === "\\" && end < code.length) end = lineEnd(code, end + 1);
  return { ...line, escapeAt, end, codeEnd: end };
}

function scanString(line: LogicalLine, code: string, at: number): number {
  const quote = code.startsWith(code[at].repeat(3), at) ? code[at].repeat(3) : code[at];
  const prefix = /(?<!\w)[rbfut]{1,2}$/i.exec(code.slice(Math.max(0, at - 3), at))?.[0].toLowerCase() ?? "";
  const [start, ends] = [at + quote.length, STRING_ENDS[quote]];
  ends.lastIndex = start;
  let match = ends.exec(code);
  while (match?.[0][0] === "\\") match = ends.exec(code);
  const [end, closed] = [match?.index ?? code.length, match?.[0] === quote];
  line.strings.push({ start, end, prefix, closed });
  return closed ? end + quote.length : end;
}

/** `text` with spaces in place of each span, which are in order. Line breaks stay unless `joined`. */
export function blanked(text: string, spans: readonly (Span & { mark?: string })[], joined = false): string {
  let [result, at] = ["", 0];
  for (const { start, end, mark = "" } of spans) {
    const rest = text.slice(start + mark.length, end);
    result += text.slice(at, start) + mark + (joined ? " ".repeat(rest.length) : rest.replace(/[^\n]/g, " "));
    at = end;
  }
  return result + text.slice(at);
}
