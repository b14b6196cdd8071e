import { join } from "node:path";
import { type Notebook, runnableCells } from "../../source/notebook/notebook.ts";
import { textIfThere } from "../../support/file_system.ts";
import { sha256 } from "../../support/hash.ts";
import { portableRelative } from "../../support/paths.ts";
import type { SliceLevel } from "../request.ts";
import type { PackageSpec } from "./spec.ts";

export const CELL_MAP = "cells.json";

/** What `sync` needs to know of a package in any clone. */
export interface CellMap {
  package: string;
  env: "uv" | "pip";
  engine?: "dask";
  level?: SliceLevel;
  plain?: string;
  /** Where each cell of the notebook went. The hash tells whether the cell has changed since. */
  cells: { index: number; id?: string; sha256: string; module: string | null; function: string | null }[];
  /** By path, the `lineHash` of each line as it was generated. A merge needs no more, so no code is stored twice. */
  files: Record<string, string>;
}

export function cellMap(notebook: Notebook, spec: PackageSpec, files: ReadonlyMap<string, string>): string {
  const { out, code, env, engine, lean, plain } = spec;
  const cells = runnableCells(notebook).map(({ index, id, source }) => {
    const { module = null, function: name = null } = code.functions.find(({ cells }) =>
      cells.includes(index)
    ) ?? {};
    return { index, id, sha256: cellHash(source), module, function: name };
  });
  const hashes = [...files].map(([path, text]) => [path, text.split("\n").map(lineHash).join(" ")]);
  const settings = { package: spec.package, env, engine, level: lean?.level, plain };
  const map = {
    notebook: portableRelative(out, notebook.path),
    ...settings,
    cells,
    files: Object.fromEntries(hashes),
  };
  // A line for each cell.
  return `${JSON.stringify(map, null, 2).replace(/\n {6}|\n {4}(?=\})/g, " ")}\n`;
}

/** Undefined for a package that has none, or one that cannot be read. */
export function readCellMap(out: string): CellMap | undefined {
  try {
    const map = JSON.parse(textIfThere(join(out, CELL_MAP)) ?? "");
    return Array.isArray(map.cells) && map.files && map.package ? map : undefined;
  } catch {
    return undefined;
  }
}

/** The indices of the cells whose code the map lacks. Undefined if the code is all as it was, and in that order. */
export function changedCells({ cells: known }: CellMap, notebook: Notebook): number[] | undefined {
  const cells = runnableCells(notebook);
  const [before, now] = [known.map((cell) => cell.sha256), cells.map(({ source }) => cellHash(source))];
  if (before.join() === now.join()) return undefined;
  return cells.filter((_, at) => !before.includes(now[at])).map(({ index }) => index);
}

export function lineHash(line: string): string {
  return sha256(line).slice(0, 10);
}

function cellHash(source: string): string {
  return sha256(source.trim()).slice(0, 16);
}
