import { Buffer } from "node:buffer";
import * as z from "zod";
import type { CellOutput } from "../../source/notebook/notebook.ts";
import { ANALYZE_FLAGS } from "../../lock/options/analyze_flags.ts";
import type { Result } from "../../lock/options/context.ts";
import * as prove from "../../lock/options/prove_flags.ts";
import { UserError } from "../../support/errors.ts";
import { type Fields, fieldsOf, listOf, textOf } from "../../support/json_values.ts";
import type { Shape } from "../arguments.ts";
import { compactJson } from "../compact_json.ts";
import { optionsOf, shapeOf } from "../flag_arguments.ts";
import { withImages } from "../images.ts";
import { EFFECTS, type Tool, tool, type ToolContext } from "../tool.ts";
import { type CommandTool, inToolWords } from "../tool_words.ts";
import { placedInWorkspace } from "../command_paths.ts";
import { asText } from "../../support/prose.ts";

const SHOWING = { full: z.boolean().optional(), include_images: z.boolean().optional() };

interface Proving extends CommandTool, Pick<Tool, "description" | "annotations"> {
  /** Flags that mean nothing here. They are taken and not listed. */
  idle?: string[];
  /** Arguments that shape the reply. */
  showing?: Partial<typeof SHOWING>;
  /** Where to find what a cut result leaves out. */
  whereAllIs: string;
  /** `path` is the value of `argument`. Without one, the command starts from a reference. */
  call(path: string, options: Fields, call: ToolContext): Promise<Result & { isError?: boolean }>;
}

/** A tool that calls a command of the CLI, with its flags. */
function proving(
  { flags, idle = [], showing, argument, whereAllIs, command: _, call: run, ...definition }: Proving,
): Tool {
  const parameters: Shape = { ...argument && { [argument]: z.string() }, ...shapeOf(flags), ...showing };
  const unlisted = Object.fromEntries(idle.map((name) => [name, parameters[name]]));
  for (const name of idle) delete parameters[name];
  return tool({
    ...definition,
    parameters,
    unlisted,
    run: (args, call) =>
      call.workspace.inTurn(async () => {
        call.signal?.throwIfAborted();
        const named = argument && args[argument] as string;
        const { target, options } = await placedInWorkspace(
          named,
          optionsOf(flags, args),
          flags,
          call.workspace,
        );
        const mayWrite = (path: string) => call.workspace.holds(path);
        const { isError, ...result } = await run(target, options, { ...call, mayWrite }).catch(
          (error) => {
            throw error instanceof UserError
              ? new UserError(reword(asText(error.problem, 0)), reword(error.nextStep))
              : error;
          },
        );
        const parts = [compactJson(result, whereAllIs, { isBrief: showing && !args.full, reword })];
        return withImages({ parts, isError }, args.include_images ? figureDiffs(result) : []);
      }),
  });
}

/** A verify's pictures of where figures differ, as outputs. */
function figureDiffs(result: object): CellOutput[] {
  return listOf(fieldsOf(result).figures).flatMap((figure) => {
    const path = textOf(fieldsOf(figure).diff_image);
    const png = path && Buffer.from(Deno.readFileSync(path)).toString("base64");
    return png ? { output_type: "display_data", data: { "image/png": png }, metadata: {} } : [];
  });
}

const NO_SECOND_AGENT =
  "No agent was started: refactor the package yourself, and prove it with verify_pipeline.";

