// A path with holes, such as `data/{month}.csv`, and how to write one as Python.
import { posix } from "node:path";
import type { SyntaxNode } from "../../source/program/mod.ts";
import { escapeRegExp } from "../../support/text.ts";
import { quote } from "../code/text.ts";

/** A part of a path that is not in the code as text. */
export interface Hole {
  node: SyntaxNode;
  /** As in an f-string: `:02d`. */
  format: string;
  /** It need not be text. */
  isFormatted?: boolean;
  /** It depends only on parameters, so `run()` can work it out. */
  isKnown: boolean;
  /** The default, if it is a parameter that holds text. */
  usual?: string;
}

export type Part = string | Hole;

export function isHole(part: Part | undefined): part is Hole {
  return typeof part === "object";
}

/** With no text next to other text, and none that is empty. */
export function tidied(parts: readonly Part[]): Part[] {
  const joined: Part[] = [];
  for (const part of parts) {
    const last = joined.at(-1);
    if (!isHole(part) && typeof last === "string") joined[joined.length - 1] = last + part;
    else if (part !== "") joined.push(part);
  }
  return joined;
}

/** The parts between the slashes. */
export function segmentsOf(parts: readonly Part[]): Part[][] {
  const segments: Part[][] = [[]];
  for (const part of parts) {
    const [first, ...more] = isHole(part) ? [part] : part.split("/");
    segments.at(-1)?.push(first);
    segments.push(...more.map((text) => [text]));
  }
  return segments.map(tidied);
}

export function joinSegments(segments: readonly Part[][]): Part[] {
  return tidied(segments.flatMap((segment, at) => at ? ["/", ...segment] : segment));
}

/** The same path from the folder `base`, without the steps that cancel out. */
export function fromFolder(base: string, parts: readonly Part[]): Part[] {
  const [head, ...rest] = tidied([`${base}/`, ...parts]);
  const text = String(head);
  if (!rest.length) return [posix.normalize(text).replace(/(?<=.)\/$/, "")];
  const cut = text.lastIndexOf("/") + 1;
  return tidied([posix.normalize(text.slice(0, cut)).replace(/^\.\/$/, ""), text.slice(cut), ...rest]);
}

/** With the defaults of parameters, and `*` for the other holes. */
export function spelled(parts: readonly Part[], escape = (text: string) => text): string {
  const text = parts.map((part) =>
    isHole(part) ? part.usual === undefined ? "*" : escape(part.usual) : escape(part)
  );
  return posix.normalize(text.join("")).replace(/\*+/g, "*").replace(/(?<=.)\/$/, "");
}

/** Whether a file's path is one that the parts may give. Libraries add an ending to a name that has none. */
export function gives(parts: readonly Part[], file: string): boolean {
  const pattern = spelled(parts).split("*").map(escapeRegExp).join(".*");
  return new RegExp(`^${pattern}(\\.\\w+|-(wal|shm|journal))?$`, "s").test(file);
}

/** Whether the parts name a folder that the file lies in. */
export function holds(parts: readonly Part[], file: string): boolean {
  const folder = spelled(parts);
  return posix.dirname(file) === folder || file.startsWith(`${folder}/`);
}

/** An expression that gives the parts as text. */
export function asPython(parts: readonly Part[]): string {
  const [first] = parts;
  if (!parts.some(isHole)) return quote(parts.join(""));
  if (parts.length === 1 && isHole(first) && (!first.isFormatted || first.usual !== undefined)) {
    return /^(identifier|attribute|subscript|call)$/.test(first.node.type)
      ? first.node.text
      : `(${first.node.text})`;
  }
  const holes = parts.filter(isHole);
  const withHoles = (inside: (hole: Hole) => string) =>
    parts.map((part) => isHole(part) ? `{${inside(part)}${part.format}}` : part.replace(/[{}]/g, "$&$&"))
      .join("");
  // Before Python 3.12, the code in an f-string may not hold its quotes or a backslash.
  const fitsInside = holes.every(({ node }) => /^[\w.,()[\]' +*-]*$/.test(node.text));
  return fitsInside
    ? `f${JSON.stringify(withHoles(({ node }) => node.text))}`
    : `${quote(withHoles(() => ""))}.format(${holes.map(({ node }) => node.text).join(", ")})`;
}
