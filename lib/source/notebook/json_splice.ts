// Changes to JSON text that leave every other byte alone and write new values in the file's own manner.
import type { Decoded } from "../../support/encoding.ts";
import { type Child, childrenOf, member, type Span, withoutNonFinite } from "./json_spans.ts";
import { isFields } from "../../support/json_values.ts";

export interface JsonStyle {
  /** Empty for a file on one line. */
  newline: string;
  indent: string;
  colon: string;
  /** The characters that are written as `\u` escapes, beside those that JSON demands. */
  escaped?: RegExp;
}

export function styleOf({ text }: Decoded): JsonStyle {
  const [, newline = "", indent = "", colon = ": "] =
    /^\s*\{(?:\s*?(\r?\n)([ \t]*))?\s*"[^"]*"( *: *)?/.exec(text) ??
      [];
  const isAscii = text.includes("\\u") && /\\u(?!00[0-7])/.test(text) && !/[\x80-\uffff]/.test(text);
  return {
    newline,
    indent,
    colon,
    escaped: isAscii ? /[\x80-\uffff]/g : undefined,
  };
}

/** An object or array in a text, `depth` levels below the top. */
export interface Parent extends Span {
  depth: number;
  children: Child[];
}

/** With sorted keys, as Jupyter writes them. */
export function render(value: unknown, depth: number, style: JsonStyle): string {
  if (!Array.isArray(value) && !isFields(value)) {
    const json = JSON.stringify(value ?? null);
    return style.escaped
      ? json.replace(style.escaped, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`)
      : json;
  }
  const [open, close] = Array.isArray(value) ? "[]" : "{}";
  const items = Array.isArray(value)
    ? value.map((item) => render(item, depth + 1, style))
    : Object.keys(value).sort().filter((key) => value[key] !== undefined)
      .map((key) => renderMember(key, value[key], depth + 1, style));
  if (!items.length) return open + close;
  return open + lineBreak(depth + 1, style) + items.join(comma(depth + 1, style)) + lineBreak(depth, style) +
    close;
}

export function withChild(
  text: string,
  parent: Parent,
  position: number,
  child: string,
  style: JsonStyle,
): string {
  const { children, depth, start, end } = parent;
  if (!children.length) {
    return splice(text, start + 1, end - 1, lineBreak(depth + 1, style) + child + lineBreak(depth, style));
  }
  const [next, last] = [children[position], children[children.length - 1]];
  return next
    ? splice(text, next.keyStart, next.keyStart, child + comma(depth + 1, style))
    : splice(text, last.end, last.end, comma(depth + 1, style) + child);
}

export function withoutChild(text: string, { children, start, end }: Parent, position: number): string {
  const [previous, child, next] = [children[position - 1], children[position], children[position + 1]];
  if (next) return splice(text, child.keyStart, next.keyStart, "");
  return previous ? splice(text, previous.end, child.end, "") : splice(text, start + 1, end - 1, "");
}

/** `object` is the text of one object. An undefined value removes the member. */
export function withMember(
  object: string,
  depth: number,
  key: string,
  value: unknown,
  style: JsonStyle,
): string {
  const parent = { start: 0, end: object.length, depth, children: childrenOf(object, 0) };
  const old = member(parent.children, key);
  if (value === undefined) return old ? withoutChild(object, parent, parent.children.indexOf(old)) : object;
  if (old) return splice(object, old.start, old.end, render(value, depth + 1, style));
  const position = parent.children.findIndex((child) => (child.key ?? "") > key);
  return withChild(object, parent, position, renderMember(key, value, depth + 1, style), style);
}

/** One member of the `metadata` of a cell or a notebook, given as text. */
export function metadataValue(object: string, key: string): unknown {
  const span = metadataOf(object);
  return span && JSON.parse(withoutNonFinite(object.slice(span.start, span.end)))[key];
}

/** Sets or removes such a member, and leaves the bytes of the others alone. */
export function withMetadata(
  object: string,
  depth: number,
  key: string,
  value: unknown,
  style: JsonStyle,
): string {
  const span = metadataOf(object);
  if (!span) return withMember(object, depth, "metadata", { [key]: value }, style);
  const metadata = withMember(object.slice(span.start, span.end), depth + 1, key, value, style);
  return splice(object, span.start, span.end, metadata);
}

function metadataOf(object: string): Span | undefined {
  const span = member(childrenOf(object, 0), "metadata");
  return span && object[span.start] === "{" ? span : undefined;
}

function renderMember(key: string, value: unknown, depth: number, style: JsonStyle): string {
  return render(key, depth, style) + style.colon + render(value, depth, style);
}

function lineBreak(depth: number, { newline, indent }: JsonStyle): string {
  return newline + indent.repeat(depth);
}

function comma(depth: number, style: JsonStyle): string {
  return `,${style.newline ? lineBreak(depth, style) : style.colon.endsWith(" ") ? " " : ""}`;
}

function splice(text: string, start: number, end: number, replacement: string): string {
  return text.slice(0, start) + replacement + text.slice(end);
}
