import { cellSpansOf } from "./cell_spans.ts";
import { decode } from "../../support/encoding.ts";
import { childrenOf, member } from "./json_spans.ts";
import { parseMarkdown } from "./markdown.ts";
import type { Notebook } from "./notebook.ts";
import { layoutOf } from "./percent.ts";
import { readBytes } from "./read.ts";

/** For each cell, the line of the file (from 1) that holds each line of `source.split("\n")`. */
export function sourceLines(notebook: Notebook): number[][] {
  const { text } = decode(readBytes(notebook.path));
  if (notebook.format === "markdown") {
    const { firstLines } = parseMarkdown(notebook.path, text);
    return notebook.cells.map(({ index, source }) =>
      source.split("\n").map((_, at) => firstLines[index] + at)
    );
  }
  const stored = notebook.format === "ipynb" ? linesInJson(text) : linesInPython(text);
  return notebook.cells.map(({ index, source }) => {
    const lines = stored[index] ?? [];
    return source.split("\n").map((_, line) => lines[line] ?? lines.at(-1) ?? 1);
  });
}

function linesInPython(text: string): number[][] {
  return layoutOf(text).blocks.map(({ start, body: [from, to] }) =>
    from < to ? Array.from({ length: to - from }, (_, line) => from + line + 1) : [start + 1]
  );
}

function linesInJson(text: string): number[][] {
  let [line, nextBreak] = [1, text.indexOf("\n")];
  // Asked only for offsets that rise.
  const lineAt = (offset: number) => {
    for (; nextBreak !== -1 && nextBreak < offset; nextBreak = text.indexOf("\n", nextBreak + 1)) line++;
    return line;
  };
  return cellSpansOf(text).map((cell) => {
    const members = childrenOf(text, cell.start);
    const source = member(members, "input") ?? member(members, "source") ?? cell;
    const pieces = text[source.start] === "[" ? childrenOf(text, source.start) : [source];
    const lines = [lineAt((pieces[0] ?? source).start)];
    pieces.forEach(({ start, end }, at) => {
      if (text[start] !== '"') return;
      const [, ...following] = (JSON.parse(text.slice(start, end)) as string).split(/\r\n?|\n/);
      following.forEach((rest, number) => {
        const startsNextPiece = rest === "" && number === following.length - 1 && at + 1 < pieces.length;
        lines.push(lineAt(startsNextPiece ? pieces[at + 1].start : start));
      });
    });
    return lines;
  });
}
