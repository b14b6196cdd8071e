import { type Decoded, encode } from "../../support/encoding.ts";
import { UserError } from "../../support/errors.ts";
import { sha256 } from "../../support/hash.ts";
import { typedPath } from "../../support/paths.ts";
import { ipynbEditor } from "./edit_ipynb.ts";
import { percentEditor } from "./edit_percent.ts";
import type { CellChange, Editor, NewCell } from "./editor.ts";
import { metadataValue, styleOf, withMetadata } from "./json_splice.ts";
import type { Cell, Contents, Notebook } from "./notebook.ts";
import { identityOf, parseNotebook } from "./read.ts";

/** Names a cell for as long as its document lives, wherever the cell moves. */
export type CellKey = symbol;

export type Cells = Pick<Revision, "notebook" | "keys">;

/** A notebook's text at one moment. An edit gives a new revision and writes nothing. */
export class Revision {
  readonly notebook: Notebook;
  readonly #contents: Contents;

  /** `keys` are by cell index. */
  constructor(path: string, readonly file: Decoded, contents: Contents, readonly keys: CellKey[]) {
    this.#contents = contents;
    this.notebook = {
      ...identityOf(path),
      ...contents,
      // Seldom needed, and slower than an edit.
      get sha256() {
        return sha256(encode(file));
      },
    };
  }

  cell(key: CellKey): Cell | undefined {
    return this.notebook.cells[this.keys.indexOf(key)];
  }

  /** Each cell's own part of the file, in order. */
  cellTexts(): Map<CellKey, string> {
    return new Map(this.#editor().cellTexts().map((text, index) => [this.keys[index], text]));
  }

  /** The same cells, in the order and with the texts that are given. */
  withCellTexts(texts: Iterable<[CellKey, string]>): Revision {
    const cells = new Map(texts);
    return this.#next(this.#editor().withCellTexts([...cells.values()]), [...cells.keys()]);
  }

  /** The nth cell becomes the one that is now at `order[n]`. Each keeps its bytes. */
  reorder(order: number[]): Revision {
    const texts = [...this.cellTexts()];
    return this.withCellTexts(order.map((index) => texts[index]));
  }

  /** By cell index. */
  change(changes: Iterable<[number, CellChange]>): Revision {
    const { text, cells } = this.#editor().change(new Map(changes));
    return this.#next(text, this.keys, cells && { ...this.#contents, cells });
  }

  insert(index: number, cell: NewCell, key: CellKey = Symbol()): Revision {
    return this.#next(this.#editor().insert(index, cell), this.keys.toSpliced(index, 0, key));
  }

  remove(index: number): Revision {
    return this.#next(this.#editor().remove(index), this.keys.toSpliced(index, 1));
  }

  /** Changes one member of the notebook's own metadata, where the format has such. */
  withMetadata(key: string, change: (stored: unknown) => unknown): Revision {
    if (this.notebook.version?.[0] !== 4) return this;
    const start = this.file.text.indexOf("{");
    const top = this.file.text.slice(start);
    const changed = withMetadata(top, 0, key, change(metadataValue(top, key)), styleOf(this.file));
    return this.#next(this.file.text.slice(0, start) + changed, this.keys);
  }

  #editor(): Editor {
    const { format, path } = this.notebook;
    if (format === "ipynb") return ipynbEditor(typedPath(path), this.file, this.notebook);
    if (format === "percent" || format === "script") return percentEditor(this.file, this.notebook);
    throw new UserError(`nbproof cannot edit ${typedPath(path)}.`, "It is plain text: edit it as such.");
  }

  /** The text is parsed, unless the editor has `parsed` it, so nothing can be saved that cannot be read back. */
  #next(text: string, keys: CellKey[], parsed?: Contents): Revision {
    const { path } = this.notebook;
    if (text === this.file.text && keys === this.keys) return this;
    const contents = parsed ?? parseNotebook(path, text);
    if (contents.cells.length === keys.length) {
      return new Revision(path, { ...this.file, text }, contents, keys);
    }
    throw new UserError(
      `That edit would leave ${typedPath(path)} with ${contents.cells.length} cells, not ${keys.length}.`,
      "In a .py notebook, a cell may not start indented, hold a `# %%` line or leave a string open, and the only cell cannot be deleted.",
    );
  }
}

/** Whether they differ in nothing but outputs and metadata. */
export function hasSameCode(a: Cells, b: Cells): boolean {
  return a.keys.length === b.keys.length && a.notebook.cells.every((cell, index) => {
    const other = b.notebook.cells[index];
    return a.keys[index] === b.keys[index] && cell.source === other.source && cell.type === other.type &&
      cell.tags.join() === other.tags.join();
  });
}
