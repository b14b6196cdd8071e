import { resolve } from "node:path";
import { changesForProject, changesForUser } from "./agents.ts";
import { type Change, stepFor } from "./change.ts";
import type { Server } from "./server_entry.ts";
import { messageOf, UserError } from "../../support/errors.ts";
import { exists, homeDir, statOf, withTilde } from "../../support/paths.ts";
import { selfCommand } from "../../support/self.ts";
import { shellJoin, shellSplit } from "../../support/text.ts";
import type { Context, Result } from "../../lock/options/context.ts";

export interface SetupOptions {
  yes?: boolean;
  project?: string;
  command?: string;
}

export interface ChangeResult extends Pick<Change, "agent" | "what" | "path"> {
  status: "would_create" | "would_update" | "created" | "updated" | "unchanged" | "left_alone";
  /** The agent's own command, where that makes the change. */
  command?: string[];
  backup?: string;
  reason?: string;
}

export interface SetupResult extends Result {
  applied: boolean;
  server: Server;
  changes: ChangeResult[];
}

/** Registers the MCP server and the skill with the user's agents. Without `yes`, only says what it would do. */
export async function setup(options: SetupOptions, { signal }: Context = {}): Promise<SetupResult> {
  const server = serverOf(options.command);
  const changes: ChangeResult[] = [];
  for (const change of changesFor(options, server)) {
    const { agent, what, path } = change;
    changes.push({ agent, what, path, ...await outcomeOf(change, options, signal) });
  }
  return { applied: Boolean(options.yes), server, changes, next_steps: nextSteps(changes, server) };
}

function serverOf(line?: string): Server {
  const words = line === undefined ? selfCommand() : shellSplit(line);
  if (!words?.[0]) {
    throw new UserError(
      `--command is not a whole command: ${line}`,
      `Quote it as in --command "nbproof mcp".`,
    );
  }
  // An agent starts the server from a folder of its own choosing.
  const [command, ...args] = words.map((word) => /[\\/]/.test(word) && exists(word) ? resolve(word) : word);
  return { command, args: args.includes("mcp") ? args : [...args, "mcp"] };
}

function changesFor({ project }: SetupOptions, server: Server): Change[] {
  if (project !== undefined) {
    if (statOf(project)?.isDirectory) return changesForProject(resolve(project), server);
    throw new UserError(`There is no folder ${project}.`, "Give --project a folder that exists.");
  }
  const home = homeDir();
  if (home) return changesForUser(home, server);
  throw new UserError("The home folder is not known.", "Set HOME, or use --project DIR.");
}

async function outcomeOf(change: Change, { yes }: SetupOptions, signal?: AbortSignal) {
  try {
    const step = stepFor(change);
    if (!step) return { status: "unchanged" } as const;
    const { command, isNew } = step;
    if (!yes) return { status: isNew ? "would_create" : "would_update", command } as const;
    return { status: isNew ? "created" : "updated", command, backup: await step.apply(signal) } as const;
  } catch (error) {
    // One agent's broken config is no reason to leave out the others.
    signal?.throwIfAborted();
    return { status: "left_alone", reason: messageOf(error) } as const;
  }
}

function nextSteps(changes: ChangeResult[], { command, args }: Server): string[] {
  const line = shellJoin([command, ...args]);
  if (!changes.length) {
    return [`Use --project DIR for a .mcp.json, or give any MCP client this command: ${line}`];
  }
  const has = (pattern: RegExp) => changes.some(({ status }) => pattern.test(status));
  const steps = changes.filter(({ status }) => status === "left_alone")
    .map(({ path }) => `Mend ${withTilde(path)} and run this again, or make that change by hand.`);
  if (has(/^would/)) steps.push("Run this again with --yes to make these changes.");
  else if (has(/^(created|updated)/)) {
    steps.push("Restart the agent, then ask it to turn a notebook into a package.");
  } else if (has(/^unchanged/)) steps.push("Ask the agent to turn a notebook into a package.");
  if (/[\\/](_npx|archive-v\d+)[\\/]/.test(command)) {
    steps.push("That command lies in the cache of npx or uvx. If the cache is cleared, run `setup` again.");
  }
  return steps;
}
