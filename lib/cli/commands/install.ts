import type { ChangeResult, SetupOptions, SetupResult } from "../../mcp/setup/setup.ts";
import { EXIT } from "../../support/errors.ts";
import { withTilde } from "../../support/paths.ts";
import { shellJoin } from "../../support/text.ts";
import type { CliCommand } from "../command.ts";

export const setup: CliCommand<SetupOptions> = {
  name: "setup",
  summary: "register the MCP server and the skill with Claude Code, Codex and Cursor",
  flags: {
    yes: { kind: "switch", short: "y", help: "make the changes; without it, only show them" },
    project: { kind: "path", placeholder: "DIR", help: "write a .mcp.json in this folder instead" },
    command: {
      kind: "text",
      placeholder: "COMMAND",
      help: "what agents should start (default: this nbproof)",
    },
  },
  example: "nbproof setup --yes",
  needs: ({ yes }) => yes ? ["run"] : [],
  async run(_, options, context) {
    const result = await (await import("../../mcp/setup/setup.ts")).setup(options, context);
    const failed = result.applied && result.changes.some(({ status }) => status === "left_alone");
    return { result, text: describeSetup(result), exitCode: failed ? EXIT.usage : EXIT.ok };
  },
};

function describeSetup({ server, changes }: SetupResult): string {
  if (!changes.length) return "None of Claude Code, Codex and Cursor was found.";
  return [`Server: ${shellJoin([server.command, ...server.args])}`, "", ...changes.map(describeChange)].join(
    "\n",
  );
}

function describeChange({ agent, what, path, status, command, backup, reason }: ChangeResult): string {
  const head = `${`${agent} ${what}`.padEnd(19)} ${status.replace("_", " ").padEnd(13)} ${withTilde(path)}`;
  const details = [reason, command && `by ${shellJoin(command)}`, backup && `backup in ${withTilde(backup)}`];
  return [head, ...details.filter(Boolean)].join("\n    ");
}

/** `all` gives every command, this one too. */
export const completionsOf = (all: () => readonly CliCommand[]): CliCommand<unknown> => ({
  name: "completions",
  summary: "print the completion script for bash, zsh or fish",
  arguments: "<shell>",
  flags: {},
  example: "source <(nbproof completions bash)",
  needs: () => [],
  async run([shell]) {
    const script = (await import("../completions.ts")).completionScript(shell, all());
    const result = { shell, script, next_steps: [`Load this script when ${shell} starts.`] };
    return { result, text: script, bare: true, exitCode: EXIT.ok };
  },
});
