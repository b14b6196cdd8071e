import type { CellMagic, CellText, Escape } from "../graph.ts";
import { blanked, lineEnd, type LogicalLine, logicalLines } from "./logical_lines.ts";
import { BUILTIN_MAGICS, CODE_MAGICS, optionsLength, SCOPED_MAGICS } from "./magics.ts";

/** Tells IPython's syntax from Python's. Which words are magics without their `%` depends on the cells before. */
export function splitIPython(
  source: string,
  isAutomagic = (name: string) => BUILTIN_MAGICS.has(name),
): CellText {
  let code = dedented(withoutPrompts(dedented(source)));
  const cellMagics: CellMagic[] = [];
  let bodyStart = 0;
  for (let magic = cellMagicAt(code, 0); magic; magic = cellMagicAt(code, bodyStart)) {
    cellMagics.push(magic);
    bodyStart = magic.body === "foreign" ? code.length : magic.bodyStart;
    code = code.slice(0, bodyStart) + dedented(code.slice(bodyStart));
  }
  const body = blanked(code, [{ start: 0, end: bodyStart }]);
  const lines = [...logicalLines(body)];
  const alone = lines.length === 1 && !cellMagics.length;
  const escapes = lines.flatMap((line) => escapeIn(body, line, alone ? isAutomagic : () => false) ?? []);
  const python = blanked(body, escapes.map(({ start, end }) => ({ start, end, mark: "0" })));
  return { code, python, cellMagics, escapes };
}

function dedented(text: string): string {
  let indent = /^[ \t]*(?=\S)/m.exec(text)?.[0] ?? "";
  if (!indent) return text;
  // IPython 9 removes the common indent and earlier ones the first line's: accept what either would.
  if (/^\s*#/.test(text)) indent = /^[ \t]*(?=[^\s#])/m.exec(text)?.[0] ?? indent;
  return text.replace(new RegExp(`^${indent}`, "gm"), "");
}

function withoutPrompts(text: string): string {
  if (/^\s*In \[\d+\]: /.test(text)) return text.replace(/^(?:In \[\d+\]: |[ \t]*\.{3,}: ?)/gm, "");
  if (!text.includes(">>>")) return text;
  const pasted = [...logicalLines(text)].some((line) => text.startsWith(">>>", line.start));
  return pasted ? text.replace(/^[ \t]*(?:>>>|\.\.\.)[ \t]?/gm, "") : text;
}

function cellMagicAt(code: string, from: number): CellMagic | undefined {
  // Databricks names a cell's language with one percent sign.
  const match = /^(\s*)%(?:%|(?=(?:sql|md|sh|scala|r) *\n))([^\s?]+)(?!\S)/.exec(code.slice(from));
  if (!match) return undefined;
  const [name, start] = [match[2], from + match[1].length];
  const end = lineEnd(code, start);
  return {
    name,
    argument: code.slice(from + match[0].length, end).trim(),
    start,
    bodyStart: Math.min(end + 1, code.length),
    body: !CODE_MAGICS.has(name) ? "foreign" : SCOPED_MAGICS.has(name) ? "scoped" : "python",
  };
}

function escapeIn(
  code: string,
  line: LogicalLine,
  isAutomagic: (name: string) => boolean,
): Escape | undefined {
  const { indent, end, escapeAt, codeEnd } = line;
  const start = escapeAt ?? line.start;
  const text = code.slice(start, end);
  const target = start > line.start ? code.slice(line.start, start).replace(/\s*=\s*$/, "") : undefined;
  const escape = (kind: Escape["kind"], name: string, argument: string): Escape => (
    { kind, name, argument: argument.replaceAll("\\\n", " ").trim(), target, indent, start, end }
  );
  if (text[0] === "!") {
    return escape("shell", target || text[1] === "!" ? "sx" : "system", text.replace(/^!!?/, ""));
  }
  const asksForHelp = code[codeEnd - 1] === "?" && (text[0] !== "%" || /^\S+\s*$/.test(text));
  if (text[0] === "?" || asksForHelp) {
    return escape("help", "pinfo", code.slice(start, codeEnd).replace(/^\?+|\?+$/g, ""));
  }
  const magic = /^%\s*(\S*)/.exec(text) ?? automagic(text, isAutomagic);
  // What is left of the escapes is autocall: `/f 1`.
  if (!magic) return escapeAt === undefined ? undefined : escape("magic", "autocall", text.slice(1));
  const [name, argument] = [magic[1], text.slice(magic[0].length)];
  const found = escape("magic", name, argument);
  if (CODE_MAGICS.has(name)) found.codeStart = start + magic[0].length + optionsLength(name, argument);
  return found;
}

function automagic(text: string, isAutomagic: (name: string) => boolean): RegExpExecArray | null {
  const match = /^(\w+)(?=$|\s+(?![\s=,]))/.exec(text);
  return match && isAutomagic(match[1]) ? match : null;
}
