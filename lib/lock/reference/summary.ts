import { basename } from "node:path";
import { elementsOf } from "../compare/elements.ts";
import { decodeJson } from "../compare/formats/json.ts";
import { unmarked } from "../compare/masks.ts";
import { numberOf } from "../compare/scalars.ts";
import { show, showFloat } from "../compare/show.ts";
import { byteSize, count } from "../../support/text.ts";
import { AbsentBlob, type Blobs, keyOf } from "../../running/record/blobs.ts";
import { sha256 } from "../../support/hash.ts";
import { type ArrayNode, isScalar, type Node, schemaOf } from "../../running/record/node.ts";
import { holdsTree, type Output, type PrintedLine } from "../../running/record/recording.ts";
import type { Lock } from "./reference.ts";

const LONGEST_MEASURED = 1_000_000;
const MOST_PARTS = 40;
const MOST_LINES = 200;
const LARGEST_JSON = 100_000;
/** A text file up to this size is shown line by line. */
const LARGEST_QUOTED = 1000;

export interface Statistics {
  min: number;
  mean: number;
  max: number;
  missing: number;
}

/** What a person needs to recognize an output. */
export interface Summary {
  text: string;
  shape?: number[];
  dtypes?: Record<string, string>;
  /** By column, or under `values`. */
  statistics?: Record<string, Statistics>;
  /** A model's attributes, or a long mapping's entries. */
  fitted?: Record<string, string>;
  entries?: Record<string, string>;
}

/** Statistics read every value, and a capture needs them both in `summary.md` and in its result. */
const withKnownStatistics = new WeakMap<Output, Summary>();

/** Without `withStatistics`, no large data is read. */
export function summarize(output: Output, blobs: Blobs, withStatistics = true): Summary {
  const { data, role } = output;
  if (!data) return { text: "cannot be drawn" };
  try {
    if (role === "printed") return { text: count(blobs.json<PrintedLine[]>(data).length, "line") };
    if (!holdsTree(output)) return summarizeFile(output, blobs, withStatistics);
    const node = blobs.json(data);
    if (role === "chart") return { text: schemaOf(node).replace(/ of \d+$/, "") };
    const summary = withKnownStatistics.get(output) ?? summarizeNode(node, blobs, withStatistics);
    if (withStatistics) withKnownStatistics.set(output, summary);
    return summary;
  } catch (error) {
    if (error instanceof AbsentBlob) return { text: "not stored here" };
    throw error;
  }
}

/** The numbers in a JSON file, the columns of a Parquet file, or else its size. */
function summarizeFile(output: Output, blobs: Blobs, withStatistics: boolean): Summary {
  const { data, content } = output;
  const size = { text: byteSize(data && "size" in data ? data.size : 0) };
  const table = content && blobs.json(content);
  if (table && !isScalar(table) && table.kind === "table") return summarizeNode(table, blobs, withStatistics);
  const node = jsonIn(storedText(output, blobs, LARGEST_JSON));
  if (node === undefined) return size;
  const text = show(node);
  return text === schemaOf(node)
    ? { ...size, entries: Object.fromEntries(leavesOf(node).slice(0, MOST_PARTS)) }
    : { text };
}

/** Undefined for a file that is larger, or of which only a hash is stored. */
function storedText(
  { role, data, blobs: stored }: Output,
  blobs: Blobs,
  largest: number,
): string | undefined {
  const blob = role === "file" && data && stored.find(({ sha256 }) => sha256 === keyOf(data));
  return blob && blob.size <= largest && blobs.pathOf(blob) ? blobs.text(blob) : undefined;
}

