import { UserError } from "../../support/errors.ts";
import type { CellChange, Editor, NewCell } from "./editor.ts";
import type { Decoded } from "../../support/encoding.ts";
import type { Contents } from "./notebook.ts";
import { isDatabricks, layoutOf, storedForm } from "./percent.ts";

const TYPE_MARK = { code: "", markdown: " [markdown]", raw: " [raw]" };

/** A Python file stores no outputs, so changes to those are dropped. */
export function percentEditor({ text }: Decoded, { cells }: Contents): Editor {
  const { lines, header, blocks } = layoutOf(text);
  const newline = /\r\n?|\n/.exec(text)?.[0] ?? "\n";
  const plainMarker = isDatabricks(header) ? "# COMMAND ----------" : "# %%";
  const markerOf = (type: NewCell["type"]) =>
    plainMarker + (isDatabricks(header) && type === "markdown" ? "" : TYPE_MARK[type]) + newline;
  const ended = (piece: string) => piece === "" || /[\r\n]$/.test(piece) ? piece : piece + newline;
  const bodyOf = ({ type, source }: NewCell, marker?: string) =>
    ended(storedForm(type, source, header, marker).replaceAll("\n", newline));
  const between = (from: number, to?: number) => lines.slice(from, to).join("");
  return {
    cellTexts: () => blocks.map(({ start, body }) => between(start, body[1])),
    withCellTexts: (texts) =>
      between(0, blocks.at(0)?.start) + blocks.map(({ start, body, end }, index) => {
        if (texts[index] === between(start, body[1])) return between(start, end);
        const needsMarker = index > 0 && !layoutOf(texts[index]).blocks[0]?.hasMarker;
        return (needsMarker ? markerOf("code") : "") + ended(texts[index]) + between(body[1], end);
      }).join(""),
    change(changes) {
      const edited = [...lines];
      for (const [index, change] of [...changes].sort(([a], [b]) => b - a)) {
        const { type = cells[index].type, source = cells[index].source, retag } = change;
        if (type === cells[index].type && source === cells[index].source && !retag) continue;
        const { start, hasMarker, body: [from, to] } = blocks[index];
        let marker = hasMarker ? ended(lines[start]) : "";
        if (type !== cells[index].type) {
          marker = /^#\s*%%/.test(marker)
            ? marker.replace(/ *\[(markdown|md|raw)\]/, "").replace(/%%+/, `$&${TYPE_MARK[type]}`)
            : markerOf(type);
        }
        if (retag) marker = retagged(marker, retag, markerOf(type));
        const gap = between(hasMarker ? start + 1 : start, from);
        edited.splice(
          start,
          to - start,
          (marker || (source.trim() ? "" : markerOf(type))) + gap,
          bodyOf({ type, source }, marker),
        );
      }
      return { text: edited.join("") };
    },
    insert(index, cell) {
      const [added, next] = [markerOf(cell.type) + bodyOf(cell), blocks[index]];
      if (!next) return ended(text) + (text.trim() ? newline : "") + added;
      return between(0, next.start) + added + newline + (next.hasMarker ? "" : markerOf("code")) +
        between(next.start);
    },
    remove(index) {
      // An empty file is no notebook, so the only cell leaves its marker, and the edit is refused.
      if (blocks.length === 1) return between(0, blocks[0].start) || markerOf("code") + newline;
      const isLast = index === blocks.length - 1;
      return isLast
        ? between(0, blocks[index - 1].body[1])
        : between(0, blocks[index].start) + between(blocks[index].end);
    },
  };
}

/** Tags stand on a cell's marker line, as Jupytext writes them. `newMarker` is for a cell that has none. */
function retagged(marker: string, retag: Required<CellChange>["retag"], newMarker: string): string {
  const [written = "", list = ""] = / ?\btags=\[(.*?)\]/.exec(marker) ?? [];
  const stored = [...list.matchAll(/["'](.*?)["']/g)].map(([, tag]) => tag);
  const tags = retag(stored);
  if (tags.join() === stored.join()) return marker;
  if (!/^#\s*%%/.test(marker || newMarker)) {
    throw new UserError(
      "Only a cell that starts with `# %%` can hold tags.",
      "Convert the file with Jupytext.",
    );
  }
  const text = tags.length ? ` tags=[${tags.map((tag) => `"${tag}"`).join(", ")}]` : "";
  return (marker || newMarker).replace(written || /(?=[\r\n])/, () => text);
}
