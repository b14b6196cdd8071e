import { writeAtomically } from "../support/atomic_write.ts";
import { UserError } from "../support/errors.ts";
import { sha256 } from "../support/hash.ts";
import { statOf, typedPath } from "../support/paths.ts";
import { ipynbEditor, NEW_IPYNB } from "./edit_ipynb.ts";
import { percentEditor } from "./edit_percent.ts";
import type { CellChange, Editor, NewCell } from "./editor.ts";
import { decode, type Decoded, encode } from "./encoding.ts";
import { matchCells } from "./match_cells.ts";
import type { Contents, Notebook } from "./notebook.ts";
import { identityOf, isPythonFile, parseNotebook, readBytes } from "./read.ts";

/** Names a cell for as long as its document lives, wherever the cell moves. */
export type CellKey = symbol;

/** A notebook at one moment. */
export interface Snapshot {
  notebook: Notebook;
  /** By cell index. */
  keys: CellKey[];
}

/** File times are coarse, so a file younger than this may change again and keep its time. */
const SETTLING_MS = 2000;

/** A notebook file that others may change at any time. Call `read`, then edit by that snapshot's indices. */
export class NotebookDocument {
  #state?: Snapshot & { file: Decoded };
  /** What the file looked like when it was last read, if that look can be trusted. */
  #stamp?: string;

  constructor(readonly path: string) {}

  /** With `create`, a missing or empty file reads as a notebook without cells, and the first edit writes it. */
  read({ create = false } = {}): Snapshot {
    const stat = statOf(this.path);
    if (create && (!stat || (stat.isFile && stat.size === 0))) return this.#blank();
    const stamp = `${stat?.ino} ${stat?.size} ${stat?.mtime?.getTime()} ${stat?.ctime?.getTime()}`;
    if (stamp === this.#stamp) return this.#state!;
    const isSettled = Date.now() - Number(stat?.ctime ?? stat?.mtime) > SETTLING_MS;
    const file = decode(readBytes(this.path));
    const old = this.#state;
    if (file.text === old?.file.text) old.file = file;
    else {
      const contents = parseNotebook(this.path, file.text);
      const matches = matchCells(old?.notebook.cells ?? [], contents.cells);
      this.#adopt(file, contents, matches.map((index) => index === undefined ? Symbol() : old!.keys[index]));
    }
    this.#stamp = isSettled ? stamp : undefined;
    return this.#state!;
  }

  change(changes: Map<number, CellChange>): Snapshot {
    return this.#save((editor) => editor.change(changes), this.#state!.keys);
  }

  insert(index: number, cell: NewCell): Snapshot {
    return this.#save(
      (editor) => editor.insert(index, cell),
      this.#state!.keys.toSpliced(index, 0, Symbol()),
    );
  }

  remove(index: number): Snapshot {
    return this.#save((editor) => editor.remove(index), this.#state!.keys.toSpliced(index, 1));
  }

  #save(edit: (editor: Editor) => string, keys: CellKey[]): Snapshot {
    const { file, notebook } = this.#state!;
    const text = edit((notebook.format === "ipynb" ? ipynbEditor : percentEditor)(file, notebook));
    if (text === file.text) return this.#state!;
    // Nothing is written that cannot be read back.
    const contents = parseNotebook(this.path, text);
    if (contents.cells.length !== keys.length) {
      throw new UserError(
        `That edit would leave ${
          typedPath(this.path)
        } with ${contents.cells.length} cells, not ${keys.length}.`,
        "In a .py notebook, a cell may not start indented, hold a `# %%` line or leave a string open, and the only cell cannot be deleted.",
      );
    }
    if (((statOf(this.path)?.mode ?? 0o222) & 0o222) === 0) {
      throw new UserError(`${typedPath(this.path)} is read-only.`, "Make it writable, or work on a copy.");
    }
    writeAtomically(this.path, encode({ ...file, text }));
    return this.#adopt({ ...file, text }, contents, keys);
  }

  #blank(): Snapshot {
    const file = {
      text: isPythonFile(this.path) ? "" : NEW_IPYNB,
      encoding: "utf-8",
      hasByteOrderMark: false,
    };
    const contents: Contents = file.text
      ? parseNotebook(this.path, file.text)
      : { format: "percent", language: "python", cells: [] };
    return this.#adopt(file, contents, []);
  }

  #adopt(file: Decoded, contents: Contents, keys: CellKey[]): Snapshot {
    const notebook = {
      ...identityOf(this.path),
      ...contents,
      // Seldom needed, and slower than an edit.
      get sha256() {
        return sha256(encode(file));
      },
    };
    this.#stamp = undefined;
    this.#state = { file, notebook, keys };
    return this.#state;
  }
}
