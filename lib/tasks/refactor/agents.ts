import { resolve } from "node:path";
import type { RefactorOptions } from "../../lock/options/prove_flags.ts";
import type { Usage } from "../report/refactor_summary.ts";
import { UserError } from "../../support/errors.ts";
import { statOf } from "../../support/paths.ts";
import { shellSplit } from "../../support/text.ts";
import { which } from "../../support/which.ts";

interface Answer extends Partial<Usage> {
  /** Set when it reports that it failed. */
  error?: string;
  /** Its closing message. */
  said?: string;
}

export interface Agent {
  /** For people: `claude`, or the whole of `--agent-command`. */
  name: string;
  /** Undefined when it is not installed. */
  program?: string;
  /** `check` is the one command that it may run. The prompt goes to stdin. */
  args(check?: string): string[];
  read(stdout: string): Answer;
}

const SCRIPT = /\.(py|sh|bash|[mc]?js|ts|rb|ps1)$/;

// deno-lint-ignore no-explicit-any
type Event = Record<string, any>;

type Driver = (model: string[], isOlderThan: (version: string) => boolean) => Pick<Agent, "args" | "read">;

/** The flags are those of Claude Code 2.1.358 and Codex 0.177.3. */
const KNOWN: Record<"claude" | "codex", Driver> = {
  claude: (model, isOlderThan) => ({
    args: (check) => [
      ...["-p", "--output-format", "json", "--strict-mcp-config", ...model],
      // No settings file or MCP server can widen the rules below, and what they do not allow is refused.
      ...isOlderThan("2.1.248") ? ["--setting-sources="] : [
        ...["--restricted", "--no-session-persistence", "--permission-mode", "dontAsk"],
        ...["--tools", `Read,Glob,Grep,Edit,Write${check ? ",Bash" : ""}`],
      ],
      ...["--allowedTools", "Edit(./src/**)", ...check ? [`Bash(${check})`] : []],
      ...["--disallowedTools", "Read(./tests/reference/**)"],
    ],
    read: readClaude,
  }),
  codex(model, isOlderThan) {
    if (isOlderThan("0.122.0")) {
      throw new UserError(
        "This Codex is older than 0.122, so it cannot set aside settings that would open its sandbox.",
        "Update Codex, or start it your own way with --agent-command.",
      );
    }
    return {
      args: () => [
        ...["exec", "--json", "--ephemeral", "--skip-git-repo-check", ...model],
        // The user's configuration could open the network, add MCP servers or let commands leave the sandbox.
        ...["--sandbox", "workspace-write", "--ignore-user-config", "--ignore-rules", "-"],
      ],
      read: readCodex,
    };
  },
};

export function agentOf({ agent, agentCommand, model }: RefactorOptions): Agent {
  if (model?.startsWith("-")) {
    throw new UserError(`--model ${model} is no model's name.`, "Give a name that the agent knows.");
  }
  if (agentCommand === undefined) {
    const name = agent ?? (["claude", "codex"] as const).find((name) => which(name)) ?? "claude";
    const program = which(name);
    const version = program && versionOf(program);
    const isOlderThan = (other: string) =>
      !!version && version.localeCompare(other, "en", { numeric: true }) < 0;
    return { name, program, ...KNOWN[name](model ? ["--model", model] : [], isOlderThan) };
  }
  const [program, ...args] = shellSplit(agentCommand) ?? [];
  if (!program) {
    throw new UserError(
      "--agent-command is empty, or leaves a quote open.",
      'Give a command that reads its prompt on stdin: --agent-command "my-agent --auto".',
    );
  }
  return {
    name: agentCommand,
    program: which(program),
    // It starts in another folder, where the script in `python agent.py` would not be.
    args: () => args.map((word) => statOf(word)?.isFile && SCRIPT.test(word) ? resolve(word) : word),
    read: (stdout) => ({ ...readCodex(stdout), ...readClaude(stdout) }),
  };
}

function versionOf(program: string): string | undefined {
  try {
    const { stdout } = new Deno.Command(program, { args: ["--version"], stdin: "null" }).outputSync();
    return new TextDecoder().decode(stdout).match(/\d+\.\d+\.\d+/)?.[0];
  } catch {
    // The first pass will report why it does not start.
    return undefined;
  }
}

function readClaude(stdout: string): Answer {
  const result = eventsOf(stdout).findLast(({ type }) => type === "result");
  if (!result) return {};
  const error = result.is_error ? String(result.result || result.errors?.[0] || result.subtype) : undefined;
  const said = String(result.result ?? "");
  return { turns: numberOf(result.num_turns), cost_usd: numberOf(result.total_cost_usd), error, said };
}

/** It tells tokens, and no price. An `error` event may be a retry, so only a failed turn counts. */
function readCodex(stdout: string): Answer {
  const events = eventsOf(stdout);
  const turns = events.filter(({ type }) => type === "turn.completed" || type === "turn.failed");
  if (!turns.length) return {};
  const used = turns.flatMap(({ usage }) => [usage?.input_tokens, usage?.output_tokens]);
  const last = turns.at(-1)!;
  return {
    turns: turns.length,
    tokens: used.reduce((sum, amount) => sum + (numberOf(amount) ?? 0), 0) || null,
    error: last.type === "turn.failed" ? String(last.error?.message ?? "its turn failed") : undefined,
    said: String(events.findLast(({ item }) => item?.type === "agent_message")?.item.text ?? ""),
  };
}

/** One JSON value, or one on each line among other text. With `verbose` set, Claude Code prints a list. */
function eventsOf(stdout: string): Event[] {
  const parsed = (text: string): Event[] => {
    try {
      return [JSON.parse(text)].flat().filter(Boolean);
    } catch {
      return [];
    }
  };
  return parsed(stdout).length ? parsed(stdout) : stdout.split("\n").flatMap(parsed);
}

function numberOf(value: unknown): number | null {
  return Number.isFinite(value) ? value as number : null;
}
