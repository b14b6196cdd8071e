import type { Node } from "../../../running/record/node.ts";
import { numberOrText } from "./plain.ts";

const STRING_OR_NUMBER = /"[^"\\]*(?:\\.[^"\\]*)*"|-?(?:\d[\d.eE+-]*|Infinity)|NaN/g;

/** JSON as Python writes it: `NaN` is allowed, and a long integer loses no digit. */
export function decodeJson(text: string): Node {
  // Every string and number is tagged, since JSON.parse would round the numbers.
  const tagged = text.replace(
    STRING_OR_NUMBER,
    (token) => token[0] === '"' ? `"s${token.slice(1)}` : `"n${token}"`,
  );
  return nodeOf(JSON.parse(tagged));
}

export function decodeJsonLines(text: string): Node {
  return { kind: "sequence", type: "JSON lines", items: text.trimEnd().split("\n").map(decodeJson) };
}

function nodeOf(value: unknown, depth = 0): Node {
  if (depth > 200) throw new Error("it is nested too deeply");
  if (value === null || typeof value === "boolean") return value;
  if (typeof value === "string") {
    const read = value[0] === "s" ? value.slice(1) : numberOrText(value.slice(1));
    return value[0] === "n" && typeof read === "string" ? ["number", read] : read;
  }
  const inner = (part: unknown) => nodeOf(part, depth + 1);
  if (Array.isArray(value)) return { kind: "sequence", type: "list", items: value.map(inner) };
  return {
    kind: "mapping",
    type: "dict",
    entries: Object.entries(value ?? {}).map(([key, part]) => [inner(key), inner(part)]),
  };
}
