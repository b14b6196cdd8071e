// Format 3 (IPython 2 and before), translated to and from format 4 as nbformat does.
import { type Fields, fieldsOf, listOf, numberOf, stringsOf, textOf } from "../../support/json_values.ts";

const MIME_OF_KEY = new Map([
  ["text", "text/plain"],
  ["html", "text/html"],
  ["svg", "image/svg+xml"],
  ["png", "image/png"],
  ["jpeg", "image/jpeg"],
  ["latex", "text/latex"],
  ["json", "application/json"],
  ["javascript", "application/javascript"],
]);

export function cellFromFormat3(cell: Fields): Fields {
  const source = joined(cell.input ?? cell.source);
  if (cell.cell_type === "heading") {
    const level = Math.min(6, Math.max(1, numberOf(cell.level)));
    return { ...cell, cell_type: "markdown", source: `${"#".repeat(level)} ${source.replaceAll("\n", " ")}` };
  }
  const outputs = listOf(cell.outputs).map(fieldsOf).map(outputFromFormat3);
  const cell_type = cell.cell_type === "html" ? "markdown" : cell.cell_type;
  return { ...cell, cell_type, source, execution_count: cell.prompt_number, outputs };
}

function outputFromFormat3({ output_type, prompt_number, metadata, ...rest }: Fields): Fields {
  if (output_type === "stream") return { output_type, name: rest.stream, text: joined(rest.text) };
  if (output_type === "pyerr") return { ...rest, output_type: "error" };
  return {
    output_type: output_type === "pyout" ? "execute_result" : output_type,
    execution_count: prompt_number,
    metadata,
    data: Object.fromEntries(
      Object.entries(rest).map(([key, value]) => [MIME_OF_KEY.get(key) ?? key, joined(value)]),
    ),
  };
}

/** `output` is in format 4's stored form. */
export function outputToFormat3({ output_type, execution_count, data, name, ...rest }: Fields): Fields {
  if (output_type === "stream") return { output_type, stream: name, ...rest };
  if (output_type === "error") return { output_type: "pyerr", ...rest };
  const bundle = Object.entries(fieldsOf(data)).map(([mime, value]) => [
    [...MIME_OF_KEY].find(([, known]) => known === mime)?.[0] ?? mime,
    mime.endsWith("json") ? JSON.stringify(value) : value,
  ]);
  const kind = output_type === "execute_result"
    ? { output_type: "pyout", prompt_number: execution_count }
    : { output_type };
  return { ...rest, ...kind, ...Object.fromEntries(bundle) };
}

/** The oldest files store lines without their ends. */
function joined(value: unknown): string {
  const lines = stringsOf(value);
  return lines.length && !/[\r\n]$/.test(lines[0]) ? lines.join("\n") : textOf(value);
}
