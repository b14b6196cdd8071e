import * as z from "zod";
import { basename } from "node:path";
import { headingsOf } from "../../source/notebook/headings.ts";
import type { Cell } from "../../source/notebook/notebook.ts";
import { statOf } from "../../support/paths.ts";
import { byteSize, count } from "../../support/text.ts";
import { cellParts, outputsSize } from "../cell_text.ts";
import { headingLine, sectionOf } from "../sections.ts";
import { overview } from "../overview.ts";
import { BY_CELL_INDEX, BY_INDEX, CELL_TYPE, pickCell, pickCells } from "../pick_cells.ts";
import { withImages } from "../images.ts";
import { EFFECTS, NOTEBOOK, PAGED, type Tool, tool } from "../tool.ts";

const SHOWING = { include_outputs: z.boolean().optional(), max_output_chars: z.int().min(0).default(2000) };
const annotations = EFFECTS.reads;

const overviewTool = tool({
  name: "nb_overview",
  description:
    "Start here, in place of reading an .ipynb file. A line a cell: index, type, size, stale mark, preview.",
  annotations,
  parameters: { ...NOTEBOOK, include_output_sizes: z.boolean().default(true), ...PAGED },
  async run({ notebook_path, include_output_sizes }, { workspace }) {
    const session = workspace.session(notebook_path);
    const revision = session.read();
    return overview(revision, await session.staleness.staleCells(revision), include_output_sizes);
  },
});

export const READ_TOOLS: Tool[] = [
  overviewTool,
  tool({
    name: "nb_metadata",
    description: "A notebook's kernel, format, cell counts, file size and output size.",
    annotations,
    parameters: NOTEBOOK,
    run({ notebook_path }, { workspace }) {
      const { path, format, version, kernelName, language, cells } =
        workspace.session(notebook_path).read().notebook;
      const ofType = (type: Cell["type"]) => `${cells.filter((cell) => cell.type === type).length} ${type}`;
      const outputs = cells.filter((cell) => cell.outputs.length);
      return [
        `notebook: ${basename(path)}`,
        `kernel: ${kernelName ?? "not named"} (${language})`,
        `format: ${version ? `nbformat ${version.join(".")}` : `Python file (${format})`}`,
        `cells: ${cells.length} (${ofType("code")}, ${ofType("markdown")}, ${ofType("raw")})`,
        `file size: ${byteSize(statOf(path)?.size ?? 0)}`,
        `output size: ${byteSize(outputs.reduce((sum, cell) => sum + outputsSize(cell), 0))} in ${
          count(outputs.length, "cell")
        }`,
      ].join("\n");
    },
  }),
  tool({
    name: "nb_read_cell",
    description: "One cell's source and id; if asked, its outputs as text and its figures as images.",
    annotations,
    parameters: {
      ...NOTEBOOK,
      ...BY_CELL_INDEX,
      ...SHOWING,
      include_images: z.boolean().optional(),
      ...PAGED,
    },
    run(args, { workspace }) {
      const cell = pickCell(workspace.session(args.notebook_path).read().notebook, args);
      return withImages({ parts: cellParts(cell, args) }, args.include_images ? cell.outputs : []);
    },
  }),
  tool({
    name: "nb_read_cells",
    description: "Several cells at once.",
    annotations,
    parameters: {
      ...NOTEBOOK,
      cell_indices: z.string().describe('"0,1,5-8"; all by default').optional(),
      cell_type: CELL_TYPE.optional(),
      ...SHOWING,
      include_images: z.boolean().optional(),
      ...PAGED,
    },
    run(args, { workspace }) {
      const { notebook } = workspace.session(args.notebook_path).read();
      const cells = args.cell_indices === undefined ? notebook.cells : pickCells(notebook, args.cell_indices);
      const wanted = cells.filter((cell) => cell.type === (args.cell_type ?? cell.type));
      return wanted.length
        ? withImages(
          { parts: wanted.flatMap((cell) => cellParts(cell, args)) },
          args.include_images ? wanted.flatMap(({ outputs }) => outputs) : [],
        )
        : cells.length
        ? `None of those cells is ${args.cell_type}.`
        : "The notebook has no cells.";
    },
  }),
  tool({
    name: "nb_read_section",
    description: "The cells from a Markdown heading to the next of the same or a higher level.",
    annotations,
    parameters: {
      ...NOTEBOOK,
      header: z.string(),
      max_cells: z.int().min(1).default(50),
      ...SHOWING,
      ...PAGED,
    },
    run(args, { workspace }) {
      const { cells, rivals } = sectionOf(workspace.session(args.notebook_path).read().notebook, args.header);
      const parts = cells.slice(0, args.max_cells).flatMap((cell) => cellParts(cell, args));
      const rest = cells.slice(args.max_cells);
      if (rest.length) {
        const range = `${rest[0].index}-${rest[rest.length - 1].index}`;
        parts.push(`[… ${count(rest.length, "more cell")}; nb_read_cells with cell_indices="${range}" …]`);
      }
      if (rivals.length) {
        parts.push(`[Other headings match too:\n${rivals.slice(0, 20).map(headingLine).join("\n")}]`);
      }
      return { parts };
    },
  }),
  tool({
    name: "nb_headings",
    description: "The Markdown headings, each after its cell's index.",
    annotations,
    parameters: { ...NOTEBOOK, ...PAGED },
    run: ({ notebook_path }, { workspace }) =>
      headingsOf(workspace.session(notebook_path).read().notebook.cells).map(headingLine).join("\n") ||
      "The notebook has no headings.",
  }),
  { ...overviewTool, name: "list_cells", description: "As nb_overview.", isOlder: true },
  tool({
    name: "read_cell",
    description: "As nb_read_cell, with outputs.",
    isOlder: true,
    annotations,
    parameters: { ...NOTEBOOK, ...BY_INDEX, ...PAGED },
    run(args, { workspace }) {
      const cell = pickCell(workspace.session(args.notebook_path).read().notebook, args);
      return { parts: cellParts(cell, { include_outputs: true, max_output_chars: Infinity }) };
    },
  }),
];
