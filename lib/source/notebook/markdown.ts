// Markdown files as notebooks: Jupytext's own, MyST and Quarto.
import { words } from "../../support/text.ts";
import { cellMagicOf, isSwitchedOff, kernelspecField, tagsIn } from "./jupytext.ts";
import type { Cell, Contents } from "./notebook.ts";
import { tagsOf } from "./tags.ts";
import { refuseMergeConflict, refuseTooManyCells, unreadable } from "./unreadable.ts";

const FRONT_MATTER = /^---\n[^]*?\n---(\n|$)/;
/** A fenced block, one of Jupytext's regions, or a break between two Markdown cells. */
const BLOCK =
  /^(?<fence>`{3,}|~{3,})(?<info>.*)\n(?<body>[^]*?)(?:^\k<fence>[`~]*[ \t]*$|(?![^]))|^<!-- *#(?<region>region|markdown|md|raw).*-->\n(?<text>[^]*?)(?:^<!-- *#end\k<region> *-->|(?![^]))|^\+\+\+.*|\n\n(?=\n)/gm;
/** Jupytext runs a plain fenced block in these languages. */
const LANGUAGES = words(`r bash sh python python2 python3 coconut javascript js perl html latex markdown pypy
  ruby script svg matlab octave idl robotframework sas spark sql cython haskell tcl gnuplot julia`);

/** `at` is where the source starts in the text. */
type Found = Pick<Cell, "type" | "source" | "tags"> & { at: number };
type FenceReader = (info: string, body: string, language: string) => Omit<Found, "at"> | undefined;

const jupytextCell: FenceReader = (info, body, language) => {
  const [name] = info.split(" ");
  if (!LANGUAGES.has(name.toLowerCase()) || info.includes(".noeval")) return;
  const magic = name.toLowerCase() === language ? "" : cellMagicOf(info, name);
  return { type: isSwitchedOff(info) ? "raw" : "code", source: magic + body, tags: tagsIn(info) };
};

const mystCell: FenceReader = (info, body) => {
  const type = info.startsWith("{code-cell}") ? "code" : info.startsWith("{raw-cell}") ? "raw" : undefined;
  const options = /^---\n[^]*?\n---(\n|$)|^(:.*(\n|$))+/.exec(body)?.[0] ?? "";
  const loaded = /^:?load: *(.+)/m.exec(options)?.[1];
  const source = loaded ? `%run -i ${loaded}` : body.slice(options.length).replace(/^\n/, "");
  return type && { type, source, tags: tagsIn(options) };
};

const quartoCell: FenceReader = (info, body, language) => {
  const name = /^\{(\w+)/.exec(info)?.[1] ?? "";
  if (!LANGUAGES.has(name)) return;
  const options = /^(# ?\|.*(\n|$))*/.exec(body)?.[0] ?? "";
  const tags = [
    ...tagsIn(options.replace(/^# ?\|/gm, "")),
    .../\| *eval: *false/.test(options) ? ["skip-execution"] : [],
    .../\| *error: *true/.test(options) ? ["raises-exception"] : [],
  ];
  const magic = name === language ? "" : cellMagicOf("", name);
  return { type: "code", source: magic + body.slice(options.length), tags };
};

/** `path` names the file in a refusal, and its ending tells Quarto. */
export function parseMarkdown(path: string, saved: string): Contents & { firstLines: number[] } {
  refuseMergeConflict(path, saved);
  const text = saved.replace(/\r\n?/g, "\n");
  const header = FRONT_MATTER.exec(text)?.[0] ?? "";
  const isQuarto = /\.qmd$/i.test(path);
  const readFence = isQuarto ? quartoCell : /^```+\{code-cell\}/m.test(text) ? mystCell : jupytextCell;
  const language = kernelspecField(header, "language")?.toLowerCase().replace(/.*python.*/, "python") ??
    (/^```+ *\{?python/m.test(text) ? undefined : /^```+\{(r|julia)\b/m.exec(text)?.[1]) ?? "python";
  const found = cellsIn(text, header.length, readFence, language);
  if (!found.some(({ type }) => type === "code")) {
    throw unreadable(path, "is Markdown with no code cell", "Give a Jupytext, MyST or Quarto notebook.");
  }
  refuseTooManyCells(path, found.length);
  let line = 1;
  return {
    format: "markdown",
    language,
    kernelName: kernelspecField(header, "name") ?? /^jupyter: *["']?([\w.+-]+)/m.exec(header)?.[1],
    cells: found.map(({ type, source, tags }, index) => (
      { index, type, source, executionCount: null, tags: tagsOf(tags, source), outputs: [] }
    )),
    firstLines: found.map(({ at }, index) =>
      line += text.slice(found[index - 1]?.at, at).split("\n").length - 1
    ),
  };
}

function cellsIn(text: string, start: number, readFence: FenceReader, language: string): Found[] {
  const found: Found[] = [];
  let from = start;
  const addProse = (to: number) => {
    const source = text.slice(from, to).replace(/^\n+/, "").trimEnd();
    if (source) found.push({ type: "markdown", source, tags: [], at: text.indexOf(source, from) });
  };
  for (const { 0: whole, index, groups = {} } of text.slice(start).matchAll(BLOCK)) {
    const body = (groups.body ?? groups.text ?? "").replace(/\n$/, "");
    const cell: ReturnType<FenceReader> = groups.fence
      ? readFence(groups.fence[0] === "`" ? groups.info.trim() : "", body, language)
      : groups.region
      ? { type: groups.region === "raw" ? "raw" : "markdown", source: body, tags: [] }
      : undefined;
    const isBreak = !groups.fence && readFence === (whole[0] === "+" ? mystCell : jupytextCell);
    if (!cell && !isBreak) continue;
    addProse(start + index);
    from = start + index + whole.length;
    // Options are cut from the top of a body and a magic is put there, so its lines are counted from the end.
    const extraLines = cell ? cell.source.split("\n").length - body.split("\n").length : 0;
    const skipped = whole.split("\n").slice(0, 1 - extraLines).map((line) => `${line}\n`).join("");
    if (cell) found.push({ ...cell, at: start + index + skipped.length });
  }
  addProse(text.length);
  return found;
}

/** Whether a Markdown file says in its front matter that it is a notebook. */
export function namesJupyter(text: string): boolean {
  return /^(jupyter|jupytext|kernelspec):/m.test(FRONT_MATTER.exec(text.replaceAll("\r\n", "\n"))?.[0] ?? "");
}
