// Mends of a notebook's surroundings. They change a copy of its code in memory, which is then run and packaged like any other.
import { type Cell, type Notebook, runnableCells } from "../../notebook/notebook.ts";
import { partAt, partsOf } from "../parts.ts";
import { splitIPython } from "../syntax/ipython.ts";
import { logicalLines } from "../syntax/logical_lines.ts";
import { withoutColab } from "./colab.ts";
import type { Mend } from "./mend.ts";
import { type PathRule, withPaths } from "./paths.ts";

export function mendsAt(notebook: Notebook, cell: Cell, mends: readonly Mend[]): Mend[] {
  return mends.filter(({ part }) => !part || part === partAt(partsOf(notebook), cell.index)?.name);
}

export function pathRules(mends: readonly Mend[]): PathRule[] {
  return mends.flatMap((mend) => mend.kind === "path" ? mend : []);
}

export function mended(notebook: Notebook, mends: readonly Mend[] = []): Notebook {
  if (!mends.length) return notebook;
  const runnable = runnableCells(notebook);
  const code = runnable.map(({ source }) => source).join("\n");
  const opened = new Set<string | undefined>();
  const cells = notebook.cells.map((cell) => {
    if (!runnable.includes(cell)) return cell;
    const [own, part] = [mendsAt(notebook, cell, mends), partAt(partsOf(notebook), cell.index)?.name];
    const colab = own.findLast((mend) => mend.kind === "colab");
    const plain = colab?.kind === "colab" ? withoutColab(cell.source, colab.uploads, code) : cell.source;
    const source = withPaths(plain, pathRules(own));
    const prepared = opened.has(part) ? undefined : withOpening(source, openingLines(own));
    if (prepared !== undefined) opened.add(part);
    return { ...cell, source: prepared ?? source };
  });
  return { ...notebook, cells };
}

function openingLines(mends: Mend[]): string[] {
  const paths = (kind: Mend["kind"]) =>
    mends.flatMap((mend) => mend.kind === kind && "path" in mend ? JSON.stringify(mend.path) : []);
  const [folders, modules] = [paths("folder"), paths("module_path")];
  return [
    ...folders.length ? ["import pathlib"] : [],
    ...modules.length ? ["import sys"] : [],
    ...folders.map((path) => `pathlib.Path(${path}).mkdir(parents=True, exist_ok=True)`),
    ...modules.map((path) => `sys.path.insert(0, ${path})`),
  ];
}

/** `source` with `lines` before its first statement. Undefined for a cell that cannot take Python there. */
function withOpening(source: string, lines: string[]): string | undefined {
  const { cellMagics, escapes } = splitIPython(source);
  const first = [...logicalLines(source)].find(({ start }) =>
    !/^(%%|from __future__)/.test(source.slice(start))
  );
  // A magic without its `%` must be alone in its cell.
  const isBareMagic = first && escapes.length > 0 && !/[%!?]/.test(source.slice(first.start));
  if (!first || isBareMagic || cellMagics.some(({ body }) => body !== "python")) return undefined;
  return source.slice(0, first.start) + lines.map((line) => `${line}\n${first.indent}`).join("") +
    source.slice(first.start);
}
