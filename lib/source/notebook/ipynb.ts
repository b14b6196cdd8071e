import { messageOf } from "../../support/errors.ts";
import { shorten } from "../../support/text.ts";
import { cellFromFormat3 } from "./format3.ts";
import { extentOf, withoutNonFinite } from "./json_spans.ts";
import {
  type Fields,
  fieldsOf,
  isFields,
  isJsonMime,
  listOf,
  numberOf,
  stringsOf,
  textOf,
} from "../../support/json_values.ts";
import type { Cell, CellOutput, Contents } from "./notebook.ts";
import { tagsOf } from "./tags.ts";
import { LIMITS, refuseMergeConflict, refuseTooManyCells, RESTORE, unreadable } from "./unreadable.ts";

/** Any other reads as raw, as nbformat allows. */
const CELL_TYPES = ["code", "markdown", "raw", "heading", "html"];

/** `path` only names the file in a refusal. */
export function parseIpynb(path: string, text: string): Contents {
  const json = fieldsOf(parseJson(path, text));
  const isFormat3 = !Array.isArray(json.cells) && Array.isArray(json.worksheets);
  if (!isFormat3 && !Array.isArray(json.cells)) {
    throw unreadable(path, "is JSON but not a notebook: it has no list of cells", "Check the path.");
  }
  if (numberOf(json.nbformat) > 4) {
    throw unreadable(
      path,
      `is in notebook format ${json.nbformat}, and nbproof reads 3 and 4`,
      "Convert it with `jupyter nbconvert --to notebook --nbformat 4`.",
    );
  }
  const stored = isFormat3
    ? listOf(json.worksheets).flatMap((sheet) => listOf(fieldsOf(sheet).cells))
    : listOf(json.cells);
  refuseTooManyCells(path, stored.length);
  const cells = stored.map((cell, index) => {
    const damage = damageOf(cell);
    if (damage) throw unreadable(path, `is damaged: its ${ordinal(index + 1)} cell ${damage}`, RESTORE);
    return cellOf(isFormat3 ? cellFromFormat3(cell as Fields) : cell as Fields, index);
  });
  const metadata = fieldsOf(json.metadata);
  return {
    format: "ipynb",
    version: isFormat3 ? [3, 0] : [4, numberOf(json.nbformat_minor)],
    language: languageOf(metadata),
    kernelName: textOf(fieldsOf(metadata.kernelspec).name) || undefined,
    cells,
  };
}

/** One cell of format 4 from its own text, under the same limits as in a whole notebook. */
export function parseCell(path: string, text: string, index: number): Cell {
  return { ...parseIpynb(path, `{"cells": [${text}]}`).cells[0], index };
}

function ordinal(number: number): string {
  return number + (/1\d$/.test(`${number}`) ? "th" : ["th", "st", "nd", "rd"][number % 10] ?? "th");
}

function parseJson(path: string, text: string): unknown {
  const start = text.search(/\S/);
  const { end, depth } = extentOf(text, start);
  if (depth > LIMITS.nesting) {
    throw unreadable(
      path,
      `nests its JSON deeper than the limit of ${LIMITS.nesting} levels`,
      "Clear the output or the metadata that nests so deeply.",
    );
  }
  try {
    return parseAsPythonDoes(text);
  } catch (error) {
    refuseMergeConflict(path, text);
    if (text[start] !== "{") {
      const nextStep = "Give an .ipynb file as Jupyter saves it, or name Python code *.py.";
      throw unreadable(path, "is not a notebook: it holds no JSON object", nextStep);
    }
    const reason = shorten(messageOf(error).replace(/\s+/g, " "), 200);
    // A stray quote also leaves brackets open, but then the parser stops before the end.
    const stoppedAt = Number(/position (\d+)/.exec(reason)?.[1] ?? Infinity);
    const stoppedAtEnd = /^Unexpected token/.test(reason)
      ? /[-\s:,[](Na?|I[nfit]*)$|\ufffd$/.test(text.slice(-10))
      : !withoutNonFinite(text).slice(stoppedAt).trim().includes("\n");
    if (end === Infinity && stoppedAtEnd) {
      throw unreadable(path, "is cut off: its JSON ends too early", `Download or save it again. ${RESTORE}`);
    }
    throw unreadable(path, `is not valid JSON: ${reason}`, `Mend that place in a text editor. ${RESTORE}`);
  }
}

function parseAsPythonDoes(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return JSON.parse(withoutNonFinite(text));
  }
}

/** Other fields may be odd, but a guess at a cell's code could lose some of it unnoticed. */
function damageOf(cell: unknown): string | undefined {
  if (!isFields(cell)) return "is not a JSON object";
  if (typeof cell.cell_type !== "string") return "has no cell_type";
  if (!CELL_TYPES.includes(cell.cell_type) && ("outputs" in cell || "execution_count" in cell)) {
    return `looks like code but has the cell_type ${JSON.stringify(shorten(cell.cell_type, 40))}`;
  }
  const source = cell.source ?? cell.input ?? "";
  if ([source].flat().some((line) => typeof line !== "string")) return "has a source that is not text";
}

function cellOf(cell: Fields, index: number): Cell {
  const type = cell.cell_type === "code" || cell.cell_type === "markdown" ? cell.cell_type : "raw";
  const source = textOf(cell.source).replace(/\r\n?/g, "\n");
  return {
    index,
    id: typeof cell.id === "string" ? cell.id : undefined,
    type,
    source,
    executionCount: type === "code" ? countOf(cell.execution_count) : null,
    tags: tagsOf(stringsOf(fieldsOf(cell.metadata).tags), source),
    outputs: type === "code"
      ? listOf(cell.outputs).flatMap((output) => outputOf(fieldsOf(output)) ?? [])
      : [],
  };
}

/** Colab and Databricks write 0 for a cell that never ran. */
function countOf(value: unknown): number | null {
  return Number.isInteger(value) && (value as number) > 0 ? value as number : null;
}

/** An output from its stored form, which is also how a kernel sends it. */
export function outputOf(output: Fields): CellOutput | undefined {
  const { output_type } = output;
  if (output_type === "stream") {
    return { output_type, name: textOf(output.name) || "stdout", text: textOf(output.text) };
  }
  if (output_type === "error") {
    const [ename, evalue] = [textOf(output.ename), textOf(output.evalue)];
    return { output_type, ename, evalue, traceback: stringsOf([output.traceback].flat()) };
  }
  if (output_type !== "display_data" && output_type !== "execute_result") return undefined;
  const data = Object.entries(fieldsOf(output.data)).map(([mime, value]) =>
    [mime, Array.isArray(value) && !isJsonMime(mime) ? textOf(value) : value] as const
  );
  const count = output_type === "execute_result" ? { execution_count: countOf(output.execution_count) } : {};
  return { output_type, data: Object.fromEntries(data), metadata: fieldsOf(output.metadata), ...count };
}

function languageOf(metadata: Fields): string {
  const kernel = fieldsOf(metadata.kernelspec);
  const named = [
    kernel.language,
    fieldsOf(metadata.language_info).name,
    fieldsOf(metadata["application/vnd.databricks.v1+notebook"]).language,
    metadata.language,
    kernel.name === "ir" ? "r" : /^julia/.exec(textOf(kernel.name))?.[0],
  ].map(textOf).find(Boolean)?.toLowerCase() ?? "python";
  return /python|pyspark/.test(named) ? "python" : named;
}
