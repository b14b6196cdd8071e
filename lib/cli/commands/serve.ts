import type { CliCommand } from "../command.ts";

export const SERVE_COMMANDS: readonly CliCommand[] = [];
