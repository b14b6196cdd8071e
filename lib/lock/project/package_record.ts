// The one record of what nbproof generated in a package's folder. It is committed, so it holds in any clone.
import { join } from "node:path";
import { type Notebook, runnableCells } from "../../source/notebook/notebook.ts";
import { writeAtomically } from "../../support/atomic_write.ts";
import { textIfThere } from "../../support/file_system.ts";
import { sha256 } from "../../support/hash.ts";
import type { Prose } from "../../support/prose.ts";

export const RECORD_FILE = "cells.json";

/** Code of this format stands alone, so its run is only observed. */
export const RECORD_FORMAT = 2;

export type Engine = "dask" | "dvc" | "airflow";

/** What the runs have shown about where steps should be cut, and where they cannot be. */
export interface StepChoices {
  /** The cells that took long enough to be worth a step of their own. */
  slowCells: number[];
  /** The variables whose values could not be saved to a file. */
  unpassable?: string[];
  /** A reason to make each notebook one step. */
  unparted?: string;
}

/** A function of the package, or a script. */
export interface RecordedStage {
  stage: string;
  module: string;
  function?: string;
  cells: number[];
}

export interface PackageRecord {
  /** Absent where the code is not of this release's making. */
  format?: number;
  /** From the package's folder. */
  notebook?: string;
  package: string;
  env: "uv" | "pip";
  engine?: Engine;
  steps?: StepChoices;
  level?: "tight" | "cautious" | "whole";
  /** Why the stages are scripts. */
  plain?: Prose;
  /** What `run()` is given as `root`, from the package's folder. Absent if it takes none. */
  root?: string;
  /** The files that hold the notebook's code. They only work together. */
  code: string[];
  stages: RecordedStage[];
  /** Where each cell of the notebook went. The hash tells whether the cell has changed since. */
  cells: { index: number; id?: string; sha256: string; module: string | null; function: string | null }[];
  /** By path, `hashesOf` the text as it was generated. A merge needs no more, so no code is stored twice. */
  files: Record<string, string>;
}

/** Undefined for a package that has none, or one that cannot be read. */
export function readRecord(out: string): PackageRecord | undefined {
  const found = jsonIn(join(out, RECORD_FILE)) ?? fromFirstRelease(out);
  if (!Array.isArray(found?.cells) || !found.files || !found.package) return undefined;
  const { cells, package: name }: PackageRecord = found;
  const modules = cells.flatMap(({ module }) => module ?? []);
  return { code: [...modules, `src/${name}/pipeline.py`], stages: [], ...found };
}

export function writeRecord(out: string, record: PackageRecord): void {
  const text = recordText(record);
  if (textIfThere(join(out, RECORD_FILE)) !== text) writeAtomically(join(out, RECORD_FILE), text);
}

/** A line for each cell, stage and file, so that a change is a short diff. */
function recordText(record: PackageRecord): string {
  const entries = Object.entries(record).filter(([, value]) => value !== undefined).map(([key, value]) => {
    const text = Array.isArray(value) && value.length
      ? `[\n${value.map((item) => `    ${JSON.stringify(item)}`).join(",\n")}\n  ]`
      : JSON.stringify(value, null, 2).replaceAll("\n", "\n  ");
    return `  ${JSON.stringify(key)}: ${text}`;
  });
  return `{\n${entries.join(",\n")}\n}\n`;
}

function jsonIn(path: string) {
  try {
    return JSON.parse(textIfThere(path) ?? "");
  } catch {
    return undefined;
  }
}

/** The first release kept a hash of each whole file, out of git. A file that still has it is as it was generated. */
function fromFirstRelease(out: string): Partial<PackageRecord> | undefined {
  const written = textIfThere(join(out, RECORD_FILE)) === undefined &&
    jsonIn(join(out, ".nbproof-local", "written.json"));
  if (!written?.hashes) return undefined;
  const files = Object.entries(written.hashes).map(([path, hash]) => {
    const text = textIfThere(join(out, path))?.replaceAll("\r\n", "\n") ?? "";
    return [path, sha256(text) === hash ? hashesOf(text) : ""];
  });
  const { package: name, env, engine, code } = written;
  return { package: name, env, engine, code: code ?? [], cells: [], files: Object.fromEntries(files) };
}

/** The indices of the cells whose code the record lacks. Undefined if the code is all as it was, and in that order. */
export function changedCells({ cells: known }: PackageRecord, notebook: Notebook): number[] | undefined {
  const cells = runnableCells(notebook);
  const [before, now] = [known.map((cell) => cell.sha256), cells.map(({ source }) => cellHash(source))];
  // The first release recorded no cells.
  if (!known.length || before.join() === now.join()) return undefined;
  return cells.filter((_, at) => !before.includes(now[at])).map(({ index }) => index);
}

/** Git may have turned the line ends. */
export function hashesOf(text: string): string {
  return text.split(/\r?\n/).map(lineHash).join(" ");
}

export function lineHash(line: string): string {
  return sha256(line).slice(0, 10);
}

export function cellHash(source: string): string {
  return sha256(source.trim()).slice(0, 16);
}
