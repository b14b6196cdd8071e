// What is known of a notebook's runs, kept in the state folder so that the next server knows it too.
import { join } from "node:path";
import { matchCells } from "../../source/notebook/match_cells.ts";
import type { Cell } from "../../source/notebook/notebook.ts";
import { type Subject, subjects } from "../../source/program/effects/subjects.ts";
import { entriesOf, textIfThere } from "../../support/file_system.ts";
import { sha256 } from "../../support/hash.ts";
import { exists } from "../../support/paths.ts";
import type { Sighting, Sightings } from "./cell_model.ts";
import type { CellRun } from "./cell_runs.ts";
import type { FollowedFiles } from "./followed_files.ts";
import { statePath, unlessDiskFails } from "./records.ts";

/** A memory of another format is passed over. */
const FORMAT = 1;
/** Beyond so many, those of notebooks that are gone are removed. */
const MOST_KEPT = 200;

export interface RememberedCell extends Pick<Cell, "index" | "id" | "type" | "source"> {
  run?: CellRun;
  seen?: Sighting;
  /** It was running, or its outputs were not saved yet, so the file may hold any part of them. */
  isUnsettled?: boolean;
}

export interface Memory extends Omit<Sightings, "cells"> {
  cells: RememberedCell[];
  findings: FollowedFiles["findings"];
  /** Which run's version of each file the disk holds. */
  onDisk: Map<Subject, string>;
}

let hasTidied = false;

export function hasMemory(notebook: string): boolean {
  return exists(fileOf(notebook));
}

export function remember(notebook: string, memory: Memory): void {
  unlessDiskFails(() => {
    Deno.mkdirSync(statePath("notebooks"), { recursive: true, mode: 0o700 });
    const part = `${fileOf(notebook)}.${Deno.pid}`;
    Deno.writeTextFileSync(part, JSON.stringify({ notebook, format: FORMAT, ...memory }, stored));
    Deno.renameSync(part, fileOf(notebook));
    if (!hasTidied) tidy();
  });
}

/** `cells` are the notebook's now. Each gets what is remembered of it, by its index. */
export function recall(
  notebook: string,
  cells: Cell[],
): { memory: Memory; matched: (RememberedCell | undefined)[] } | undefined {
  let memory: Memory & { format: number };
  try {
    memory = JSON.parse(textIfThere(fileOf(notebook)) ?? "", revived);
  } catch {
    return undefined;
  }
  if (memory.format !== FORMAT) return undefined;
  const matched = matchCells(memory.cells, cells).map((index) => memory.cells[index ?? -1]);
  // A cell without an id that was edited since still has the count of its run.
  const unmatched = new Set(memory.cells.filter((cell) => !matched.includes(cell)));
  for (
    const { index, executionCount } of cells.filter((cell) => !matched[cell.index] && cell.executionCount)
  ) {
    const same = [...unmatched].find(({ run }) => run?.executionCount === executionCount);
    if (same && unmatched.delete(same)) matched[index] = same;
  }
  return { memory, matched };
}

function fileOf(notebook: string): string {
  return statePath("notebooks", `${sha256(notebook).slice(0, 32)}.json`);
}

function stored(_: string, value: unknown): unknown {
  return value instanceof Map ? { map: [...value] } : value instanceof Set ? { set: [...value] } : value;
}

function revived(_: string, value: { map?: []; set?: []; kind?: string } | null): unknown {
  if (value?.map instanceof Array) return new Map(value.map);
  if (value?.set instanceof Array) return new Set(value.set);
  return value?.kind ? interned(value as Subject) : value;
}

function interned(subject: Subject): Subject {
  switch (subject.kind) {
    case "name":
      return subjects.name(subject.name);
    case "file":
      return subjects.file(subject.path);
    case "setting":
      return subjects.setting(subject.setting);
    case "stream":
      return subjects.stream(subject.stream);
    case "submodule":
      return subjects.submodule(subject.module);
    default:
      return subjects[subject.kind];
  }
}

function tidy(): void {
  hasTidied = true;
  const files = entriesOf(statePath("notebooks")).map(({ name }) => join(statePath("notebooks"), name));
  for (const file of files.length > MOST_KEPT ? files : []) {
    const notebook = /^\{"notebook":("(?:[^"\\]|\\.)*")/.exec(textIfThere(file) ?? "")?.[1];
    if (!notebook || !exists(JSON.parse(notebook))) Deno.removeSync(file);
  }
}
