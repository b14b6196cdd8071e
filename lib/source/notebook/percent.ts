// Python files as notebooks: the `# %%` cells of Jupytext, VS Code and Spyder, and their older kin.
import { linesOf } from "../../support/json_values.ts";
import {
  cellMagicOf,
  isActive,
  isSwitchedOff,
  kernelspecField,
  tagsIn,
  withMagicsCommented,
  withMagicsRestored,
} from "./jupytext.ts";
import type { Cell, Contents } from "./notebook.ts";
import { tagsOf } from "./tags.ts";
import { refuseMergeConflict, refuseTooManyCells } from "./unreadable.ts";

const MARKER = /^#[ \t]*(%%+(\s|$)|In ?\[([\d *]*|None)\]:?\s*$|<(code|markdown)cell>|COMMAND -{10})/;
const HEADER =
  /^(#!.*\n)?(#.*coding[:=].*\n)?# ---\s*\n(#.*\n)*?# ---\s*\n|^# Databricks notebook source\s*\n/;

/** Jupytext's light format opens a cell with `# +` and closes it with `# -`. */
const LIGHT_MARKER = /^# (\+(\s|$)|-\s*$)/;

const DATABRICKS_PROSE = /^(# DBTITLE.*\n)?# MAGIC %md(-sandbox)?(\s|$)/;
/** How Databricks starts a cell, and how IPython says the same. */
const DATABRICKS_MAGICS = [["%run ", "%run -i "], ["%sh\n", "%%sh\n"], ["%sh ", "%%sh \n"], [
  "%sql\n",
  "%%sql\n",
], ["%python\n", "# %python\n"]];

/** Where a cell lies, as numbers of lines from 0. Blank lines around its body are outside `body`. */
export interface Block {
  /** Its marker line, or its first line where it has none. */
  start: number;
  hasMarker: boolean;
  body: [start: number, end: number];
  end: number;
}

export interface Layout {
  /** With their line ends. */
  lines: string[];
  /** Jupytext's front matter, which is no cell. */
  header: string;
  blocks: Block[];
}

export function layoutOf(text: string): Layout {
  const lines = text.match(/[^\r\n]*(\r\n?|\n)|[^\r\n]+/g) ?? [];
  const front = HEADER.exec(lines.slice(0, 100).map((line) => line.replace(/\r\n?/, "\n")).join(""))?.[0] ??
    "";
  const header = /^# (jupyter:|Databricks)/m.test(front) ? front : "";
  const markers = markerLines(lines, /format_name: light/.test(header) ? LIGHT_MARKER : MARKER);
  const first = linesOf(header).length;
  const starts = markers[0] === first ? markers : [first, ...markers];
  const blocks = starts.map((start, at): Block => {
    const [hasMarker, end] = [at > 0 || markers[0] === first, starts[at + 1] ?? lines.length];
    let [from, to] = [hasMarker ? start + 1 : start, end];
    while (to > from && !lines[to - 1].trim()) to--;
    while (from < to && !lines[from].trim()) from++;
    return { start, hasMarker, body: [from, to], end };
  });
  return { lines, header, blocks: blocks.filter(({ hasMarker, body }) => hasMarker || body[0] < body[1]) };
}

/** A marker counts only between top-level statements: not in a string, in brackets or in an indented block. */
function markerLines(lines: string[], marker: RegExp): number[] {
  const markers: number[] = [];
  let [settled, depth, openQuote] = [0, 0, ""];
  lines.forEach((line, number) => {
    if (!openQuote && marker.test(line)) markers.push(number);
    else if (/^\s*[^\s#]/.test(line)) {
      const continues = /^[ \t]/.test(line) || (depth > 0 && /^[)\]}]/.test(line));
      if (continues && settled > 0 && !openQuote) markers.length = settled - 1;
      settled = markers.length + 1;
    }
    for (const [token] of line.matchAll(/\\.|"""|'''|["'#([{}\])]/g)) {
      if (openQuote) openQuote = token.startsWith(openQuote) ? "" : openQuote;
      else if (token === "#") break;
      else if (/^["']/.test(token)) openQuote = token;
      else if (token.length === 1) depth += "([{".includes(token) ? 1 : -1;
    }
    if (openQuote.length === 1) openQuote = "";
  });
  return markers;
}

/** `path` only names the file in a refusal. */
export function parsePercent(path: string, text: string): Contents {
  refuseMergeConflict(path, text);
  const { lines, header, blocks } = layoutOf(text);
  refuseTooManyCells(path, blocks.length);
  const cells = blocks.map(({ start, hasMarker, body }, index): Cell => {
    const marker = hasMarker ? lines[start] : "";
    const stored = lines.slice(...body).join("").replace(/\r\n?/g, "\n").replace(/\n$/, "");
    const type = /\[(markdown|md)\]|<markdowncell>/.test(marker) ||
        (isDatabricks(header) && DATABRICKS_PROSE.test(stored))
      ? "markdown"
      : marker.includes("[raw]") || isSwitchedOff(marker)
      ? "raw"
      : "code";
    const source = type === "code" ? codeOf(stored, header, marker) : proseOf(stored);
    return { index, type, source, executionCount: null, tags: tagsOf(tagsIn(marker), source), outputs: [] };
  });
  return {
    format: header || blocks.some((block) => block.hasMarker) ? "percent" : "script",
    language: "python",
    kernelName: kernelspecField(header, "name"),
    cells,
  };
}

/** Jupytext and Databricks turn magics into comments so that the file stays Python. Elsewhere a comment is a comment. */
function codeOf(stored: string, header: string, marker: string): string {
  if (cellMagicOf(marker) || !isActive(marker, "py")) return cellMagicOf(marker) + proseOf(stored);
  if (isDatabricks(header) && /^(# DBTITLE.*\n)?# MAGIC/.test(stored)) {
    const code = stored.replace(/^# DBTITLE.*\n|(?<=^|\n)# MAGIC ?/g, "").trimStart();
    const [theirs, ours] = DATABRICKS_MAGICS.find(([theirs]) => code.startsWith(theirs)) ?? ["", ""];
    return ours + code.slice(theirs.length);
  }
  return commentsMagics(header) ? withMagicsRestored(stored) : stored;
}

function commentsMagics(header: string): boolean {
  return header.includes("jupyter:") && !/comment_magics: false|format_name: hydrogen/.test(header);
}

export function isDatabricks(header: string): boolean {
  return header.startsWith("# Databricks");
}

function proseOf(stored: string): string {
  if (DATABRICKS_PROSE.test(stored)) {
    return stored.replace(DATABRICKS_PROSE, "").replace(/(?<=^|\n)# MAGIC ?/g, "");
  }
  return /^r?("""|''')\n?([^]*?)\n?\1$/.exec(stored)?.[2] ?? stored.replace(/(?<=^|\n)# ?/g, "");
}

/** A cell's source as the file stores it below the line `marker`. */
export function storedForm(type: Cell["type"], source: string, header: string, marker = ""): string {
  const behind = (sign: string, text: string) =>
    text && text.split("\n").map((line) => line ? `${sign} ${line}` : sign).join("\n");
  if (type === "markdown" && isDatabricks(header)) return behind("# MAGIC", `%md\n${source}`);
  const magic = cellMagicOf(marker);
  if (type !== "code" || magic || !isActive(marker, "py")) return behind("#", source.replace(magic, ""));
  if (isDatabricks(header) && /^(# )?%/.test(source)) {
    const [theirs, ours] = DATABRICKS_MAGICS.find(([, ours]) => source.startsWith(ours)) ?? ["", ""];
    return behind("# MAGIC", theirs + source.slice(ours.length));
  }
  return commentsMagics(header) ? withMagicsCommented(source) : source;
}
