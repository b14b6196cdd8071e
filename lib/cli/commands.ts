import type { CliCommand } from "./command.ts";
import { completionsOf, setup } from "./commands/install.ts";
import { LINT_COMMANDS } from "./commands/lint.ts";
import { PROVE_COMMANDS } from "./commands/prove.ts";
import { SERVE_COMMANDS } from "./commands/serve.ts";

export const COMMANDS: readonly CliCommand[] = [
  ...PROVE_COMMANDS,
  ...LINT_COMMANDS,
  ...SERVE_COMMANDS,
  setup,
  completionsOf(() => COMMANDS),
];

/** The headings of `--help`, and the commands under each. The main job comes first. */
export const COMMANDS_BY_TASK: Readonly<Record<string, readonly string[]>> = {
  "Turn notebooks into a proven package": ["pipeline"],
  "Keep it proven": ["check", "verify", "accept", "sync", "upgrade"],
  "Do one part of the pipeline": ["capture", "scaffold", "report"],
  "Find hidden state, without a run": ["analyze", "repair"],
  "Give a coding agent notebook tools": ["setup", "mcp", "status", "watch"],
  "Look after this machine": ["cleanup", "completions"],
};
