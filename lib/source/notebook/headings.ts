import { Lexer, type MarkedToken, type Token } from "marked";
import { shorten } from "../../support/text.ts";
import { withoutBase64 } from "./base64.ts";
import type { Cell } from "./notebook.ts";

export interface Heading {
  cell: Cell;
  level: number;
  /** As written, with its Markdown but without HTML tags. */
  title: string;
  /** The title's words alone. */
  plainTitle: string;
  /** Words stand above it in its cell, and they belong to the section before. */
  followsText: boolean;
  /** The plain text of each paragraph and list item below it, up to the next heading or code cell. */
  prose: string[];
}

/** Markdown's and HTML's headings in the Markdown cells among `cells`. */
export function headingsOf(cells: readonly Cell[]): Heading[] {
  const headings: Heading[] = [];
  let prose: string[] = [];
  for (const cell of cells) {
    if (cell.type === "code") prose = [];
    let followsText = false;
    for (const { level, text } of cell.type === "markdown" ? blocksOf(cell.source) : []) {
      const title = shorten(withoutTags(text), 200);
      if (!title) continue;
      if (level) {
        headings.push({ cell, level, title, plainTitle: plainText(title), followsText, prose: prose = [] });
      } else prose.push(plainText(text));
      followsText ||= /[\p{L}\p{N}]/u.test(title);
    }
  }
  return headings;
}

/** A level of 0 is prose. */
function blocksOf(source: string): { level: number; text: string }[] {
  // The lexer recurses for each level of a quote or list, and a line's length bounds their depth.
  const bounded = withoutBase64(source).replace(/^(.{1000}).+/gm, "$1");
  // CommonMark lets an HTML tag swallow the heading on the next line, as in `<a name="x"></a>`. Authors mean the heading.
  const spaced = bounded.replace(/>[ \t]*\n(?=#)/g, ">\n\n");
  return (new Lexer().blockTokens(spaced) as MarkedToken[]).flatMap((token) => {
    if (token.type === "heading") return { level: token.depth, text: token.text };
    if (token.type === "list") return token.items.map(({ text }) => ({ level: 0, text }));
    if (token.type === "html" && /^\s*<(style|script)\b/i.test(token.text)) return [];
    if (!["paragraph", "html", "blockquote"].includes(token.type) || !("text" in token)) return [];
    // The pieces are prose, a level, a title, prose again, and so on.
    return token.text.split(/<h([1-6])(?:\s[^<>]*)?>([^]{0,1000}?)(?:<\/h\d>|$)/i).flatMap((
      text,
      at,
      pieces,
    ) => at % 3 === 1 ? [] : { level: at % 3 ? Number(pieces[at - 1]) : 0, text });
  });
}

function withoutTags(text: string): string {
  return text.replace(/<\/?[a-z!][^<>]*>/gi, "").replace(/\s+/g, " ").trim();
}

function plainText(markdown: string): string {
  const wordsOf = (token: Token): string =>
    "tokens" in token && token.tokens
      ? token.tokens.map(wordsOf).join("")
      : "text" in token
      ? token.text
      : "";
  // Inline Markdown can take quadratic time to read.
  return Lexer.lexInline(shorten(withoutTags(markdown), 2000)).map(wordsOf).join("").trim();
}
