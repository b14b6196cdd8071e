import * as z from "zod";
import { join } from "node:path";
import type { Cell } from "../../source/notebook/notebook.ts";
import { readNotebook } from "../../source/notebook/read.ts";
import { asUserError, UserError } from "../../support/errors.ts";
import { isEnvironment } from "../../support/file_system.ts";
import { portableRelative, statOf } from "../../support/paths.ts";
import { count } from "../../support/text.ts";
import { CELL_TYPE } from "../pick_cells.ts";
import { EFFECTS, NOTEBOOK, PAGED, type Tool, tool } from "../tool.ts";

const PATTERN = { pattern: z.string().describe("regex, any letter case"), cell_type: CELL_TYPE.optional() };
const annotations = EFFECTS.reads;

export const SEARCH_TOOLS: Tool[] = [
  tool({
    name: "nb_search",
    description: "Search cell sources, in place of grep on an .ipynb file.",
    annotations,
    parameters: { ...NOTEBOOK, ...PATTERN, context_lines: z.int().min(0).default(1), ...PAGED },
    async run({ notebook_path, pattern, cell_type, context_lines }, { workspace }) {
      const { cells } = workspace.session(notebook_path).read().notebook;
      const { Search } = await import("../search.ts");
      return new Search(pattern, context_lines).in(ofType(cells, cell_type)).join("\n") || "No matches.";
    },
  }),
  tool({
    name: "nb_search_dir",
    description: "Search every .ipynb file in a folder, in place of grep.",
    annotations,
    parameters: {
      directory: z.string(),
      ...PATTERN,
      context_lines: z.int().min(0).default(0),
      recursive: z.boolean().optional(),
      ...PAGED,
    },
    async run({ directory, pattern, cell_type, context_lines, recursive }, { workspace, signal }) {
      const folder = workspace.path(directory);
      if (!statOf(folder)?.isDirectory) {
        throw new UserError(
          `There is no folder at ${directory}.`,
          "Check the path. For one notebook, use nb_search.",
        );
      }
      const { Search } = await import("../search.ts");
      const search = new Search(pattern, context_lines);
      const [found, skipped]: string[][] = [[], []];
      let searched = 0;
      for await (const path of notebooksIn(folder, recursive, skipped)) {
        signal?.throwIfAborted();
        let cells: Cell[];
        try {
          cells = readNotebook(workspace.path(path)).cells;
        } catch (error) {
          skipped.push(asUserError(error).message);
          continue;
        }
        searched++;
        const matches = search.in(ofType(cells, cell_type));
        if (matches.length) found.push([`=== ${portableRelative(folder, path)}`, ...matches].join("\n"));
      }
      const hint = recursive || found.length ? "" : " recursive=true searches the folders below too.";
      const summary = `${found.length ? `Matches in ${found.length} of` : "No matches in"} ${
        count(searched, "notebook")
      }.`;
      return [summary + hint, ...found, ...skipped.map((reason) => `Not searched: ${reason}`)].join("\n");
    },
  }),
  tool({
    name: "nb_trace",
    description: "The cells and lines that define, change and read a Python name.",
    annotations,
    parameters: { ...NOTEBOOK, name: z.string(), ...PAGED },
    async run({ notebook_path, name }, { workspace }) {
      const { notebook } = workspace.session(notebook_path).read();
      return (await import("../trace.ts")).trace(notebook, name.trim());
    },
  }),
];

function ofType(cells: Cell[], type?: Cell["type"]): Cell[] {
  return type ? cells.filter((cell) => cell.type === type) : cells;
}

/** Hidden folders (checkpoints among them), environments and links to folders are not entered. */
async function* notebooksIn(
  folder: string,
  isRecursive: boolean | undefined,
  skipped: string[],
): AsyncIterable<string> {
  const entries: Deno.DirEntry[] = [];
  try {
    for await (const entry of Deno.readDir(folder)) entries.push(entry);
  } catch (error) {
    skipped.push(asUserError(error).message);
  }
  for (const { name, isDirectory } of entries.sort((a, b) => a.name < b.name ? -1 : 1)) {
    const path = join(folder, name);
    if (!isDirectory && /\.ipynb$/i.test(name)) yield path;
    if (!isDirectory || !isRecursive || /^\.|^node_modules$/.test(name)) continue;
    if (!isEnvironment(path)) yield* notebooksIn(path, true, skipped);
  }
}
