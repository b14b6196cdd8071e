import type { Cell } from "../../source/notebook/notebook.ts";
import { type CellKey, type Cells, hasSameCode, type Revision } from "../../source/notebook/revision.ts";
import { type Subject, subjects } from "../../source/program/effects/subjects.ts";
import type { Graph } from "../../source/program/mod.ts";
import { sha256IfFile } from "../../support/hash.ts";
import { statOf } from "../../support/paths.ts";
import type { CellModel, Code, Sightings } from "./cell_model.ts";
import type { Observation } from "./kernel.ts";
import { ParseCache } from "./parse_cache.ts";

/** Keeps the models of one notebook's cells up to date with its code, its runs and the files that those used. */
export class Models {
  readonly #parser = new ParseCache();
  readonly #seen: Sightings = { cells: new Map(), modules: new Set(), moduleEdits: 0 };
  /** What each file that a cell used looked like at the last check, by path. */
  readonly #stamps = new Map<string, string>();
  readonly #moduleHashes = new Map<string, string | null>();
  #latest?: { code: Cells; graph: Promise<Graph | undefined>; cells?: CellModel[] };
  /** The kernel has imported a module whose file has changed since. */
  hasOldModules = false;

  /** With `extra`, as if that code were a last cell. */
  async of(revision: Revision, extra?: Code): Promise<CellModel[]> {
    const code = extra ? withLastCell(revision, extra) : revision;
    if (!this.#latest || !hasSameCode(this.#latest.code, code)) {
      this.#latest = { code, graph: this.#graphOf(code) };
    }
    const latest = this.#latest;
    const [{ modelCells }, graph] = await Promise.all([import("./model_cells.ts"), latest.graph]);
    return latest.cells ??= modelCells(code, graph, this.#seen);
  }

  /** A change in place may not show the second time, so sightings add up until the cell is edited. */
  noteSeen({ key, source }: Code, { changed, states, files, modules }: Observation): void {
    const last = this.#seen.cells.get(key);
    const actions = new Map(last?.source === source ? last.actions : []);
    for (const name of changed) actions.set(subjects.name(name), "changes");
    for (const state of states) {
      actions.set(state === "process" ? subjects.setting(state) : subjects.stream(state), "changes");
    }
    for (const [path, action] of Object.entries(files)) actions.set(subjects.file(path), action);
    for (const path of Object.keys({ ...files, ...modules })) {
      if (!this.#stamps.has(path)) this.#stamps.set(path, stampOf(path));
    }
    for (const [path, name] of Object.entries(modules)) {
      this.#moduleHashes.set(path, sha256IfFile(path));
      this.#seen.modules.add(name.split(".")[0]);
    }
    const loadsModules = Object.keys(modules).length > 0;
    this.#seen.cells.set(key, {
      source,
      actions,
      loadsModules: loadsModules || last?.source === source && last.loadsModules,
    });
    // Most runs do just what their code says, and making the models again for each would take quadratic time.
    const { writes } = this.#latest?.cells?.find((cell) => cell.key === key) ?? {};
    const isNews = loadsModules || last && last.source !== source ||
      [...actions.keys()].some((subject) =>
        !last?.actions.has(subject) && (subject.kind !== "name" || !writes?.has(subject))
      );
    if (isNews && this.#latest) this.#latest.cells = undefined;
  }

  wasSeenToRead(key: CellKey, subject: Subject): boolean {
    return (this.#seen.cells.get(key)?.actions.get(subject) ?? "sets") !== "sets";
  }

  /** As subjects, the files that have changed since the last call. */
  changedFiles(): Subject[] {
    const changed = [...this.#stamps].filter(([path, stamp]) => stampOf(path) !== stamp).map(([path]) =>
      path
    );
    for (const path of changed) this.#stamps.set(path, stampOf(path));
    for (const [path, hash] of this.#moduleHashes) {
      if (!changed.includes(path) || sha256IfFile(path) === hash) continue;
      this.#moduleHashes.set(path, sha256IfFile(path));
      this.#seen.moduleEdits++;
      this.hasOldModules = true;
    }
    // The program model reads the project's modules and scripts.
    if (changed.some((path) => /\.(py|ipynb)$/i.test(path))) this.#latest = undefined;
    return changed.map(subjects.file);
  }

  async #graphOf({ notebook }: Cells): Promise<Graph | undefined> {
    if (notebook.language !== "python") return undefined;
    const { buildGraph, loadParser } = await import("../../source/program/mod.ts");
    const parse = this.#parser.forNextGraph(await loadParser());
    return await buildGraph(notebook, { parse }).catch(() => undefined);
  }
}

function withLastCell({ notebook, keys }: Revision, { key, source }: Code): Cells {
  const cell: Cell = {
    index: keys.length,
    type: "code",
    source,
    executionCount: null,
    tags: [],
    outputs: [],
  };
  return { notebook: { ...notebook, cells: [...notebook.cells, cell] }, keys: [...keys, key] };
}

function stampOf(path: string): string {
  const stat = statOf(path);
  return stat?.isFile ? `${stat.ino} ${stat.size} ${stat.mtime?.getTime()}` : "";
}
