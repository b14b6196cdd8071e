import { dirname, join, resolve } from "node:path";
import { parse } from "smol-toml";
import { textIfThere } from "../../support/file_system.ts";
import { upwards } from "../../support/paths.ts";

type Table = Record<string, unknown>;

/** In the order in which ruff looks for them in a folder. */
const FILES = [".ruff.toml", "ruff.toml", "pyproject.toml"];
const LONGEST_CHAIN = 10;

/** The settings that decide how ruff lays out the code in `folder`, from the nearest file that has any. */
export function ruffSettings(folder: string): { layout: Table; isort: Table } {
  const paths = [...upwards(folder)].flatMap((above) => FILES.map((name) => join(above, name)));
  const nearest = paths.find(ruffTable);
  const chain = nearest ? extended(nearest) : [];
  const merged = (tableOf: (settings: Table) => unknown): Table => Object.assign({}, ...chain.map(tableOf));
  const { exclude: _, ...format } = merged(({ format }) => format);
  const layout = Object.entries(merged((settings) => settings))
    .filter(([key]) => ["line-length", "indent-width", "preview"].includes(key));
  return {
    // The line ends are git's business.
    layout: { ...Object.fromEntries(layout), format: { ...format, "line-ending": "lf" } },
    isort: merged(({ lint, isort }) => (lint as Table | undefined)?.isort ?? isort),
  };
}

/** The tables of a file and of those that it extends, the weakest first. */
function extended(path: string, depth = 0): Table[] {
  const table = ruffTable(path) ?? {};
  const hasBase = typeof table.extend === "string" && depth < LONGEST_CHAIN;
  return [...hasBase ? extended(resolve(dirname(path), String(table.extend)), depth + 1) : [], table];
}

function ruffTable(path: string): Table | undefined {
  const text = textIfThere(path);
  if (text === undefined) return undefined;
  try {
    const all = JSON.parse(JSON.stringify(parse(text)));
    return path.endsWith("pyproject.toml") ? all.tool?.ruff : all;
  } catch {
    // Ruff would refuse it too.
    return undefined;
  }
}
