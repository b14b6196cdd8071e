import { parse } from "csv-parse/sync";
import { isKey, isNumber, spareRow, variedColumn } from "./columns.ts";
import type { Change, Data } from "./data.ts";

const DELIMITERS = ["\t", ";", ",", "|"];

/** Delimited text, columns of numbers between spaces, or else plain lines. */
export function readTable(text: string, isCsv: boolean): Data {
  const [body, ending] = [text.trimEnd(), text.slice(text.trimEnd().length)];
  const newline = body.includes("\r\n") ? "\r\n" : "\n";
  const { lines, delimiter } = delimited(body, isCsv) ?? spaced(body);
  const width = usualWidth(lines);
  // Comments and preambles have another width.
  const regular = lines.filter((line) => line.length === width && /^\s*[^\s#]/.test(line.join(delimiter)));
  const hasHeader = regular.length > 1 && (isCsv || !regular[0].some((field) => isNumber(bare(field))));
  const rows = regular.slice(hasHeader ? 1 : 0);
  const names = Array.from({ length: width }, (_, at) => hasHeader ? bare(regular[0][at]) : "");
  const columns = names.map((_, at) => rows.map((row) => bare(row[at])));

  function varied({ values, drop }: Change): string {
    const copies = rows.map((row) => [...row]);
    const gone = drop && rows.length > 1
      ? rows[drop === "first" ? 0 : spareRow(columns, rows.length) ?? -1]
      : undefined;
    let hasMoved = false;
    columns.forEach((column, at) => {
      // A first column without a name is an index that pandas wrote.
      if (!values || (hasHeader && width > 1 && !names[at] && !at)) return;
      variedColumn(names[at], column).forEach((value, row) => {
        if (value === column[row]) return;
        copies[row][at] = rows[row][at].replace(column[row], value);
        hasMoved = true;
      });
    });
    // A table without numbers is varied by moving its last column up one row.
    if (values && !hasMoved && !gone && delimiter && width > 1 && !isKey(names[width - 1])) {
      copies.forEach((row, at) => row[width - 1] = rows[(at + 1) % rows.length][width - 1]);
    }
    const changed = new Map(rows.map((row, at) => [row, copies[at]]));
    return lines.filter((line) => line !== gone).map((line) => (changed.get(line) ?? line).join(delimiter))
      .join(delimiter ? newline : "\n") + ending;
  }
  return { rows: rows.length, isList: width === 1, varied };
}

/** Prose has no columns: it loses a line, or a word when it is one line. */
export function readProse(text: string): Data {
  const pieces = text.match(text.trim().includes("\n") ? /\s*\S.*/g : /\s*\S+/g) ?? [];
  const ending = text.slice(pieces.join("").length);
  const varied = ({ drop }: Change) =>
    !drop || pieces.length < 2
      ? text
      : (drop === "first" ? pieces.slice(1).join("").trimStart() : pieces.slice(0, -1).join("")) + ending;
  return { rows: pieces.length, isList: true, varied };
}

/** Whether most of its lines have their numbers in the same places. */
export function isTabular(text: string): boolean {
  const { lines } = delimited(text.trimEnd(), false) ?? spaced(text.trimEnd());
  const width = usualWidth(lines);
  const numeric = lines.filter((line) =>
    line.length === width && line.some((field) => isNumber(bare(field)))
  );
  return numeric.length * 2 >= lines.length;
}

function delimited(body: string, isCsv: boolean) {
  for (const delimiter of DELIMITERS) {
    try {
      const lines = parse(body, {
        delimiter,
        record_delimiter: ["\r\n", "\n"],
        relax_column_count: true,
        // Fields keep their quotes, so that they are written back as they were.
        cast: (field, { quoting }) => quoting ? `"${field.replaceAll('"', '""')}"` : field,
      });
      const width = usualWidth(lines);
      if (width > 1 && lines.filter(({ length }) => length === width).length * 2 > lines.length) {
        return { lines, delimiter };
      }
    } catch {
      // Its quotes only make sense with another delimiter.
    }
  }
  return isCsv && !/\d +-?\d/.test(body)
    ? { lines: body.split(/\r?\n/).map((line) => [line]), delimiter: "," }
    : undefined;
}

/** Each field keeps the space around it. */
function spaced(body: string) {
  return { lines: body.split("\n").map((line) => line.match(/\s*\S+\s*/g) ?? [line]), delimiter: "" };
}

function usualWidth(lines: string[][]): number {
  const counts = new Map<number, number>();
  for (const line of lines) {
    if (line.join("").trim()) counts.set(line.length, (counts.get(line.length) ?? 0) + 1);
  }
  return [...counts].sort((a, b) => b[1] - a[1] || b[0] - a[0])[0]?.[0] ?? 1;
}

function bare(field: string): string {
  return field.trim().replace(/^"([^]*)"$/, "$1");
}
