import { writeAtomically } from "../../support/atomic_write.ts";
import { encode } from "../../support/encoding.ts";
import { UserError } from "../../support/errors.ts";
import { IS_WINDOWS, statOf, typedPath } from "../../support/paths.ts";
import { fileHolds } from "./bytes.ts";
import { NEW_IPYNB } from "./edit_ipynb.ts";
import { matchCells } from "./match_cells.ts";
import type { Contents } from "./notebook.ts";
import { isPythonFile, parseBytes, parseNotebook, readBytes } from "./read.ts";
import { Revision } from "./revision.ts";
import { withoutEdit } from "./undo.ts";

export interface Edit {
  /** The notebook after it. */
  revision: Revision;
  /** What was done: `Deleted cell 3.` */
  summary: string;
  /** The summary, with the lines that were removed. */
  detailed?: string;
}

const ATTEMPTS = 20;
/** How many edits can be undone, and how many characters of old notebooks are kept for that. */
const [MOST_EDITS, MOST_CHARACTERS] = [1000, 100e6];

class SavedMeanwhile extends UserError {
  constructor(path: string) {
    super(
      `Another program saved ${typedPath(path)} during the edit, so the edit was not made.`,
      "Look at the notebook again, then repeat the edit.",
    );
  }
}

/** A notebook file that others may change at any time. */
export class NotebookDocument {
  #latest?: { revision: Revision; bytes: Uint8Array };
  /** What the file looked like when it was last read. */
  #stamp?: string;
  #isSettled = false;
  /** It is in use, and has had no file so far. */
  #isUnwritten = false;
  readonly #history: (Edit & { before: Revision })[] = [];

  /** `onRead` is told of each revision that is read from the file. */
  constructor(readonly path: string, readonly onRead?: (revision: Revision) => void) {}

