import type { Status } from "../../mcp/kernel/commands.ts";
import { GROUPS, groupsOf } from "../../mcp/groups.ts";
import type { ServerOptions } from "../../mcp/server.ts";
import { EXIT, UserError } from "../../support/errors.ts";
import { typedPath } from "../../support/paths.ts";
import { count } from "../../support/text.ts";
import type { CliCommand } from "../command.ts";
import { printError, write } from "../print.ts";

const mcp: CliCommand<ServerOptions> = {
  name: "mcp",
  summary: "serve an agent the tools to read, edit, run and prove notebooks, on stdio",
  flags: {
    tools: {
      kind: "list",
      placeholder: "GROUPS",
      help: `some of ${GROUPS.join(",")} (default: those four), or all, which lists five older names too`,
    },
    root: { kind: "path", placeholder: "DIR", help: "confine every path to this folder" },
  },
  example: "nbproof mcp --tools read,edit --root .",
  needs({ tools }) {
    const groups = groupsOf(tools);
    return groups.includes("exec") ? ["run", "ffi"] : groups.includes("pipeline") ? ["run"] : [];
  },
  async run(_, options, { signal }) {
    if (Deno.stdin.isTerminal()) {
      printError(
        "Waiting for an MCP client on stdin. `nbproof setup` registers this server with your agents.",
      );
    }
    await (await import("../../mcp/server.ts")).serve(options, signal);
  },
};

const status: CliCommand<object> = {
  name: "status",
  summary: "list the live kernels and recent jobs of MCP servers",
  flags: {},
  example: "nbproof status",
  needs: () => ["run"],
  async run() {
    const result = (await import("../../mcp/kernel/commands.ts")).status();
    return { result, text: statusText(result), exitCode: EXIT.ok };
  },
};

const watch: CliCommand<{ job?: string }> = {
  name: "watch",
  summary: "follow a job's output until it ends",
  flags: { job: { kind: "text", placeholder: "ID", help: "the job, as an exec tool or `status` names it" } },
  example: "nbproof watch --job 3f2a9c1e",
  needs: () => ["run"],
  async run(_, { job }, context) {
    if (!job) throw new UserError("No job is named.", "Pass --job with an id from `nbproof status`.");
    const log = Deno.args.includes("--json") ? Deno.stderr : Deno.stdout;
    const state = await (await import("../../mcp/kernel/commands.ts")).watch(
      job,
      (text) => write(log, text),
      context,
    );
    const text = state === "lost" ? `\njob ${job} lost: its server ended first` : "";
    const result = {
      job,
      state,
      next_steps: ["Its outputs are in the notebook, and in the exec_status tool."],
    };
    return { result, text, bare: true, exitCode: EXIT.ok };
  },
};

const cleanup: CliCommand<object> = {
  name: "cleanup",
  summary: "end nbproof's kernels whose server is gone, and remove their records and shared environments",
  flags: {},
  example: "nbproof cleanup",
  needs: () => ["run"],
  async run() {
    const result = (await import("../../mcp/kernel/commands.ts")).cleanup();
    const { ended, removed } = result;
    const text = `Ended ${count(ended.length, "kernel")}. ` +
      `Removed the records of ${count(removed.kernels, "kernel")} and ${count(removed.jobs, "job")}, and ${
        count(removed.environments, "shared environment")
      }.`;
    return { result, text, exitCode: EXIT.ok };
  },
};

export const SERVE_COMMANDS: readonly CliCommand[] = [mcp, status, watch, cleanup];

function statusText({ kernels, jobs }: Status): string {
  return [
    kernels.length ? "Kernels:" : "No live kernels.",
    ...kernels.map(({ pid, language, notebook, orphaned }) =>
      `  pid ${pid}  ${language}  ${typedPath(notebook)}${orphaned ? "  (its server is gone)" : ""}`
    ),
    jobs.length ? "Jobs:" : "No recent jobs.",
    ...jobs.map(({ id, state, submitted, notebook, what }) =>
      `  ${id}  ${state.padEnd(11)}  ${submitted.replace(/\.\d+/, "")}  ${typedPath(notebook)}: ${what}`
    ),
  ].join("\n");
}
