// People count cells from 1, and the MCP tools from 0. One sentence may go to both, as when a tool writes a report,
// so it holds its cells as data until it is read.
import { listed, quoted } from "./text.ts";

/** Words, the indices of some cells, or the names that a finding is about. */
export type Piece = string | { cells: number[] } | { names: string[] };

/** Text with data in it. As a string, and in JSON, it is the text for people. */
export class Phrase {
  constructor(readonly pieces: readonly Piece[]) {}

  countingFrom(first: 0 | 1): string {
    return this.pieces.map((piece) => textOf(piece, first)).join("");
  }

  toString(): string {
    return this.countingFrom(1);
  }

  toJSON(): string {
    return this.toString();
  }
}

/** Text that may name cells. */
export type Prose = string | Phrase;

/** Joins text and keeps its data. `+` and `${}` would give the text for people, which is wrong in a tool's reply. */
export function prose(...parts: (Prose | Piece)[]): Prose {
  const pieces = parts.flatMap(piecesOf);
  return pieces.every((piece) => typeof piece === "string") ? pieces.join("") : new Phrase(pieces);
}

export function isProse(value: unknown): value is Prose {
  return typeof value === "string" || value instanceof Phrase;
}

export function joinProse(parts: readonly Prose[], between: string): Prose {
  return prose(...parts.flatMap((part, at) => at ? [between, part] : [part]));
}

export function piecesOf(text: Prose | Piece): readonly Piece[] {
  return text instanceof Phrase ? text.pieces : [text];
}

/** Each text once, in order. */
export function uniqueProse(texts: readonly Prose[]): Prose[] {
  return [...new Map(texts.map((text) => [String(text), text])).values()];
}

/** `Data` as JSON has it, with a string for each phrase. */
export type AsText<Data> = Data extends Phrase ? string
  : Data extends object ? { [Key in keyof Data]: AsText<Data[Key]> }
  : Data;

/** A copy of plain data, in which each phrase is text for a reader who counts cells from `firstCell`. */
export function asText<Data>(data: Data, firstCell: 0 | 1 = 1): AsText<Data> {
  // `value` has been through `toJSON` already.
  return JSON.parse(JSON.stringify(data, function (this: Record<string, unknown>, key, value) {
    const given = this[key];
    return given instanceof Phrase ? given.countingFrom(firstCell) : value;
  }));
}

function textOf(piece: Piece, firstCell: number): string {
  if (typeof piece === "string") return piece;
  if ("names" in piece) return quoted(piece.names);
  const numbers = piece.cells.toSorted((a, b) => a - b).map((index) => String(index + firstCell));
  return `${numbers.length > 1 ? "cells" : "cell"} ${listed(numbers, 6)}`;
}
