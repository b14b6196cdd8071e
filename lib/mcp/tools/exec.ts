import { dirname } from "node:path";
import * as z from "zod";
import type { JobRequest, Session } from "../kernel/session.ts";
import { within } from "../../support/timers.ts";
import { runnableCells } from "../../source/notebook/notebook.ts";
import { UserError } from "../../support/errors.ts";
import { groupBy } from "../../support/collections.ts";
import { count } from "../../support/text.ts";
import { cellRanges } from "../output_changes.ts";
import { insertCell } from "../edits.ts";
import { jobReply } from "../job_text.ts";
import type { ArgumentsOf, Shape } from "../arguments.ts";
import { BY_INDEX, cellAt, pickCell, pickPlace, PLACE } from "../pick_cells.ts";
import { EFFECTS, NOTEBOOK, type Tool, tool } from "../tool.ts";

const WAITING = {
  timeout: z.number().min(0).optional(),
  block_for: z.number().min(0).optional(),
  include_images: z.boolean().optional(),
};

/** A tool that submits a job, and replies when that ends or `block_for` is over. */
function running<Table extends Shape>(
  { request, preview, ...definition }:
    & Pick<Tool<Table>, "name" | "description" | "parameters">
    & {
      request(session: Session, args: ArgumentsOf<Table>): JobRequest;
      /** A reply in place of the job. */
      preview?(session: Session, args: ArgumentsOf<Table>): Promise<string> | undefined;
    },
): Tool {
  return tool({
    ...definition,
    annotations: EFFECTS.runs,
    parameters: { ...NOTEBOOK, ...definition.parameters as object, ...WAITING },
    async run(
      { notebook_path, timeout, block_for = defaultBlockFor(), include_images, ...args },
      { workspace },
    ) {
      const session = workspace.session(notebook_path);
      const previewed = preview?.(session, args as ArgumentsOf<Table>);
      if (previewed) return await previewed;
      const job = session.submit({ ...request(session, args as ArgumentsOf<Table>), timeout });
      await within(block_for, job.ended);
      const isError = !job.isActive && job.state !== "done";
      return { ...await jobReply(session, job, { include_images }), isError };
    },
  });
}

export const EXEC_TOOLS: Tool[] = [
  running({
    name: "exec_cell",
    description:
      "Run a cell, and return and save its outputs. with_needs first runs the cells that it needs. In all exec tools, timeout is the seconds a cell may run, and block_for (5) the seconds to wait before the job goes on alone.",
    parameters: { ...BY_INDEX, with_needs: z.boolean().optional() },
    request(session, args) {
      const { notebook, keys } = session.read();
      const { index, type } = pickCell(notebook, args);
      if (type !== "code") {
        throw new UserError(`Cell ${index} is ${type}, not code.`, "nb_overview shows each cell's type.");
      }
      return { what: `cell ${index}`, tasks: args.with_needs ? { withNeeds: keys[index] } : [keys[index]] };
    },
  }),
  running({
    name: "exec_range",
    description: "Run cells start to end, end excluded, until the first error.",
    parameters: { start: z.int().min(0), end: z.int().min(0) },
    request(session, { start, end }) {
      const { notebook, keys } = session.read();
      if (end <= start) {
        throw new UserError(
          `The range from ${start} to ${end} is empty.`,
          "The end is excluded, so give one above the start.",
        );
      }
      cellAt(notebook, end - 1);
      const cells = runnableCells(notebook).filter(({ index }) => index >= start && index < end);
      return { what: `cells ${start}-${end - 1}`, tasks: cells.map(({ index }) => keys[index]) };
    },
  }),
  running({
    name: "exec_all",
    description: "Run all cells until the first error. For a clean run, call shutdown_kernel first.",
    parameters: {},
    request(session) {
      const { notebook, keys } = session.read();
      return { what: "all cells", tasks: runnableCells(notebook).map(({ index }) => keys[index]) };
    },
  }),
  running({
    name: "exec_stale",
    description:
      "Run just what it takes for every cell's outputs to be those of a clean run. dry_run only lists that, with reasons.",
    parameters: { dry_run: z.boolean().optional() },
    preview: (session, { dry_run }) => dry_run ? planText(session) : undefined,
    request(session) {
      session.read();
      return { what: "stale cells", tasks: "stale" };
    },
  }),
  running({
    name: "insert_and_exec",
    description: "Insert a code cell, by default at the end, and run it. Creates a missing notebook.",
    parameters: { ...BY_INDEX, index: PLACE, source: z.string() },
    request(session, args) {
      let index = 0;
      const { revision, summary } = session.document.edit((now) => {
        index = pickPlace(now.notebook, args);
        return insertCell(now, index, { type: "code", source: args.source });
      }, { create: true });
      return { what: `cell ${index}`, note: summary, tasks: [revision.keys[index]] };
    },
  }),
  running({
    name: "run_scratch",
    description: "Run code in the notebook's kernel without writing it to the notebook.",
    parameters: { code: z.string() },
    request(session, { code }) {
      session.document.allowMissing();
      // The kernel starts there.
      Deno.mkdirSync(dirname(session.path), { recursive: true });
      return { what: "scratch code", tasks: [code] };
    },
  }),
];

async function planText(session: Session): Promise<string> {
  session.read();
  const { planned, straySetting, needsNewKernel } = await session.runner.plan();
  if (!planned.size) return "There is nothing to run.";
  const byReason = groupBy(planned, ([, why]) => why);
  return [
    `exec_stale would run up to ${
      count(planned.size, "cell")
    }. It skips each whose inputs come out the same.`,
    ...[...byReason].map(([why, cells]) => `${cellRanges(cells.map(([{ index }]) => index))}: ${why}`),
    ...straySetting || needsNewKernel
      ? [
        "The kernel holds a setting that a clean run would not. If it must restart for that, all that these cells need runs too.",
      ]
      : [],
  ].join("\n");
}

function defaultBlockFor(): number {
  const chosen = Deno.env.get("NB_MCP_BLOCK_FOR_SEC")?.trim();
  return chosen && Number(chosen) >= 0 ? Number(chosen) : 5;
}
