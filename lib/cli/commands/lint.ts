import type { CliCommand } from "../command.ts";

export const LINT_COMMANDS: readonly CliCommand[] = [];