function jsonIn(text = ""): Node | undefined {
  try {
    return /^\s*[[{]/.test(text) ? decodeJson(text) : undefined;
  } catch {
    return undefined;
  }
}

/** What nested dicts hold, by paths such as `test.auc`. */
function leavesOf(node: Node, path = ""): [path: string, shown: string][] {
  if (isScalar(node) || node.kind !== "mapping") return [[path || "values", show(node)]];
  return node.entries.flatMap(([key, part]) => leavesOf(part, path ? `${path}.${key}` : `${key}`));
}

function summarizeNode(node: Node, blobs: Blobs, withStatistics: boolean): Summary {
  const text = show(node);
  if (isScalar(node)) return { text };
  const brief = (part: Node) => {
    const isSmall = !isScalar(part) && part.kind === "array" &&
      part.shape.reduce((all, size) => all * size, 1) <= 8;
    if (!isSmall) return show(part);
    const { length, at } = elementsOf(part, blobs);
    return `[${Array.from({ length }, (_, position) => show(at(position), 30)).join(", ")}]`;
  };
  const named = <Value>(entries: [Node, Node][], describe: (part: Node) => Value | undefined) =>
    Object.fromEntries(
      entries.slice(0, MOST_PARTS).map((
        [key, part],
      ) => [typeof key === "string" ? key : key === null ? "values" : show(key), describe(part)])
        .filter(([, value]) => value !== undefined),
    ) as Record<string, Value>;
  const measured = (part: Node) =>
    withStatistics && !isScalar(part) && part.kind === "array" ? statisticsOf(part, blobs) : undefined;
  if (node.kind === "array") {
    const values = brief(node);
    const statistics = named([[null, node]], measured);
    return {
      text: values === text ? text : `${text} ${values}`,
      shape: node.shape,
      dtypes: { values: node.dtype },
      statistics,
    };
  }
  if (node.kind === "table") {
    const dtypes = named(node.columns, (part) => schemaOf(part).replace(/ column.*/, ""));
    return {
      text,
      shape: node.series ? [node.rows] : [node.rows, node.columns.length],
      dtypes,
      statistics: named(node.columns, measured),
    };
  }
  if (node.kind === "mapping" && node.model) {
    const fitted = node.entries[1][1];
    const entries = !isScalar(fitted) && fitted.kind === "mapping" ? fitted.entries : [];
    return { text, fitted: named(entries.filter(([name]) => !String(name).startsWith("_")), brief) };
  }
  return node.kind === "mapping" && text === schemaOf(node)
    ? { text, entries: named(node.entries, brief) }
    : { text };
}

function statisticsOf(array: ArrayNode, blobs: Blobs): Statistics | undefined {
  const size = array.shape.reduce((all, length) => all * length, 1);
  if (
    size > LONGEST_MEASURED || array.labels || !/^[iuf]\d/.test(array.storage) ||
    /date|time|period|duration/i.test(array.dtype)
  ) return;
  const { numbers, at } = elementsOf(array, blobs);
  let [min, max, sum, present] = [Infinity, -Infinity, 0, 0];
  for (let position = 0; position < size; position++) {
    const value = Number(numbers ? numbers[position] : numberOf(at(position) as number));
    if (!Number.isFinite(value)) continue;
    if (value < min) min = value;
    if (value > max) max = value;
    sum += value;
    present++;
  }
  const [low, mean, high] = [min, sum / present, max].map((value) => Number(value.toPrecision(6)));
  return present ? { min: low, mean, max: high, missing: size - present } : undefined;
}

/** The reference's `summary.md`, which shows a reviewer how a result changed. nbproof never reads it. */
export function summaryFile({ notebook, recording, conditions }: Lock, blobs: Blobs): string {
  const lines = recording.outputs.flatMap((output) => {
    const masks = Object.keys(output.unstable ?? {});
    if (masks.includes("") && output.role !== "printed") return [`${output.name}: unstable`];
    const { text, dtypes = {}, statistics = {}, fitted, entries } = summarize(output, blobs);
    const isUnstable = (part: string) =>
      masks.some((mask) =>
        mask.includes(`[${show(part.split(".").at(-1)!)}]`) || mask.includes(`[${show(part)}]`) ||
        mask === ".values"
      );
    const parts = Object.entries({ ...dtypes, ...fitted, ...entries }).map(([part, value]) => {
      const { min, mean, max, missing } = statistics[part] ?? {};
      const numbers = mean === undefined
        ? ""
        : `, min ${min}, mean ${showFloat(mean)}, max ${max}${missing ? `, ${missing} missing` : ""}`;
      return `  ${part}: ${isUnstable(part) ? "unstable" : value + numbers}`;
    });
    // The hash shows a change that the statistics hide.
    const isShownWhole = !parts.length && holdsTree(output) && !output.blobs.length;
    const hash = masks.length || isShownWhole || !output.data
      ? ""
      : `  #${sha256(keyOf(output.data)).slice(0, 8)}`;
    return [
      `${output.name}: ${text}${hash}`,
      ...parts,
      ...output.role === "printed" ? printedLines(output, blobs) : quotedLines(output, blobs),
    ];
  });
  const given = Object.entries(conditions.parameters).map(([name, [, value]]) =>
    `--param ${name}=${JSON.stringify(value)}`
  );
  const body = [basename(notebook.path), ...given, "", ...lines].map((line) =>
    line && `    ${line.replace(/[\r\n]/g, " ")}`
  );
  return `# Locked outputs\n\nWritten by nbproof for reviewers. Editing it changes no verdict.\n\n${
    body.join("\n")
  }\n`;
}

/** Such as the scores in a small CSV. JSON is shown by its values. */
function quotedLines(output: Output, blobs: Blobs): string[] {
  const text = storedText(output, blobs, LARGEST_QUOTED);
  const isText = text && !/[\0\ufffd]/.test(text) && jsonIn(text) === undefined;
  return isText ? text.trimEnd().split(/\r?\n/).slice(0, MOST_PARTS).map((line) => `  | ${line}`) : [];
}

function printedLines({ data, blobs: [blob], unstable = {} }: Output, blobs: Blobs): string[] {
  if (!data || !blob || !blobs.pathOf(blob)) return [];
  const moving = new Set(Object.keys(unstable).map(unmarked));
  return blobs.json<PrintedLine[]>(data).slice(0, MOST_LINES)
    .map(([text], at) => `  | ${moving.has(`${at}`) ? "(unstable)" : text.slice(0, 200)}`);
}
