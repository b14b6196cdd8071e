import { UserError } from "../../support/errors.ts";
import { cellListsOf } from "./cell_spans.ts";
import type { CellChange, Editor } from "./editor.ts";
import type { Decoded } from "../../support/encoding.ts";
import { outputToFormat3 } from "./format3.ts";
import { parseCell } from "./ipynb.ts";
import { childrenOf, member } from "./json_spans.ts";
import {
  metadataValue,
  render,
  styleOf,
  withChild,
  withMember,
  withMetadata,
  withoutChild,
} from "./json_splice.ts";
import { type Fields, isJsonMime, linesOf, stringsOf } from "../../support/json_values.ts";
import type { Cell, CellOutput, Contents } from "./notebook.ts";

export const NEW_IPYNB = `${
  JSON.stringify(
    {
      cells: [],
      metadata: { kernelspec: { display_name: "Python 3", language: "python", name: "python3" } },
      nbformat: 4,
      nbformat_minor: 5,
    },
    null,
    1,
  )
}\n`;

/** `path` only names the file in a refusal. */
export function ipynbEditor(path: string, file: Decoded, { cells, version = [4, 0] }: Contents): Editor {
  const [{ text }, style] = [file, styleOf(file)];
  const isFormat3 = version[0] === 3;
  const lists = cellListsOf(text).map((list) => ({
    ...list,
    children: list.cells,
    depth: isFormat3 ? 3 : 1,
  }));
  const places = lists.flatMap((list) => list.cells.map((span, position) => ({ list, position, span })));
  const cellTexts = () => places.map(({ span }) => text.slice(span.start, span.end));
  const withCellTexts = (texts: string[]) =>
    [
      text.slice(0, places.at(0)?.span.start),
      ...places.flatMap((
        { span },
        index,
      ) => [texts[index], text.slice(span.end, places[index + 1]?.span.start)]),
    ].join("");
  return {
    cellTexts,
    withCellTexts,
    change(changes) {
      const texts = cellTexts();
      for (const [index, { retag, ...change }] of changes) {
        const depth = places[index].list.depth + 1;
        const { type = cells[index].type } = change;
        const fields = fieldsFor({ ...change, type }, cells[index], texts[index], isFormat3);
        for (const [key, value] of Object.entries(fields)) {
          texts[index] = withMember(texts[index], depth, key, value, style);
        }
        if (!retag) continue;
        const stored = stringsOf(metadataValue(texts[index], "tags"));
        const tags = retag(stored);
        if (tags.join() === stored.join()) continue;
        texts[index] = withMetadata(texts[index], depth, "tags", tags.length ? tags : undefined, style);
      }
      const readBack = (cell: Cell) =>
        changes.has(cell.index) ? parseCell(path, texts[cell.index], cell.index) : cell;
      return { text: withCellTexts(texts), cells: isFormat3 ? undefined : cells.map(readBack) };
    },
    insert(index, cell) {
      const { list, position } = places[index] ?? { list: lists.at(-1), position: -1 };
      if (!list) {
        throw new UserError("The notebook has no worksheet.", "Insert the cell into a new notebook.");
      }
      const id = version[0] === 4 && version[1] >= 5 ? unusedId(cells) : undefined;
      const fields = { ...fieldsFor(cell, undefined, "{}", isFormat3), id, metadata: {} };
      return withChild(text, list, position, render(fields, list.depth + 1, style), style);
    },
    remove: (index) => withoutChild(text, places[index].list, places[index].position),
  };
}

/** The members to set or, where undefined, to remove. `stored` is the old cell's text. */
function fieldsFor(
  change: CellChange & Pick<Cell, "type">,
  old: Cell | undefined,
  stored: string,
  isFormat3: boolean,
): Fields {
  const members = childrenOf(stored, 0);
  const { type } = change;
  const [sourceKey, countKey] = isFormat3
    ? [type === "code" ? "input" : "source", "prompt_number"]
    : ["source", "execution_count"];
  const noCount = isFormat3 ? undefined : null;
  const fields: Fields = {};
  // Format 3's heading cells read as Markdown, so a new source makes them that.
  const isRetyped = type !== old?.type ||
    (change.source !== undefined && member(members, "level") && isFormat3);
  if (isRetyped) {
    const isCode = type === "code";
    Object.assign(fields, { cell_type: type, outputs: isCode ? [] : undefined });
    fields[countKey] = isCode ? noCount : undefined;
    if (isCode) fields.attachments = undefined;
    if (isFormat3) {
      Object.assign(fields, { input: undefined, source: undefined, level: undefined, collapsed: undefined });
      fields.language = isCode ? "python" : undefined;
    }
  }
  if (isRetyped || (change.source !== undefined && change.source !== old?.source)) {
    const before = member(members, sourceKey);
    const spelling = before ? stored.slice(before.start, before.end) : "";
    const source = (change.source ?? old?.source ?? "").replaceAll(
      "\n",
      /[^\\]\\r\\n/.test(spelling) ? "\r\n" : "\n",
    );
    fields[sourceKey] = spelling.startsWith('"') ? source : linesOf(source);
  }
  if (change.executionCount !== undefined) fields[countKey] = change.executionCount ?? noCount;
  if (change.outputs) {
    const outputs = change.outputs.map(storedOutput);
    fields.outputs = isFormat3 ? outputs.map(outputToFormat3) : outputs;
  }
  return fields;
}

/** Text goes into lists of lines wherever nbformat puts it there. */
function storedOutput(output: CellOutput): Fields {
  if (output.output_type === "stream") return { ...output, text: linesOf(output.text) };
  if (output.output_type === "error") return output;
  const data = Object.entries(output.data).map(([mime, value]) => {
    const isText = /^text\/|^application\/javascript$|^image\/svg\+xml$/.test(mime);
    if (typeof value === "string") return [mime, isText ? linesOf(value) : value];
    return [mime, isJsonMime(mime) ? value : JSON.stringify(value)];
  });
  return { ...output, data: Object.fromEntries(data) };
}

function unusedId(cells: Cell[]): string {
  const id = crypto.randomUUID().slice(0, 8);
  return cells.some((cell) => cell.id === id) ? unusedId(cells) : id;
}
