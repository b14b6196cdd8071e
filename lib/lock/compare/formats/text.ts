import { Buffer } from "node:buffer";
import type { Node } from "../../../running/record/node.ts";
import { decodeDelimited, looksLikeTable } from "./delimited.ts";
import { decodeJson } from "./json.ts";
import { membersNode } from "./plain.ts";

/** Each loses nothing, or throws. Latin-1 stands for every encoding in which digits and line ends are ASCII. */
const ENCODINGS: Record<string, (bytes: Uint8Array, name: string) => string> = {
  "utf-8": strictly,
  "utf-16le": strictly,
  "utf-16be": strictly,
  "utf-32le": (bytes) =>
    Array.from(new Uint32Array(new Uint8Array(bytes).buffer), (code) => String.fromCodePoint(code)).join(""),
  latin1: (bytes) => Buffer.from(bytes).toString("latin1"),
};
// matplotlib's clip paths and markers, the elements of Plotly, Bokeh, Altair and folium, a Styler's table.
const GENERATED_ID =
  /(?<![0-9a-f])(?:[0-9a-f]{8}(?:-?[0-9a-f]{4}){3}-?[0-9a-f]{12}|(?<=id="|#)(?:[pmh]|image|C\d+_\d+_)[0-9a-f]{10}|\bT_[0-9a-f]{5})(?![0-9a-f])/g;
const DECLARATION = /(?:\sid=(?:["']|&quot;)|\b(?:var|let|const) )[\w-]+/g;
const OFFICE_BREAKS = /(?<=<\/(?:c|si|w:p)>)|\n/;

/** The first that applies and succeeds is used. Format 1 chose by the file's name, and its masks depend on that. */
const FORMS: [start: { test(text: string): boolean }, nameInFormat1: RegExp, (text: string) => Node][] = [
  [/^\s*[[{]/, /\.(geo)?json$/i, decodeJson],
  [
    /^[[{]/,
    /\.(jsonl|ndjson|json)$/i,
    (text) => ({ kind: "sequence", type: "JSON lines", items: text.trimEnd().split("\n").map(decodeJson) }),
  ],
  [
    /^(<\?xml[^>]*>\s*)?<cp:coreProperties/,
    /^docProps\/core\.xml$/,
    (text) => linesNode(text.replace(/\d{4}-\d\d-\d\dT[\d:.]+Z?/g, "")),
  ],
  [/^\s*</, /\.xml$/i, (text) => linesNode(withNumberedIds(text), OFFICE_BREAKS)],
  [/(?!)/, /\.(svg|html?)$/i, (text) => linesNode(withNumberedIds(text))],
  [{ test: looksLikeTable }, /\.[ct]sv$/i, decodeDelimited],
];

/** Throws unless the bytes are text. */
export function decodeText(bytes: Uint8Array, nameInFormat1?: string): Node {
  const [encoding, text] = textOf(bytes);
  const isMarked = text.startsWith("\ufeff") && nameInFormat1 === undefined;
  const content = formOf(text.slice(isMarked ? 1 : 0), nameInFormat1);
  if (encoding === "utf-8" && !isMarked) return content;
  return membersNode("text", [["encoding", encoding + (isMarked ? " with a mark" : "")], [
    "content",
    content,
  ]]);
}

function textOf(bytes: Uint8Array): [encoding: string, text: string] {
  for (const [encoding, decode] of Object.entries(ENCODINGS)) {
    try {
      const text = decode(bytes, encoding);
      // Nearly any bytes are valid UTF-16.
      if (!text.includes("\0") && (!encoding.includes("16") || /[\d\n]/.test(text))) return [encoding, text];
    } catch {
      // It is in another encoding.
    }
  }
  throw new Error("it is not text");
}

function strictly(bytes: Uint8Array, encoding: string): string {
  return new TextDecoder(encoding, { fatal: true, ignoreBOM: true }).decode(bytes);
}

function formOf(text: string, nameInFormat1?: string): Node {
  for (const [start, name, decode] of FORMS) {
    try {
      if (nameInFormat1 === undefined ? start.test(text) : name.test(nameInFormat1)) return decode(text);
    } catch {
      // It only looked like that form.
    }
  }
  return linesNode(text);
}

function linesNode(text: string, breaks: RegExp | string = "\n"): Node {
  return { kind: "sequence", type: "lines", items: text.split(breaks) };
}

/** Text that only looks like an id is data, unless an element or a script declares it. */
function withNumberedIds(text: string): string {
  const declared = new Set(text.match(DECLARATION)?.join(" ").match(GENERATED_ID));
  const numbers = new Map([...declared].map((id, at) => [id, `id${at + 1}`]));
  return text.replace(GENERATED_ID, (id) => numbers.get(id) ?? id);
}
