/** Pieces of Python source. Whatever text goes in stays text. */

export const INDENT = "    ";
const WIDTH = 100;

export interface Edit {
  start: number;
  end: number;
  text: string;
}

/** Edits must not overlap. Insertions at one place keep their order. */
export function applyEdits(source: string, edits: readonly Edit[]): string {
  let [result, at] = ["", 0];
  for (const edit of [...edits].sort((a, b) => a.start - b.start || a.end - b.end)) {
    result += source.slice(at, edit.start) + edit.text;
    at = edit.end;
  }
  return result + source.slice(at);
}

export function quote(text: string): string {
  const doubled = JSON.stringify(text);
  if (!text.includes('"') || text.includes("'")) return doubled;
  return `'${doubled.slice(1, -1).replaceAll('\\"', '"')}'`;
}

function insideTripleQuotes(text: string): string {
  return text.replace(/\\|"(?=""|$)|[^\P{C}\n\t]/gu, (found) => {
    const point = found.codePointAt(0)!;
    return found === "\\" || found === '"' ? `\\${found}` : `\\U${point.toString(16).padStart(8, "0")}`;
  });
}

/** A literal that shows its lines as lines. */
export function quoteLines(text: string): string {
  return `"""\\\n${insideTripleQuotes(text)}"""`;
}

export function docstring(text: string, indent = ""): string {
  const whole = `"""${insideTripleQuotes(text)}${text.includes("\n") ? "\n" : ""}"""`;
  return whole.replace(/^(?=.)/gm, indent);
}

export function comment(text: string): string {
  return text.split(/\r\n?|\n/).map((line) => `# ${line.replace(/\p{C}/gu, " ")}`.trimEnd()).join("\n");
}

/** A call or a literal: on one line if that fits, and else with an item on each line. */
export function bracketed(open: string, items: readonly string[], close: string, indent = ""): string {
  const line = `${indent}${open}${items.join(", ")}${close}`;
  if (!items.length || line.length <= WIDTH && !line.includes("\n")) return line;
  return [indent + open, ...items.map((item) => `${indent}${INDENT}${item},`), indent + close].join("\n");
}

/** Paragraphs as the lines of a docstring. */
export function wrapped(paragraphs: readonly string[]): string {
  return paragraphs.map((text) =>
    text.length <= 78 ? text : text.replace(/(.{1,78}|\S+)(?: +|$)/g, "$1\n").trimEnd()
  ).join("\n\n");
}
