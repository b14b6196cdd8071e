import type { SyntaxNode } from "../../source/program/syntax_node.ts";
import type { Statement } from "../../source/program/graph.ts";
import type { Cell } from "../../source/notebook/notebook.ts";
import { applyEdits, type Edit, INDENT } from "./text.ts";
import { globalUses, type Use } from "../../source/program/uses.ts";

export type Parse = (source: string) => SyntaxNode;

/** A top-level statement of plain Python with its comments, or comments alone. */
export class Piece {
  readonly tree: SyntaxNode;
  readonly node: SyntaxNode | undefined;
  readonly uses: Use[];
  /** Sure to be bound after it. */
  readonly binds: Set<string>;
  /** A blank line comes before it. */
  gap = false;
  /** It ended with a semicolon. */
  quiet = false;
  /** It gives a parameter its default, which `run()` does in the package. */
  isParameter = false;
  /** What it is in the graph of the lowered code, which tells what it does. An edit keeps it. */
  statement?: Statement;

  constructor(readonly parse: Parse, readonly cell: Cell, readonly text: string) {
    this.tree = parse(text);
    this.node = this.tree.children[0];
    ({ uses: this.uses, binds: this.binds } = globalUses(this.tree));
  }

  /** The statement without its decorators. */
  get definition(): SyntaxNode | undefined {
    const node = this.node?.child("definition") ?? this.node;
    return node && /^(function|class)_definition$/.test(node.type) ? node : undefined;
  }

  /** The two sides of `name = value`, if that is all the statement is. */
  get assignment(): { name: string; left: SyntaxNode; value: SyntaxNode } | undefined {
    const node = this.node?.type === "expression_statement" ? this.node.children[0] : undefined;
    const [left, value] = [node?.child("left"), node?.child("right")];
    const isSimple = node?.type === "assignment" && left?.type === "identifier" &&
      value?.type !== "assignment";
    return isSimple && value ? { name: left.name, left, value } : undefined;
  }

  /** The comment lines above the statement, each with its line end. */
  get commentsAbove(): string {
    return this.text.slice(0, this.node?.start);
  }

  /** Those, and the comment after it, as lines. */
  get comments(): string {
    const after = this.node ? this.text.slice(this.node.end).trim() : "";
    return this.commentsAbove + (after && `${after}\n`);
  }

  nodes(...types: string[]): SyntaxNode[] {
    return this.tree.descendants().filter((node) => types.includes(node.type));
  }

  /** Other code in its place. */
  replaced(source: string): Piece[] {
    const pieces = splitPieces(this.parse, this.cell, source);
    if (pieces.length) Object.assign(pieces[0], { gap: this.gap, isParameter: this.isParameter });
    for (const piece of pieces) piece.statement = this.statement;
    return pieces;
  }

  edited(edits: readonly Edit[]): Piece[] {
    return edits.length ? this.replaced(applyEdits(this.text, edits)) : [this];
  }
}

/** The globals that any of the pieces may bind. */
export function boundNames(pieces: readonly Piece[]): Set<string> {
  return new Set(
    pieces.flatMap((piece) => piece.uses).filter((use) => use.action === "bind").map((use) => use.name),
  );
}

export function splitPieces(parse: Parse, cell: Cell, source: string): Piece[] {
  const pieces: Piece[] = [];
  const add = (lead: string, code: string, quiet: boolean) => {
    const paragraphs = `\n${lead.replace(/^[ \t]+/gm, "")}`.split(/\n\s*\n/);
    paragraphs.forEach((paragraph, at) => {
      const text = (at === paragraphs.length - 1 ? paragraph + code : paragraph).trim();
      if (text) pieces.push(Object.assign(new Piece(parse, cell, text), { gap: at > 0, quiet }));
    });
  };
  let done = 0;
  parse(source).children.forEach((statement, at, all) => {
    const lineEnd = `${source}\n`.indexOf("\n", statement.end);
    const end = Math.min(lineEnd, all[at + 1]?.start ?? lineEnd);
    const rest = source.slice(statement.end, end);
    add(
      source.slice(done, statement.start),
      statement.text + rest.replace(/^\s*;(\s*\\$)?/, ""),
      /^\s*;/.test(rest),
    );
    done = end === lineEnd ? end + 1 : end;
  });
  add(source.slice(done), "", false);
  return pieces;
}

/** The pieces as source. Indenting leaves the inside of strings alone, but for docstrings if those may move. */
export function joinPieces(pieces: readonly Piece[], indent = "", movesDocstrings = false): string {
  return pieces.map((piece, at) => {
    const before = pieces[at - 1];
    // Cells of one line each read as one paragraph.
    const isLine = (place: number) =>
      !pieces[place].text.includes("\n") &&
      [-1, 1].every((side) => pieces[place + side]?.cell !== pieces[place].cell);
    const startsCell = before && piece.cell !== before.cell && !(isLine(at) && isLine(at - 1));
    const gap = before && (piece.gap || startsCell || before.definition);
    return (gap ? "\n" : "") + (indent ? indented(piece, indent, movesDocstrings) : piece.text);
  }).join("\n");
}

/** A compound statement. */
export function block(header: string, body: readonly Piece[]): string {
  const filler = body.some((piece) => piece.node) ? [] : [`${INDENT}pass`];
  return [header, joinPieces(body, INDENT), ...filler].filter(Boolean).join("\n");
}

function indented(piece: Piece, indent: string, movesDocstrings: boolean): string {
  const strings = piece.nodes("string").filter((node) => !(movesDocstrings && isDocstring(node)));
  return piece.text.replace(
    /(?<=^|\n)(?=[^\n])/g,
    (_, at: number) => strings.some(({ start, end }) => start < at && at < end) ? "" : indent,
  );
}

function isDocstring(string: SyntaxNode): boolean {
  return string.outer.type === "expression_statement";
}
