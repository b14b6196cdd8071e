import { isScalar, type Node, schemaOf } from "../../running/record/node.ts";
import { shorten } from "../../support/text.ts";

const LONGEST = 100;

/** A node as Python would write it, cut to fit a line. What is too large for that is shown by its schema. */
export function show(node: Node, room = LONGEST): string {
  if (node === null) return "None";
  if (typeof node === "boolean") return node ? "True" : "False";
  if (typeof node === "number") return showFloat(node);
  if (typeof node === "string") return quoted(shorten(node, room));
  if (Array.isArray(node)) return node[0] === "cleaned str" ? show(node[1], room) : shorten(node[1], room);
  const inner = (part: Node) => isScalar(part) || room > 20 ? show(part, room / 2) : schemaOf(part);
  let text = "";
  if (node.kind === "sequence" && node.items.length <= 12) {
    const [open, close] = node.set ? "{}" : node.type === "tuple" ? "()" : "[]";
    text = open + node.items.map(inner).join(", ") + close;
  } else if (node.kind === "mapping" && !node.model && node.entries.length <= 8) {
    text = `{${node.entries.map((entry) => entry.map(inner).join(": ")).join(", ")}}`;
  } else if (node.kind === "object" && Object.keys(node.fields).length <= 8) {
    text = `${node.type}(${
      Object.entries(node.fields).map(([name, part]) => `${name}=${inner(part)}`).join(", ")
    })`;
  }
  return text && text.length <= room ? text : schemaOf(node);
}

/** Two long texts, from a little before their first difference. */
export function showTexts(reference: string, candidate: string): [string, string] {
  let at = 0;
  while (at < reference.length && reference[at] === candidate[at]) at++;
  const from = at < LONGEST - 20 ? 0 : at - 30;
  const cut = (text: string) => show(from ? `…${text.slice(from)}` : text);
  const shown = [cut(reference), cut(candidate)] as const;
  // Unicode can write one letter in two ways. Escapes make that difference visible.
  const escaped = (text: string) => text.replace(/[^ -~…]/g, escapeUnit);
  return shown[0].normalize("NFKC") === shown[1].normalize("NFKC")
    ? [escaped(shown[0]), escaped(shown[1])]
    : [...shown];
}

export function showFloat(value: number): string {
  if (!Number.isFinite(value)) return Number.isNaN(value) ? "nan" : value > 0 ? "inf" : "-inf";
  return /^-?\d+$/.test(String(value)) ? `${value}.0` : String(value);
}

function quoted(text: string): string {
  const inner = JSON.stringify(text).slice(1, -1).replaceAll('\\"', '"').replaceAll("'", "\\'");
  return `'${inner.replace(/[\x7f-\x9f]/g, escapeUnit)}'`;
}

function escapeUnit(unit: string): string {
  return `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`;
}
