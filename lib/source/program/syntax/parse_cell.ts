import type { Parser, TreeCursor } from "web-tree-sitter";
import { pythonParser } from "../../../../wasm/python_parser.ts";
import { UserError } from "../../../support/errors.ts";
import type { CellSyntax, CellText } from "../graph.ts";
import { lineAt, SyntaxNode } from "../syntax_node.ts";
import { splitIPython } from "./ipython.ts";
import { blanked, lineEnd, logicalLines, type Span } from "./logical_lines.ts";
import { withoutNewerSyntax } from "./newer_syntax.ts";
import { optionsLength } from "./magics.ts";
import { syntaxError } from "./syntax_errors.ts";

export type ParseCell = (source: string, isAutomagic?: (name: string) => boolean) => CellSyntax;

const MAX_BRACKETS = 200;
/** A chain such as `a + b + c` is as deep as it is long, with no brackets at all. */
const MAX_TREE_DEPTH = 1000;

const STARRED_ITEM = /\*(?=\s*[[({'"])(?<=(?:[=,[:]|\b(?:in|return|yield)|^)\s*\*)/gm;

/** Loads the grammar, once, and gives a parser for IPython cells. */
export async function loadParser(): Promise<ParseCell> {
  const parser = await pythonParser();
  return (source, isAutomagic) => parseCell(parser, splitIPython(source, isAutomagic));
}

function parseCell(parser: Parser, text: CellText): CellSyntax {
  const { code, python } = text;
  const lines = [...logicalLines(python)];
  if (lines.some((line) => line.deepest > MAX_BRACKETS)) throw tooDeep();
  let parsed = parse(parser, python, 0, code);
  if (parsed.brokenAt !== undefined) {
    // The grammar trips over some line breaks inside brackets, and over a star before anything but a name.
    const plain = blanked(python, lines.flatMap((line) => line.gaps), true).replace(STARRED_ITEM, "+");
    const joined = parse(parser, withoutNewerSyntax(plain, lines.flatMap((line) => line.strings)), 0, code);
    if (joined.brokenAt === undefined) parsed = joined;
  }
  const embedded = new Map<number, SyntaxNode[]>();
  for (const [at, spans] of embeddedSpans(text)) {
    const pieces = spans.map(({ start, end }) => parse(parser, code.slice(start, end), start, code));
    embedded.set(at, pieces.filter((piece) => piece.brokenAt === undefined).map((piece) => piece.tree));
  }
  const error = syntaxError(text, lines, parsed.tree, parsed.brokenAt);
  return {
    ...text,
    tree: parsed.tree,
    embedded,
    error: error && { line: lineAt(code, error.at), reason: error.reason },
  };
}

function* embeddedSpans({ code, escapes, cellMagics }: CellText): Iterable<[number, Span[]]> {
  for (const { kind, start, end, codeStart } of escapes) {
    if (kind === "help") continue;
    yield [start, codeStart === undefined ? expansions(code, start, end) : [{ start: codeStart, end }]];
  }
  for (const { name, start, body } of cellMagics) {
    const [from, end] = [start + name.length + 2, lineEnd(code, start)];
    const setUp = { start: from + optionsLength(name, code.slice(from, end)), end };
    yield [start, body === "scoped" ? [setUp] : expansions(code, from, end)];
  }
}

/** The `$name` and `{expression}` that IPython fills in. */
function expansions(code: string, from: number, to: number): Span[] {
  return [...code.slice(from, to).matchAll(/\{\{|\$\$|\$([\p{L}_][\p{L}\w]*)|\{([^{}]+)\}/gu)]
    .filter((match) => match[1] ?? match[2])
    .map((match) => {
      const start = from + match.index + 1;
      return { start, end: start + (match[1] ?? match[2]).length };
    });
}

function parse(parser: Parser, python: string, offset: number, code: string) {
  const tree = parser.parse(python)!;
  const cursor = tree.walk();
  try {
    return copyTree(cursor, offset, code, tree.rootNode.hasError);
  } finally {
    cursor.delete();
    tree.delete();
  }
}

function copyTree(cursor: TreeCursor, offset: number, code: string, broken: boolean) {
  let brokenAt: number | undefined;
  const copy = (parent: SyntaxNode | undefined, depth: number): SyntaxNode | undefined => {
    if (depth > MAX_TREE_DEPTH) throw tooDeep();
    const [type, field] = [cursor.nodeType, cursor.currentFieldName ?? undefined];
    if (broken && (type === "ERROR" || cursor.nodeIsMissing)) brokenAt ??= offset + cursor.startIndex;
    const kept = field || type === "async" || (type === "*" && parent?.type === "except_clause");
    if (type === "comment" || type === "line_continuation" || !(kept || cursor.nodeIsNamed)) return;
    const node = new SyntaxNode(
      type,
      field,
      offset + cursor.startIndex,
      offset + cursor.endIndex,
      parent,
      code,
    );
    parent?.children.push(node);
    if (type !== "identifier" && cursor.gotoFirstChild()) {
      do copy(node, depth + 1); while (cursor.gotoNextSibling());
      cursor.gotoParent();
    }
    return node;
  };
  const tree = copy(undefined, 0)!;
  return { tree, brokenAt: broken ? brokenAt ?? offset : undefined };
}

function tooDeep(): UserError {
  return new UserError(
    `The code is past the limit of ${MAX_BRACKETS} levels of nesting (${MAX_TREE_DEPTH} links in a chain of operators or calls).`,
    "Split that expression, or move the data into a file.",
  );
}
