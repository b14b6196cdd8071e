import type { Cell } from "../../source/notebook/notebook.ts";
import { type CellKey, type Cells, hasSameCode, type Revision } from "../../source/notebook/revision.ts";
import { type Subject, subjects } from "../../source/program/effects/subjects.ts";
import type { Graph } from "../../source/program/mod.ts";
import type { Probe } from "../../running/record/files/states.ts";
import type { CellModel, Code, Sighting, Sightings } from "./cell_model.ts";
import { FollowedFiles, keyOfProbe } from "./followed_files.ts";
import type { Observation } from "./kernel.ts";

/** Keeps the models of one notebook's cells up to date with its code, its runs and the files that those used. */
export class Models {
  readonly seen: Sightings = { cells: new Map(), modules: new Map(), moduleEdits: 0 };
  readonly files: FollowedFiles;
  #latest?: { code: Cells; graph: Promise<Graph | undefined>; cells?: CellModel[] };
  /** The kernel has imported a module whose file has changed since. */
  hasOldModules = false;

  constructor(notebook: string) {
    this.files = new FollowedFiles(notebook);
  }

  /** With `extra`, as if that code were a last cell. */
  async of(revision: Revision, extra?: Code): Promise<CellModel[]> {
    const code = extra ? withLastCell(revision, extra) : revision;
    if (!this.#latest || !hasSameCode(this.#latest.code, code)) {
      this.#latest = { code, graph: this.#graphOf(code) };
    }
    const latest = this.#latest;
    const [{ modelCells }, graph] = await Promise.all([import("./model_cells.ts"), latest.graph]);
    return latest.cells ??= modelCells(code, graph, this.seen);
  }

  /** A change in place may not show the second time, so sightings add up until the cell is edited. */
  noteSeen({ key, source }: Code, observation: Observation): void {
    const { changed, states, files, modules, probes } = observation;
    const last = this.seen.cells.get(key);
    const earlier = last?.source === source ? last : undefined;
    const actions = new Map(earlier?.actions);
    for (const name of changed) actions.set(subjects.name(name), "changes");
    for (const state of states) {
      actions.set(state === "process" ? subjects.setting(state) : subjects.stream(state), "changes");
    }
    for (const [path, action] of Object.entries(files)) actions.set(subjects.file(path), action);
    for (const [path, name] of Object.entries(modules)) this.seen.modules.set(path, name.split(".")[0]);
    this.files.follow([
      ...Object.keys({ ...modules, ...files }).map((path): Probe => ["content", path]),
      ...probes,
    ]);
    const { needs, writes } = this.#latest?.cells?.find((cell) => cell.key === key) ?? {};
    const unsure = new Set(observation.unsure.map(subjects.name).filter((name) => needs?.has(name)));
    const loadsModules = Object.keys(modules).length > 0;
    this.seen.cells.set(key, {
      source,
      actions,
      probes: new Set([...earlier?.probes ?? [], ...probes.map(keyOfProbe)]),
      unsure,
      loadsModules: loadsModules || !!earlier?.loadsModules,
    });
    // Most runs do just what their code says, and making the models again for each would take quadratic time.
    const isNews = loadsModules || last !== earlier || unsure.size !== (last?.unsure.size ?? 0) ||
      [...actions.keys()].some((subject) =>
        !last?.actions.has(subject) && (subject.kind !== "name" || !writes?.has(subject))
      );
    if (isNews) this.#remodel();
  }

  /** Takes over what an earlier server saw. */
  restore(
    modules: Omit<Sightings, "cells">,
    findings: FollowedFiles["findings"],
    cells: [CellKey, Sighting | undefined][],
  ): void {
    Object.assign(this.seen, modules);
    this.files.findings = findings;
    for (const [key, seen] of cells) if (seen) this.seen.cells.set(key, seen);
    this.#remodel();
  }

  /** What was seen of the cells in `before` holds for those in `after`, with the subjects `renamed`. */
  rename(renamed: (subject: Subject) => Subject, before: Revision, after: Revision): void {
    for (const [key, seen] of this.seen.cells) {
      if (seen.source === before.cell(key)?.source) seen.source = after.cell(key)?.source ?? "";
      seen.actions = new Map([...seen.actions].map(([subject, action]) => [renamed(subject), action]));
      seen.unsure = new Set([...seen.unsure].map(renamed));
    }
    this.#remodel();
  }

  wasSeenToConsult(key: CellKey, probe: Probe): boolean {
    const [how, path] = probe;
    const { actions, probes } = this.seen.cells.get(key) ?? {};
    const isRead = how === "content" && (actions?.get(subjects.file(path)) ?? "sets") !== "sets";
    return isRead || !!probes?.has(keyOfProbe(probe));
  }

  /** What cells have consulted, and has changed since the last call. */
  changedFiles(): Probe[] {
    const changed = this.files.changed();
    const rewritten = changed.flatMap(([how, path]) => how === "content" ? path : []);
    if (rewritten.some((path) => this.seen.modules.has(path))) {
      this.seen.moduleEdits++;
      this.hasOldModules = true;
    }
    // The program model reads the project's modules and scripts.
    if (rewritten.some((path) => /\.(py|ipynb)$/i.test(path))) this.#latest = undefined;
    return changed;
  }

  #remodel(): void {
    if (this.#latest) this.#latest.cells = undefined;
  }

  async #graphOf({ notebook }: Cells): Promise<Graph | undefined> {
    if (notebook.language !== "python") return undefined;
    const { buildGraph } = await import("../../source/program/mod.ts");
    return await buildGraph(notebook).catch(() => undefined);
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
