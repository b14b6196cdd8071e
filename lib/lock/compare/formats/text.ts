import { Buffer } from "node:buffer";
import type { Node } from "../../../running/record/node.ts";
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

export interface DecodedText {
  encoding: string;
  /** With its byte order mark, if it has one. */
  text: string;
}

/** The content of a text file, together with its encoding unless that is plain UTF-8. */
export function inEncoding(encoding: string, content: Node): Node {
  return encoding === "utf-8" ? content : membersNode("text", [["encoding", encoding], ["content", content]]);
}

/** Undefined unless the bytes are text. */
export function textOf(bytes: Uint8Array): DecodedText | undefined {
  for (const [encoding, decode] of Object.entries(ENCODINGS)) {
    try {
      const text = decode(bytes, encoding);
      // Nearly any bytes are valid UTF-16.
      if (!text.includes("\0") && (!encoding.includes("16") || /[\d\n]/.test(text))) {
        return { encoding, text };
      }
    } catch {
      // It is in another encoding.
    }
  }
}

function strictly(bytes: Uint8Array, encoding: string): string {
  return new TextDecoder(encoding, { fatal: true, ignoreBOM: true }).decode(bytes);
}

/** XML or HTML, by line or by the cells and paragraphs of an Office file. */
export function decodeMarkup(text: string, breaks: RegExp | string = OFFICE_BREAKS): Node {
  return linesNode(withNumberedIds(text), breaks);
}

/** The properties of an Office file, without the times of writing. */
export function decodeProperties(text: string): Node {
  return linesNode(text.replace(/\d{4}-\d\d-\d\dT[\d:.]+Z?/g, ""));
}

export function linesNode(text: string, breaks: RegExp | string = "\n"): Node {
  return { kind: "sequence", type: "lines", items: text.split(breaks) };
}

/** Text that only looks like an id is data, unless an element or a script declares it. */
function withNumberedIds(text: string): string {
  const declared = new Set(text.match(DECLARATION)?.join(" ").match(GENERATED_ID));
  const numbers = new Map([...declared].map((id, at) => [id, `id${at + 1}`]));
  return text.replace(GENERATED_ID, (id) => numbers.get(id) ?? id);
}
