import { Buffer } from "node:buffer";
import { readFileSync } from "node:fs";
import { gunzipSync, gzipSync } from "node:zlib";
import type { Worker } from "../../../running/python/worker.ts";
import parquet from "../../../running/python/worker/inputs/parquet.py" with { type: "text" };
import vary from "../../../running/python/worker/inputs/vary.py" with { type: "text" };
import { statOf } from "../../../support/paths.ts";
import { KEY_NAME } from "./columns.ts";
import type { Change, Data } from "./data.ts";
import { readJson, readJsonLines } from "./json.ts";
import { isTabular, readProse, readTable } from "./table.ts";

export const PARQUET_SERVICE = { module: "vary", sources: { parquet, vary } };
const LARGEST = 1e9;
const LARGEST_JSON = 50e6;
/** Of a longer file of lines, only the start is varied. */
const HEAD = 4e6;

/** An input file that can be varied. */
export interface Input extends Omit<Data, "varied"> {
  /** False when the change makes no difference to it. */
  write(change: Change, target: string): Promise<boolean>;
}

const READERS: [RegExp, (text: string) => Data | undefined][] = [
  [/\.(csv|tsv|tab|psv)$/, (text) => readTable(text, true)],
  [/\.(jsonl|ndjson)$/, readJsonLines],
  [/\.(geo)?json$/, (text) => /^[[{].*[\]}]\r?\n[[{]/.test(text) ? readJsonLines(text) : readJson(text)],
  [
    /(\.(txt|text|dat|data|log|md|lst|list)|[\\/][^.\\/]+)$/,
    (text) => isTabular(text) ? readTable(text, false) : readProse(text),
  ],
];

/** Undefined for a format that is not varied. `python` gives a worker with `PARQUET_SERVICE`. */
export async function openInput(path: string, python: () => Worker): Promise<Input | undefined> {
  if ((statOf(path)?.size ?? Infinity) > LARGEST) return undefined;
  if (!/\.(parquet|pq)$/i.test(path)) return openText(path);
  const rows = await python().request<number | null>("rows", { path });
  const write: Input["write"] = ({ values, drop }, target) =>
    python().request("vary", { path, target, values, drop: drop ?? null, key_name: KEY_NAME.source });
  return rows === null ? undefined : { rows, isList: false, write };
}

function openText(path: string): Input | undefined {
  const [name, isPacked] = [path.toLowerCase().replace(/\.gz$/, ""), /\.gz$/i.test(path)];
  const read = READERS.find(([ending]) => ending.test(name))?.[1];
  if (!read) return undefined;
  try {
    const stored = readFileSync(path);
    const bytes = isPacked ? gunzipSync(stored, { maxOutputLength: LARGEST }) : stored;
    if (bytes.includes(0) || (name.endsWith("json") && bytes.length > LARGEST_JSON)) return undefined;
    const start = bytes.toString("hex", 0, 3) === "efbbbf" ? 3 : 0;
    const end = !name.endsWith("json") && bytes.indexOf("\n", HEAD) + 1 || bytes.length;
    const text = decoded(bytes.subarray(start, end));
    const data = read(text);
    if (!data) return undefined;
    const write: Input["write"] = (change, target) => {
      const varied = data.varied(change);
      const whole = Buffer.concat([bytes.subarray(0, start), encoded(varied), bytes.subarray(end)]);
      if (varied !== text) Deno.writeFileSync(target, isPacked ? gzipSync(whole) : whole);
      return Promise.resolve(varied !== text);
    };
    return {
      ...data,
      rows: end < bytes.length ? Math.round(data.rows * bytes.length / end) : data.rows,
      write,
    };
  } catch {
    // It is not what its name says.
    return undefined;
  }
}

/** A character for each byte, so that any encoding survives. 0xA0, a part of `à` in UTF-8, must not pass for a space. */
function decoded(bytes: Buffer): string {
  return bytes.toString("latin1").replaceAll("\xa0", "\ue0a0");
}

function encoded(text: string): Buffer {
  return Buffer.from(text.replaceAll("\ue0a0", "\xa0"), "latin1");
}
