import type { CliCommand } from "../command.ts";

export const INSTALL_COMMANDS: readonly CliCommand[] = [];