  /** With `create`, a missing or empty file reads as a notebook without cells, and the first edit writes it. */
  read({ create = false } = {}): Revision {
    const stat = statOf(this.path);
    const stamp = stampOf(stat);
    if (this.#latest && this.#isSettled && stamp === this.#stamp) return this.#latest.revision;
    const isNew = (create || this.#isUnwritten) && (!stat || (stat.isFile && stat.size === 0));
    this.#isUnwritten &&= isNew;
    const isSettled = !isNew && hasSettled(stat);
    if (isNew || !stat?.isFile || !this.#latest?.bytes.length || !fileHolds(this.path, this.#latest.bytes)) {
      const bytes = isNew ? new Uint8Array() : readBytes(this.path);
      this.#latest = { bytes, revision: isNew ? blankAt(this.path) : this.#parse(bytes) };
      this.onRead?.(this.#latest.revision);
    }
    [this.#stamp, this.#isSettled] = [stamp, isSettled];
    return this.#latest.revision;
  }

  /** Until its file is written, it reads as a notebook without cells. */
  allowMissing(): void {
    this.read({ create: true });
    this.#isUnwritten = !statOf(this.path)?.size;
  }

  /** The notebook as it is or, while its file is missing or broken, as it last was. */
  lastRead(): Revision {
    try {
      return this.read();
    } catch (error) {
      if (this.#latest) return this.#latest.revision;
      throw error;
    }
  }

  /** Saves an edit, which `undo` can take back. It reads and writes without a pause, so edits never mix. */
  edit(makeEdit: (revision: Revision) => Edit, options?: { create: boolean }): Edit {
    const edit = this.update((before) => ({ ...makeEdit(before), before }), options);
    if (edit.revision.file.text !== edit.before.file.text) this.#history.push(edit);
    const size = () => this.#history.reduce((sum, { before }) => sum + before.file.text.length, 0);
    while (this.#history.length > (size() > MOST_CHARACTERS ? 1 : MOST_EDITS)) this.#history.shift();
    return edit;
  }

  /** Gives the notebook before and after, and the edit that was `undone`. */
  undo(): { before: Revision; revision: Revision; undone: Edit } {
    const last = this.#history.at(-1);
    if (!last) {
      throw new UserError("There is no edit to undo.", "Only this server's own edits can be taken back.");
    }
    const done = this.update((now) => ({
      before: now,
      revision: withoutEdit(now, last.before, last.revision),
    }));
    this.#history.pop();
    return { ...done, undone: last };
  }

  /** Saves a new revision of the notebook as it is now, and starts again if another program saves it first. */
  update<Done extends { revision: Revision }>(
    revise: (revision: Revision) => Done,
    options?: { create: boolean },
  ): Done {
    for (let attempt = 1;; attempt++) {
      const before = this.read(options);
      const done = revise(before);
      try {
        if (done.revision.file.text !== before.file.text) this.#write(done.revision);
        return done;
      } catch (error) {
        if (!(error instanceof SavedMeanwhile) || attempt === ATTEMPTS) throw error;
      }
    }
  }

  #parse(bytes: Uint8Array): Revision {
    const old = this.#latest?.revision;
    const { file, contents } = parseBytes(this.path, bytes);
    const matches = matchCells(old?.notebook.cells ?? [], contents.cells);
    return new Revision(
      this.path,
      file,
      contents,
      matches.map((index) => old?.keys[index ?? -1] ?? Symbol()),
    );
  }

  #write(revision: Revision): void {
    if (((statOf(this.path)?.mode ?? 0o222) & 0o222) === 0) {
      throw new UserError(`${typedPath(this.path)} is read-only.`, "Make it writable, or work on a copy.");
    }
    const bytes = encode(revision.file);
    let lock: Deno.FsFile | undefined;
    // A young file can be saved again and keep its stamp, so its bytes must tell.
    const young = this.#isSettled ? undefined : this.#latest?.bytes;
    this.#isSettled = false;
    try {
      writeAtomically(this.path, bytes, () => {
        lock = lockOf(this.path);
        const isSavedSince = stampOf(statOf(this.path)) !== this.#stamp ||
          !!young?.length && !fileHolds(this.path, young);
        if (isSavedSince) throw new SavedMeanwhile(this.path);
      });
    } finally {
      release(lock);
    }
    this.#latest = { revision, bytes };
  }
}

function blankAt(path: string): Revision {
  if (!/\.(ipynb|py)$/i.test(path)) {
    throw new UserError(
      `${typedPath(path)} is not a notebook's name.`,
      "End a new notebook's name with .ipynb or .py.",
    );
  }
  const text = isPythonFile(path) ? "" : NEW_IPYNB;
  const contents: Contents = text
    ? parseNotebook(path, text)
    : { format: "percent", language: "python", cells: [] };
  return new Revision(path, { text }, contents, []);
}

/** Keeps two servers from both finding the file unchanged and both replacing it, where the system has locks. */
function lockOf(path: string): Deno.FsFile | undefined {
  let file: Deno.FsFile | undefined;
  try {
    // On Windows a lock would stop the rename too.
    file = IS_WINDOWS ? undefined : Deno.openSync(path);
    file?.lockSync(true);
  } catch {
    // A new file, or a file system without locks.
  }
  return file;
}

/** To close the replaced file makes the system free its blocks, which can wait until after the reply. */
function release(lock?: Deno.FsFile): void {
  try {
    lock?.unlockSync();
  } catch {
    // It was never locked.
  }
  if (lock) setTimeout(() => lock.close());
}

/** File times are coarse, down to two seconds where they are whole: a young file may change again and keep its time. */
function hasSettled(stat?: Deno.FileInfo): boolean {
  const changed = Number(stat?.ctime ?? stat?.mtime);
  return Date.now() - changed > (changed % 1000 === 0 ? 2000 : 50);
}

function stampOf(stat?: Deno.FileInfo): string {
  return `${stat?.ino} ${stat?.size} ${stat?.mtime?.getTime()} ${stat?.ctime?.getTime()}`;
}
