import { parse } from "csv-parse/sync";
import { type Node, typeOf } from "../../../running/record/node.ts";
import { WRITTEN_FLOAT } from "../scalars.ts";
import { numberOrText } from "./plain.ts";

const DELIMITERS = [",", ";", "\t", "|"];
/** polars and databases read this as an empty string, and an empty field as a missing value. */
const QUOTED_EMPTY: Node = ["str", '""'];

/** Whether its first line could be a header. A log starts with a time or a score, and prose has spaces. */
export function looksLikeTable(text: string): boolean {
  const header = firstLineOf(text);
  return header.includes(delimiterOf(header)) && !/\d[.:]\d|[,;|] /.test(header);
}

/** A table, by the delimiter that the first line has most of. Throws when the rows differ in length. */
export function decodeDelimited(text: string): Node {
  const delimiter = delimiterOf(firstLineOf(text));
  // Asking how each field was quoted is slow, so it is done only where the answer can matter.
  const lines: Node[][] = /(^|[,;\t|])""([,;\t|]|$)/m.test(text)
    ? parse(text, {
      delimiter,
      cast: (field, { quoting }) => quoting && !field ? QUOTED_EMPTY : cellOf(field),
    })
    : parse(text, { delimiter }).map((row) => row.map(cellOf));
  const hasHeader = lines[0].every((field) => typeOf(field) !== "float");
  const labels = hasHeader ? lines[0] : lines[0].map((_, at): Node => ["int", String(at)]);
  const rows = lines.slice(hasHeader ? 1 : 0);
  const column = (at: number): Node => ({
    kind: "array",
    type: "column",
    dtype: "object",
    shape: [rows.length],
    storage: "nodes",
    items: rows.map((row) => row[at]),
  });
  const columns = labels.map((label, at): [Node, Node] => [label, column(at)]);
  return { kind: "table", type: "table", rows: rows.length, columns, index: [], details: { delimiter } };
}

function cellOf(field: string): Node {
  const value = numberOrText(field);
  return typeof value === "number" ? [WRITTEN_FLOAT, field] : value;
}

function firstLineOf(text: string): string {
  return text.split("\n", 1)[0];
}

function delimiterOf(line: string): string {
  return DELIMITERS.reduce((best, one) => line.split(one).length > line.split(best).length ? one : best);
}