const COMMANDS: Proving[] = [
  {
    name: "pipeline",
    command: "pipeline",
    description:
      "Lock a notebook's outputs, write it as a Python package, and prove that the package gives the same.",
    annotations: EFFECTS.runs,
    flags: prove.PIPELINE_FLAGS,
    idle: Object.keys(shapeOf(prove.REFACTOR_FLAGS)),
    argument: "notebook",
    whereAllIs: "The file at report_json has everything.",
    async call(notebook, options, call) {
      const { pipeline } = await import("../../commands/pipeline.ts");
      const result = await pipeline(notebook, { ...options, refactor: false, yes: false }, call);
      return { ...result, next_steps: [...options.refactor ? [NO_SECOND_AGENT] : [], ...result.next_steps] };
    },
  },
  {
    name: "analyze_notebook",
    command: "analyze",
    description: "Find hidden state and other hazards without running anything, and propose stages.",
    annotations: EFFECTS.changes,
    flags: ANALYZE_FLAGS,
    idle: ["strict", "format"],
    showing: { full: SHOWING.full },
    argument: "notebook",
    whereAllIs: "Give `out` to get everything in a file.",
    call: async (notebook, options, call) =>
      (await import("../../commands/analyze.ts")).analyze([notebook], options, call),
  },
  {
    name: "capture_reference",
    command: "capture",
    description:
      "Run a notebook in a fresh process and lock its outputs as a reference. Do this before rewriting it.",
    annotations: EFFECTS.runs,
    flags: prove.CAPTURE_FLAGS,
    argument: "notebook",
    whereAllIs: "summary.md in reference_dir lists every output.",
    async call(notebook, options, call) {
      const result = await (await import("../../commands/capture.ts")).capture(notebook, options, call);
      return { ...result, isError: result.reference_dir === null };
    },
  },
  {
    name: "scaffold_pipeline",
    command: "scaffold",
    description: "Write a notebook as a package with a test against its reference. Runs nothing.",
    annotations: EFFECTS.changes,
    flags: prove.SCAFFOLD_FLAGS,
    argument: "notebook",
    whereAllIs: "The package's README lists its stages.",
    call: async (notebook, options, call) =>
      (await import("../../commands/scaffold.ts")).scaffold(notebook, options, call),
  },
  {
    name: "verify_pipeline",
    command: "verify",
    description:
      "Run a pipeline and compare its outputs with a reference. Gives the verdict and the first differences.",
    annotations: EFFECTS.runs,
    flags: prove.VERIFY_FLAGS,
    showing: SHOWING,
    whereAllIs: "write_report lists every output.",
    call: async (_, options, call) => (await import("../../commands/verify.ts")).verify(options, call),
  },
  {
    name: "sync",
    command: "sync",
    description:
      "Carry a notebook's edits into its package's folder, keep the edits made there, and prove it again.",
    annotations: EFFECTS.runs,
    flags: prove.SYNC_FLAGS,
    argument: "package",
    whereAllIs: "write_report lists every output.",
    call: async (folder, options, call) =>
      (await import("../../commands/sync.ts")).sync(folder, options, call),
  },
  {
    name: "check",
    command: "check",
    description: "Rerun each locked notebook and package at or below path against its own reference.",
    annotations: EFFECTS.runs,
    flags: prove.CHECK_FLAGS,
    idle: ["jobs", "shard", "junit"],
    showing: { full: SHOWING.full },
    argument: "path",
    whereAllIs: "write_report lists every output of a reference.",
    call: async (path, options, call) =>
      (await import("../../commands/check.ts")).check([path], options, call),
  },
  {
    name: "upgrade",
    command: "upgrade",
    description:
      "Run a locked notebook or package on newer libraries, and name those that change its results.",
    annotations: EFFECTS.runs,
    flags: prove.UPGRADE_FLAGS,
    idle: Object.keys(shapeOf(prove.REFACTOR_FLAGS)),
    argument: "notebook",
    whereAllIs: "write_report lists every output.",
    call: async (notebook, options, call) =>
      (await import("../../commands/upgrade.ts")).upgrade(notebook, {
        ...options,
        refactor: false,
        yes: false,
      }, call),
  },
  {
    name: "write_report",
    command: "report",
    description: "Write the report of the last verify, as Markdown, JSON and HTML.",
    annotations: EFFECTS.changes,
    flags: prove.REPORT_FLAGS,
    whereAllIs: "The file at report_json has everything.",
    call: async (_, options) => (await import("../../commands/report.ts")).report(options),
  },
];

export const PIPELINE_TOOLS: Tool[] = COMMANDS.map(proving);

function reword(prose: string): string {
  return inToolWords(prose, COMMANDS);
}
